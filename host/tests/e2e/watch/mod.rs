//! `guard watch` against a real tmux on a private socket. The panes run stand-ins that only record their keys.

mod answering;
mod judging;
mod output;
mod panes;
mod records;
mod settings;
mod stage;
mod undo;

const AGENTS: [&str; 5] = ["claude", "codex", "gemini", "copilot", "opencode"];

/// The engine asks about it, and it is on no list of the watcher's.
const PUSH: &str = "git push --force origin main";

/// A screen recorded from a real client, at 80 by 40.
fn recorded(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/tests/e2e/watch/prompts/{name}.txt",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// An agent's dialog for a command of one row.
fn dialog(agent: &str, command: &str) -> String {
    let short = recorded(&format!("{agent}-short"));
    short
        .replace(&format!("{:50}", "touch marker"), &format!("{command:50}"))
        .replace("touch marker", command)
}

/// Claude Code's dialog with these rows.
fn claude_rows(rows: &[&str]) -> String {
    let rows: String = rows.iter().map(|row| format!(" │ {row}\n")).collect();
    recorded("claude-short").replace(" touch marker\n╌", &format!("{rows}╌"))
}

fn once_key(agent: &str) -> &'static str {
    if agent == "opencode" { "\r" } else { "1" }
}
