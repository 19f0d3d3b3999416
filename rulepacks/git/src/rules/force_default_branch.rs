use rules_sdk::{Command, Finding, Rule};

use crate::git::Git;
use crate::push::Push;

pub const RULE: Rule = Rule::ask("force-default-branch", check)
    .doc(
        "A lease protects commits that you have not fetched. It still rewrites the branch that everybody builds \
         on.",
    )
    .message("would rewrite the remote's default branch, {subject}")
    .safer("Push to another branch and open a pull request, or undo commits with git revert.")
    .programs(&["git push", "git send-pack"])
    .grant_also_lifts("unattended", &["push"])
    .fires(&[
        "git push --force-with-lease origin main",
        "git push --force-with-lease origin HEAD:refs/heads/main",
        "git checkout main && git push --force-with-lease",
    ])
    .passes(&["git push origin main", "git push --force-with-lease", "git push --force-with-lease origin main:topic"]);

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let push = Push::new(&git).filter(Push::is_leased)?;
    Some(Finding::about(&push.default_branch()?))
}
