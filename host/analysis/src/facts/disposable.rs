//! Which folders are scratch space, caches or build output.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use guard_base::catalogue::names;
use guard_base::model::Place;
use rules_sdk::wildcard_matches;

use super::Facts;
use super::git::{Location, Repository};
use super::kinds::{self, Remade};
use super::names::name_of;

/// How much of a folder would not be missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposable {
    Wholly,
    /// People put things into a folder called `build` or `tmp` too. So a secret or a database that lies
    /// directly in it still counts.
    ExceptDataAtTop,
}

impl Facts {
    /// Whether a folder, given by its real path, is or lies in scratch space, a cache or build output.
    ///
    /// The answer does not cover a home, worktree or protected path below the folder. The repository is
    /// read only where a name or a tool's marker file suggests build output.
    pub fn disposable(&self, folder: &Path) -> Option<Disposable> {
        if self.places().is_protected(folder) {
            return None;
        }
        let (place, start) = self.places().locate(folder);
        if place == Place::Scratch || self.is_cache(folder) {
            return Some(Disposable::Wholly);
        }
        if let Some(output) = self.output_around(folder) {
            if output == folder && self.is_shared_with_people(output) {
                return Some(Disposable::ExceptDataAtTop);
            }
            return Some(Disposable::Wholly);
        }
        if kinds::git_part(folder).is_some() {
            return None;
        }
        for above in folder.ancestors() {
            if above == start || Location::is_root(above) {
                break;
            }
            let has_marker = names::TOOL_MARKERS
                .iter()
                .any(|marker| above.join(marker).exists());
            if has_marker && marker_counts(above, place, self.repository_around(above).as_deref()) {
                return Some(Disposable::Wholly);
            }
        }
        None
    }

    /// Whether the folder is or lies in scratch space, a cache or a folder that is named as build output.
    pub(super) fn lies_in_disposable(&self, folder: &Path) -> bool {
        self.place(folder) == Place::Scratch
            || self.is_cache(folder)
            || self.output_around(folder).is_some()
    }

    pub(super) fn is_cache(&self, path: &Path) -> bool {
        match self.places().locate(path) {
            (Place::Home, home) => path.strip_prefix(home).is_ok_and(kinds::is_cache_in_home),
            (Place::System, _) => names::SYSTEM_CACHES.covers(path),
            _ => false,
        }
    }

    /// Whether a folder above the path makes it disposable.
    pub(super) fn lies_in_output(&self, path: &Path, kind: fs::FileType) -> bool {
        let (_, start) = self.places().locate(path);
        if path == start {
            return false;
        }
        let Some(output) = path.parent().and_then(|parent| self.output_around(parent)) else {
            return false;
        };
        let is_data_at_top = path.parent() == Some(output)
            && kind.is_file()
            && self.is_shared_with_people(output)
            && self.why_irreplaceable(path).is_some();
        !is_data_at_top
    }

    /// The folder of build output that this one is or lies in. What lies above a project or home says nothing.
    fn output_around<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        let (place, start) = self.places().locate(folder);
        folder
            .ancestors()
            .take_while(|above| *above != start)
            .find(|above| self.is_output(above, place, || self.repository_around(above)))
    }

    /// Whether tools make this folder, going by its name and by what git says of it.
    pub(super) fn is_output(
        &self,
        folder: &Path,
        place: Place,
        find_repository: impl Fn() -> Option<Rc<Repository>>,
    ) -> bool {
        let Some(remade) = self.remade(folder) else {
            return false;
        };
        if place == Place::System || kinds::git_part(folder).is_some() {
            return false;
        }
        let places = self.places();
        // A repository of dotfiles ignores all the rest of the home, so it says nothing.
        if let Some(repository) = find_repository()
            && !places.home.starts_with(&repository.location.root)
        {
            if repository.ignores(folder, true) {
                return true;
            }
            if repository.location.root == folder || !tracks_nothing_in(&repository, folder) {
                return false;
            }
        }
        match (remade, places.in_project(folder)) {
            (Remade::Always, _) => true,
            (Remade::InProjects, Some(relative)) => {
                let is_beside_a_build =
                    relative.iter().count() == 1 || folder.parent().is_some_and(has_manifest);
                let is_in_src = relative.iter().any(|part| part == "src");
                !is_in_src && (is_beside_a_build || !holds_source(folder))
            }
            (Remade::InProjects, None) => folder
                .parent()
                .is_some_and(|parent| parent != places.home && has_manifest(parent)),
            (Remade::IfIgnored, _) => false,
        }
    }

    /// Whether people use the name of this folder of build output too.
    pub(super) fn is_shared_with_people(&self, output: &Path) -> bool {
        self.remade(output) != Some(Remade::Always)
    }

    fn remade(&self, folder: &Path) -> Option<Remade> {
        let name = name_of(folder);
        if self
            .disposable_names
            .iter()
            .any(|pattern| wildcard_matches(pattern, &name))
        {
            return Some(Remade::Always);
        }
        // `.dvc/cache` holds the only copy of all that was not pushed.
        if names::DATA_PATHS.iter().any(|data| folder.ends_with(data)) {
            return None;
        }
        // Compilers and training scripts both write to `out`.
        if name == "out" && self.holds_training_run(folder) {
            return None;
        }
        kinds::remade_folder(&name)
    }

    fn holds_training_run(&self, folder: &Path) -> bool {
        let mut known = self.training_runs.borrow_mut();
        *known
            .entry(folder.to_owned())
            .or_insert_with(|| kinds::holds_training_run(folder))
    }
}

/// Whether a tool's marker file makes this folder build output. A build that was run in the source
/// folder leaves its marker among the sources.
pub(super) fn marker_counts(folder: &Path, place: Place, repository: Option<&Repository>) -> bool {
    place != Place::System
        && !has_manifest(folder)
        && repository.is_none_or(|repository| tracks_nothing_in(repository, folder))
}

fn tracks_nothing_in(repository: &Repository, folder: &Path) -> bool {
    matches!(repository.tracked(folder), Ok([]))
}

fn has_manifest(folder: &Path) -> bool {
    names::MANIFESTS
        .iter()
        .any(|manifest| folder.join(manifest).exists())
}

fn holds_source(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder) else {
        return false;
    };
    entries
        .flatten()
        .any(|entry| kinds::is_source(&entry.file_name().to_string_lossy()))
}
