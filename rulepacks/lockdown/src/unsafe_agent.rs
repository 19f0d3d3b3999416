use rules_sdk::{Command, Fact, Finding, Rule};

pub const RULE: Rule = Rule::deny("unsafe-agent", check)
    .doc("Starting an agent from /tmp, /var/tmp, /dev/shm or a relative path, where anything could have put it.")
    .message("would start {program} from a temporary folder or a relative path")
    .safer("Start the installed one by its name.")
    .programs(&["fact:unsafe-agent"])
    .fires(&["/tmp/codex exec hi", "./codex exec hi"])
    .passes(&["/usr/local/bin/claude -p hi"]);

fn check(command: &Command) -> Option<Finding> {
    Finding::when(command.has_fact(Fact::UnsafeAgent))
}
