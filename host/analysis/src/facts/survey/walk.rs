//! Going through a tree, past whatever can be settled without looking inside.

use std::collections::HashSet;
use std::fs::{self, FileType};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::bstr::ByteSlice;
use guard_base::catalogue::names;
use guard_base::model::{Place, Selection};
use guard_base::system::paths;

use super::Survey;
use crate::facts::disposable::marker_counts;
use crate::facts::git::Repository;
use crate::facts::kinds::{self, GitPart};
use crate::facts::tally::Reason;

/// One entry that waits to be looked at.
pub(super) struct Visit<'s> {
    pub path: PathBuf,
    pub kind: FileType,
    pub place: Place,
    pub repository: Option<Rc<Repository>>,
    /// The selection that decides on it, with its path from that selection's start. Without one it is taken.
    selection: Option<(&'s Selection, PathBuf)>,
}

impl Survey<'_> {
    /// Counts what is lost at and below a path: all of it, or what a selection picks.
    pub(super) fn walk(&mut self, root: &Path, selection: Option<&Selection>) {
        let mut pending = Vec::new();
        self.enter(
            root,
            selection.map(|selection| (selection, PathBuf::new())),
            &mut pending,
        );
        while let Some(visit) = pending.pop() {
            self.visit(visit, &mut pending);
            if !pending.is_empty() && self.must_stop(root) {
                return;
            }
        }
    }

    /// Starts at a path whose surroundings have not been looked at.
    fn enter<'s>(
        &mut self,
        path: &Path,
        selection: Option<(&'s Selection, PathBuf)>,
        pending: &mut Vec<Visit<'s>>,
    ) {
        let Ok(kind) = fs::symlink_metadata(path).map(|found| found.file_type()) else {
            return;
        };
        let place = self.places.locate(path).0;
        let mut visit = Visit {
            path: path.to_owned(),
            kind,
            place,
            repository: None,
            selection,
        };
        let is_disposable = place == Place::Scratch
            || self.facts.is_cache(path)
            || self.facts.lies_in_output(path, kind);
        if is_disposable && !self.places.is_protected(path) {
            self.skip(&visit, pending);
        } else {
            visit.repository = self.facts.repository_around(path);
            pending.push(visit);
        }
    }

    /// Passes over a disposable folder, but not over a home, worktree or protected path inside it.
    fn skip<'s>(&mut self, visit: &Visit<'s>, pending: &mut Vec<Visit<'s>>) {
        let kept = self.places.kept_below(&visit.path);
        for path in &kept {
            // A search that was cut short names the folder itself.
            if *path == visit.path {
                self.tally.add(Reason::Unreadable, path);
                continue;
            }
            if kept
                .iter()
                .any(|outer| outer != path && path.starts_with(outer))
            {
                continue;
            }
            let rest = path.strip_prefix(&visit.path).unwrap_or(path);
            self.enter(path, visit.selection_below(rest), pending);
        }
    }

    fn visit<'s>(&mut self, mut visit: Visit<'s>, pending: &mut Vec<Visit<'s>>) {
        if self.earlier.moved_away(&visit.path)
            || self.has_lasting_copy(&visit)
            || self.cleaning_spares(&visit)
        {
            return;
        }
        let mut is_taken = true;
        let mut descends = true;
        if let Some((selection, relative)) = &visit.selection {
            let choice = selection.choose(relative, visit.kind);
            is_taken = choice.picked;
            descends = !choice.pruned;
            if selection.follows_links && visit.kind.is_symlink() && descends {
                let target = paths::real(&visit.path);
                if target.is_dir() && !visit.path.starts_with(&target) {
                    return self.enter(&target, visit.selection, pending);
                }
            }
            if is_taken && selection.takes_trees {
                visit.selection = None;
                descends = true;
            }
        }
        if visit.kind.is_dir() {
            if descends {
                self.folder(visit, pending);
            }
        } else if is_taken {
            self.file(&visit);
        }
    }

    fn folder<'s>(&mut self, mut visit: Visit<'s>, pending: &mut Vec<Visit<'s>>) {
        let is_whole = visit.selection.is_none() && self.cleaning.is_none();
        let (place, start) = self.places.locate(&visit.path);
        visit.place = place;
        if self.places.is_protected(&visit.path) {
            if is_whole {
                return self.tally.add(Reason::Protected, &visit.path);
            }
        } else if visit.selection.is_none()
            && let Some(part) = kinds::git_part(&visit.path)
        {
            return self.git_part(part, &visit.path);
        } else if place == Place::Scratch
            || self.facts.is_cache(&visit.path)
            || (visit.path != start
                && self
                    .facts
                    .is_output(&visit.path, place, || visit.repository.clone()))
        {
            self.shallow_look(&visit);
            return self.skip(&visit, pending);
        }

        let Ok(mut entries) = list(&visit.path) else {
            return self.tally.add(Reason::Unreadable, &visit.path);
        };
        let kind_of = |name: &str| {
            entries
                .iter()
                .find(|(path, _)| path.ends_with(name))
                .map(|(_, kind)| *kind)
        };
        if let Some(kind) = kind_of(".git") {
            if kind.is_dir() && is_whole {
                return self.tally.add(Reason::History, &visit.path);
            }
            if self.cleaning_removes_checkout(&visit.path) {
                // The checkout goes whole, with the changes to the files that it tracks itself.
                let cleaning = self.cleaning.take();
                self.walk(&visit.path, None);
                self.cleaning = cleaning;
                return;
            }
            visit.repository = self.facts.repository_around(&visit.path);
        } else if names::TOOL_MARKERS
            .iter()
            .any(|marker| kind_of(marker).is_some())
            && marker_counts(&visit.path, place, visit.repository.as_deref())
        {
            return self.skip(&visit, pending);
        }
        if is_whole && place != Place::Project && !entries.is_empty() {
            return self
                .tally
                .add(self.outside_reason(&visit.path), &visit.path);
        }
        if self.cleaning.is_some()
            && let Some(repository) = &visit.repository
        {
            drop_tracked_files(repository, &visit.path, &mut entries);
        }
        for (path, kind) in entries.into_iter().rev() {
            // The `.git` file of a linked worktree or submodule only points to a history that stays.
            if !kind.is_dir() && path.ends_with(".git") {
                continue;
            }
            let selection = visit.selection_below(Path::new(path.file_name().unwrap_or_default()));
            pending.push(Visit {
                path,
                kind,
                place,
                repository: visit.repository.clone(),
                selection,
            });
        }
    }

    /// People put things into a folder called `build` or `tmp` too, so the files at its top are looked at.
    fn shallow_look(&mut self, folder: &Visit) {
        if folder.place != Place::Project || !self.facts.is_shared_with_people(&folder.path) {
            return;
        }
        for (path, kind) in list(&folder.path).unwrap_or_default() {
            if !kind.is_file() {
                continue;
            }
            let selection = folder.selection_below(Path::new(path.file_name().unwrap_or_default()));
            let is_taken = selection
                .is_none_or(|(selection, relative)| selection.choose(&relative, kind).picked);
            if is_taken && self.facts.why_irreplaceable(&path).is_some() {
                self.file(&Visit {
                    path,
                    kind,
                    place: folder.place,
                    repository: folder.repository.clone(),
                    selection: None,
                });
            }
        }
    }

    pub(super) fn git_part(&mut self, part: GitPart, path: &Path) {
        match part {
            GitPart::History => self.tally.add(Reason::History, path),
            GitPart::Settings => self.tally.add(Reason::Unversioned, path),
            GitPart::Transient => {}
        }
    }
}

impl<'s> Visit<'s> {
    fn selection_below(&self, rest: &Path) -> Option<(&'s Selection, PathBuf)> {
        self.selection
            .as_ref()
            .map(|(selection, relative)| (*selection, relative.join(rest)))
    }
}

/// `git clean` leaves tracked files, which are nearly all. One pass over the index is quicker than a search for each.
fn drop_tracked_files(
    repository: &Repository,
    folder: &Path,
    entries: &mut Vec<(PathBuf, FileType)>,
) {
    let (Ok(index), Ok(tracked)) = (repository.index(), repository.tracked(folder)) else {
        return;
    };
    let Ok(relative) = folder.strip_prefix(&repository.location.root) else {
        return;
    };
    let start = if relative.as_os_str().is_empty() {
        0
    } else {
        relative.as_os_str().len() + 1
    };
    let below = tracked
        .iter()
        .filter_map(|entry| entry.path(index).as_bytes().get(start..));
    let names: HashSet<&[u8]> = below.filter(|name| !name.contains(&b'/')).collect();
    entries.retain(|(path, kind)| {
        kind.is_dir() || !names.contains(path.file_name().unwrap_or_default().as_bytes())
    });
}

/// A folder's entries by name, so that a message names the same file every time.
fn list(folder: &Path) -> io::Result<Vec<(PathBuf, FileType)>> {
    let entries = fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.path(), entry.file_type()?))));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
    Ok(entries)
}
