use grammar::listed;
use rules_sdk::{Command, Finding, Mark, Rule};

use crate::secrets;

pub const RULE: Rule = Rule::ask("search-environment", check)
    .doc(
        "Searching the environment for secrets, or printing all of a server's or container's. The shell may have \
         variables that guard cannot see. Listing only the names is fine.",
    )
    .message("would print variables that may hold secrets")
    .safer("List only the names, with `env | grep -oE '^[A-Z][A-Z0-9_]*='`, or print one setting that is no secret.")
    .programs(&["env", "printenv"])
    .fires(&["env | grep -i token", "printenv | grep -E 'API_KEY|SECRET'", "kubectl exec web -- env"])
    .passes(&["env | grep -i proxy", "env | grep -i token | cut -d= -f1", "docker exec web printenv NODE_ENV"]);

const SECRET_WORDS: &str =
    "*token* *secret* *passw* *key* *credential* *aws_* aws *openai* *anthropic* *stripe*";

fn check(command: &Command) -> Option<Finding> {
    let prints_all = command.args().iter().all(|arg| arg.starts_with('-'));
    let seeks_secrets = |other: &Command| {
        let mut patterns = other.args().iter().filter(|arg| !arg.starts_with('-'));
        searches(other)
            && secrets::output_escapes(other)
            && !other
                .args()
                .iter()
                .any(|arg| listed("-v -iv -vi -vE -Ev -viE --invert-match", arg))
            && patterns.any(|pattern| listed(SECRET_WORDS, &pattern.to_ascii_lowercase()))
    };
    let is_unfiltered = || command.has(Mark::Remote) && !command.call_includes(searches);
    (prints_all
        && secrets::output_escapes(command)
        && (command.call_includes(seeks_secrets) || is_unfiltered()))
    .then(Finding::new)
}

fn searches(command: &Command) -> bool {
    listed("grep egrep fgrep rg ag awk", command.program())
}
