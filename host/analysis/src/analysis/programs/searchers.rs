//! `grep` and its kin.

use std::sync::OnceLock;

use guard_base::model::Test;
use regex::Regex;
use rules_sdk::{Args, Syntax};

use super::readers::{contents, names_only, narrow};
use super::{Table, lists};
use crate::analysis::run::Run;
use crate::analysis::unknown::{is_known, is_unknown};
use crate::facts::secrets::is_secret_file;

pub const PROGRAMS: Table = &[
    ("grep egrep fgrep zgrep ggrep", |run| search(run, &GREP)),
    ("rg ag ack", |run| search(run, &RIPGREP)),
];

const GREP: Syntax = Syntax::gnu(
    "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= -d|--directories= \
     --include= --exclude= --exclude-dir= -r|-R|--recursive -q|--quiet|--silent -c|--count -l|--files-with-matches \
     -L|--files-without-match -o|--only-matching -v|--invert-match -i|--ignore-case -F|--fixed-strings -E|-P|--extended-regexp \
     -w|--word-regexp -x|--line-regexp",
);
const RIPGREP: Syntax = Syntax::exact(
    "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= -g|--glob|--iglob|--include= \
     -t|--type= -T|--type-not= -r|--replace= -j|--threads= -M|--max-columns= -d|--max-depth= --sort= --color= -q|--quiet -c|--count \
     -l|--files-with-matches --files-without-match --files -o|--only-matching -v|--invert-match -i|--ignore-case \
     -F|--fixed-strings -w|--word-regexp -x|--line-regexp",
);

fn search(run: &mut Run, syntax: &Syntax) {
    let args = run.parse(syntax);
    let (patterns, files) = match args.operands().split_first() {
        Some((pattern, files)) if !args.has("-e -f --files") => (vec![*pattern], files),
        _ => (args.values("-e"), args.operands()),
    };
    let is_grep = run.program.ends_with("grep");
    let recurses = if is_grep {
        args.has("--recursive")
    } else {
        !files.is_empty() || run.walker.input.is_empty()
    };
    let text: String = match recurses {
        true => {
            let aimed_at = args
                .values("--include")
                .into_iter()
                .map(|glob| glob.replace("**/", "").replace('*', ""));
            let aimed_at =
                aimed_at.filter(|name| !name.starts_with('!') && is_secret_file(name.as_ref()));
            let roots = if files.is_empty() { &["."] } else { files };
            roots
                .iter()
                .map(|&root| root.to_owned())
                .chain(aimed_at)
                .map(|word| run.read_tree(&word))
                .collect()
        }
        false => contents(run, files),
    };

    let shows_only_settings =
        !args.has("-v -A -B -C -f") && patterns.iter().all(|it| picks_plain_settings(it));
    if (shows_only_settings && files.iter().any(|file| is_secret_file(file.as_ref())))
        || args.has("--quiet --count --files-with-matches --files-without-match --files")
    {
        return;
    }
    if args.has("-o") && patterns.iter().all(|pattern| stops_before_values(pattern)) {
        if !patterns.iter().all(|pattern| picks_only_names(pattern)) {
            let shown = names_only::still_shown(run, &text);
            if !shown.is_empty() {
                let output = run.output_from(&shown);
                run.print(&output);
            }
        }
        return;
    }
    let regex = regex(run.program, &args, &patterns).filter(|_| !recurses);
    let output = match regex {
        Some(regex) => matching_lines(run, &text, &regex, args.has("-v")),
        None => text
            .lines()
            .map(|line| narrow(run, line, &Test::Maybe))
            .collect::<Option<Vec<_>>>()
            .map_or_else(|| run.output_from(&text), |lines| lines.join("\n")),
    };
    run.print(&output);
}

/// Whether a pattern matches from the start of a `NAME=value` line, and does not run on through the value.
fn stops_before_values(pattern: &str) -> bool {
    let runs_on = |alternative: &str| {
        let after_sign = alternative.rsplit_once('=').map_or("", |(_, rest)| rest);
        // The sign in `[^=]` is one that the pattern stops at.
        let is_in_brackets = after_sign
            .split('[')
            .next()
            .is_some_and(|rest| rest.contains(']'));
        !is_in_brackets && after_sign.contains(['*', '+'])
    };
    pattern.starts_with('^')
        && !pattern.contains(".*")
        && !pattern.contains(".+")
        && !pattern.split('|').any(runs_on)
}

/// Whether a pattern needs a name and then an `=`, so that it passes over lines of any other kind.
fn picks_only_names(pattern: &str) -> bool {
    pattern.ends_with('=')
        && !["[^", ".", "\\S", "/"]
            .iter()
            .any(|wide| pattern.contains(wide))
}

/// Whether a pattern picks only section headings, empty values, or settings that no one keeps secret.
fn picks_plain_settings(pattern: &str) -> bool {
    let is_plain = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && lists(
                "PORT HOST ENV MODE LEVEL DEBUG REGION NAME",
                name.rsplit('_').next().unwrap_or(name),
            )
    };
    let names = pattern
        .strip_prefix('^')
        .and_then(|rest| rest.strip_suffix('='));
    matches!(pattern, r"^\[" | "=$")
        || names.is_some_and(|names| names.trim_matches(['(', ')']).split('|').all(is_plain))
}

fn matching_lines(run: &mut Run, text: &str, pattern: &str, inverted: bool) -> String {
    let line_test = Test::Line(pattern.to_owned(), OnceLock::new());
    let test = if inverted {
        Test::Not(line_test.into())
    } else {
        line_test
    };
    let regex = OnceLock::new();
    let is_dropped = |line: &str| {
        let has_known_part = line.contains(|c| !is_unknown(c));
        has_known_part
            && regex
                .get_or_init(|| Regex::new(pattern).ok())
                .as_ref()
                .is_some_and(|regex| regex.is_match(line) == inverted)
    };
    let kept =
        text.lines()
            .filter(|line| !is_dropped(line))
            .map(|line| match narrow(run, line, &test) {
                Some(listing) => listing + "\n",
                None if is_known(line) => format!("{line}\n"),
                None => run.output_from(line) + "\n",
            });
    kept.collect()
}

/// The patterns in the syntax of the `regex` crate, if whole lines are all that is printed.
fn regex(program: &str, args: &Args, patterns: &[&str]) -> Option<String> {
    if args.has("-f -o -A -B -C") || !patterns.iter().all(|pattern| is_known(pattern)) {
        return None;
    }
    let translate = |pattern: &&str| match program {
        _ if program == "fgrep" || args.has("-F") => regex::escape(pattern),
        "grep" | "zgrep" | "ggrep" if !args.has("--extended-regexp") => {
            // In a basic expression these are special only when escaped.
            "|(){}+?"
                .chars()
                .fold((*pattern).to_owned(), |pattern, special| {
                    pattern
                        .replace(special, &format!("\\{special}"))
                        .replace(&format!("\\\\{special}"), &special.to_string())
                })
        }
        _ => (*pattern).to_owned(),
    };
    let any = patterns.iter().map(translate).collect::<Vec<_>>().join("|");
    let (start, end) = if args.has("-x") {
        ("^", "$")
    } else if args.has("-w") {
        (r"\b", r"\b")
    } else {
        ("", "")
    };
    Some(format!(
        "{}{start}(?:{any}){end}",
        if args.has("-i") { "(?i)" } else { "" }
    ))
}
