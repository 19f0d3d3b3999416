//! What a call puts at stake, as a person is shown it.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// All that a call puts at stake, the gravest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stakes {
    pub items: Vec<AtStake>,
}

/// One file, the alike files of one target, a repository, a cluster or an objection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AtStake {
    pub kind: StakeKind,
    /// What a person calls it, such as `drafts/` or `the cluster prod-eu`.
    pub name: String,
    /// The file, or the folder that holds all the files. Without a path, the name again.
    pub location: String,
    pub files: usize,
    /// Counting the files was cut short, so there may be more.
    pub has_more: bool,
    pub lines_added: usize,
    pub lines_removed: usize,
    /// A repository's commits that no remote has, if they could be counted.
    pub unpushed_commits: Option<usize>,
}

/// From the gravest to the least grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StakeKind {
    /// A cluster, account or database that is production.
    Production,
    Repository,
    Secrets,
    /// What a rule objects to, in its own words, where that is more than a loss of files.
    Objection,
    /// Any other cluster, account or database.
    Service,
    Protected,
    Outside,
    /// Files that git ignores, such as a database.
    Data,
    Changes,
    Untracked,
    /// Files that guard could not look at.
    Unchecked,
    /// What a rule only warns of.
    Warning,
}

impl Stakes {
    pub fn new(mut items: Vec<AtStake>) -> Self {
        items.sort_by_key(|item| item.kind);
        Self { items }
    }

    /// Whether anything is at stake that was not shown, or more of it than was shown.
    pub fn exceeds(&self, shown: &Self) -> bool {
        // The words of an objection are no measure. An approval is tied to its rules by other means.
        let mut measured = self.items.iter().filter(|item| !item.is_wording());
        measured.any(|item| !shown.items.iter().any(|known| known.covers(item)))
    }
}

impl AtStake {
    /// Something of which nothing has been counted.
    pub fn new(kind: StakeKind, name: String) -> Self {
        Self {
            kind,
            location: name.clone(),
            name,
            files: 0,
            has_more: false,
            lines_added: 0,
            lines_removed: 0,
            unpushed_commits: None,
        }
    }

    /// Whether it is a rule's words, and not a thing that was measured.
    pub fn is_wording(&self) -> bool {
        matches!(self.kind, StakeKind::Objection | StakeKind::Warning)
    }

    fn covers(&self, other: &Self) -> bool {
        let is_same_thing =
            self.kind == other.kind && Path::new(&other.location).starts_with(&self.location);
        let has_no_more_files = self.has_more
            || (!other.has_more
                && other.files <= self.files
                && other.lines_added <= self.lines_added
                && other.lines_removed <= self.lines_removed);
        let has_no_more_commits = match (self.unpushed_commits, other.unpushed_commits) {
            (Some(shown), Some(now)) => now <= shown,
            (Some(_), None) => false,
            (None, _) => true,
        };
        is_same_thing && has_no_more_files && has_no_more_commits
    }
}
