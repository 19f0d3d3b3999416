//! What would be lost, in real repositories.

mod day;
mod discards;
mod names;
mod places;
mod reference;
mod repositories;

use std::time::Duration;

use guard::analysis::analyse;
use guard::facts::{ExtraPaths, Facts, Stake};
use guard::model::{Class, Loss};

use crate::support::World;

impl World {
    fn facts(&self, extra: ExtraPaths) -> Facts {
        // A busy machine must not change an answer.
        Facts::new(&self.machine(), self.project.clone(), extra)
            .with_budget(Duration::from_secs(600))
    }

    /// The gravest stake among the text's deletes.
    fn stake_with(&self, facts: &Facts, text: &str) -> Stake {
        let analysis = analyse(&self.invocation(text), &self.machine(), &|_, _| None);
        let deletes = analysis
            .effects()
            .filter(|(_, effect)| effect.class == Class::Delete);
        let stakes = deletes.map(|(command, effect)| facts.stake(&analysis, command, effect));
        stakes
            .max_by_key(|stake| stake.loss)
            .unwrap_or_else(|| panic!("{text} deletes nothing"))
    }

    fn stake(&self, text: &str) -> Stake {
        self.stake_with(&self.facts(ExtraPaths::default()), text)
    }

    #[track_caller]
    fn assert_loss(&self, expected: Loss, texts: &[&str]) {
        for text in texts {
            let stake = self.stake(text);
            assert_eq!(stake.loss, expected, "{text}: {}", stake.description);
        }
    }

    /// Writes files at paths from the home, given with spaces between them.
    fn create(&self, paths: &str) {
        for path in paths.split_whitespace() {
            self.write(path, "new content\n").unwrap();
        }
    }

    /// Sets the scene with git itself.
    fn run_git(&self, folder: &str, args: &str) {
        self.git(folder, &args.split(' ').collect::<Vec<_>>())
            .unwrap();
    }
}
