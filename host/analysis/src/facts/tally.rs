//! Counting what would be lost, and putting it into words.

use std::path::{Path, PathBuf};

use guard_base::model::Loss;

use super::Stake;
use super::advice::Keeping;
use super::places::Places;

/// Counting stops here, since the answer can no longer be "nothing".
const MOST_COUNTED: usize = 100;

/// A list for a person stops here.
pub(super) const MOST_LISTED: usize = 5000;

/// Why a path would be missed, from the least telling reason to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Unreadable,
    DamagedIndex,
    OutOfTime,
    SharedScratch,
    Outside,
    Unversioned,
    Untracked,
    Data,
    Changed,
    Protected,
    Secret,
    History,
}

impl Reason {
    fn keeping(self) -> Keeping {
        match self {
            Self::Changed => Keeping::Stash,
            Self::Untracked => Keeping::StashWithUntracked,
            Self::Unversioned | Self::Data => Keeping::MoveAside,
            Self::Unreadable | Self::DamagedIndex | Self::OutOfTime => Keeping::LeaveUnchecked,
            Self::SharedScratch | Self::Outside => Keeping::LeaveOutside,
            Self::Protected => Keeping::LeaveProtected,
            Self::Secret => Keeping::LeaveSecret,
            Self::History => Keeping::LeaveRepository,
        }
    }
}

#[derive(Default)]
pub(super) struct Tally {
    /// A way that keeps all that was counted, which the gravest reason alone does not tell.
    pub keeping: Keeping,
    gravest: Option<(Reason, PathBuf)>,
    count: usize,
    /// Counting does not stop at [`MOST_COUNTED`].
    pub counts_all: bool,
    /// Something could not be looked at.
    pub has_gaps: bool,
    /// Every path that was added, if a list is wanted.
    pub listed: Option<Vec<(Reason, PathBuf)>>,
}

impl Tally {
    pub fn listing() -> Self {
        Self {
            listed: Some(Vec::new()),
            ..Self::default()
        }
    }

    pub fn add(&mut self, reason: Reason, path: &Path) {
        if let Some(listed) = &mut self.listed {
            listed.push((reason, path.to_owned()));
        }
        if matches!(
            reason,
            Reason::Unreadable | Reason::DamagedIndex | Reason::OutOfTime
        ) {
            self.has_gaps = true;
        } else {
            self.count += 1;
        }
        self.keeping = self.keeping.max(reason.keeping());
        if self.reason() < Some(reason) {
            self.gravest = Some((reason, path.to_owned()));
        }
    }

    pub fn reason(&self) -> Option<Reason> {
        self.gravest.as_ref().map(|(reason, _)| *reason)
    }

    pub fn is_full(&self) -> bool {
        match &self.listed {
            Some(listed) => listed.len() >= MOST_LISTED,
            None => !self.counts_all && self.count >= MOST_COUNTED,
        }
    }

    pub fn stake(&self, places: &Places) -> Stake {
        let Some((reason, path)) = &self.gravest else {
            return Stake::nothing();
        };
        let path = places.shown(path);
        let (loss, what) = match reason {
            Reason::Unreadable => (
                Loss::Unknown,
                format!("files in {path} that guard could not check"),
            ),
            Reason::DamagedIndex => {
                let cause =
                    format!("git's index {path} is damaged or unreadable (`git status` says more)");
                (
                    Loss::Unknown,
                    format!("files that guard could not check, because {cause}"),
                )
            }
            Reason::OutOfTime => (
                Loss::Unknown,
                format!("files in {path} that guard could not check in time"),
            ),
            Reason::SharedScratch => (Loss::Outside, format!("every program's files in {path}")),
            Reason::Outside => (Loss::Outside, format!("{path} (outside the project)")),
            Reason::Unversioned => (Loss::Work, format!("the unversioned file {path}")),
            Reason::Untracked => (Loss::Work, format!("the untracked file {path}")),
            Reason::Data => (Loss::Work, format!("the data in {path}")),
            Reason::Changed => (Loss::Work, format!("changes to {path}")),
            Reason::Protected => (Loss::Work, format!("the protected path {path}")),
            Reason::Secret => (Loss::Secret, format!("the secrets in {path}")),
            Reason::History => (Loss::History, format!("the git history in {path}")),
        };
        let description = match self.count {
            0 | 1 => what,
            count if self.is_full() => format!("{what} and at least {} more", count - 1),
            count => format!("{what} and {} more", count - 1),
        };
        Stake { loss, description }
    }
}
