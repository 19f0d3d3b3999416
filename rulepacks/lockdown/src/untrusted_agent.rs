use rules_sdk::{Command, Finding, Rule};

use crate::agents;

pub const RULE: Rule = Rule::warn("untrusted-agent", check)
    .doc("Starting an agent whose binary lies outside the folders that agents are installed in.")
    .message("starts {program} from outside the trusted folders")
    .safer("Use the installed one, or have your user add its folder to trusted_cli_dirs under [security].")
    .programs(agents::PROGRAMS)
    .only_if_set("untrusted_agents")
    .example_settings("untrusted_agents = ['codex']")
    .fires(&["/usr/local/bin-evil/codex exec hi"])
    .passes(&["/usr/local/bin/claude -p hi"]);

fn check(command: &Command) -> Option<Finding> {
    command
        .settings("untrusted_agents")
        .iter()
        .any(|program| program == command.program())
        .then(Finding::new)
}
