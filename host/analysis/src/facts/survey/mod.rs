//! Working out what destroying a target would lose.

mod discard;
mod entry;
mod merge;
mod overwrite;
mod refusals;
mod sequence;
mod snapshot;
mod unignored;
mod walk;

use std::fs;
use std::path::Path;
use std::time::Instant;

use guard_base::model::{
    Analysis, Class, Command, Effect, Extent, FileTarget, GitScope, Mark, Place, Selection, Test,
};
use guard_base::system::store;

use super::earlier::{Earlier, Files, notes};
use super::git::{Pathspec, Repository};
use super::places::Places;
use super::tally::{Reason, Tally};
use super::{Facts, kinds, secrets};

/// How many moves in a row a file is traced back through.
const LONGEST_TRACE: usize = 8;

/// One look at the disk, on behalf of one effect.
pub(super) struct Survey<'a> {
    facts: &'a Facts,
    places: &'a Places,
    deadline: Instant,
    earlier: Earlier<'a>,
    pathspecs: Vec<Pathspec>,
    /// Set while only what `git clean` removes is counted.
    cleaning: Option<discard::Cleaning>,
    /// Set for a template or an archive that cannot be listed, which hardly brings what git ignores here.
    spares_ignored: bool,
    pub tally: Tally,
}

impl<'a> Survey<'a> {
    pub fn new(facts: &'a Facts, deadline: Instant) -> Self {
        Self {
            facts,
            places: facts.places(),
            deadline,
            earlier: Earlier::default(),
            pathspecs: Vec::new(),
            cleaning: None,
            spares_ignored: false,
            tally: Tally::default(),
        }
    }

    pub fn effect(
        &mut self,
        analysis: &'a Analysis,
        command: &'a Command,
        effect: &Effect,
        file: &FileTarget,
    ) {
        let path = file.path.as_path();
        if self.must_stop(path) {
            return;
        }
        self.spares_ignored = effect.noted(notes::UNSEEN).is_some();
        // Elsewhere it is how programs are installed.
        if self.spares_ignored && self.places.locate(path).0 != Place::Project {
            return;
        }
        self.earlier = Earlier::before(analysis, command);
        if matches!(file.extent, Extent::Git(_)) && self.is_never_reached(analysis, command) {
            return;
        }
        self.unstashed(command, effect, file);
        let takes_all = match &file.extent {
            Extent::Tree => true,
            Extent::Selected(selection) => {
                effect.marks.has(Mark::EveryEntry) || selection.takes_everything()
            }
            _ => false,
        };
        if takes_all && self.places.is_shared_scratch(path) {
            return self.tally.add(Reason::SharedScratch, path);
        }
        if let Extent::Git(scope) = &file.extent {
            self.discard(analysis, command, effect, path, scope);
            // Only `git clean` removes what an earlier `mv` has put here.
            if !matches!(
                scope,
                GitScope::Clean {
                    untracked: true,
                    ..
                }
            ) {
                return;
            }
        } else if self.places.is_protected(path) {
            return self.tally.add(Reason::Protected, path);
        } else {
            self.on_disk(effect, file);
        }
        if !self.earlier.saved(Files::Untracked, path) {
            self.trace_moves(analysis, path, LONGEST_TRACE);
        }
    }

    /// Counts what a program other than git destroys.
    fn on_disk(&mut self, effect: &Effect, file: &FileTarget) {
        let path = file.path.as_path();
        let Ok(found) = store::if_present(fs::symlink_metadata(path)) else {
            return self.tally.add(Reason::Unreadable, path);
        };
        match (&file.extent, found) {
            (Extent::Entry, None) if effect.class == Class::Write => {}
            (Extent::Selected(selection), None) if aims_at_tool_output(&selection.test) => {}
            (_, None) => self.missing(path),
            (Extent::Unknown(_), _) => {
                let is_harmless = self.places.is_shared_scratch(path)
                    || (self.facts.lies_in_disposable(path)
                        && self.places.kept_below(path).is_empty());
                if !is_harmless {
                    self.tally.add(Reason::Unreadable, path);
                }
            }
            (Extent::Entry, Some(found)) if found.is_dir() => {}
            (Extent::Selected(selection), _) => self.selected(path, selection),
            (Extent::Entry | Extent::Tree | Extent::Git(_), _) => self.walk(path, None),
        }
    }

    /// Whether the call has surely copied this part of the project to a place where the copy will last.
    fn has_lasting_copy(&self, visit: &walk::Visit) -> bool {
        visit.place == Place::Project
            && self.earlier.copies_of(&visit.path).any(|copy| {
                let folder = copy.parent().unwrap_or(copy);
                !self.facts.lies_in_disposable(folder) && !self.facts.lies_in_disposable(copy)
            })
    }

    /// Why a path outside the project would be missed.
    fn outside_reason(&self, path: &Path) -> Reason {
        if self.facts.is_secret_file(path) || secrets::is_secret_folder(path) {
            Reason::Secret
        } else {
            Reason::Outside
        }
    }

    /// A path that is not there still counts where people keep things.
    fn missing(&mut self, path: &Path) {
        let is_precious =
            self.places.is_precious_by_convention(path) && !kinds::is_disposable_by_name(path);
        if is_precious && !self.earlier.created(path) && !self.facts.lies_in_disposable(path) {
            self.tally.add(self.outside_reason(path), path);
        }
    }

    /// In a precious place a search that finds nothing today is still aimed at somebody's files.
    fn selected(&mut self, root: &Path, selection: &Selection) {
        let is_outside = !matches!(self.places.locate(root).0, Place::Project | Place::Scratch);
        if is_outside && !aims_at_tool_output(&selection.test) {
            self.missing(root);
        }
        if self.tally.reason().is_none() {
            self.walk(root, Some(selection));
        }
    }

    /// What was moved here earlier in the call is still at its old place, so it is judged there.
    fn trace_moves(&mut self, analysis: &'a Analysis, path: &Path, steps_left: usize) {
        for (mover, source) in self.earlier.moved_into(path) {
            if steps_left == 0 {
                return self.tally.add(Reason::Unreadable, &source);
            }
            if self.must_stop(&source) {
                return;
            }
            self.earlier = Earlier::before(analysis, mover);
            self.walk(&source, None);
            self.trace_moves(analysis, &source, steps_left - 1);
        }
    }

    /// Counts a path that could not be compared with git's copy, and names the index if that is the cause.
    fn unreadable(&mut self, repository: &Repository, path: &Path) {
        if repository.tracked(&repository.location.root).is_err() {
            self.tally.add(
                Reason::DamagedIndex,
                &repository.location.git_dir.join("index"),
            );
        } else {
            self.tally.add(Reason::Unreadable, path);
        }
    }

    /// Whether enough is counted or the time is up.
    fn must_stop(&mut self, folder: &Path) -> bool {
        let is_late = Instant::now() >= self.deadline;
        if is_late {
            self.tally.add(Reason::OutOfTime, folder);
        }
        is_late || self.tally.is_full()
    }
}

/// Whether the test asks for empty things, or by name for something that only tools make.
/// The walk then shows what else it picks.
fn aims_at_tool_output(test: &Test) -> bool {
    match test {
        Test::Empty => true,
        Test::Name(pattern) => {
            !pattern.matches("any.name")
                && kinds::tool_made_names().any(|name| pattern.matches(name))
        }
        Test::All(tests) if tests.iter().any(|test| matches!(test, Test::Prune)) => {
            tests.iter().any(|test| matches!(test, Test::Pick))
                && tests.iter().any(aims_at_tool_output)
        }
        Test::All(tests) | Test::Any(tests) => tests.iter().any(aims_at_tool_output),
        _ => false,
    }
}
