use rules_sdk::{Command, Finding, Mark, Rule, matches_any};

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

const SECRET_WORDS: &[&str] = &[
    "*token*",
    "*secret*",
    "*passw*",
    "*key*",
    "*credential*",
    "*aws_*",
    "aws",
    "*openai*",
    "*anthropic*",
    "*stripe*",
];

const INVERTING_OPTIONS: &[&str] = &["-v", "-iv", "-vi", "-vE", "-Ev", "-viE", "--invert-match"];

fn check(command: &Command) -> Option<Finding> {
    let prints_all = command.args().iter().all(|arg| arg.starts_with('-'));
    if !prints_all || !secrets::output_escapes(command) {
        return None;
    }
    let is_unfiltered = command.has(Mark::Remote) && !command.call_includes(searches);
    Finding::when(is_unfiltered || command.call_includes(searches_for_secrets))
}

fn searches_for_secrets(command: &Command) -> bool {
    let args = command.args();
    let mut patterns = args.iter().filter(|arg| !arg.starts_with('-'));
    searches(command)
        && secrets::output_escapes(command)
        && !args.iter().any(|arg| matches_any(INVERTING_OPTIONS, arg))
        && patterns.any(|pattern| matches_any(SECRET_WORDS, &pattern.to_ascii_lowercase()))
}

fn searches(command: &Command) -> bool {
    matches_any(&["grep", "rg", "ag", "awk"], command.main_name())
}
