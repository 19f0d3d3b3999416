use rules_sdk::{Command, Effect, Finding, Loss, Rule};

use crate::sweeps;

pub const RULE: Rule = Rule::ask("uncommitted-work", check)
    .doc(
        "A recursive, glob, `find`, `xargs` or `rsync` delete that takes what git cannot bring back: uncommitted changes, \
         untracked files, an ignored secret or database, or a repository's history. Build output and clean files lose nothing.",
    )
    .message("would delete {loss}")
    .safer("{advice} If it must go for good, ask your user.")
    .effects(sweeps::SELECTORS)
    .fires(&["rm -rf src", "rm -rf *", "find . -name '*.md' -delete", "rsync -a --delete dist/ ./"])
    .passes(&["rm -rf node_modules dist", "rm notes.txt", "find . -name '*.pyc' -delete", "rm -rf no-such-folder"]);

fn check(command: &Command) -> Option<Finding> {
    let mut gravest: Option<(Loss, Effect)> = None;
    for effect in sweeps::destroying_here(command) {
        let loss = effect.loss();
        if loss >= Loss::Work && gravest.as_ref().is_none_or(|(so_far, _)| loss > *so_far) {
            gravest = Some((loss, effect));
        }
    }
    gravest.map(|(_, effect)| Finding::on(effect))
}
