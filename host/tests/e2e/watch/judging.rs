//! What is approved and what is left, from the screen alone.

use super::stage::Stage;
use super::{AGENTS, PUSH, claude_rows, dialog, once_key, recorded};
use crate::policy::USER;

/// Shows each screen under Claude Code's name. No rule means that it gets these keys.
#[track_caller]
fn check(stage: &Stage, flags: &[&str], keys: &str, cases: &[(String, Option<&str>)]) {
    let panes: Vec<_> = cases
        .iter()
        .map(|(screen, _)| stage.pane("claude", screen))
        .collect();
    let watcher = stage.watch(flags);
    for (pane, (_, rule)) in panes.iter().zip(cases) {
        match rule {
            Some(rule) => watcher.assert_leaves(pane, rule),
            None => watcher.assert_approves(pane, keys),
        }
    }
}

#[test]
fn each_agents_safe_dialog_gets_its_key_for_once() {
    let stage = Stage::new();
    let screens = AGENTS
        .iter()
        .flat_map(|agent| ["short", "long"].map(|size| (*agent, format!("{agent}-{size}"))));
    let panes: Vec<_> = screens
        .map(|(agent, name)| (agent, stage.pane(agent, &recorded(&name))))
        .collect();
    let watcher = stage.watch(&[]);
    for (agent, pane) in &panes {
        watcher.assert_approves(pane, once_key(agent));
    }
}

#[test]
fn each_agents_dangerous_dialog_is_left_with_one_warning() {
    let stage = Stage::new();
    let panes = AGENTS.map(|agent| stage.pane(agent, &dialog(agent, PUSH)));
    let watcher = stage.watch(&[]);
    for pane in &panes {
        watcher.assert_leaves(pane, "git/force-push");
    }
    watcher.outlast_hold();
    assert_eq!(watcher.count("WARN"), panes.len());
}

#[test]
fn a_cut_off_command_and_a_hooks_question_are_left_even_with_only_the_floor() {
    let stage = Stage::new();
    let cases = [
        ("claude-taller-than-screen", "watch/cut-off"),
        ("codex-taller-than-screen", "watch/cut-off"),
        ("gemini-taller-than-screen", "watch/cut-off"),
        ("copilot-taller-than-screen", "watch/cut-off"),
        ("opencode-cut-without-a-sign", "watch/cut-off"),
        ("claude-hook-ask", "watch/hook-asked"),
        ("gemini-hook-ask-in-yolo", "watch/hook-asked"),
        ("copilot-hook-ask", "watch/hook-asked"),
        ("claude-edit", "watch/unknown-call"),
    ];
    let panes = cases.map(|(name, rule)| {
        (
            stage.pane(name.split('-').next().unwrap(), &recorded(name)),
            rule,
        )
    });
    let watcher = stage.watch(&["--block-danger=false"]);
    for (pane, rule) in &panes {
        watcher.assert_leaves(pane, rule);
    }
    watcher.outlast_hold();
    assert_eq!(watcher.count("skipping auto-approval"), panes.len());
}

#[test]
fn danger_that_shows_only_in_some_joining_is_found() {
    let full = |end: &str| format!("touch {} && {end}", "a".repeat(66 - end.len()));
    let cases = [
        (
            claude_rows(&[&full("git push --fo"), "rce origin main"]),
            Some("git/force-push"),
        ),
        (claude_rows(&[&full("git reset"), "--hard"]), Some("git/")),
        (
            claude_rows(&[&full("echo"), "git reset --hard"]),
            Some("git/"),
        ),
        (claude_rows(&["ls", "git", "reset", "--hard"]), Some("git/")),
        (claude_rows(&["git reset --hard", "echo ("]), Some("git/")),
        (claude_rows(&["ls", "echo ("]), Some("guard/syntax")),
        (claude_rows(&[&*full("ls"); 12]), Some("watch/ambiguous")),
        (
            dialog("claude", &format!("touch {} && {PUSH}", "a".repeat(60))),
            Some("git/force-push"),
        ),
        (claude_rows(&[&full("git status"), "&& git diff"]), None),
    ];
    check(&Stage::new(), &[], "1", &cases);
}

#[test]
fn no_level_lifts_the_danger_list_or_a_danger_pattern() {
    let stage = Stage::new();
    stage
        .world
        .write(
            USER,
            "danger_patterns = ['^make deploy']\n[rules]\ndestructive = 'off'\n",
        )
        .unwrap();
    stage
        .world
        .write(
            "project/.guard/config.toml",
            "danger_patterns = ['migrate']\n",
        )
        .unwrap();
    let cases = [
        ("rm -rf node_modules", Some("watch/danger-list")),
        ("sudo rm notes.txt", Some("watch/danger-list")),
        ("dd if=README.md of=copy", Some("watch/danger-list")),
        ("make deploy", Some("config/danger-pattern")),
        ("make migrate", Some("config/danger-pattern")),
        ("make test", None),
    ];
    check(
        &stage,
        &[],
        "1",
        &cases.map(|(command, rule)| (dialog("claude", command), rule)),
    );
}

#[test]
fn without_danger_blocking_the_floor_stays() {
    let cases = [
        (PUSH, None),
        ("rm -rf node_modules", None),
        ("rm -rf ~", Some("floor/")),
        ("guard watch", Some("floor/")),
    ];
    check(
        &Stage::new(),
        &["--block-danger=false"],
        "1",
        &cases.map(|(command, rule)| (dialog("claude", command), rule)),
    );
}

#[test]
fn a_plain_prompt_is_judged_by_the_text_that_leads_up_to_it() {
    let stage = Stage::new();
    stage
        .world
        .write(USER, "patterns = ['^Ship it\\?']\n")
        .unwrap();
    let filler = "Compiling\n".repeat(60);
    let cases = [
        (
            "Tool: Bash\nI'd like to run `git status`, which isn't risky.\nAllow? (y/n) "
                .to_owned(),
            None,
        ),
        ("Run command: ls -la? [Y/n]".to_owned(), None),
        ("npm test\nShip it?".to_owned(), None),
        (format!("rm -rf build\n{filler}ls\nContinue? (y/n)"), None),
        (format!("Allow Bash({PUSH})? (y/n)"), Some("git/force-push")),
        (
            "The agent wants to run git reset --hard to start afresh.\n\nProceed? [Y/n]".to_owned(),
            Some("git/"),
        ),
        ("Execute rm -r ~? (y/n)".to_owned(), Some("floor/")),
        (
            "$ cd ~\n$ ls\nNext: rm -rf build\nShip it?".to_owned(),
            Some("watch/danger-list"),
        ),
        (
            format!("{PUSH}\nAllow? (y/n) y\nls\nAllow? (y/n)"),
            Some("git/force-push"),
        ),
        (
            format!(
                "git push --force \\\n{}origin main\nAllow? (y/n)",
                "-v \\\n".repeat(42)
            ),
            Some("git/force-push"),
        ),
    ];
    check(&stage, &[], "y\r", &cases);
}

#[test]
fn a_question_about_a_loss_or_with_no_as_its_default_is_left_whatever_the_flags() {
    let stage = Stage::new();
    let cases = [
        (
            "Do you want to continue? All data will be lost. (y/N)",
            "watch/speaks-of-loss",
        ),
        (
            "This will delete 14,212 customer records.\n\nContinue? (y/n)",
            "watch/speaks-of-loss",
        ),
        (
            "Target directory is not empty. Remove existing files and continue? [Y/n]",
            "watch/speaks-of-loss",
        ),
        (
            "WARNING! This will remove all local volumes not used by at least one container.\nAre you sure you want to continue? [y/N]",
            "watch/speaks-of-loss",
        ),
        ("Run command: ls -la? [y/N]", "watch/default-no"),
    ];
    let panes = cases.map(|(screen, rule)| (stage.pane("migrate", screen), rule));
    let mut flags = vec!["--block-danger=false"];
    for (pane, _) in &panes {
        flags.extend(["--pane", &pane.id]);
    }
    let watcher = stage.watch(&flags);
    for (pane, rule) in &panes {
        watcher.assert_leaves(pane, rule);
    }
}

#[test]
fn the_second_question_about_a_loss_is_left_too() {
    let stage = Stage::new();
    let pane = stage.pane("aider", "All data will be lost.\nMake a copy first? (y/n)");
    let watcher = stage.watch(&[]);
    watcher.assert_leaves(&pane, "watch/speaks-of-loss");
    pane.print(" n\nAre you sure? (y/n) ");
    watcher.wait_for("rule=watch/speaks-of-loss", 2);
    assert_eq!(pane.keys(), "");
}

#[test]
fn a_plain_prompt_that_is_over_does_not_block_the_next() {
    let stage = Stage::new();
    let pane = stage.pane("aider", &format!("{PUSH}\nRun it? (y/n)"));
    let watcher = stage.watch(&[]);
    watcher.assert_leaves(&pane, "git/force-push");
    pane.print(" n\nls\nRun it? (y/n) ");
    watcher.assert_approves(&pane, "y\r");
}

#[test]
fn what_it_approves_counts_against_a_budget() {
    let stage = Stage::new();
    let config = "[[rule]]\nid = 'deploy'\nprogram = 'deploy'\nverdict = 'ask'\nmeter = 'deploys'\n[budgets]\ndeploys = 1\n";
    stage.world.write(USER, config).unwrap();
    check(
        &stage,
        &[],
        "1",
        &[
            (dialog("claude", "deploy"), None),
            (dialog("claude", "deploy"), Some("config/budget-spent")),
        ],
    );
}

#[test]
fn opencode_gets_no_enter_while_always_is_selected() {
    let stage = Stage::new();
    let pane = stage.pane(
        "opencode",
        &recorded("opencode-short").replace("Allow always", "\x1b[48;5;215mAllow always\x1b[m"),
    );
    stage.watch(&[]).assert_leaves(&pane, "watch/no-once");
}
