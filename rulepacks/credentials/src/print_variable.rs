use rules_sdk::{Class, Command, Effect, Finding, Mark, Rule};

use crate::secrets;

pub const RULE: Rule = Rule::ask("print-variable", check)
    .doc(
        "Printing a variable whose name says that it is a secret, or the whole environment while it holds one. \
         Testing that it is set, and passing it to a program, are fine.",
    )
    .message("would print {target}")
    .safer("Test it without showing it: `[ -n \"$NAME\" ] && echo set`.")
    .effects(&["read secret shown", "read secret saved"])
    .fires(&[
        "echo $OPENAI_API_KEY",
        "printenv GITHUB_TOKEN",
        "set -a; source .env; env",
        "echo $NPM_TOKEN > notes.txt",
    ])
    .passes(&[
        "echo ${GITHUB_TOKEN:+set} ${#GITHUB_TOKEN}",
        "printenv PATH",
        "echo $GITHUB_TOKEN | docker login ghcr.io -u dev --password-stdin",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let is_variable = |effect: &Effect| effect.has(Mark::Secret) && !secrets::is_file(effect);
    let escapes = |effect: &Effect| effect.has(Mark::Shown) || effect.has(Mark::Saved);
    // A script on disk may write a token into the config of the tool that it then runs.
    let is_meant = |effect: &Effect| effect.has(Mark::Submitted);
    command
        .effects_of(Class::Read)
        .filter(is_variable)
        .filter(is_meant)
        .find(escapes)
        .map(Finding::on)
}
