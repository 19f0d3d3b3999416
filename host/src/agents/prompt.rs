//! What a person is told. The words for the model are in [`message`](super::message).

use unicode_width::UnicodeWidthStr;

use super::message::{self, clean};
use crate::engine::{Briefing, is_breakage};
use crate::layout::{counted, shortened, wrapped};
use crate::model::{AtStake, Decision, StakeKind, Stakes, Verdict};

/// How every question begins, and so how one is recognised on a screen.
pub const OPENING: &str = "guard asks";

const MAX_LINES: usize = 6;
const MAX_SUGGESTION_LINES: usize = 2;
/// What an agent's dialog leaves of 80 columns.
const COLUMNS: usize = 76;
/// A row leaves this much of the screen for its own indent and for a dialog's border.
const MARGIN: usize = 6;
const WIDEST_NAME: usize = 28;
const MAX_NOTICES: usize = 4;

/// Advice that begins this way is meant for a person too.
const WAY_BACK: &str = "To get it back";

/// The question: how much is at stake and whether undo covers it, the gravest things, and how to stop being asked.
pub fn question(briefing: &Briefing) -> String {
    let suggestion = suggestion(&briefing.allowances);
    let room = MAX_LINES - 1 - height(&suggestion);
    let mut lines = vec![headline(briefing)];
    for row in rows(&briefing.stakes, room) {
        lines.push(format!("  {row}"));
    }
    lines.extend(suggestion);
    lines.join("\n")
}

/// What a person is shown of a call that was not theirs to answer.
pub fn notice(decision: &Decision) -> String {
    let mut lines = vec![if decision.verdict() == Verdict::Deny {
        "guard blocked this call.".to_owned()
    } else {
        message::WARNING_OPENING.to_owned()
    }];
    for finding in decision.findings.iter().take(MAX_NOTICES) {
        let reason = clean(finding.reason.trim_end_matches('.'));
        lines.push(format!("{}: {reason}.", clean(&finding.rule)));
        if finding.safer.starts_with(WAY_BACK) || is_breakage(finding) {
            lines.push(clean(&finding.safer));
        }
    }
    if decision.findings.len() > MAX_NOTICES {
        let more = decision.findings.len() - MAX_NOTICES;
        lines.push(format!("And {more} more."));
    }
    if let Some(code) = &decision.approval_code {
        lines.push(format!("To let it through once: guard approve {code}"));
    }
    lines.join("\n")
}

fn headline(briefing: &Briefing) -> String {
    let undo = briefing.coverage.ending();
    let items = &briefing.stakes.items;
    let commits: usize = items.iter().filter_map(|item| item.unpushed_commits).sum();
    let mut totals = Vec::from_iter(total_files(items));
    if commits > 0 {
        totals.push(counted(commits, "commit"));
    }
    let line = format!("{OPENING}: {} at stake{undo}.", totals.join(" and "));
    if totals.is_empty() || line.width() > COLUMNS {
        return format!("{OPENING} before this runs{undo}.");
    }
    line
}

/// A command is never cut, and has a line of its own, since a part of it could allow more than was meant.
fn suggestion(allowances: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for command in allowances {
        let labels: &[&str] = if lines.is_empty() {
            &["To stop asking: ", "To allow: "]
        } else {
            &["and: "]
        };
        let fits = |label: &&str| label.len() + command.width() <= COLUMNS;
        let label = labels.iter().copied().find(fits).unwrap_or_default();
        lines.push(format!("{label}{command}"));
    }
    if height(&lines) > MAX_SUGGESTION_LINES {
        return vec!["To stop asking, see guard allow --help".to_owned()];
    }
    lines
}

/// How many rows the lines take once the screen has wrapped them.
fn height(lines: &[String]) -> usize {
    lines
        .iter()
        .map(|line| line.width().div_ceil(COLUMNS))
        .sum()
}

/// The stakes in at most so many rows, the gravest first. The last row adds up what has no room.
pub fn rows(stakes: &Stakes, max_rows: usize) -> Vec<String> {
    let items = stakes.items.as_slice();
    let named = if items.len() <= max_rows {
        items.len()
    } else {
        max_rows.saturating_sub(1).max(1)
    };
    let (named, rest) = items.split_at(named);
    let names = named.iter().filter(|item| details(item).is_some());
    let name_width = names.map(|item| item.name.width()).max().unwrap_or(0);
    let name_width = name_width.min(WIDEST_NAME);

    let mut spare_rows = max_rows.saturating_sub(items.len());
    let mut rows = Vec::new();
    for item in named {
        let Some(details) = details(item) else {
            let lines = folded(&in_words(item), 1 + spare_rows);
            spare_rows -= lines.len() - 1;
            rows.extend(lines);
            continue;
        };
        let name = end_of(&item.name, name_width);
        let padding = " ".repeat(name_width.saturating_sub(name.width()));
        rows.push(shortened(&format!("{name}{padding}  {details}"), MARGIN));
    }
    if !rest.is_empty() && rows.len() < max_rows {
        rows.push(shortened(&the_rest(rest), MARGIN));
    }
    rows
}

/// One item as a phrase that stands by itself.
pub fn in_words(item: &AtStake) -> String {
    let name = &item.name;
    match (item.kind, details(item)) {
        (_, Some(details)) => format!("{name} ({details})"),
        (StakeKind::Production, None) => format!("aimed at PRODUCTION: {name}"),
        (StakeKind::Service, None) => format!("aimed at {name}"),
        (_, None) => name.clone(),
    }
}

/// What is lost at a path. Other items have no path, and their name says it all.
fn details(item: &AtStake) -> Option<String> {
    let files = |noun: &str| amount(item.files, item.has_more, noun);
    Some(match item.kind {
        StakeKind::Repository => repository(item),
        StakeKind::Secrets if item.files > 1 => format!("secrets, in {}", files("file")),
        StakeKind::Secrets => "secrets".to_owned(),
        StakeKind::Protected => files("protected file"),
        StakeKind::Outside if item.files == 0 => "outside the project".to_owned(),
        StakeKind::Outside => format!("{} outside the project", files("file")),
        StakeKind::Data => format!("{} that git has no copy of", files("data file")),
        StakeKind::Changes => changes(item),
        StakeKind::Untracked => files("untracked file"),
        StakeKind::Unchecked => "guard could not check what is there".to_owned(),
        _ => return None,
    })
}

fn repository(item: &AtStake) -> String {
    let what = if item.files == 0 {
        "its git history"
    } else {
        "a whole repository"
    };
    match item.unpushed_commits {
        Some(0) => format!("{what}, no unpushed commits"),
        Some(count) => format!("{what}, {} never pushed", counted(count, "commit")),
        None => format!("{what}, commits not counted"),
    }
}

fn changes(item: &AtStake) -> String {
    let mut words = "uncommitted changes".to_owned();
    if item.files > 1 {
        words = format!("changes to {}", amount(item.files, item.has_more, "file"));
    }
    if item.lines_added + item.lines_removed > 0 {
        words += &format!(", +{} -{} lines", item.lines_added, item.lines_removed);
    }
    words
}

fn the_rest(items: &[AtStake]) -> String {
    let mut parts = Vec::new();
    for (kind, noun) in [
        (StakeKind::Production, "production target"),
        (StakeKind::Repository, "git repo"),
        (StakeKind::Secrets, "secret"),
        (StakeKind::Objection, "objection"),
        (StakeKind::Service, "target"),
        (StakeKind::Unchecked, "unchecked path"),
        (StakeKind::Warning, "warning"),
    ] {
        let count = items.iter().filter(|item| item.kind == kind).count();
        if count > 0 {
            parts.push(counted(count, noun));
        }
    }
    parts.extend(total_files(items));
    if parts.is_empty() {
        return format!("and {} more", items.len());
    }
    format!("and {} more: {}", items.len(), parts.join(", "))
}

fn total_files(items: &[AtStake]) -> Option<String> {
    let files: usize = items.iter().map(|item| item.files).sum();
    let is_open = |item: &AtStake| item.has_more || item.kind == StakeKind::Unchecked;
    if files == 0 {
        return None;
    }
    Some(amount(files, items.iter().any(is_open), "file"))
}

fn amount(count: usize, has_more: bool, noun: &str) -> String {
    if has_more {
        format!("{count}+ {noun}s")
    } else {
        counted(count, noun)
    }
}

/// A sentence on at least one row and at most so many. Its later rows are indented.
fn folded(sentence: &str, max_rows: usize) -> Vec<String> {
    let text = wrapped(sentence, MARGIN + 2);
    let mut rows = Vec::new();
    for part in text.splitn(max_rows, '\n') {
        let indent = if rows.is_empty() { "" } else { "  " };
        let words = Vec::from_iter(part.split_whitespace()).join(" ");
        rows.push(shortened(&format!("{indent}{words}"), MARGIN));
    }
    rows
}

/// A path that is too wide loses its start, since its end tells most.
fn end_of(path: &str, width: usize) -> String {
    if path.width() <= width {
        return path.to_owned();
    }
    let mut ends = path.char_indices().map(|(start, _)| &path[start..]);
    let end = ends.find(|end| end.width() < width).unwrap_or_default();
    format!("…{end}")
}
