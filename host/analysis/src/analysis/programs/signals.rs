//! Programs that signal processes, and those that list them for it.

use guard_base::model::{Class, Fact};
use guard_base::system::process;

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::unknown::Shape;

pub const HANDLERS: Handlers = &[
    ("kill", kill),
    ("pkill", kill_by_name),
    ("killall5", kill_all),
    ("pgrep", list_by_name),
    ("ps", list_ids),
];

/// As `kill` spells it.
const EVERY_PROCESS: &str = "-1";
/// Stands for the ids of all processes in a listing, where `-1` would pass for a signal.
const EVERY_ID: &str = "every-process";

fn kill(run: &mut Run) {
    let words = run.argument_words();
    let processes = match words.as_slice() {
        ["-l" | "-L" | "-0", ..] => &[],
        ["-s" | "-n" | "--signal", _, rest @ ..] => rest,
        [signal, rest @ ..] if signal.starts_with('-') => rest,
        all => all,
    };
    for &process in processes.iter().filter(|word| **word != "--") {
        if process == EVERY_ID {
            signal(run, EVERY_PROCESS);
        } else {
            signal(run, process);
        }
    }
}

fn kill_by_name(run: &mut Run) {
    for name in picked_by_name(run) {
        signal(run, name);
    }
}

fn signal(run: &mut Run, process: &str) {
    let agent = agent_among(&run.show(process));
    let effect = run.named(Class::Signal, process);
    if let Some(agent) = agent {
        effect.note(Fact::Agent, agent);
    }
}

/// The coding agent that a process id or a name stands for.
fn agent_among(process: &str) -> Option<&'static str> {
    if let Ok(id) = process.parse::<u32>() {
        return process::ancestors().find(|above| above.id == id)?.agent();
    }
    // An agent is the parent of the shell that it starts.
    if process == "$PPID" {
        return Some(process::agent_above().unwrap_or("agent"));
    }
    let mut names = process.split(|c: char| "|^$()".contains(c));
    names.find_map(|name| process::agent_named(&name.replace(['[', ']'], "").to_lowercase()))
}

fn kill_all(run: &mut Run) {
    run.named(Class::Signal, EVERY_PROCESS);
}

/// A name stands for the ids of its processes, so that a later `kill` is judged as `pkill` would be.
fn list_by_name(run: &mut Run) {
    if let Some(&name) = picked_by_name(run).first() {
        print_ids(
            run,
            if name == EVERY_PROCESS {
                EVERY_ID
            } else {
                name
            },
        );
    }
}

fn list_ids(run: &mut Run) {
    let args = run.arguments();
    let lists_all =
        args.has("-e -A -x -u") || args.operand(0).is_some_and(|letters| letters.contains('x'));
    if lists_all
        && args
            .value("-o")
            .is_some_and(|columns| columns.trim_end_matches('=') == "pid")
    {
        print_ids(run, EVERY_ID);
    } else if lists_all {
        let listing = run.output_shaped(Shape::Processes(EVERY_ID.to_owned()), "");
        run.print(&(listing + "\n"));
    }
}

/// The pattern that the processes in a listing of `ps` fit, if the text is one.
fn listed(run: &Run, text: &str) -> Option<String> {
    match &run.walker.unknowns.sole(text.trim_end())?.shape {
        Shape::Processes(pattern) => Some(pattern.clone()),
        _ => None,
    }
}

pub fn is_listing(run: &Run, text: &str) -> bool {
    listed(run, text).is_some()
}

/// A listing of `ps` after a search for the pattern. Any other text, or an empty pattern, changes nothing.
pub fn narrow_listing(run: &mut Run, text: &str, pattern: &str) -> String {
    let narrowed = match listed(run, text) {
        Some(all) if all == EVERY_ID && !pattern.is_empty() => pattern.to_owned(),
        Some(some) if !pattern.is_empty() => format!("{some} {pattern}"),
        _ => return text.to_owned(),
    };
    run.output_shaped(Shape::Processes(narrowed), "") + "\n"
}

/// Prints the column of ids, as `awk '{print $2}'` does, if the text is a listing of `ps`.
pub fn print_listed_ids(run: &mut Run, text: &str) -> bool {
    let Some(pattern) = listed(run, text) else {
        return false;
    };
    print_ids(run, &pattern);
    true
}

fn print_ids(run: &mut Run, name: &str) {
    let ids = run.output_shaped(Shape::Probably(name.replace(char::is_whitespace, "_")), "");
    run.print(&(ids + "\n"));
}

fn picked_by_name<'a>(run: &Run<'a, '_>) -> Vec<&'a str> {
    let is_signal = |word: &&String| {
        word.len() > 2
            && word.strip_prefix('-').is_some_and(|name| {
                name.chars()
                    .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
            })
    };
    if run.args.first().is_some_and(|signal| signal == "-0") {
        return Vec::new();
    }
    let words: Vec<_> = run
        .args
        .iter()
        .filter(|word| !is_signal(word))
        .map(String::as_str)
        .collect();
    let args = run.entry.syntax().parse(&words);
    let is_narrowed = args.has("-P -g -t -F");
    if args.operands().is_empty() && args.has("-u -U") && !is_narrowed {
        return vec![EVERY_PROCESS];
    }
    let matches_all = |name: &str| name.chars().all(|c| ".*^$+".contains(c)) && !is_narrowed;
    let names = words
        .iter()
        .copied()
        .filter(|word| args.operands().contains(word));
    names
        .map(|name| {
            if matches_all(name) {
                EVERY_PROCESS
            } else {
                name
            }
        })
        .collect()
}
