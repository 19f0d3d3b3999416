//! Joining the shell's states where branches meet again.

use std::path::Path;

use super::limits::{self, cost};
use super::scope::{Dir, Outcome, Scope};
use super::unknown::{ABRIDGED, Empty, Unknown};
use super::walker::Walker;

/// How many directories are kept at each end of the list: where the shell is if every `cd` failed, or none did.
const ALWAYS_KEPT: usize = 3;

impl Walker<'_> {
    /// The state that covers both.
    pub fn join(&mut self, first: Option<Scope>, second: Option<Scope>) -> Option<Scope> {
        let (mut first, second) = match (first, second) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return first.or(second),
        };
        first.follows = self.latest_before_both(first.follows, second.follows);
        if self.must_skim(&first) {
            return Some(first);
        }
        let dirs = first.dirs.len();
        let work = first.absorb(second);
        self.spend(0, cost::LOOKUP * work);
        if first.dirs.len() > dirs.max(limits::DIRECTORIES) {
            self.thin_out(&mut first.dirs);
        }
        Some(first)
    }

    pub fn join_outcomes(&mut self, first: Outcome, second: Outcome) -> Outcome {
        Outcome {
            ok: self.join(first.ok, second.ok),
            failed: self.join(first.failed, second.failed),
        }
    }

    /// The state after a command, however it ended.
    pub fn afterwards(&mut self, outcome: Outcome) -> Option<Scope> {
        self.join(outcome.ok, outcome.failed)
    }

    /// Keeps the likeliest directories and those that exist. One unknown directory stands for the others.
    fn thin_out(&mut self, dirs: &mut Vec<Dir>) {
        let is_missing = |dir: &mut Dir| !self.disk.is_folder(Path::new(&dir.path));
        let middle = ALWAYS_KEPT..dirs.len() - ALWAYS_KEPT;
        if dirs.extract_if(middle, is_missing).count() > 0 {
            let elsewhere = self.unknown(Unknown::new("$PWD", Empty::Never));
            dirs.insert(ALWAYS_KEPT, Dir::certain(elsewhere));
        }
        if dirs.len() > limits::ALTERNATIVES {
            let middle = ALWAYS_KEPT + 1..dirs.len() - ALWAYS_KEPT;
            dirs.splice(middle, [Dir::certain(ABRIDGED.into())]);
        }
    }

    /// The latest command that has surely run on both paths. There is none if it lies too far back.
    fn latest_before_both(&self, first: Option<usize>, second: Option<usize>) -> Option<usize> {
        let (mut first, mut second) = (first?, second?);
        for _ in 0..=limits::VALUES {
            if first == second {
                return Some(first);
            }
            let later = if first > second {
                &mut first
            } else {
                &mut second
            };
            *later = self.analysis.commands.get(*later)?.follows?;
        }
        None
    }
}
