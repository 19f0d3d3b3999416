//! `grep` and its kin.

use std::sync::OnceLock;

use guard_base::model::Test;
use regex::Regex;
use rules_sdk::Args;

use super::readers::settings::{self, Search};
use super::readers::{contents, names_only, narrow};
use super::{Handlers, signals};
use crate::analysis::run::Run;
use crate::analysis::unknown::{is_known, is_unknown};
use crate::facts::secrets::is_secret_file_in;

pub const HANDLERS: Handlers = &[("grep", search)];

const KEEP_LINES_AS_THEY_ARE: [&str; 7] = ["-e", "-v", "-i", "-E", "-F", "-w", "-x"];

fn search(run: &mut Run) {
    let args = run.arguments();
    let (patterns, files) = match args.operands().split_first() {
        Some((pattern, files)) if !args.has("-e -f --files") => (vec![*pattern], files),
        _ => (args.values("-e"), args.operands()),
    };
    let is_grep = run.main_name().ends_with("grep");
    let recurses = if is_grep {
        args.has("--recursive")
    } else {
        !files.is_empty() || !run.has_input()
    };
    let mut text = if recurses {
        read_trees(run, &args, files)
    } else {
        contents(run, files)
    };

    if args.has("--quiet --count --files-with-matches --files-without-match --files") {
        return;
    }
    let regex = regex(run.program, &args, &patterns);
    if let Some(pattern) = &regex
        && let Some(search) = lines_printed(run.args, &args, pattern)
    {
        text = settings::search(run, &text, &search);
        // Lines that are printed as they are can be narrowed by the next filter too.
        let is_plain = |(names, _): (&str, _)| {
            KEEP_LINES_AS_THEY_ARE
                .iter()
                .any(|it| names.starts_with(it))
        };
        if settings::is_settings(run, &text) && !recurses && args.options().all(is_plain) {
            return run.print(&text);
        }
    }
    if let Some(pattern) = patterns.first()
        && signals::is_listing(run, &text)
    {
        let pattern = if args.has("-v") { "" } else { pattern };
        let listing = signals::narrow_listing(run, &text, pattern);
        return run.print(&listing);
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
    let prints_whole_lines = !recurses && !args.has("-o -A -B -C");
    let output = if prints_whole_lines && let Some(regex) = regex {
        matching_lines(run, &text, &regex, args.has("-v"))
    } else {
        let listings: Option<Vec<_>> = text
            .lines()
            .map(|line| narrow(run, line, &Test::Maybe))
            .collect();
        match listings {
            Some(listings) => listings.join("\n"),
            None => run.output_from(&text),
        }
    };
    run.print(&output);
}

/// Which lines are printed, unless an option makes that more than the matches and their neighbours.
fn lines_printed<'a>(words: &[String], args: &Args, pattern: &'a str) -> Option<Search<'a>> {
    let gives_context = |word: &String| {
        word.starts_with('-') && word[1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let is_wider = args.has("-z --null-data -U --multiline --passthru -S --smart-case");
    if is_wider || words.iter().any(gives_context) {
        return None;
    }
    let count = |option| args.value(option).or(args.value("-C")).unwrap_or("0");
    Some(Search {
        pattern,
        inverted: args.has("-v"),
        before: count("-B").parse().ok()?,
        after: count("-A").parse().ok()?,
    })
}

/// What a recursive search reads: its roots, and any secret file that `--include` is aimed at.
fn read_trees(run: &mut Run, args: &Args, files: &[&str]) -> String {
    let roots = if files.is_empty() { &["."] } else { files };
    let mut text = String::new();
    for root in roots {
        text += &(run.read_tree(root) + "\n");
    }
    for glob in args.values("--include") {
        let name = glob.replace("**/", "").replace('*', "");
        if !name.starts_with('!') && is_secret_file_in(run.walker.catalogue, name.as_ref()) {
            for root in roots {
                text += &(run.read_tree(&format!("{root}/{name}")) + "\n");
            }
        }
    }
    text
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
    let mut kept = String::new();
    for line in text.lines() {
        if is_dropped(line) {
            continue;
        }
        match narrow(run, line, &test) {
            Some(listing) => kept += &listing,
            None if is_known(line) => kept += line,
            None => kept += &run.output_from(line),
        }
        kept.push('\n');
    }
    kept
}

/// The patterns in the syntax of the `regex` crate, if they are all in sight.
fn regex(program: &str, args: &Args, patterns: &[&str]) -> Option<String> {
    if args.has("-f") || !patterns.iter().all(|pattern| is_known(pattern)) {
        return None;
    }
    let translate = |pattern: &&str| match program {
        _ if program == "fgrep" || args.has("-F") => regex::escape(pattern),
        "grep" | "zgrep" | "ggrep" if !args.has("--extended-regexp") => {
            from_basic_expression(pattern)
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

/// In a basic expression these characters are special only when escaped, so escaped and bare swap places.
pub(super) fn from_basic_expression(pattern: &str) -> String {
    let mut pattern = pattern.to_owned();
    for special in "|(){}+?".chars() {
        pattern = pattern
            .replace(special, &format!("\\{special}"))
            .replace(&format!("\\\\{special}"), &special.to_string());
    }
    pattern
}
