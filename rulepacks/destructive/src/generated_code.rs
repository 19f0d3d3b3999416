use rules_sdk::{Command, Finding, Mark, Rule};

pub const RULE: Rule = Rule::ask("generated-code", check)
    .doc("Running commands that `awk`, `sed`, `jq` or `find` writes, where those commands delete. Their targets cannot be checked.")
    .message("would run the deleting commands that {program} writes, unread")
    .safer("Print the commands first, or hand the names to `xargs`, so that guard can check them.")
    .programs(&["awk mark=run-as-code", "sed mark=run-as-code", "jq mark=run-as-code", "find -printf mark=run-as-code"])
    .fires(&["ls | awk '{print \"rm -rf \" $0}' | bash", "eval \"$(ls | sed 's/^/rm -rf /')\""])
    .passes(&["ls | awk '{print \"rm -rf \" $0}'", "eval \"$(sed 's/^/export /' settings.txt)\""]);

const DELETING: &[&str] = &[
    "rm", "rb", "shred", "unlink", "delete", "--delete", "destroy", "drop", "dropdb",
];

fn check(command: &Command) -> Option<Finding> {
    let deletes = |arg: &String| {
        arg.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter))
            .any(|word| DELETING.contains(&word))
    };
    Finding::when(command.has(Mark::RunAsCode) && command.args().iter().any(deletes))
}
