//! Programs whose catalogue entry says all that they do.

use guard_base::catalogue::{FileClass, Program, ProgramEffect, Runs};
use guard_base::model::{Class, Mark, Marks};
use rules_sdk::Args;

use crate::analysis::run::Run;
use crate::analysis::scope::Remote;
use crate::analysis::target::Reach;

pub fn describe(run: &mut Run) {
    let words = run.argument_words();
    follow(run, run.entry, &words);
}

fn follow(run: &mut Run, entry: &Program, words: &[&str]) {
    let leading = entry.syntax().options_first().parse(words);
    // BSD's tools take a `--help` that follows an operand as one more name.
    if entry.inert_with.iter().any(|option| leading.has(option)) {
        return;
    }
    if let [word, rest @ ..] = leading.operands()
        && let Some(subcommand) = entry.subcommand_named(word)
        && subcommand.is_described()
    {
        return follow(run, subcommand, rest);
    }
    if let Some(fills) = &entry.fills {
        super::scaffolders::fill(run, fills, &entry.syntax().parse(words));
    }
    if entry.effects.is_empty() && entry.runs.is_none() {
        return run.describe_unknown_program();
    }

    let args = entry.syntax().parse(words);
    for effect in &entry.effects {
        record(run, effect, &args);
    }
    let prints_files = entry
        .effects
        .iter()
        .any(|effect| effect.class == FileClass::Read);
    if let Some(runs) = &entry.runs {
        start(run, runs, words, &leading, &args);
    } else if !prints_files {
        run.print("");
    }
}

fn record(run: &mut Run, effect: &ProgramEffect, args: &Args) {
    let is_given = |option: &Option<String>| option.as_ref().is_some_and(|option| args.has(option));
    let is_recursive = effect.recursive || is_given(&effect.recursive_with);
    let forced = Marks::when(is_given(&effect.forced_with), Mark::Forced);
    let files = if effect.on == "operands" {
        args.operands().to_vec()
    } else {
        args.values(&effect.on)
    };
    for file in files {
        let (class, reach, marks) = match effect.class {
            FileClass::Read => {
                let text = if is_recursive {
                    run.read_tree(file)
                } else {
                    run.read(file)
                };
                run.print(&text);
                continue;
            }
            FileClass::Write => (Class::Write, Reach::File, forced | Mark::Replaces),
            FileClass::Permissions => (Class::Permissions, Reach::File, forced),
            FileClass::Move if run.is_folder(file) => (Class::Move, Reach::NamedTree, forced),
            FileClass::Move => (Class::Move, Reach::Name, forced),
            FileClass::Delete => (Class::Delete, Reach::Name, forced),
        };
        let reach = if is_recursive {
            Reach::NamedTree
        } else {
            reach
        };
        run.file(class, file, reach).mark(marks);
    }
}

fn start(run: &mut Run, runs: &Runs, words: &[&str], leading: &Args, args: &Args) {
    if let Some(position) = runs.remote_operand {
        let host = args.operand(position - 1).unwrap_or_default();
        run.move_to_remote(Remote {
            host: run.show(host),
            ..Remote::default()
        });
    }
    if let Some(count) = runs.after_operands {
        let command = leading.operands().get(count..).unwrap_or_default();
        run.exec(command.strip_prefix(&["--"]).unwrap_or(command));
    } else if let Some(position) = words
        .iter()
        .position(|word| Some(*word) == runs.after.as_deref())
    {
        run.exec(&words[position + 1..]);
    } else if let Some(text) = runs.text_of.as_ref().and_then(|option| args.value(option)) {
        run.typed_text(text);
    } else {
        run.describe_unknown_program();
    }
}
