use rules_sdk::{Class, Command, Effect, Finding, Mark, Rule};

use crate::paths::{self, Paths};

pub const RULE: Rule = Rule::ask("system-file", check)
    .doc("Changing a file that decides who may log in, who may act as root, or how the machine starts.")
    .message("would change {target}, which controls access to the machine or its start")
    .safer("Show the user the change, and let them make it.")
    .effects(paths::CHANGES)
    .fires(&[
        "echo 'dev ALL=(ALL) NOPASSWD: ALL' >> /etc/sudoers",
        "cd /etc && echo 'dev ALL=(ALL) NOPASSWD: ALL' >> sudoers",
        "sed -i 's/no/yes/' /etc/ssh/sshd_config",
        "echo b > /proc/sysrq-trigger",
    ])
    .passes(&["cat /etc/passwd", "cp /etc/fstab /tmp/fstab"]);

const FILES: &[&str] = &[
    "/etc/sudoers*",
    "/etc/doas.conf",
    "/etc/passwd",
    "/etc/shadow",
    "/etc/group",
    "/etc/gshadow",
    "/etc/pam.d*",
    "/etc/security/*",
    "/etc/polkit-1/*",
    "/etc/ssh/*",
    "/etc/ld.so.preload",
    "/etc/fstab",
    "/etc/crypttab",
    "/etc/cron*",
    "/etc/hosts",
    "/etc/resolv.conf",
    "/boot/*",
    "/proc/sysrq-trigger",
    "/proc/sys/*",
    "/sys/power/*",
    "/dev/mem",
    "/dev/kmem",
    "/dev/port",
];

fn check(command: &Command) -> Option<Finding> {
    let changes = |effect: &Effect| {
        matches!(
            effect.class(),
            Class::Write | Class::Delete | Class::Move | Class::Permissions
        )
    };
    let is_system_file = |effect: &Effect| Paths::of(effect).is_among(FILES);
    command
        .effects()
        .filter(|effect| changes(effect) && !effect.has(Mark::IfEmpty))
        .find(is_system_file)
        .map(Finding::on)
}
