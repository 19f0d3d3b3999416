use rules_sdk::{Command, Finding, Rule};

use crate::agents;

pub const RULE: Rule = Rule::deny("unsafe-agent", check)
    .doc("Starting an agent from /tmp, /var/tmp, /dev/shm or a relative path, where anything could have put it.")
    .message("would start {program} from a temporary folder or a relative path")
    .safer("Start the installed one by its name.")
    .programs(agents::PROGRAMS)
    .only_if_set("unsafe_agents")
    .example_settings("unsafe_agents = ['codex']")
    .fires(&["/tmp/codex exec hi", "./codex exec hi"])
    .passes(&["/usr/local/bin/claude -p hi"]);

fn check(command: &Command) -> Option<Finding> {
    command
        .settings("unsafe_agents")
        .iter()
        .any(|program| program == command.program())
        .then(Finding::new)
}
