//! Branches, tags and `HEAD`, whether they lie in files of their own or in `packed-refs`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path};

use super::{Repair, View};
use crate::facts::git::Repository;

/// Each ref's commit, or `ref: NAME` for one that leads to another.
pub type Refs = BTreeMap<String, String>;

pub fn read(folder: &Path, view: View) -> io::Result<Refs> {
    let mut refs = Refs::new();
    for line in view
        .text(&folder.join("packed-refs"))?
        .unwrap_or_default()
        .lines()
    {
        if let Some((commit, name)) = line.split_once(' ')
            && name.starts_with("refs/")
            && Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        {
            refs.insert(name.to_owned(), commit.to_owned());
        }
    }
    for path in view
        .paths_below(&folder.join("refs"))?
        .into_iter()
        .chain([folder.join("HEAD")])
    {
        if let (Ok(name), Some(text)) = (path.strip_prefix(folder), view.text(&path)?) {
            refs.insert(name.to_string_lossy().into_owned(), text.trim().to_owned());
        }
    }
    refs.retain(|name, _| name != "refs/stash" && !name.ends_with(".lock"));
    Ok(refs)
}

/// The branches and tags that are gone, or no longer lead to their old commit.
pub fn losses(before: &Refs, after: &Refs, repository: &Repository) -> Vec<String> {
    let mut losses = Vec::new();
    for (name, old) in before {
        let shown = match (
            name.strip_prefix("refs/heads/"),
            name.strip_prefix("refs/tags/"),
        ) {
            (Some(branch), _) => format!("branch {branch}"),
            (_, Some(tag)) => format!("tag {tag}"),
            // A detached `HEAD` may be all that leads to its commits.
            _ if name == "HEAD" && !old.starts_with("ref:") => name.clone(),
            _ => continue,
        };
        let short = old.get(..12).unwrap_or(old);
        match after.get(name) {
            None => losses.push(format!("{shown} deleted (it was at {short})")),
            Some(new) if new != old && !is_ancestor(old, new, repository) => {
                losses.push(format!("{shown} moved (it was at {short})"));
            }
            Some(_) => {}
        }
    }
    losses
}

fn is_ancestor(old: &str, new: &str, repository: &Repository) -> bool {
    match (
        repository.commit(old),
        repository.commit(new.trim_start_matches("ref: ")),
    ) {
        (Some(old), Some(new)) => repository.leads_to(old, new),
        _ => false,
    }
}

/// Puts back each ref that the call changed, and gives the commits that they lead to.
pub fn repair(
    folder: &Path,
    before: View,
    after: View,
    id: &str,
    repair: &mut Repair,
) -> io::Result<Vec<String>> {
    let (after, now) = (read(folder, after)?, read(folder, View::Now)?);
    let mut commits = Vec::new();
    for (mut name, old) in read(folder, before)? {
        let (then, current) = (after.get(&name), now.get(&name));
        // What a fetch has learnt of a remote stays true.
        let is_fetched = name.starts_with("refs/remotes/") && current.is_some();
        if then == Some(&old) || current == Some(&old) || is_fetched {
            continue;
        }
        if current.is_some() && current != then {
            if name == "HEAD" {
                repair
                    .notes
                    .push("HEAD has moved since, and stays where it is.".to_owned());
                continue;
            }
            let beside = format!("{name}-before-{id}");
            if now.get(&beside) == Some(&old) {
                continue;
            }
            repair.notes.push(format!(
                "{name} has moved since, and stays. Its old commits come back as {beside}."
            ));
            name = beside;
        }
        repair
            .written
            .push((folder.join(name), format!("{old}\n").into_bytes()));
        if !old.starts_with("ref:") {
            commits.push(old);
        }
    }
    Ok(commits)
}
