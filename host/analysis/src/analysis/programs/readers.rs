//! Programs that read files and print them, or something made from them.

pub(super) mod names_only;
pub(super) mod settings;

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use guard_base::model::{Class, Extent, Mark, Test};
use rules_sdk::Args;

use self::settings::Search;
use super::{Handlers, signals};
use crate::analysis::run::Run;
use crate::analysis::unknown::{self, Listing, Shape, is_known};

pub const HANDLERS: Handlers = &[
    ("cat", concatenate),
    ("some-lines", |run| pick_lines(run, &Test::Maybe)),
    ("all-lines", |run| pick_lines(run, &Test::Always(true))),
    ("show", show),
    ("summarise", summarise),
    ("tr", translate),
    ("cut", cut),
    ("awk", awk),
    ("jq", query),
    ("base64", base64),
    ("clipboard", copy_to_clipboard),
];

/// What the files hold, or standard input if there are none.
pub(super) fn contents(run: &mut Run, files: &[&str]) -> String {
    let files = if files.is_empty() { &["-"] } else { files };
    let mut contents = String::new();
    for file in files {
        let text = run.read(file);
        contents.push_str(&text);
        if files.len() > 1 && text.ends_with(unknown::is_unknown) {
            contents.push('\n');
        }
    }
    contents
}

/// Prints something unknown that is made from the files, and that may or may not give their content away.
pub(super) fn filter(run: &mut Run, files: &[&str], reveals: bool) {
    let text = contents(run, files);
    let output = run.output_from(if reveals { &text } else { "" });
    run.print(&output);
}

/// A line of input after a filter: a list of files stays one, narrowed by the test.
pub(super) fn narrow(run: &mut Run, line: &str, test: &Test) -> Option<String> {
    let Listing { root, extent, bare } = run.walker.listing(line)?.clone();
    let extent = match extent {
        Extent::Selected(selection) => Extent::Selected(Arc::new(selection.filtered(test.clone()))),
        other => other,
    };
    Some(run.output_shaped(Shape::Listing(Listing { root, extent, bare }), ""))
}

fn concatenate(run: &mut Run) {
    let text = contents(run, run.arguments().operands());
    run.print(&text);
}

/// Which lines survive is not worked out, so all of them may. `test` narrows a list of files among them.
fn pick_lines(run: &mut Run, test: &Test) {
    let args = run.arguments();
    let mut text = contents(run, args.operands());
    match (run.program, line_count(run.args)) {
        ("head", Some(count)) => text = settings::slice(run, &text, |_| 0..count),
        ("tail", Some(count)) => {
            text = settings::slice(run, &text, |all| all.saturating_sub(count)..all);
        }
        _ => {}
    }
    let knows_every_line = text
        .lines()
        .all(|line| is_known(line) || run.walker.listing(line).is_some());
    let output = if knows_every_line && !text.is_empty() {
        text.lines()
            .map(|line| narrow(run, line, test).unwrap_or_else(|| line.to_owned()) + "\n")
            .collect()
    } else {
        run.output_from(&text)
    };
    deliver(run, &args, &output);
}

/// How many lines `head` or `tail` prints, if that is all that its options say.
fn line_count(words: &[String]) -> Option<usize> {
    let is_option = |word: &&String| word.starts_with('-');
    let count = match words {
        _ if words.iter().filter(is_option).count() > 1 => return None,
        [option, count, ..] if option == "-n" => count,
        [option, ..] if option.starts_with('-') => option[1..].trim_start_matches('n'),
        _ if words.iter().any(|word| word.starts_with('-')) => return None,
        _ => "10",
    };
    // `tail -n +2` prints all but the first line.
    if count.starts_with('+') {
        return None;
    }
    count.parse().ok()
}

fn deliver(run: &mut Run, args: &Args, output: &str) {
    if let Some(file) = args.value("--output") {
        run.write(file, output);
    } else {
        run.print(output);
    }
}

/// An option's value may be taken for a file here, which does no harm: it names no secret.
fn show(run: &mut Run) {
    let args = run.arguments();
    let only_compares = run.program == "diff" && args.has("-q");
    filter(run, &[args.operands(), &["-"]].concat(), !only_compares);
}

fn summarise(run: &mut Run) {
    filter(run, run.arguments().operands(), false);
}

fn copy_to_clipboard(run: &mut Run) {
    let text = contents(run, run.arguments().operands());
    run.flow(&text, Mark::Saved);
}

fn translate(run: &mut Run) {
    let is_separator = |set: &String| ["\\n", "\\0", "\\000", " "].contains(&set.as_str());
    if run.args.len() == 2 && run.args.iter().all(is_separator) {
        let input = run.input();
        run.print(&input);
    }
}

fn cut(run: &mut Run) {
    let args = run.arguments();
    if args.value("-d") == Some("=") && args.value("-f") == Some("1") && !args.has("--complement") {
        print_names(run, args.operands());
    } else {
        filter(run, args.operands(), true);
    }
}

/// Prints what comes before the `=` of each line.
fn print_names(run: &mut Run, files: &[&str]) {
    let text = contents(run, files);
    let shown = names_only::still_shown(run, &text);
    let output = run.output_from(&shown);
    run.print(&output);
}

fn awk(run: &mut Run) {
    let args = run.arguments();
    let (program, files) = program_and_files(&args);
    let measures = ["length($2)", "$2==\"\"", "$2!=\"\""];
    let rest = measures
        .iter()
        .fold(program.replace(' ', ""), |program, measure| {
            program.replace(measure, "")
        });
    let prints_names = args.value("-F") == Some("=")
        && rest.contains("$1")
        && !rest.contains("$2")
        && !rest.contains("$0");
    for (start, rest) in program
        .split("system(\"")
        .skip(1)
        .filter_map(|call| call.split_once('"'))
    {
        let computed = if rest.starts_with(')') {
            String::new()
        } else {
            run.unknown("…", "")
        };
        run.typed_text(&format!("{start}{computed}"));
    }
    if args.has("-f") || may_redirect(program) {
        run.named(Class::Unknown, run.program);
    }
    match args.value("-i") {
        Some("inplace") => edit_in_place(run, files),
        _ if prints_names => print_names(run, files),
        _ => print_matching(run, program, files),
    }
}

fn print_matching(run: &mut Run, program: &str, files: &[&str]) {
    let mut text = contents(run, files);
    if let Some(pattern) = settings::awk_pattern(program) {
        text = settings::search(run, &text, &Search::of(&pattern));
        text = signals::narrow_listing(run, &text, &pattern);
    } else if !program.trim_start().starts_with('{') {
        text = signals::narrow_listing(run, &text, "a condition");
    }
    if !signals::print_listed_ids(run, &text) {
        let output = run.output_from(&text);
        run.print(&output);
    }
}

/// Whether an awk program may print into a file or another program, as `print $2 > $1` does.
fn may_redirect(program: &str) -> bool {
    let mut statements = program.split("print").skip(1);
    statements.any(|rest| {
        rest.split(['}', ';', '\n'])
            .next()
            .is_some_and(|it| it.contains(['>', '|']))
    })
}

/// Has the effects of a `sed -i` that keeps what the files hold.
fn edit_in_place(run: &mut Run, files: &[&str]) {
    run.exec(&[&["sed", "-i", "-e", "p", "--"], files].concat());
}

fn program_and_files<'a, 'b>(args: &'b Args<'a>) -> (&'a str, &'b [&'a str]) {
    match args.operands().split_first() {
        Some((program, files)) if !args.has("-f") => (program, files),
        _ => ("", args.operands()),
    }
}

fn query(run: &mut Run) {
    let args = run.arguments();
    // `--arg` takes two words, of which the syntax has consumed one.
    let operands = args
        .operands()
        .get(args.count("--arg --argjson")..)
        .unwrap_or_default();
    let (program, files) = match operands.split_first() {
        Some((program, files)) if !args.has("-f") => (*program, files),
        _ => ("", operands),
    };
    let last_step = program.rsplit('|').next().unwrap_or(program).trim();
    let shows_only_shape = ["keys", "keys[]", "keys_unsorted", "length", "type", "empty"]
        .contains(&last_step)
        || last_step.starts_with("has(");
    if args.has("-i") {
        edit_in_place(run, files);
    } else if shows_only_shape {
        filter(run, files, false);
    } else {
        let text = contents(run, files);
        let part = settings::query(run, &text, program);
        let output = run.output_from(&part);
        run.print(&output);
    }
}

fn base64(run: &mut Run) {
    let args = run.arguments();
    let text = contents(run, args.operands());
    let output = if args.has("-d")
        && let Ok(bytes) = STANDARD.decode(text.replace(char::is_whitespace, ""))
    {
        unknown::import(&String::from_utf8_lossy(&bytes))
    } else {
        run.output_from(&text)
    };
    deliver(run, &args, &output);
}
