//! Reading what a record's scans saw, and how the two differ.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::entry::{Content, Digest, Entry, Listing, Reason};
use super::record::Record;
use super::store::Store;

/// The targets of a call at one moment.
pub struct Snapshot<'a> {
    pub store: &'a Store,
    roots: Vec<(PathBuf, Entry)>,
    listings: RefCell<HashMap<Digest, Rc<Listing>>>,
}

impl<'a> Snapshot<'a> {
    pub fn new(store: &'a Store, roots: Vec<(PathBuf, Entry)>) -> Self {
        Self {
            store,
            roots,
            listings: RefCell::default(),
        }
    }

    pub fn before(store: &'a Store, record: &Record) -> Self {
        let roots = record
            .roots
            .iter()
            .filter_map(|root| Some((root.target.path.clone(), root.before.clone()?)));
        Self::new(store, roots.collect())
    }

    pub fn after(store: &'a Store, record: &Record) -> Self {
        let roots = record
            .roots
            .iter()
            .filter_map(|root| Some((root.target.path.clone(), root.after.clone()?)));
        Self::new(store, roots.collect())
    }

    /// What stood at a path. Below a folder that was left out, that folder's entry is all that is known.
    pub fn get(&self, path: &Path) -> io::Result<Option<Entry>> {
        let mut left_out = None;
        for (root, entry) in &self.roots {
            let Ok(rest) = path.strip_prefix(root) else {
                continue;
            };
            match self.descend(entry, rest)? {
                Some(found) if found.left_out() == Some(Reason::ModeOnly) && root != path => {}
                Some(found) if found.left_out().is_some() => left_out = Some(found),
                Some(found) => return Ok(Some(found)),
                None => {}
            }
        }
        Ok(left_out)
    }

    fn descend(&self, start: &Entry, path: &Path) -> io::Result<Option<Entry>> {
        let mut entry = start.clone();
        for name in path {
            let digest = match entry.content {
                Content::Folder(digest) => digest,
                Content::LeftOut(_) if entry.is_folder() => break,
                _ => return Ok(None),
            };
            let Some(child) = self.listing(digest)?.get(name).cloned() else {
                return Ok(None);
            };
            entry = child;
        }
        Ok(Some(entry))
    }

    fn listing(&self, digest: Digest) -> io::Result<Rc<Listing>> {
        if let Some(known) = self.listings.borrow().get(&digest) {
            return Ok(Rc::clone(known));
        }
        let listing = Rc::new(self.store.listing(&digest)?);
        self.listings
            .borrow_mut()
            .insert(digest, Rc::clone(&listing));
        Ok(listing)
    }

    /// Everything at or below a path, each folder before what it holds.
    pub fn tree(&self, path: &Path) -> io::Result<Vec<(PathBuf, Entry)>> {
        let mut found = Vec::new();
        let mut pending = Vec::from_iter(self.get(path)?.map(|entry| (path.to_owned(), entry)));
        while let Some((path, entry)) = pending.pop() {
            for (name, child) in self.store.children(Some(&entry))? {
                pending.push((path.join(name), child));
            }
            found.push((path, entry));
        }
        Ok(found)
    }
}

/// One path that differs between the two scans.
#[derive(Clone, Debug)]
pub struct Change {
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// By path, so that a folder comes before what it holds.
pub type Changes = BTreeMap<PathBuf, Change>;

pub fn changes(store: &Store, record: &Record) -> io::Result<Changes> {
    let mut changes = Changes::new();
    for root in &record.roots {
        compare(
            store,
            &root.target.path,
            root.before.as_ref(),
            root.after.as_ref(),
            &mut changes,
        )?;
    }
    Ok(changes)
}

fn compare(
    store: &Store,
    path: &Path,
    before: Option<&Entry>,
    after: Option<&Entry>,
    changes: &mut Changes,
) -> io::Result<()> {
    let is_disposable =
        |entry: &Entry| matches!(entry.left_out(), Some(Reason::Disposable | Reason::Special));
    let is_same_kind = before
        .zip(after)
        .is_some_and(|(before, after)| before.is_same_kind(after.mode));
    if before.is_some_and(is_disposable) || (is_same_kind && after.is_some_and(is_disposable)) {
        return Ok(());
    }
    let differs = match (before, after) {
        (Some(before), Some(after)) => !is_same(before, after),
        (None, None) => false,
        _ => true,
    };
    // Targets may overlap, and one may have saved what another left out.
    let is_known = changes
        .get(path)
        .and_then(|known| known.before.as_ref())
        .is_some_and(|known| known.left_out().is_none());
    if differs && !is_known {
        changes.insert(
            path.to_owned(),
            Change {
                before: before.cloned(),
                after: after.cloned(),
            },
        );
    }

    if let (Some(before), Some(after)) = (before, after) {
        // A folder that has become unreadable may have lost anything.
        let is_unseen = after.is_folder()
            && after
                .left_out()
                .is_some_and(|reason| reason != Reason::Unreadable);
        if before.content == after.content || before.left_out().is_some() || is_unseen {
            return Ok(());
        }
    }
    let (old, new) = (store.children(before)?, store.children(after)?);
    for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        compare(
            store,
            &path.join(name),
            old.get(name),
            new.get(name),
            changes,
        )?;
    }
    Ok(())
}

fn is_same(before: &Entry, after: &Entry) -> bool {
    if before.mode != after.mode {
        return false;
    }
    if before.is_folder() {
        return true;
    }
    if before.left_out().is_some() || after.left_out().is_some() {
        return before.stamp.resembles(&after.stamp);
    }
    before.content == after.content
}
