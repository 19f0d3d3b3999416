//! Which paths a call could destroy.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::own_files;
use super::record::escaped_path;
use super::request::is_undo_command;
use crate::facts::git::Location;
use crate::facts::{self, Disposable, Facts};
use crate::model::{
    Analysis, Class, Command, Effect, Extent, Fact, FileTarget, Mark, Place, Selection,
};
use crate::system::paths;

/// SQLite keeps part of a database in files with these endings, and they are sound only together.
pub const JOURNAL_ENDINGS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// How many entries outside the project are looked at to find what a `find` or a glob would pick.
const MAX_SEARCHED: usize = 50_000;

/// When a call names more paths than this, the project is saved as one tree in place of those that lie in it.
const MAX_NAMED: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    #[serde(with = "escaped_path")]
    pub path: PathBuf,
    pub reach: Reach,
    /// The call only deletes or moves it, which a hard link survives.
    pub is_only_deleted: bool,
    /// Only a script or a recipe names it, so the agent may not know that it is at stake.
    #[serde(default)]
    pub is_indirect: bool,
    /// It is build output, of which the files that do not look built are saved.
    #[serde(default)]
    pub has_own_files: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// The call names this file, or the mode of this folder.
    Entry,
    /// The call names this folder with all that it holds.
    Tree,
    /// The call names nothing here, but runs something that could change any of it.
    Project,
}

impl Target {
    pub fn new(path: PathBuf, reach: Reach) -> Self {
        Self {
            path,
            reach,
            is_only_deleted: false,
            is_indirect: false,
            has_own_files: false,
        }
    }
}

/// The targets of one call, gathered from each pass of its analysis.
pub struct Targets<'a> {
    facts: &'a Facts,
    /// Whether each is only deleted. The order is that of saving: what the call names comes first.
    found: BTreeMap<(Reach, PathBuf), bool>,
    /// The folders that git or an opaque program works in, so that each is looked up once.
    workplaces: HashSet<(bool, PathBuf)>,
    /// For each path that a command names: whether all those commands lie in scripts or recipes.
    indirect: HashMap<PathBuf, bool>,
    /// The folders such as `dist` that the call deletes or moves.
    deleted_output: HashSet<PathBuf>,
}

impl<'a> Targets<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self {
            facts,
            found: BTreeMap::new(),
            workplaces: HashSet::new(),
            indirect: HashMap::new(),
            deleted_output: HashSet::new(),
        }
    }

    pub fn add_call(&mut self, analysis: &Analysis) {
        if !analysis.problems.is_empty() {
            self.add_project();
        }
        for command in &analysis.commands {
            // An undo saves what it replaces by itself.
            if is_undo_command(command) {
                continue;
            }
            let git_folder = command.noted(Fact::GitFolder, "").next();
            for effect in &command.effects {
                self.add_effect(command, git_folder, effect);
            }
        }
    }

    pub fn add_project(&mut self) {
        self.add_whole(&self.facts.project);
    }

    pub fn finish(mut self) -> Vec<Target> {
        self.add_repositories();
        // A project that is named as a tree is saved without the limits of one that is not.
        let named = self.found.clone();
        self.found.retain(|(reach, path), _| {
            *reach != Reach::Project || !named.contains_key(&(Reach::Tree, path.clone()))
        });
        let is_opaque = named
            .keys()
            .any(|(reach, path)| *reach == Reach::Project && !super::git::is_inside(path));

        let mut targets = Vec::new();
        for ((reach, path), is_only_deleted) in self.found {
            let nearest = path.ancestors().find_map(|it| self.indirect.get(it));
            let is_indirect = nearest == Some(&true);
            // A recipe that cleans up knows its own output.
            let has_own_files = !is_indirect
                && self.deleted_output.contains(&path)
                && own_files::are_worth_saving(&path);
            targets.push(Target {
                is_indirect,
                has_own_files,
                path,
                reach,
                is_only_deleted: is_only_deleted && !is_opaque,
            });
        }
        targets
    }

    fn is_new_workplace(&mut self, is_gits: bool, folder: &Path) -> bool {
        self.workplaces.insert((is_gits, folder.to_owned()))
    }

    fn add_effect(&mut self, command: &Command, git_folder: Option<&str>, effect: &Effect) {
        let changes = matches!(
            effect.class,
            Class::Write | Class::Delete | Class::Move | Class::Permissions
        );
        // An agent's own tools, such as its list of tasks, run no code of the project's.
        let is_opaque = matches!(effect.class, Class::Unknown | Class::Execute)
            && command.program != "tool:other";
        if is_opaque
            && self.is_new_workplace(false, command.cwd.as_deref().unwrap_or(Path::new("")))
        {
            self.add_project();
            if let Some(worktree) = command.cwd.as_deref().and_then(Location::around)
                && self.facts.place(&paths::real(&worktree.root)) == Place::Project
            {
                self.add_whole(&worktree.root);
            }
        }
        // git changes more than it names, and runs the repository's hooks.
        if changes
            && let Some(folder) = git_folder
            && self.is_new_workplace(true, Path::new(folder))
        {
            match Location::around(Path::new(folder)) {
                Some(repository) => self.add_whole(&repository.root),
                None => self.add_project(),
            }
        }
        if let Some(file) = effect.file()
            && (changes || effect.noted(Fact::Database).is_some())
        {
            self.add_named(effect, file);
            *self.indirect.entry(file.path.clone()).or_insert(true) &=
                !command.marks.has(Mark::Submitted);
        }
    }

    fn add_named(&mut self, effect: &Effect, file: &FileTarget) {
        let is_only_deleted = matches!(effect.class, Class::Delete | Class::Move);
        let path = file.path.as_path();
        let is_in_project = self.facts.place(path) == Place::Project;
        match &file.extent {
            Extent::Unknown(_) => self.add_project(),
            Extent::Selected(selection) if !is_in_project => {
                self.add_selected(path, selection, is_only_deleted)
            }
            Extent::Git(_) => self.add(path, Reach::Tree, false),
            Extent::Tree | Extent::Selected(_) => self.add(path, Reach::Tree, is_only_deleted),
            // A copy or an archive that is written to a folder may land on anything in it.
            Extent::Entry
                if effect.class == Class::Write && (is_in_project || effect.content.is_some()) =>
            {
                self.add(path, Reach::Tree, false);
            }
            Extent::Entry => self.add(path, Reach::Entry, is_only_deleted),
        }
        if let Some(link) = effect.noted(Fact::NamedAs) {
            self.add(&paths::real_but_last(Path::new(link)), Reach::Entry, false);
        }
        if effect.noted(Fact::Database).is_some() || facts::is_irreplaceable(path) {
            for ending in JOURNAL_ENDINGS {
                self.add(&with_ending(path, ending), Reach::Entry, false);
            }
        }
    }

    /// Outside the project a search may start in a huge folder, so only what it picks is saved.
    fn add_selected(&mut self, root: &Path, selection: &Selection, is_only_deleted: bool) {
        if self.facts.disposable(root) == Some(Disposable::Wholly) {
            return;
        }
        let mut walk = WalkDir::new(root).into_iter();
        for _ in 0..MAX_SEARCHED {
            let Some(found) = walk.next() else { return };
            let Ok(found) = found else { continue };
            let relative = found.path().strip_prefix(root).unwrap_or(found.path());
            let choice = selection.choose(relative, found.file_type());
            let takes_tree = choice.picked && selection.takes_trees;
            if choice.picked {
                let reach = if takes_tree {
                    Reach::Tree
                } else {
                    Reach::Entry
                };
                self.add(found.path(), reach, is_only_deleted);
            }
            if found.file_type().is_dir() && (choice.pruned || takes_tree) {
                walk.skip_current_dir();
            }
        }
    }

    fn add(&mut self, path: &Path, reach: Reach, is_only_deleted: bool) {
        let is_folder = match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => true,
            Ok(found) if found.is_file() || found.is_symlink() => false,
            // A journal that the call makes has to go when its database comes back.
            Err(_) if database_of(path).is_some() => false,
            _ => return,
        };
        if self.found.len() >= MAX_NAMED
            && path.starts_with(&self.facts.project)
            && !self.facts.machine.home.starts_with(&self.facts.project)
        {
            self.found
                .insert((Reach::Tree, self.facts.project.clone()), false);
            return;
        }
        let folder = if is_folder {
            path
        } else {
            path.parent().unwrap_or(path)
        };
        let disposable = self.facts.disposable(folder);
        let is_disposable =
            disposable == Some(Disposable::Wholly) && !self.facts.project.starts_with(path);
        if is_disposable
            || path.starts_with("/proc")
            || path.starts_with("/sys")
            || path.starts_with("/dev")
        {
            return;
        }
        let reach = if is_folder { reach } else { Reach::Entry };
        if reach == Reach::Tree
            && is_only_deleted
            && disposable == Some(Disposable::ExceptDataAtTop)
        {
            self.deleted_output.insert(path.to_owned());
        }
        *self.found.entry((reach, path.to_owned())).or_insert(true) &= is_only_deleted;
    }

    /// An agent that was started in a home or in `/` has not made all of it a project.
    fn add_whole(&mut self, root: &Path) {
        let root = paths::real(root);
        let is_home = paths::real(&self.facts.machine.home).starts_with(&root);
        if !is_home && self.facts.place(&root) != Place::Scratch {
            self.found.insert((Reach::Project, root), false);
        }
    }

    /// Committed files are not copied, so the repository around each folder has to be saved too.
    fn add_repositories(&mut self) {
        let mut folders = Vec::new();
        for (reach, path) in self.found.keys() {
            if *reach != Reach::Entry || super::git::is_inside(path) {
                folders.push((*reach, path.clone()));
            }
        }
        for (_, folder) in &folders {
            let Some(location) = Location::around(folder) else {
                continue;
            };
            let objects = paths::real(&location.common_dir);
            let is_covered = folders
                .iter()
                .any(|(reach, other)| *reach != Reach::Entry && objects.starts_with(other));
            if !is_covered && !self.facts.machine.home.starts_with(&location.root) {
                self.found.insert((Reach::Project, objects), false);
            }
        }
    }
}

pub fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// The database whose journal this would be, going by its name.
pub fn database_of(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let stem = JOURNAL_ENDINGS
        .iter()
        .find_map(|ending| name.strip_suffix(ending))?;
    Some(path.with_file_name(stem))
}
