use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;
use crate::push::Push;

pub const RULE: Rule = Rule::ask("delete-push", check)
    .doc(
        "A branch or tag that is deleted on the remote is gone for everybody, and the remote keeps no reflog that \
         you can read. A refspec such as `$BRANCH:main` deletes `main` if the variable is empty; `${BRANCH:?}` rules \
         that out.",
    )
    .message("would delete a branch or tag on the remote")
    .safer("Leave it there, or let the forge delete a branch when its pull request is merged.")
    .programs(&["git push", "git send-pack"])
    .grant_also_lifts("unattended", &["push"])
    .fires(&[
        "git push origin --delete feature",
        "git push origin :feature",
        "git push --prune origin",
        "git push origin \"$BRANCH\":main",
    ])
    .passes(&["git push origin feature:topic", "git push origin :", "git fetch --prune"]);

fn check(command: &Command) -> Option<Finding> {
    Finding::when(Push::new(&Git::new(command))?.deletes())
}
