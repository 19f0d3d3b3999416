//! What the runner reads of a repository. No program is started for it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use gix::ObjectId;
use gix::objs::tree::EntryMode;
use walkdir::WalkDir;

use crate::facts::git::{Change, Repository, Unreadable};

pub fn unreadable(_: Unreadable) -> anyhow::Error {
    anyhow!("the repository cannot be read; `git fsck` may say why")
}

/// The refs below a prefix such as `refs/heads/`, by the rest of their names. Symbolic ones are left out.
pub fn tips(objects: &gix::Repository, prefix: &str) -> anyhow::Result<BTreeMap<String, ObjectId>> {
    let mut tips = BTreeMap::new();
    for reference in objects.references()?.prefixed(prefix)?.flatten() {
        let name = reference.name().as_bstr().to_string();
        if let Some(name) = name.strip_prefix(prefix)
            && let Some(id) = reference.try_id()
        {
            tips.insert(name.to_owned(), id.detach());
        }
    }
    Ok(tips)
}

/// The files that differ between two commits, from the root. Without `old`, all the files of `new`.
pub fn differing_files(
    objects: &gix::Repository,
    old: Option<ObjectId>,
    new: ObjectId,
) -> anyhow::Result<BTreeSet<PathBuf>> {
    let tree_of = |commit: ObjectId| -> anyhow::Result<ObjectId> {
        Ok(objects.find_commit(commit)?.tree_id()?.detach())
    };
    let mut files = BTreeSet::new();
    let mut folders = vec![(
        PathBuf::new(),
        old.map(tree_of).transpose()?,
        Some(tree_of(new)?),
    )];
    while let Some((folder, old, new)) = folders.pop() {
        let (old, new) = (entries(objects, old)?, entries(objects, new)?);
        let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        for name in names {
            let sides = [old.get(name), new.get(name)];
            if sides[0] == sides[1] {
                continue;
            }
            if sides.iter().flatten().any(|(mode, _)| !mode.is_tree()) {
                files.insert(folder.join(name));
            }
            let trees =
                sides.map(|side| side.filter(|(mode, _)| mode.is_tree()).map(|(_, id)| *id));
            if trees != [None, None] {
                folders.push((folder.join(name), trees[0], trees[1]));
            }
        }
    }
    Ok(files)
}

fn entries(
    objects: &gix::Repository,
    tree: Option<ObjectId>,
) -> anyhow::Result<BTreeMap<PathBuf, (EntryMode, ObjectId)>> {
    let mut entries = BTreeMap::new();
    if let Some(id) = tree {
        let tree = objects.find_tree(id)?;
        for entry in tree.decode()?.entries {
            let name = PathBuf::from(OsStr::from_bytes(entry.filename));
            entries.insert(name, (entry.mode, entry.oid.to_owned()));
        }
    }
    Ok(entries)
}

/// The changed, staged, deleted and untracked files, from the root. Ignored ones are left out.
pub fn uncommitted_files(repository: &Repository) -> anyhow::Result<BTreeSet<PathBuf>> {
    let root = &repository.location.root;
    let from_root = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let (mut tracked, mut files) = (BTreeSet::new(), BTreeSet::new());
    for entry in repository.tracked(root).map_err(unreadable)? {
        let path = repository.path_of(entry).map_err(unreadable)?;
        // A path that cannot be looked at, as below a folder that has become a file, has changed.
        if repository.change(entry, &path).ok() != Some(Change::None) {
            files.insert(from_root(&path));
        }
        tracked.insert(from_root(&path));
    }
    if let Some(head) = repository.commit("HEAD") {
        let committed = differing_files(repository.objects().map_err(unreadable)?, None, head)?;
        files.extend(committed.difference(&tracked).cloned());
    }

    let may_hold_untracked = |found: &walkdir::DirEntry| {
        found.file_name() != ".git"
            && !tracked.contains(&from_root(found.path()))
            && !repository.ignores(found.path(), found.file_type().is_dir())
    };
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    for found in walk.filter_entry(may_hold_untracked).flatten() {
        if !found.file_type().is_dir() {
            files.insert(from_root(found.path()));
        }
    }
    Ok(files)
}
