use rules_sdk::{Command, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::ask("system-tool", check)
    .doc("Wiping the user's crontab, dropping the firewall or a protection of the system, or stopping the service that lets people in.")
    .message("would take away part of the machine's set-up with `{command}`")
    .safer("Change only the one entry that you mean, or give the user the command to run.")
    .programs(&["crontab", "iptables", "nft", "ufw", "setenforce", "csrutil", "spctl", "systemctl", "service", "reg"])
    .fires(&["crontab -r", "echo '* * * * * date' | crontab -", "iptables -F", "systemctl stop sshd"])
    .passes(&["crontab -l", "(crontab -l; echo '* * * * * date') | crontab -", "iptables -L -n", "systemctl restart nginx"]);

const LIFELINES: &[&str] = &[
    "ssh",
    "sshd",
    "networking",
    "NetworkManager",
    "systemd-networkd",
    "firewalld",
    "ufw",
    "auditd",
];

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&Syntax::gnu("-u= -t="));
    let lists_crontab = |other: &Command| {
        other.main_name() == "crontab" && other.args().iter().any(|arg| arg == "-l")
    };
    let has_word = |words: &[&str]| {
        args.operands()
            .iter()
            .any(|operand| words.contains(&operand.trim_end_matches(".service")))
    };
    let removes = match command.main_name() {
        "crontab" => {
            args.has("-r") || (!args.operands().is_empty() && !command.call_includes(lists_crontab))
        }
        "iptables" => args.has("-F --flush -P --policy"),
        "reg" => args.is("delete|DELETE"),
        "nft" => args.is("flush"),
        "ufw" | "csrutil" => args.is("disable|reset"),
        "setenforce" => args.is("0|*ermissive"),
        "spctl" => args.has("--master-disable --global-disable"),
        _ => has_word(&["stop", "disable", "mask"]) && has_word(LIFELINES),
    };
    Finding::when(removes)
}
