//! The disk as a command would find it: the real one, with what the call has done so far laid over it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use guard_base::system::paths;

#[derive(Clone, Debug)]
pub enum Entry {
    Folder,
    /// Its text may have unknown parts.
    File(Rc<String>),
    Link(PathBuf),
    Removed,
}

/// A link that the call makes.
pub struct Link {
    path: PathBuf,
    target: PathBuf,
    /// What the call had put there before.
    replaced: Option<Entry>,
}

/// Linux's limit. That of macOS is lower.
const LONGEST_PATH: usize = 4096;

#[derive(Default)]
pub struct Disk {
    changes: HashMap<PathBuf, Entry>,
    /// In the order in which they were made.
    made_links: Vec<Link>,
    /// What the real disk has said. Most paths of a call share their first steps.
    links: RefCell<HashMap<OsString, Option<PathBuf>>>,
    texts: RefCell<HashMap<OsString, Option<Rc<String>>>>,
}

impl Disk {
    pub fn set(&mut self, path: PathBuf, entry: Entry) {
        // The kernel refuses such a link. Links that lead through themselves would otherwise grow without end.
        if let Entry::Link(target) = &entry
            && target.as_os_str().len() > LONGEST_PATH
        {
            return;
        }
        let replaced = self.changes.insert(path.clone(), entry.clone());
        if let Entry::Link(target) = entry {
            self.made_links.push(Link {
                path,
                target,
                replaced,
            });
        }
    }

    pub fn links_made(&self) -> usize {
        self.made_links.len()
    }

    /// Undoes all but the first few links, for the walk of a branch in which they were not made.
    pub fn take_back_links(&mut self, kept: usize) -> Vec<Link> {
        let mut taken = Vec::new();
        for mut link in self.made_links.split_off(kept).into_iter().rev() {
            if !matches!(self.changes.get(&link.path), Some(Entry::Link(_))) {
                continue;
            }
            match link.replaced.take() {
                Some(entry) => self.changes.insert(link.path.clone(), entry),
                None => self.changes.remove(&link.path),
            };
            taken.push(link);
        }
        taken
    }

    /// Where the branches meet again, each link may be there.
    pub fn put_back_links(&mut self, links: Vec<Link>) {
        for Link { path, target, .. } in links {
            let written = self.written(&path);
            self.set(path.clone(), Entry::Link(target));
            // Whoever reads that name must still find what the other branch wrote.
            if let Some(text) = written {
                self.set(self.resolve(&path, true), Entry::File(text));
            }
        }
    }

    pub fn append(&mut self, path: &Path, text: &str) {
        if let Some(Entry::File(content)) = self.changes.get_mut(path) {
            Rc::make_mut(content).push_str(text);
        }
    }

    /// What the call itself has written there.
    pub fn written(&self, path: &Path) -> Option<Rc<String>> {
        match self.changes.get(path)? {
            Entry::File(content) => Some(Rc::clone(content)),
            _ => None,
        }
    }

    /// The text of a file that many commands look at. The real disk is asked only the first time.
    pub fn read_once(
        &self,
        path: &Path,
        read: impl FnOnce() -> Option<String>,
    ) -> Option<Rc<String>> {
        if let Some(text) = self.written(path) {
            return Some(text);
        }
        if let Some(known) = self.texts.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let text = read().map(Rc::new);
        self.texts.borrow_mut().insert(path.into(), text.clone());
        text
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match self.changes.get(path) {
            Some(entry) => matches!(entry, Entry::Folder),
            None => !self.is_removed(path) && path.is_dir(),
        }
    }

    pub fn exists(&self, path: &Path) -> bool {
        match self.changes.get(path) {
            Some(entry) => !matches!(entry, Entry::Removed),
            None => !self.is_removed(path) && path.symlink_metadata().is_ok(),
        }
    }

    pub fn resolve(&self, path: &Path, follow_last: bool) -> PathBuf {
        paths::resolve(path, follow_last, &|step| self.link_at(step))
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.link_at(&self.resolve(path, false)).is_some()
    }

    /// Where the link at this path leads. The path has no link among its folders.
    fn link_at(&self, path: &Path) -> Option<PathBuf> {
        match self.changes.get(path) {
            Some(Entry::Link(target)) => Some(target.clone()),
            // A removal may fail or be skipped, so a link that is there now still counts.
            _ => self
                .links
                .borrow_mut()
                .entry(path.into())
                .or_insert_with(|| read_link(path))
                .clone(),
        }
    }

    fn is_removed(&self, path: &Path) -> bool {
        !self.changes.is_empty()
            && path
                .ancestors()
                .any(|path| matches!(self.changes.get(path), Some(Entry::Removed)))
    }
}

fn read_link(path: &Path) -> Option<PathBuf> {
    // These links would lead to guard's own open files, not the command's.
    if is_stream(path) || path.starts_with("/proc/self") {
        return None;
    }
    fs::read_link(path).ok()
}

fn is_stream(path: &Path) -> bool {
    ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"]
        .iter()
        .any(|stream| path.starts_with(stream))
}
