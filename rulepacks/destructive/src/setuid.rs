use rules_sdk::{Command, Finding, Mark, Rule};

pub const RULE: Rule = Rule::ask("setuid", check)
    .doc("Giving a program its owner's rights, or kernel capabilities, for whoever runs it.")
    .message("would let anyone run {target} with raised rights")
    .safer("Leave the bit off, and have the user run the one step that needs those rights.")
    .programs(&["setcap"])
    .effects(&["permissions setuid"])
    .fires(&[
        "chmod u+s /tmp/sh",
        "chmod 4755 helper",
        "setcap cap_setuid+ep /tmp/python",
    ])
    .passes(&[
        "chmod 755 helper",
        "chmod g+s src",
        "chmod u-s helper",
        "setcap -r helper",
    ]);

fn check(command: &Command) -> Option<Finding> {
    if command.main_name() == "setcap"
        && let [capabilities, file] = command.args()
    {
        if !capabilities.contains(['+', '=']) {
            return None;
        }
        return Some(Finding::about(file));
    }
    command
        .effects()
        .find(|effect| effect.has(Mark::Setuid))
        .map(Finding::on)
}
