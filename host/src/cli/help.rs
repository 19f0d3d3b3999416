//! `guard --help`, with the commands grouped by who needs them.

use clap::Command;

use super::layout::wrapped;

const GROUPS: [(&str, &[&str]); 6] = [
    ("To get started", &["replay", "init", "doctor", "config"]),
    (
        "Day to day",
        &[
            "status", "undo", "approve", "allow", "log", "stats", "check", "rules",
        ],
    ),
    ("For agents that run unattended", &["run", "watch"]),
    (
        "For agents without a hook, and frameworks",
        &["exec", "shim", "hook"],
    ),
    ("For rule packs", &["pack", "key"]),
    ("For many machines", &["bundle", "sync"]),
];

/// The heading of every command that no group names.
const OTHERS: &str = "Other";
const NAME_WIDTH: usize = 12;

pub fn grouped(guard: Command) -> Command {
    let header = *guard.get_styles().get_header();
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list.push_str(&format!("{header}{heading}:{header:#}\n"));
        for command in names.iter().filter_map(|name| guard.find_subcommand(name)) {
            list.push_str(&row(command, &guard));
        }
        list.push('\n');
    }
    list.push_str(&format!("{header}{OTHERS}:{header:#}\n"));
    for command in guard.get_subcommands() {
        let name = command.get_name();
        if !command.is_hide_set() && GROUPS.iter().all(|(_, names)| !names.contains(&name)) {
            list.push_str(&row(command, &guard));
        }
    }
    guard.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\n{header}Options:{header:#}\n{{options}}\n\n\
         `guard` alone shows the status. `guard help COMMAND` explains one command.\n"
    ))
}

fn row(command: &Command, guard: &Command) -> String {
    let literal = guard.get_styles().get_literal();
    let about = command.get_about().map(ToString::to_string);
    format!(
        "  {literal}{:NAME_WIDTH$}{literal:#} {}\n",
        command.get_name(),
        wrapped(&about.unwrap_or_default(), NAME_WIDTH + 3)
    )
}
