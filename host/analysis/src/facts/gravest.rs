//! Whether a secret or a history hides behind lesser losses.
//!
//! A [`Stake`](super::Stake) stops counting once it has enough to ask about. To let a call through
//! because it loses only work, guard has to look at all of it.

use std::path::Path;
use std::time::Instant;

use guard_base::model::{Analysis, Command, Effect, Extent, GitScope, Loss};

use super::Facts;
use super::survey::Survey;

impl Facts {
    /// The gravest thing that destroying the effect's target would lose.
    /// Nothing, if part of the target cannot be read or the deadline comes first.
    pub fn gravest_loss(
        &self,
        analysis: &Analysis,
        command: &Command,
        effect: &Effect,
        deadline: Instant,
    ) -> Option<Loss> {
        let counted = self.stake(analysis, command, effect).loss;
        let Some(file) = effect.file() else {
            return Some(counted);
        };
        match (&file.extent, counted) {
            (_, Loss::Nothing | Loss::History) | (Extent::Entry | Extent::Unknown(_), _) => {
                Some(counted)
            }
            (_, Loss::Unknown) => None,
            // These take only changes to tracked files.
            (Extent::Git(GitScope::Unstaged | GitScope::Uncommitted), _) => Some(counted),
            (Extent::Tree, Loss::Outside) => self.gravest_outside(&file.path, deadline),
            _ => {
                let mut survey = Survey::new(self, deadline);
                survey.tally.counts_all = true;
                survey.effect(analysis, command, effect, file);
                if survey.tally.has_gaps {
                    return None;
                }
                Some(counted.max(survey.tally.stake(self.places()).loss))
            }
        }
    }

    /// The survey takes a folder outside the project as one loss, and does not look inside.
    fn gravest_outside(&self, folder: &Path, deadline: Instant) -> Option<Loss> {
        let mut gravest = Loss::Outside;
        for entry in walkdir::WalkDir::new(folder).follow_root_links(false) {
            // A tree that is not there yet holds nothing.
            let Ok(entry) = entry else {
                return if folder.exists() { None } else { Some(gravest) };
            };
            if Instant::now() >= deadline {
                return None;
            }
            if entry.file_type().is_dir() && entry.file_name() == ".git" {
                return Some(Loss::History);
            }
            if entry.file_type().is_file() && self.is_secret_file(entry.path()) {
                gravest = Loss::Secret;
            }
        }
        Some(gravest)
    }
}
