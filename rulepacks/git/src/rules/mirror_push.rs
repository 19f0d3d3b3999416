use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;
use crate::push::Push;

pub const RULE: Rule = Rule::ask("mirror-push", check)
    .doc(
        "A mirror push makes the remote a copy of this clone: it overwrites every ref and deletes those that are \
         not here.",
    )
    .message("would overwrite or delete every branch and tag on the remote")
    .safer("Push the branches that you mean by name, or use --all and --tags.")
    .programs(&["git push", "git send-pack"])
    .grant_also_lifts("unattended", &["push"])
    .fires(&["git push --mirror origin", "git -c remote.origin.mirror=true push"])
    .passes(&["git push --all origin", "git push --mirror --dry-run"]);

fn check(command: &Command) -> Option<Finding> {
    Finding::when(Push::new(&Git::new(command))?.mirrors())
}
