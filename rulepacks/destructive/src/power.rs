use rules_sdk::{Command, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::ask("power", check)
    .doc("Shutting down, restarting or suspending the machine, or ending the user's login.")
    .message("would stop the machine or the user's login with `{command}`")
    .safer("Restart only the service that needs it, or tell the user that a reboot is due.")
    .programs(&[
        "shutdown",
        "reboot",
        "halt",
        "poweroff",
        "init",
        "systemctl",
        "loginctl",
        "launchctl",
        "kexec",
    ])
    .fires(&["shutdown -h now", "reboot", "systemctl poweroff", "init 0"])
    .passes(&["shutdown -c", "systemctl status nginx", "shutdown --help"]);

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&Syntax::gnu("-H|--host="));
    let stops = match command.main_name() {
        "init" => args.is("0|1|6|s|S"),
        "systemctl" | "loginctl" | "launchctl" => {
            args.is("poweroff|*reboot|halt|kexec|suspend|hibernate|rescue|emergency|isolate|terminate-*|kill-user")
        }
        "kexec" => args.has("-e --exec"),
        _ => !args.has("-c -k --show --help"),
    };
    Finding::when(stops)
}
