//! Ignored files that an earlier command of the call may turn into untracked ones, by changing the ignore rules.

use std::path::{Path, PathBuf};

use gix::ignore::Search;
use guard_base::model::{Class, Command, Content, Effect, Extent, GitScope, Mark};
use guard_base::system::{paths, store};

use super::Survey;
use super::sequence::reaches;
use super::snapshot::Snapshot;
use crate::facts::earlier::{Files, notes};
use crate::facts::git::{Config, Repository};

const LARGEST_LIST: u64 = 16 << 20;

/// One file of ignore rules, which need not exist.
struct List<'r> {
    repository: &'r Repository,
    file: PathBuf,
    /// A `.gitignore` speaks of its own folder, and any other list of the whole worktree.
    is_local: bool,
}

impl Survey<'_> {
    /// Whether this ignored path may no longer be ignored when the command runs.
    pub(super) fn may_unignore(
        &self,
        repository: &Repository,
        path: &Path,
        is_folder: bool,
    ) -> bool {
        if self.earlier.commands.is_empty() && !self.earlier.overrides_excludes_file {
            return false;
        }
        let location = &repository.location;
        let machine = &self.facts.machine;
        let general = |file: PathBuf| List {
            repository,
            file: paths::real(&file),
            is_local: false,
        };
        let users = general(
            location
                .root
                .join(Config::read(machine, Some(location)).excludes_file(machine)),
        );
        if self.earlier.overrides_excludes_file && users.exposes(&[], path, is_folder) {
            return true;
        }

        let mut lists = vec![users, general(location.common_dir.join("info/exclude"))];
        for folder in path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(&location.root))
        {
            lists.push(List {
                repository,
                file: folder.join(".gitignore"),
                is_local: true,
            });
        }
        for command in self.earlier.commands {
            for list in &lists {
                if self
                    .versions_after(command, list)
                    .iter()
                    .any(|text| list.exposes(text, path, is_folder))
                {
                    return true;
                }
            }
        }
        false
    }

    /// What the list may hold after the command, if that changes it. Where that cannot be told, it is empty.
    fn versions_after(&self, command: &Command, list: &List) -> Vec<Vec<u8>> {
        let mut versions: Vec<_> = command
            .effects
            .iter()
            .filter_map(|effect| list.after(effect))
            .collect();
        let stashes = |files: Files| {
            command
                .noted(notes::STASHES, files.into())
                .any(|at| list.file.starts_with(at))
        };
        if stashes(Files::Tracked) && list.is_tracked() {
            versions.extend(list.stored_in("HEAD"));
        } else if stashes(Files::Untracked) && list.is_local {
            versions.push(Vec::new());
        }
        for revision in command.noted(notes::CHECKS_OUT, "") {
            let root = &list.repository.location.root;
            if self
                .facts
                .repository_used_by(command)
                .is_some_and(|used| used.location.root == *root)
                && list.is_tracked()
            {
                versions.extend(
                    list.stored_in(revision)
                        .or_else(|| list.stored_in(&format!("origin/{revision}"))),
                );
            }
        }
        versions
    }
}

impl List<'_> {
    fn after(&self, effect: &Effect) -> Option<Vec<u8>> {
        let target = effect.file()?;
        let is_change = matches!(effect.class, Class::Delete | Class::Move | Class::Write);
        if !is_change || !reaches(effect, target, &self.file) {
            return None;
        }
        match (&target.extent, &effect.content) {
            // A name that cannot be known is hardly ever this one.
            (Extent::Unknown(spelling), _) if !spelling.ends_with(".gitignore") => None,
            (Extent::Git(GitScope::Clean { .. }), _) if self.is_tracked() || !self.is_local => None,
            (Extent::Git(GitScope::Clean { .. }), _) => Some(Vec::new()),
            (Extent::Git(_), _) if !self.is_tracked() => None,
            (Extent::Git(_), _) if effect.noted(notes::REMOVES).is_none() => self.stored_in("HEAD"),
            (_, Some(Content::Whole(text))) => Some(text.as_bytes().to_vec()),
            (_, Some(Content::Appended(text))) => Some([&self.text(), text.as_bytes()].concat()),
            // Such a write only adds, as `touch` and `>>` do.
            (_, None) if effect.class == Class::Write && !effect.marks.has(Mark::Replaces) => None,
            _ => Some(Vec::new()),
        }
    }

    fn is_tracked(&self) -> bool {
        self.is_local
            && self
                .repository
                .tracked(&self.file)
                .is_ok_and(|entries| !entries.is_empty())
    }

    /// A list that cannot be read ignores nothing.
    fn text(&self) -> Vec<u8> {
        store::open_regular(&self.file)
            .and_then(|file| store::read_at_most(file, LARGEST_LIST))
            .unwrap_or_default()
    }

    /// Nothing if there is no such revision, and empty if it has no such list that can be read.
    fn stored_in(&self, revision: &str) -> Option<Vec<u8>> {
        let snapshot = Snapshot::of(self.repository, revision)?;
        let read = || {
            let id = snapshot.id_at(&self.file).ok()??;
            let mut blob = self.repository.objects().ok()?.find_blob(id).ok()?;
            Some(blob.take_data())
        };
        Some(read().unwrap_or_default())
    }

    /// Whether the new text drops the rule that ignores the path, or makes a new exception for it with `!`.
    fn exposes(&self, new_text: &[u8], path: &Path, is_folder: bool) -> bool {
        let old = self.rulings(&self.text(), path, is_folder);
        let new = self.rulings(new_text, path, is_folder);
        (old.contains(&true) && !new.contains(&true))
            || (new.contains(&false) && !old.contains(&false))
    }

    /// Whether the text ignores the path and each folder above it, where it speaks of them.
    fn rulings(&self, text: &[u8], path: &Path, is_folder: bool) -> Vec<bool> {
        let root = self.repository.location.root.as_path();
        let mut rules = Search::default();
        let base = if self.is_local { Some(root) } else { None };
        let added = rules.add_patterns_buffer(text, &self.file, base, Default::default());
        if added.is_err() {
            return Vec::new();
        }
        let steps = path.ancestors().take_while(|step| *step != root);
        steps
            .filter_map(|step| {
                self.repository
                    .ruling(&rules, step, is_folder || step != path)
            })
            .collect()
    }
}
