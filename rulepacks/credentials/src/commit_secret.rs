use rules_sdk::{Class, Command, Effect, Finding, Mark, Rule};

use crate::secrets;

pub const RULE: Rule = Rule::ask("commit-secret", check)
    .doc(
        "Adding a secret to git, by name or with the folder that holds it. Whoever gets the history gets the secret, \
         even after it is removed.",
    )
    .message("would put the secrets in {target} into git")
    .safer("List the file in .gitignore, and commit a template with made-up values, such as .env.example.")
    .effects(&["read secret committed"])
    .fires(&["git add -f .env", "git add --force .", "git add deploy/id_ed25519"])
    .passes(&["git add .env.example", "git add -A", "git rm --cached .env"]);

fn check(command: &Command) -> Option<Finding> {
    let is_committed = |effect: &Effect| effect.has(Mark::Committed) && !secrets::is_shared(effect);
    secrets::files(command, Class::Read)
        .find(is_committed)
        .map(Finding::on)
}
