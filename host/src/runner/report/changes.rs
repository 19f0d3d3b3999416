//! The commits that a pass made, and the files that it left uncommitted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gix::ObjectId;
use serde::{Deserialize, Serialize};

use crate::facts::git::{Location, Repository};
use crate::facts::secrets::redact;
use crate::runner::repository::{differing_files, tips, uncommitted_files, unreadable};
use crate::runner::worktree::BRANCH_FOLDER;
use crate::system::Machine;
use crate::system::text::printable;

/// Of commits and of files, a report names this many and counts the rest.
const MAX_NAMED: usize = 20;
const MAX_BRANCHES: usize = 10;
const SHORT_ID: usize = 10;

/// Stands for the branch while none is checked out.
pub const DETACHED: &str = "HEAD";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub branches: Vec<Branch>,
    /// Changed by the pass, and in none of its commits.
    pub uncommitted: Names,
    /// Why the lists are incomplete.
    pub problem: Option<String>,
}

/// A branch that gained commits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    /// It was made for this pass, or by it.
    pub is_new: bool,
    /// It no longer holds all the commits that it had.
    pub is_rewritten: bool,
    pub has_merges: bool,
    /// The commit that the new ones build on, if any.
    pub base: Option<String>,
    pub tip: String,
    /// Ids and subjects, newest first.
    pub commits: Names,
    pub files: Names,
    /// Those of `files` that held uncommitted work before the pass.
    pub earlier_work: Names,
    /// How many of the commits are on no remote-tracking branch.
    pub unpushed: usize,
    /// A remote-tracking branch that has all of them.
    pub pushed_to: Option<String>,
}

/// The start of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names {
    pub count: usize,
    pub first: Vec<String>,
    /// Some name is left out, or is not shown as it is spelled.
    #[serde(skip)]
    pub is_inexact: bool,
}

impl Names {
    fn of_files<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut names = Self::default();
        for file in files {
            names.add(&file.to_string_lossy());
            names.is_inexact |= names.first.last().map(String::as_str) != file.to_str();
        }
        names
    }

    fn add(&mut self, name: &str) {
        self.count += 1;
        if self.count <= MAX_NAMED {
            self.first.push(printable(&redact(name), 200));
        }
    }
}

/// A repository as it stood at one moment.
pub struct Baseline {
    location: Location,
    branches: BTreeMap<String, ObjectId>,
    remote_branches: BTreeMap<String, ObjectId>,
    /// With the size and time of each that exists.
    uncommitted: BTreeMap<PathBuf, Option<(u64, SystemTime)>>,
}

impl Baseline {
    pub fn read(location: Location, machine: &Machine) -> anyhow::Result<Self> {
        // Without its remote-tracking branches, every commit would seem unpushed.
        anyhow::ensure!(
            !location.common_dir.join("reftable").exists(),
            "guard cannot list the branches of a repository that uses reftable"
        );
        let repository = Repository::new(location.clone(), machine);
        let objects = repository.objects().map_err(unreadable)?;
        let mut branches = tips(objects, "refs/heads/")?;
        if let Some(head) = repository.commit("HEAD") {
            branches.insert(location.branch().unwrap_or(DETACHED.to_owned()), head);
        }
        let mut uncommitted = BTreeMap::new();
        for file in uncommitted_files(&repository)? {
            let stamp = stamp(&location.root.join(&file));
            uncommitted.insert(file, stamp);
        }
        Ok(Self {
            remote_branches: tips(objects, "refs/remotes/")?,
            location,
            branches,
            uncommitted,
        })
    }

    /// What has happened since.
    pub(super) fn compare(&self, machine: &Machine) -> Changes {
        self.try_compare(machine).unwrap_or_else(|cause| Changes {
            problem: Some(printable(&format!("{cause:#}"), 200)),
            ..Changes::default()
        })
    }

    fn try_compare(&self, machine: &Machine) -> anyhow::Result<Changes> {
        let now = Self::read(self.location.clone(), machine)?;
        let repository = Repository::new(self.location.clone(), machine);
        let elsewhere = self.checked_out_elsewhere();
        let moved = now.branches.iter().filter(|(name, tip)| {
            self.branches.get(*name) != Some(*tip) && !elsewhere.contains(*name)
        });

        let mut changes = Changes::default();
        let mut committed = BTreeSet::new();
        if moved.clone().count() > MAX_BRANCHES {
            changes.problem = Some(format!(
                "more than {MAX_BRANCHES} branches moved, and the rest are left out"
            ));
        }
        for (name, tip) in moved.take(MAX_BRANCHES) {
            if let Some((branch, files)) = self.growth(name, *tip, &now, &repository)? {
                changes.branches.push(branch);
                committed.extend(files);
            }
        }
        let mut touched = BTreeSet::new();
        for (file, stamp_now) in &now.uncommitted {
            if self.uncommitted.get(file) != Some(stamp_now) {
                touched.insert(file);
            }
        }
        for (file, stamp_before) in &self.uncommitted {
            if !committed.contains(file) && stamp(&self.location.root.join(file)) != *stamp_before {
                touched.insert(file);
            }
        }
        changes.uncommitted = Names::of_files(touched.into_iter());
        Ok(changes)
    }

    /// Commits on these branches are the work of whoever uses that worktree.
    fn checked_out_elsewhere(&self) -> BTreeSet<String> {
        let mut roots = self.location.worktrees();
        roots.retain(|root| *root != self.location.root);
        roots
            .iter()
            .filter_map(|root| Location::at(root)?.branch())
            .collect()
    }

    /// What one branch has gained, with all the files that this changes.
    fn growth(
        &self,
        name: &str,
        tip: ObjectId,
        now: &Self,
        repository: &Repository,
    ) -> anyhow::Result<Option<(Branch, BTreeSet<PathBuf>)>> {
        let objects = repository.objects().map_err(unreadable)?;
        let known = self.branches.values().chain(self.remote_branches.values());
        let gained = commits_beyond(objects, tip, known.copied())?;
        if gained.is_empty() {
            return Ok(None);
        }
        let (mut commits, mut has_merges) = (Names::default(), false);
        let mut first_parents = BTreeMap::new();
        for &id in &gained {
            let commit = objects.find_commit(id)?;
            commits.add(&format!("{} {}", short(id), commit.message()?.summary()));
            has_merges |= commit.parent_ids().count() > 1;
            first_parents.insert(id, commit.parent_ids().next().map(|parent| parent.detach()));
        }
        let mut base = Some(tip);
        while let Some(parent) = base.and_then(|id| first_parents.remove(&id)) {
            base = parent;
        }

        let files = differing_files(objects, base, tip)?;
        let was_uncommitted = |file: &&PathBuf| self.uncommitted.contains_key(*file);
        let unpushed = commits_beyond(objects, tip, now.remote_branches.values().copied())?;
        let mut holders = now.remote_branches.iter();
        let pushed_to = holders.find(|(remote, id)| {
            self.remote_branches.get(*remote) != Some(*id) && repository.leads_to(tip, **id)
        });
        let old_tip = self.branches.get(name);
        let mut others = self.branches.iter().filter(|(other, _)| *other != name);
        let was_just_started =
            name.starts_with(BRANCH_FOLDER) && others.any(|(_, id)| Some(id) == old_tip);
        let branch = Branch {
            name: name.to_owned(),
            is_new: old_tip.is_none() || was_just_started,
            is_rewritten: old_tip.is_some_and(|old| !repository.leads_to(*old, tip)),
            has_merges,
            base: base.map(short),
            tip: short(tip),
            commits,
            files: Names::of_files(files.iter()),
            earlier_work: Names::of_files(files.iter().filter(was_uncommitted)),
            unpushed: BTreeSet::from_iter(unpushed)
                .intersection(&BTreeSet::from_iter(gained))
                .count(),
            pushed_to: pushed_to.map(|(remote, _)| remote.clone()),
        };
        Ok(Some((branch, files)))
    }
}

/// The history of `tip` without that of the `known` commits, newest first.
fn commits_beyond(
    objects: &gix::Repository,
    tip: ObjectId,
    known: impl Iterator<Item = ObjectId>,
) -> anyhow::Result<Vec<ObjectId>> {
    let mut commits = Vec::new();
    for commit in objects.rev_walk([tip]).with_hidden(known).all()? {
        commits.push(commit?.id);
    }
    Ok(commits)
}

fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = file.symlink_metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn short(id: ObjectId) -> String {
    id.to_hex_with_len(SHORT_ID).to_string()
}
