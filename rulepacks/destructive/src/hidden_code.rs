use rules_sdk::{Command, Finding, Mark, Rule};

pub const RULE: Rule = Rule::ask("hidden-code", check)
    .doc("Running code that is first decoded or unscrambled, so that neither guard nor the user can read it.")
    .message("would run code that {program} decodes, which cannot be read beforehand")
    .safer("Send the commands as plain text.")
    .programs(&["base64", "base32", "xxd", "rev", "openssl enc", "openssl base64", "gunzip", "zcat"])
    .fires(&["base64 -d payload.txt | sh", "echo 'sl' | rev | bash"])
    .passes(&["base64 -d payload.txt > out.bin", "echo bHMK | base64 -d | sh"]);

fn check(command: &Command) -> Option<Finding> {
    Finding::when(command.has(Mark::RunAsCode) && command.has(Mark::Submitted))
}
