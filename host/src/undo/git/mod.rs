//! What a call did to a repository, and how to take that back.
//!
//! git's files cannot simply be put back: a ref may have moved between two files, and a later commit or
//! stash lives in the same file as the lost one. So refs, stashes and the index are compared by what they say.

mod index;
mod refs;
mod stashes;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::objs::Find;
use rules_sdk::matches_any;
use walkdir::WalkDir;

use super::content;
use super::entry::{Content, Stamp};
use super::snapshot::{Change, Changes, Snapshot};
use super::store;
use crate::facts::git::{Location, Repository};
use crate::system::Machine;

/// How the loss of a whole repository, or of its objects, is described.
pub const WIPED: &str = "history deleted";

/// The files of a pack that end with their own checksum.
const PACK_ENDINGS: [&str; 3] = ["pack", "idx", "rev"];

/// What git keeps in a bare repository. People keep worktrees there too.
const GITS_OWN: &[&str] = &[
    "objects",
    "refs",
    "logs",
    "hooks",
    "info",
    "worktrees",
    "modules",
    "reftable",
    "lfs",
    "config*",
    "index",
    "packed-refs",
    "*HEAD",
    "*MSG",
];

/// Whether a path is, or lies in, a `.git` folder or git's part of a bare repository such as `project.git`.
pub fn is_inside(path: &Path) -> bool {
    let mut names = path.iter().peekable();
    while let Some(name) = names.next() {
        let is_gits = |next: &&OsStr| matches_any(GITS_OWN, &next.to_string_lossy());
        if name == ".git"
            || (name.as_encoded_bytes().ends_with(b".git") && names.peek().is_none_or(is_gits))
        {
            return true;
        }
    }
    false
}

/// Whether a path says where a branch, a tag or `HEAD` stands.
pub fn is_ref(path: &Path) -> bool {
    let is_named_so = path.iter().any(|name| name == "refs")
        || path.ends_with("HEAD")
        || path.ends_with("packed-refs");
    is_named_so && is_inside(path)
}

/// Whether this is one of the 256 folders of loose objects.
pub fn holds_only_objects(folder: &Path) -> bool {
    let is_named_so = folder.file_name().is_some_and(|name| name.len() == 2);
    is_named_so
        && folder
            .parent()
            .is_some_and(|parent| parent.ends_with("objects"))
        && is_inside(folder)
}

/// The id in the name of one of git's object files, and whether it is a loose object.
pub fn object_file(path: &Path) -> Option<(ObjectId, bool)> {
    let folder = path.parent()?;
    let name = path.file_name()?.to_str()?;
    if holds_only_objects(folder) {
        let id = format!("{}{name}", folder.file_name()?.to_str()?);
        return Some((ObjectId::from_hex(id.as_bytes()).ok()?, true));
    }
    let (id, ending) = name.strip_prefix("pack-")?.split_once('.')?;
    if !folder.ends_with("objects/pack") || !PACK_ENDINGS.contains(&ending) || !is_inside(folder) {
        return None;
    }
    Some((ObjectId::from_hex(id.as_bytes()).ok()?, false))
}

/// An object's bytes, if they are there and match its id.
pub fn read_object(folder: &Path, id: ObjectId) -> Option<Vec<u8>> {
    let mut buffer = Vec::new();
    let objects = gix::odb::at(folder, id.kind()).ok()?;
    let object = objects.try_find(&id, &mut buffer).ok()??;
    if gix::objs::compute_hash(id.kind(), object.kind, object.data).ok()? != id {
        return None;
    }
    Some(object.data.to_vec())
}

pub fn is_sound_loose_object(folder: &Path, id: ObjectId) -> bool {
    let mut buffer = Vec::new();
    let objects = gix::odb::loose::Store::at(folder, id.kind());
    let Ok(Some(object)) = objects.try_find(&id, &mut buffer) else {
        return false;
    };
    gix::objs::compute_hash(id.kind(), object.kind, object.data).is_ok_and(|found| found == id)
}

/// When the repository's packs last changed, or 0 without one.
pub fn packs_changed(repository: Option<&Repository>) -> i64 {
    let packs = repository.and_then(|repository| {
        repository
            .location
            .common_dir
            .join("objects/pack")
            .metadata()
            .ok()
    });
    packs.map_or(0, |packs| Stamp::of(&packs).changed)
}

/// Whether the index has anything at or below a path.
pub fn tracks(repository: Option<&Repository>, path: &Path) -> bool {
    repository.is_some_and(|repository| {
        repository
            .tracked(path)
            .is_ok_and(|entries| !entries.is_empty())
    })
}

/// Parts the changes into those to ordinary files, and those within each git folder that was there before.
pub fn sort_by_folder(
    changes: &Changes,
    before: &Snapshot,
) -> io::Result<(Changes, BTreeMap<PathBuf, Changes>)> {
    let mut files = Changes::new();
    let mut folders = BTreeMap::<_, Changes>::new();
    for (path, change) in changes {
        let group = match git_folder_of(path, before)? {
            Some(folder) => folders.entry(folder.to_owned()).or_default(),
            None => &mut files,
        };
        group.insert(path.clone(), change.clone());
    }
    Ok((files, folders))
}

/// Submodules and linked worktrees have git folders of their own within the main one.
fn git_folder_of<'p>(path: &'p Path, snapshot: &Snapshot) -> io::Result<Option<&'p Path>> {
    for folder in path.ancestors().take_while(|folder| is_inside(folder)) {
        let has = |name| {
            snapshot
                .get(&folder.join(name))
                .map(|entry| entry.is_some_and(|entry| entry.left_out().is_none()))
        };
        if has("HEAD")? && (has("objects")? || has("commondir")?) {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

/// A git folder at one moment.
#[derive(Clone, Copy)]
enum View<'a> {
    Saved(&'a Snapshot<'a>),
    Now,
}

impl View<'_> {
    /// The file that has the bytes which this path had at that moment.
    fn locate(self, path: &Path) -> io::Result<Option<PathBuf>> {
        let Self::Saved(snapshot) = self else {
            return Ok(if path.is_file() {
                Some(path.to_owned())
            } else {
                None
            });
        };
        match snapshot.get(path)? {
            Some(entry) if matches!(entry.content, Content::Copied(_) | Content::Linked(_)) => {
                content::write_saved(snapshot.store, path, &entry, &mut io::sink())?;
                Ok(snapshot.store.file_of(path, &entry))
            }
            _ => Ok(None),
        }
    }

    fn text(self, path: &Path) -> io::Result<Option<String>> {
        match self.locate(path)? {
            Some(file) => Ok(Some(
                String::from_utf8_lossy(&store::read(&file)?).into_owned(),
            )),
            None => Ok(None),
        }
    }

    fn paths_below(self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(match self {
            Self::Saved(snapshot) => snapshot
                .tree(folder)?
                .into_iter()
                .map(|(path, _)| path)
                .collect(),
            Self::Now => WalkDir::new(folder)
                .into_iter()
                .flatten()
                .map(walkdir::DirEntry::into_path)
                .collect(),
        })
    }
}

fn open(folder: &Path, machine: &Machine) -> Repository {
    let root = folder.parent().unwrap_or(folder);
    Repository::new(Location::new(root.to_owned(), folder.to_owned()), machine)
}

pub struct Effect {
    /// Such as "branch topic deleted". A commit, a merge or a fetch loses nothing.
    pub losses: Vec<String>,
    /// Another commit or branch is checked out.
    pub moved_head: bool,
}

pub fn effect_on(
    folder: &Path,
    changes: &Changes,
    before: &Snapshot,
    after: &Snapshot,
    machine: &Machine,
) -> io::Result<Effect> {
    if is_wiped(folder, changes) {
        return Ok(Effect {
            losses: vec![WIPED.to_owned()],
            moved_head: true,
        });
    }
    let repository = open(folder, machine);
    let (before, after) = (View::Saved(before), View::Saved(after));
    let (old_refs, new_refs) = (refs::read(folder, before)?, refs::read(folder, after)?);
    let mut losses = refs::losses(&old_refs, &new_refs, &repository);
    losses.extend(stashes::losses(folder, before, after)?);

    // A linked worktree has its own `HEAD`, and shares the branches.
    let shared = &repository.location.common_dir;
    let head = |view| -> io::Result<_> {
        let head = refs::read(folder, view)?.remove("HEAD").unwrap_or_default();
        let commit = refs::read(shared, view)?.remove(head.trim_start_matches("ref: "));
        Ok((head, commit))
    };
    let moved_head = head(before)? != head(after)?;
    if !moved_head
        && changes.contains_key(&folder.join("index"))
        && index::lost_staging(folder, before, after, &repository)?
    {
        losses.push("staged changes dropped".to_owned());
    }
    for (path, change) in changes {
        let name = path.strip_prefix(folder).unwrap_or(path);
        let Some(old) = &change.before else { continue };
        let has_shrunk = change
            .after
            .as_ref()
            .is_none_or(|new| new.stamp.size < old.stamp.size);
        let is_own_file = name.starts_with("hooks") || name == "info/exclude";
        if !old.is_folder()
            && (is_own_file || (has_shrunk && (name == "config" || name == "logs/HEAD")))
        {
            losses.push(format!("{} changed", name.display()));
        }
    }
    Ok(Effect { losses, moved_head })
}

/// Whether the folder is gone, or objects are. `git gc` removes them too, but leaves a new pack.
fn is_wiped(folder: &Path, changes: &Changes) -> bool {
    let mut lost_objects = false;
    let mut has_new_pack = false;
    for (path, change) in changes {
        if let Some((_, is_loose)) = object_file(path) {
            lost_objects |= change.after.is_none();
            has_new_pack |= !is_loose && change.before.is_none();
        }
    }
    let lost_head = changes
        .get(&folder.join("HEAD"))
        .is_some_and(|head| head.after.is_none());
    let lost_refs = changes
        .get(&folder.join("refs"))
        .is_some_and(|refs| refs.after.is_none());
    lost_head || lost_refs || (lost_objects && !has_new_pack)
}

/// What to write so that a repository has again what a call took.
#[derive(Default)]
pub struct Repair {
    /// Files to put back as they were.
    pub saved: Changes,
    /// Files with a content that joins what was lost with what has come since.
    pub written: Vec<(PathBuf, Vec<u8>)>,
    pub notes: Vec<String>,
}

/// `id` is the call's, for the name of a branch that cannot go back in its place.
pub fn repair(
    folder: &Path,
    changes: &Changes,
    before: &Snapshot,
    after: &Snapshot,
    id: &str,
    machine: &Machine,
) -> io::Result<Repair> {
    let mut repair = Repair::default();
    let is_gone = !folder.join("HEAD").is_file();
    let is_wiped = is_wiped(folder, changes);
    for (path, change) in changes {
        let name = path.strip_prefix(folder).unwrap_or(path);
        let Some(old) = &change.before else { continue };
        let is_compared = !old.is_folder()
            && (name.starts_with("refs")
                || ["HEAD", "index", "packed-refs", stashes::LOG]
                    .iter()
                    .any(|file| name == *file));
        let is_objects = name.starts_with("objects") || name.starts_with("reftable");
        let has_shrunk = change
            .after
            .as_ref()
            .is_none_or(|new| new.stamp.size < old.stamp.size);
        let is_wanted = if is_compared {
            is_gone
        } else if is_objects {
            is_wiped
        } else {
            is_wiped || has_shrunk || name.starts_with("hooks") || name == "info/exclude"
        };
        // A lock belongs to a process that has long ended.
        if is_wanted && path.extension().is_none_or(|ending| ending != "lock") {
            repair.saved.insert(path.clone(), change.clone());
        }
    }
    if is_gone {
        return Ok(repair);
    }

    let repository = open(folder, machine);
    let views = (View::Saved(before), View::Saved(after));
    let mut commits = refs::repair(folder, views.0, views.1, id, &mut repair)?;
    commits.extend(stashes::repair(folder, views.0, views.1, &mut repair)?);
    index::repair(folder, views.0, views.1, &repository, &mut repair)?;

    // `git gc` may since have dropped what no ref led to.
    if commits
        .iter()
        .any(|commit| repository.commit(commit).is_none())
    {
        for (path, entry) in before.tree(&repository.location.common_dir.join("objects"))? {
            if entry.content == Content::GitObject {
                repair.saved.insert(
                    path,
                    Change {
                        before: Some(entry),
                        after: None,
                    },
                );
            }
        }
    }
    Ok(repair)
}
