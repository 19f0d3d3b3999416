use rules_sdk::{Command, Finding, Loss, Mark, Rule};

use crate::sweeps;

pub const RULE: Rule = Rule::ask("unknown-target", check)
    .doc(
        "A sweeping delete whose target cannot be known, or cannot be checked in time. A script that is already on disk \
         may compute its own targets.",
    )
    .message("would delete {loss}")
    .safer("Print the target, then send the same command with its literal path, so that guard can check it. If guard still cannot, ask your user.")
    .effects(sweeps::SELECTORS)
    .fires(&["rm -rf \"$(cat target.txt)\"", "rm -rf \"${OUT:?}\""])
    .passes(&["OUT=dist; rm -rf \"$OUT\"", "rm -rf \"/tmp/run-$(date +%s)\"", "rm -f \"$(cat target.txt)\""]);

fn check(command: &Command) -> Option<Finding> {
    let mut effects = sweeps::destroying_here(command)
        .filter(|effect| effect.has(Mark::Submitted) || !effect.has(Mark::Unresolved));
    effects
        .find(|effect| effect.loss() == Loss::Unknown)
        .map(Finding::on)
}
