//! The stashes, which git keeps as the lines of one reflog, oldest first.

use std::io;
use std::path::Path;

use super::{Repair, View};

pub const LOG: &str = "logs/refs/stash";

struct Stash {
    commit: String,
    line: String,
}

fn read(folder: &Path, view: View) -> io::Result<Vec<Stash>> {
    let mut stashes = Vec::new();
    for line in view.text(&folder.join(LOG))?.unwrap_or_default().lines() {
        if let Some(commit) = line.split(' ').nth(1) {
            stashes.push(Stash {
                commit: commit.to_owned(),
                line: line.to_owned(),
            });
        }
    }
    Ok(stashes)
}

fn has(stashes: &[Stash], wanted: &Stash) -> bool {
    stashes.iter().any(|stash| stash.commit == wanted.commit)
}

pub fn losses(folder: &Path, before: View, after: View) -> io::Result<Vec<String>> {
    let after = read(folder, after)?;
    let mut losses = Vec::new();
    for stash in read(folder, before)? {
        if !has(&after, &stash) {
            let (_, title) = stash.line.split_once('\t').unwrap_or_default();
            losses.push(format!("stash dropped ({title})"));
        }
    }
    Ok(losses)
}

/// Puts each dropped stash back in its place, below any that were made since. Gives their commits.
pub fn repair(
    folder: &Path,
    before: View,
    after: View,
    repair: &mut Repair,
) -> io::Result<Vec<String>> {
    let (before, after, now) = (
        read(folder, before)?,
        read(folder, after)?,
        read(folder, View::Now)?,
    );
    let is_lost = |stash: &Stash| !has(&after, stash) && !has(&now, stash);
    let lost: Vec<_> = before
        .iter()
        .filter(|stash| is_lost(stash))
        .map(|stash| stash.commit.clone())
        .collect();

    let old = before
        .iter()
        .filter(|stash| is_lost(stash) || has(&now, stash));
    let joined: Vec<_> = old
        .chain(now.iter().filter(|stash| !has(&before, stash)))
        .collect();
    if let Some(newest) = joined.last()
        && !lost.is_empty()
    {
        let log: String = joined
            .iter()
            .map(|stash| format!("{}\n", stash.line))
            .collect();
        repair.written.push((folder.join(LOG), log.into_bytes()));
        repair.written.push((
            folder.join("refs/stash"),
            format!("{}\n", newest.commit).into_bytes(),
        ));
    }
    Ok(lost)
}
