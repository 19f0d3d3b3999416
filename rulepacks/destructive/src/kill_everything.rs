use rules_sdk::{Class, Command, Finding, Rule};

pub const RULE: Rule = Rule::ask("kill-everything", check)
    .doc("Signalling every process of the user, or one without which the machine or the user's terminals go down.")
    .message("would kill far more than one job with `{command}`")
    .safer("Find the process that you mean, and kill it by its id.")
    .effects(&["signal"])
    .programs(&["tmux kill-server"])
    .fires(&["kill -9 -1", "pkill -u dev", "killall5", "kill -9 1", "pkill -9 -f ."])
    .passes(&["kill -1 4242", "pkill -f 'vite --port 5173'", "kill -0 1", "tmux -L test kill-server"]);

const VITAL: &[&str] = &[
    "-1",
    "1",
    "init",
    "systemd",
    "launchd",
    "sshd",
    "loginwindow",
    "WindowServer",
    "Xorg",
    "bash",
    "zsh",
];

fn check(command: &Command) -> Option<Finding> {
    let ends_every_terminal = command.main_name() == "tmux"
        && command.args() == ["kill-server"]
        && command.env("TMUX_TMPDIR").is_none();
    let mut signals = command.effects_of(Class::Signal);
    Finding::when(
        ends_every_terminal || signals.any(|signal| VITAL.contains(&signal.target().as_str())),
    )
}
