use rules_sdk::{Command, Fact, Finding, Rule};

pub const RULE: Rule = Rule::warn("untrusted-agent", check)
    .doc("Starting an agent whose binary lies outside the folders that agents are installed in.")
    .message("starts {program} from outside the trusted folders")
    .safer("Use the installed one, or have your user add its folder to trusted_cli_dirs under [security].")
    .programs(&["fact:untrusted-agent"])
    .fires(&["/usr/local/bin-evil/codex exec hi"])
    .passes(&["/usr/local/bin/claude -p hi"]);

fn check(command: &Command) -> Option<Finding> {
    Finding::when(command.has_fact(Fact::UntrustedAgent))
}
