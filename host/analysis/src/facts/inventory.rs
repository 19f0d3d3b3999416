//! Measuring a loss for a person: which files, how many lines, and how many commits.
//!
//! No verdict rests on this, so what cannot be counted in time is only marked as such.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use gix::bstr::ByteSlice;
use guard_base::model::{Analysis, AtStake, Command, Effect, Extent, GitScope, StakeKind};
use guard_base::system::store;
use guard_base::system::text::printable;

use super::Facts;
use super::secrets::redact;
use super::survey::Survey;
use super::tally::{MOST_LISTED, Reason, Tally};

/// The lines of a larger file are not compared.
const LARGEST_COMPARED: u64 = 1 << 20;
const LONGEST_NAME: usize = 1000;

/// The losses of one call, in which a file counts once however many commands destroy it.
pub struct Inventory {
    pub items: Vec<AtStake>,
    counted: HashSet<PathBuf>,
    deadline: Instant,
}

impl Inventory {
    pub fn until(deadline: Instant) -> Self {
        Self {
            items: Vec::new(),
            counted: HashSet::new(),
            deadline,
        }
    }

    /// Adds what destroying the effect's target would lose, as one item for each kind of loss.
    pub fn add(&mut self, facts: &Facts, analysis: &Analysis, command: &Command, effect: &Effect) {
        let Some(file) = effect.file() else {
            return;
        };
        let mut survey = Survey::new(facts, self.deadline);
        survey.tally = Tally::listing();
        survey.effect(analysis, command, effect, file);
        let was_cut_short = survey.tally.is_full() || self.is_late();
        let listed = survey.tally.listed.unwrap_or_default();
        if matches!(file.extent, Extent::Unknown(_)) && !listed.is_empty() {
            let name = harmless(&effect.target.to_string());
            return self.items.push(AtStake::new(StakeKind::Unchecked, name));
        }

        let mut groups: BTreeMap<StakeKind, Vec<PathBuf>> = BTreeMap::new();
        for (reason, path) in listed {
            let kind = kind_of(reason);
            if !path.ancestors().any(|tree| self.counted.contains(tree)) {
                if kind != StakeKind::Unchecked {
                    self.counted.insert(path.clone());
                }
                groups.entry(kind).or_default().push(path);
            }
        }
        let spares_staged = matches!(file.extent, Extent::Git(GitScope::Unstaged));
        for (kind, paths) in groups {
            if kind == StakeKind::Repository {
                self.add_repositories(facts, &paths);
                continue;
            }
            // What was not reached may lie anywhere in the target.
            let path = if was_cut_short && kind != StakeKind::Secrets {
                file.path.as_path()
            } else {
                common_path(&paths)
            };
            let mut item = item_at(facts, kind, path);
            if kind != StakeKind::Unchecked {
                item.has_more = was_cut_short;
                for path in &paths {
                    self.count_files(path, &mut item);
                }
            }
            if kind == StakeKind::Changes {
                self.count_lines(facts, &paths, spares_staged, &mut item);
            }
            self.items.push(item);
        }
    }

    fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Each path is a whole repository, or a part of its `.git`.
    fn add_repositories(&mut self, facts: &Facts, paths: &[PathBuf]) {
        let mut seen = HashSet::new();
        for path in paths {
            let repository = facts.repository_around(path);
            let root = repository
                .as_ref()
                .map_or(path, |found| &found.location.root);
            if !seen.insert(root.clone()) {
                continue;
            }
            let mut item = item_at(facts, StakeKind::Repository, root);
            if root == path {
                self.count_files(path, &mut item);
            }
            if let Some(repository) = &repository {
                item.unpushed_commits = repository.unpushed_commits(self.deadline);
            }
            self.items.push(item);
        }
    }

    /// The survey takes a repository, or a folder outside the project, as one loss and does not look inside.
    fn count_files(&self, path: &Path, item: &mut AtStake) {
        if !is_folder(path) {
            item.files += usize::from(path.symlink_metadata().is_ok());
            return;
        }
        let entries = walkdir::WalkDir::new(path).into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != ".git") {
            if item.files >= MOST_LISTED || self.is_late() {
                item.has_more = true;
                return;
            }
            match entry {
                Ok(entry) => item.files += usize::from(!entry.file_type().is_dir()),
                Err(_) => item.has_more = true,
            }
        }
    }

    /// Counts the lines of all the files or of none, since a part would be taken for the whole.
    fn count_lines(
        &self,
        facts: &Facts,
        paths: &[PathBuf],
        spares_staged: bool,
        item: &mut AtStake,
    ) {
        let (mut all_added, mut all_removed) = (0, 0);
        for path in paths {
            if self.is_late() {
                return;
            }
            let Some((added, removed)) = changed_lines(facts, path, spares_staged) else {
                return;
            };
            all_added += added;
            all_removed += removed;
        }
        item.lines_added = all_added;
        item.lines_removed = all_removed;
    }
}

fn kind_of(reason: Reason) -> StakeKind {
    match reason {
        Reason::Unreadable | Reason::DamagedIndex | Reason::OutOfTime => StakeKind::Unchecked,
        Reason::SharedScratch | Reason::Outside => StakeKind::Outside,
        Reason::Unversioned | Reason::Untracked => StakeKind::Untracked,
        Reason::Data => StakeKind::Data,
        Reason::Changed => StakeKind::Changes,
        Reason::Protected => StakeKind::Protected,
        Reason::Secret => StakeKind::Secrets,
        Reason::History => StakeKind::Repository,
    }
}

fn item_at(facts: &Facts, kind: StakeKind, path: &Path) -> AtStake {
    let mut name = harmless(&facts.places().shown(path));
    if is_folder(path) && !name.ends_with('/') {
        name.push('/');
    }
    let mut item = AtStake::new(kind, name);
    item.location = harmless(&path.to_string_lossy());
    item
}

fn harmless(name: &str) -> String {
    printable(&redact(name), LONGEST_NAME)
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// The only path, or the innermost folder that holds them all.
fn common_path(paths: &[PathBuf]) -> &Path {
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    paths
        .first()
        .and_then(|first| first.ancestors().find(holds_all))
        .unwrap_or(Path::new("/"))
}

/// The lines added to and removed from git's copy of a text file. A line that has only moved is not counted.
fn changed_lines(facts: &Facts, path: &Path, spares_staged: bool) -> Option<(usize, usize)> {
    let repository = facts.repository_around(path)?;
    let old = repository.stored_content(path, spares_staged, LARGEST_COMPARED)?;
    let new = store::read_at_most(store::open_regular(path).ok()?, LARGEST_COMPARED).ok()?;
    if old.contains(&0) || new.contains(&0) {
        return None;
    }
    let mut unmatched: HashMap<&[u8], usize> = HashMap::new();
    for line in old.lines() {
        *unmatched.entry(line).or_default() += 1;
    }
    let mut added = 0;
    for line in new.lines() {
        match unmatched.get_mut(line) {
            Some(count) if *count > 0 => *count -= 1,
            _ => added += 1,
        }
    }
    Some((added, unmatched.values().sum()))
}
