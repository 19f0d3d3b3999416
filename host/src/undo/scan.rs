//! Walks a tree and saves it. It follows no link, and opens nothing but regular files and folders.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::entry::{self, Content, Entry, Listing, Reason, Stamp};
use super::files::Keeper;
use super::quota::{MAX_UNTRACKED_FILES, Quota, entries_worth_saving, is_worth_entering};
use super::store::{self, Latest, Store};
use super::targets::{Reach, Target};
use super::{git, prune, unchanged};
use crate::facts::git::{Location, Repository};
use crate::facts::{self, Disposable, Facts};
use crate::model::Place;
use crate::policy::UndoSettings;
use crate::system::paths;
use crate::system::store::{if_present, open_to_append};

/// Nothing deeper is saved, so that the stack has room.
const MAX_DEPTH: usize = 200;

/// From this size on, a named file's stamp is remembered so that it is not read again.
const REMEMBERED_BYTES: u64 = 1 << 20;

/// A file can change again without a trace for as long as the file system's clock stands still.
const CLOCK_TICK: Duration = Duration::from_millis(20);
const COARSE_CLOCK_TICK: Duration = Duration::from_secs(2);

pub struct Scanner<'a> {
    keeper: Keeper<'a>,
    /// Without these, build output is saved like everything else.
    facts: Option<&'a Facts>,
    /// The targets of this save. A file needs no copy if its repository's objects are among them.
    targets: Vec<PathBuf>,
    own_folder: PathBuf,
    unchanged: HashSet<PathBuf>,
    reach: Reach,
    /// The target, if it is build output with somebody's own files in it.
    own_files_in: Option<PathBuf>,
    quota: Quota,
    /// What would be missed and was not saved.
    pub left_out: Vec<(PathBuf, Reason)>,
}

/// What the folders above an entry say about it.
#[derive(Clone, Copy)]
struct Above<'r> {
    repository: Option<&'r Repository>,
    /// The files below have been counted, and are not too many.
    is_counted: bool,
    depth: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(
        store: &'a Store,
        settings: &'a UndoSettings,
        facts: Option<&'a Facts>,
        targets: &[Target],
        deadline: Instant,
    ) -> Self {
        let folders = targets.iter().filter(|target| target.reach != Reach::Entry);
        Self {
            keeper: Keeper::new(store, settings, deadline),
            facts,
            targets: folders.map(|target| target.path.clone()).collect(),
            own_folder: paths::real(&store.root),
            unchanged: HashSet::new(),
            reach: Reach::Entry,
            own_files_in: None,
            quota: Quota::default(),
            left_out: Vec::new(),
        }
    }

    /// Saves what stands at a target, if anything does. What is as `earlier` says is not read again.
    pub fn scan(&mut self, target: &Target, earlier: Option<&Entry>) -> io::Result<Option<Entry>> {
        let (store, path) = (self.keeper.store, target.path.as_path());
        let metadata = match if_present(fs::symlink_metadata(path)) {
            Ok(Some(metadata)) if paths::real_but_last(path) == path => metadata,
            // Also where a link now stands in place of a folder above it.
            _ => return Ok(None),
        };
        let is_tree = metadata.is_dir() && target.reach != Reach::Entry;
        let is_large_file = metadata.is_file() && metadata.len() >= REMEMBERED_BYTES;
        // Other scans of build output leave more out, so neither can stand for the other.
        let is_remembered = is_large_file || (is_tree && !target.has_own_files);
        let latest = if is_remembered {
            store.latest(path)
        } else {
            None
        };
        let repository = if is_tree {
            self.repository(Location::around(path))
        } else {
            None
        };
        // After `git gc`, or in a repository that was made anew, a blob that an earlier scan relied on may be gone.
        // The scan after a call only compares, so it leaves that for the next save to check.
        let checked = latest.as_ref().map_or(0, |latest| latest.packs_changed);
        let packs_changed = if earlier.is_some() {
            checked
        } else {
            git::packs_changed(repository.as_ref())
        };
        let earlier = earlier.or(latest.as_ref().map(|latest| &latest.entry));

        self.reach = target.reach;
        self.own_files_in = target.has_own_files.then(|| path.to_owned());
        self.keeper.is_only_deleted = target.is_only_deleted;
        self.keeper.trusts_earlier_blobs = packs_changed == checked;
        self.unchanged = match earlier {
            Some(earlier) if is_tree && packs_changed == checked => {
                unchanged::folders(store, path, earlier, self.keeper.deadline)
            }
            _ => HashSet::new(),
        };
        let above = Above {
            repository: repository.as_ref(),
            is_counted: false,
            depth: 0,
        };
        if metadata.is_file() && self.is_past_quota(path, metadata.len(), earlier) {
            self.left_out.push((path.to_owned(), Reason::TooManyFiles));
            return Ok(Some(unsaved(&metadata, Reason::TooManyFiles)));
        }
        let entry = self.entry(path, &metadata, earlier, above)?;
        // What the quota left out must not stay out of later saves, when this may be the project.
        let is_cut = target.reach == Reach::Tree
            && self
                .left_out
                .iter()
                .any(|(_, reason)| *reason == Reason::TooManyFiles);
        let is_saved = !is_cut && matches!(entry.content, Content::Folder(_) | Content::Copied(_));
        let scanned = Latest {
            path: path.to_owned(),
            packs_changed,
            entry,
        };
        // A hard link is enough for a deletion, but not for the next call, which may write in place.
        if is_remembered && is_saved && !target.is_only_deleted && latest.as_ref() != Some(&scanned)
        {
            store.set_latest(&scanned)?;
        }
        Ok(Some(scanned.entry))
    }

    /// Adds what was saved to the store's size, and gives what was left out.
    pub fn finish(self) -> io::Result<Vec<(PathBuf, Reason)>> {
        let Keeper {
            store,
            settings,
            room,
            ..
        } = &self.keeper;
        if room.added > 0 {
            open_to_append(&store.root.join(store::USAGE))?
                .write_all(format!("{}\n", room.added).as_bytes())?;
        }
        if room.ran_out || (room.added > 0 && prune::is_nearly_full(store, settings)) {
            prune::make_due(store);
        }
        Ok(self.left_out)
    }

    fn entry(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        earlier: Option<&Entry>,
        above: Above,
    ) -> io::Result<Entry> {
        let mut entry = unsaved(metadata, Reason::Special);
        if metadata.is_dir() {
            entry.content = self.folder(path, earlier, above)?;
        } else if metadata.is_file() {
            entry.content = self
                .keeper
                .file(path, metadata, earlier, above.repository)?;
        } else if metadata.is_symlink() {
            entry.content = match fs::read_link(path) {
                Ok(target) => Content::Symlink(target.into()),
                Err(_) => Content::LeftOut(Reason::Unreadable),
            };
        }
        if let Some(reason) = entry.left_out()
            && !reason.is_harmless()
        {
            self.left_out.push((path.to_owned(), reason));
        }
        Ok(entry)
    }

    fn folder(
        &mut self,
        path: &Path,
        earlier: Option<&Entry>,
        mut above: Above,
    ) -> io::Result<Content> {
        let store = self.keeper.store;
        if self.reach == Reach::Entry {
            return Ok(Content::LeftOut(Reason::ModeOnly));
        }
        if let Some(earlier) = earlier
            && self.unchanged.contains(path)
        {
            return Ok(earlier.content.clone());
        }
        let disposable = self.disposable(path);
        if let Some(reason) = self.why_not_enter(path, disposable, earlier, &mut above) {
            return Ok(Content::LeftOut(reason));
        }
        let Ok(mut children) = list(path) else {
            return Ok(Content::LeftOut(Reason::Unreadable));
        };

        let is_nested_repository =
            above.depth > 0 && children.iter().any(|(child, _)| child.ends_with(".git"));
        let nested = if is_nested_repository {
            self.repository(Location::at(path))
        } else {
            None
        };
        let below = Above {
            repository: if is_nested_repository {
                nested.as_ref()
            } else {
                above.repository
            },
            is_counted: above.is_counted,
            depth: above.depth + 1,
        };
        // If time or room runs out, a person's own work should be in already, and ignored data last.
        children.sort_by_cached_key(|(child, metadata)| {
            let is_ignored = |repository: &Repository| repository.ignores(child, true);
            let is_scanned = metadata.is_dir() && !self.unchanged.contains(child);
            (
                is_scanned && below.repository.is_some_and(is_ignored),
                is_scanned,
                metadata.len(),
            )
        });

        // A listing that cannot be read is made anew.
        let old = store.children(earlier).unwrap_or_default();
        let mut listing = Listing::new();
        for (child, metadata) in children {
            let name = child.file_name().unwrap_or_default();
            let is_output = match disposable {
                Some(_) => !metadata.is_file() || !facts::is_irreplaceable(&child),
                None if self.own_files_in.is_some() => {
                    metadata.is_file() && facts::looks_built(&child)
                }
                None => {
                    self.facts.is_some()
                        && metadata.is_file()
                        && facts::is_tool_file(&name.to_string_lossy())
                }
            };
            let entry = if is_output && !git::tracks(below.repository, &child) {
                unsaved(&metadata, Reason::Disposable)
            } else {
                self.entry(&child, &metadata, old.get(name), below)?
            };
            listing.insert(name.to_owned(), without_needless_stamp(entry));
        }

        let text = entry::write_listing(&listing);
        let digest = store::digest_of(text.as_bytes());
        if old != listing || !store.object(&digest).exists() {
            if !self.keeper.take_room(text.len() as u64) {
                return Ok(Content::LeftOut(Reason::NoRoom));
            }
            store.write(&store.object(&digest), text.as_bytes())?;
        }
        Ok(Content::Folder(digest))
    }

    fn disposable(&self, folder: &Path) -> Option<Disposable> {
        if folder == self.own_folder {
            return Some(Disposable::Wholly);
        }
        let facts = self.facts?;
        if git::is_inside(folder) || facts.project.starts_with(folder) {
            return None;
        }
        if let Some(output) = &self.own_files_in
            && (folder == output || is_worth_entering(folder))
        {
            return None;
        }
        facts.disposable(folder)
    }

    fn why_not_enter(
        &mut self,
        folder: &Path,
        disposable: Option<Disposable>,
        earlier: Option<&Entry>,
        above: &mut Above,
    ) -> Option<Reason> {
        if disposable == Some(Disposable::Wholly) {
            return Some(Reason::Disposable);
        }
        if self
            .facts
            .is_some_and(|facts| facts.machine.home.starts_with(folder))
        {
            return Some(Reason::Home);
        }
        if Instant::now() > self.keeper.deadline {
            return Some(Reason::NoTime);
        }
        if above.depth > MAX_DEPTH {
            return Some(Reason::TooManyFiles);
        }
        let is_named = self.reach == Reach::Tree;
        if is_named && !above.is_counted && !self.is_outside_project(folder) {
            above.is_counted = true;
        }
        let holds_project = if is_named {
            self.facts
                .is_some_and(|facts| facts.project.starts_with(folder))
        } else {
            above.depth == 0
        };
        if above.is_counted || holds_project || disposable.is_some() || git::is_inside(folder) {
            return None;
        }
        let has_too_many = match earlier.map(|earlier| &earlier.content) {
            Some(Content::Folder(_)) => false,
            Some(Content::LeftOut(Reason::TooManyFiles)) => true,
            _ if git::tracks(above.repository, folder) || Location::is_root(folder) => false,
            _ => {
                above.is_counted = true;
                if is_named {
                    !self
                        .quota
                        .admits_folder(folder, self.keeper.is_only_deleted)
                } else {
                    entries_worth_saving(folder)
                        .nth(MAX_UNTRACKED_FILES)
                        .is_some()
                }
            }
        };
        if has_too_many {
            Some(Reason::TooManyFiles)
        } else {
            None
        }
    }

    fn is_past_quota(&mut self, file: &Path, size: u64, earlier: Option<&Entry>) -> bool {
        match earlier {
            Some(earlier) => earlier.left_out() == Some(Reason::TooManyFiles),
            None => {
                self.is_outside_project(file)
                    && !self.quota.admits_file(size, self.keeper.is_only_deleted)
            }
        }
    }

    /// An agent that was started in a home or in `/` has not made all of it a project.
    fn is_outside_project(&self, path: &Path) -> bool {
        self.facts.is_some_and(|facts| {
            facts.machine.home.starts_with(&facts.project)
                || (!path.starts_with(&facts.project) && facts.place(path) != Place::Project)
        })
    }

    /// The repository at this location, provided that its objects are saved too.
    fn repository(&self, location: Option<Location>) -> Option<Repository> {
        let (location, facts) = (location?, self.facts?);
        let objects = &location.common_dir;
        if !git::is_inside(objects)
            || !self
                .targets
                .iter()
                .any(|target| objects.starts_with(target))
        {
            return None;
        }
        Some(Repository::new(location, &facts.machine))
    }
}

fn list(folder: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let mut children = Vec::new();
    for child in fs::read_dir(folder)? {
        let child = child?;
        if let Some(metadata) = if_present(child.metadata())? {
            children.push((child.path(), metadata));
        }
    }
    Ok(children)
}

fn unsaved(metadata: &Metadata, reason: Reason) -> Entry {
    let mut stamp = Stamp::of(metadata);
    let tick = if metadata.ctime_nsec() == 0 {
        COARSE_CLOCK_TICK
    } else {
        CLOCK_TICK
    };
    let changed = SystemTime::UNIX_EPOCH + Duration::from_nanos(stamp.changed.max(0) as u64);
    if changed + tick > SystemTime::now() {
        stamp.changed = 0;
    }
    Entry {
        mode: metadata.mode(),
        stamp,
        content: Content::LeftOut(reason),
    }
}

/// Build output changes all the time, which must not make a new listing each time.
fn without_needless_stamp(mut entry: Entry) -> Entry {
    if entry.left_out().is_some_and(Reason::is_harmless) {
        entry.stamp = Stamp {
            size: 0,
            modified: 0,
            changed: 0,
            inode: 0,
        };
    }
    entry
}
