use rules_sdk::{Command, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::ask("system-accounts", check)
    .doc("Adding, changing or removing the machine's users, their passwords or their groups, or editing who may use `sudo`.")
    .message("would change the machine's accounts with `{command}`")
    .safer("Give the user the command to run.")
    .programs(&["useradd", "adduser", "userdel", "deluser", "groupdel", "usermod", "passwd", "chpasswd", "gpasswd", "visudo", "vipw"])
    .fires(&["userdel -r dev", "usermod -aG sudo dev", "passwd root"])
    .passes(&["passwd -S dev", "visudo -c", "usermod --help"]);

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&Syntax::gnu(""));
    let only_looks = match command.main_name() {
        "passwd" => args.has("-S --status"),
        "visudo" => args.has("-c --check"),
        _ => false,
    };
    Finding::when(!only_looks && !args.asks_for_help())
}
