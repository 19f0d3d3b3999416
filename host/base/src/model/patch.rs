//! The `*** Begin Patch` format, with which Codex and several others change files.

use super::{Call, Content, Edit, FileUse};

/// Headers are matched as leniently as the agents match them, so that none is missed.
pub fn read(patch: &str) -> Call {
    let mut uses = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(path) = header(line, "Add File:") {
            let added = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('+')));
            let content: String = added.flat_map(|line| [&line[1..], "\n"]).collect();
            uses.push(FileUse::Write(path, Content::Whole(content.into())));
        } else if let Some(path) = header(line, "Delete File:") {
            uses.push(FileUse::Delete(path));
        } else if let Some(path) = header(line, "Update File:") {
            let early_move = lines.next_if_map(|line| header(line, "Move to:").ok_or(line));
            let rows = std::iter::from_fn(|| {
                lines.next_if(|line| !line.trim_start().starts_with("***") || is_end_of_file(line))
            });
            uses.push(FileUse::Write(path, Content::Edits(hunks(rows))));
            move_last_written(&mut uses, early_move);
        } else {
            move_last_written(&mut uses, header(line, "Move to:"));
        }
    }
    Call::Files(uses)
}

/// A move may be named before a file's hunks or after them.
fn move_last_written(uses: &mut Vec<FileUse>, to: Option<String>) {
    if let Some(to) = to
        && let Some(FileUse::Write(from, _)) = uses.last()
    {
        let from = from.clone();
        uses.push(FileUse::Move { from, to });
    }
}

/// Each hunk as the text that it finds and the text that it leaves, without the last line's end.
fn hunks<'a>(rows: impl Iterator<Item = &'a str>) -> Vec<Edit> {
    let rows: Vec<_> = rows.filter(|row| !is_end_of_file(row)).collect();
    let side = |hunk: &[&str], other: char| {
        let kept = hunk.iter().filter(|row| !row.starts_with(other));
        kept.map(|row| row.strip_prefix([' ', '+', '-']).unwrap_or(row))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let hunks = rows
        .split(|row| row.starts_with("@@"))
        .filter(|hunk| !hunk.is_empty());
    hunks
        .map(|hunk| Edit {
            old: side(hunk, '+'),
            new: side(hunk, '-'),
            everywhere: false,
        })
        .collect()
}

fn is_end_of_file(line: &str) -> bool {
    header(line, "End of File").is_some()
}

fn header(line: &str, name: &str) -> Option<String> {
    Some(
        line.trim()
            .strip_prefix("***")?
            .trim_start()
            .strip_prefix(name)?
            .trim()
            .to_owned(),
    )
}
