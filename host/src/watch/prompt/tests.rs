use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::policy::Policy;
use crate::system::Machine;
use crate::watch::tmux::rows_of;

fn recorded(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/tests/e2e/watch/prompts/{name}.txt",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn patterns() -> plain::Patterns {
    let machine = Machine::with_env([("HOME".to_owned(), "/nonexistent".to_owned())].into());
    plain::Patterns::new(&Policy::load(&machine, "/".as_ref(), false)).unwrap()
}

fn read(text: &str) -> Option<Prompt> {
    let rows = rows_of(text);
    let cursor_row = rows.len().saturating_sub(1);
    let screen = Screen {
        width: 80,
        height: 40,
        cursor_row,
        lines: rows.clone(),
        rows,
        ..Screen::default()
    };
    thread_local!(static PATTERNS: plain::Patterns = patterns());
    PATTERNS.with(|patterns| Prompt::on(&screen, patterns))
}

fn command(text: &str) -> Vec<String> {
    match read(text).unwrap().shown {
        Shown::Command { rows, .. } => rows,
        other => panic!("{other:?}"),
    }
}

const AGENTS: [&str; 5] = ["claude", "codex", "gemini", "copilot", "opencode"];

#[test]
fn each_agents_dialog_gives_its_whole_command() {
    let long = "mkdir -p build/reports && touch \
                build/reports/a-rather-long-file-name-that-forces-the-line-to-wrap-at-eighty-columns.txt \
                for n in one two three; do touch \"build/reports/$n.txt\" done touch long_marker";
    for agent in AGENTS {
        let prompt = read(&recorded(&format!("{agent}-short"))).unwrap();
        assert_eq!((prompt.agent, prompt.is_from_hook), (Some(agent), false));
        assert_eq!(
            command(&recorded(&format!("{agent}-short"))),
            ["touch marker"]
        );
        assert_eq!(
            squeezed(&command(&recorded(&format!("{agent}-long"))).concat()),
            squeezed(long)
        );
    }
}

#[test]
fn a_cut_is_noticed_with_or_without_a_sign() {
    let tall = AGENTS[..4]
        .iter()
        .map(|agent| format!("{agent}-taller-than-screen"));
    for name in tall.chain(["opencode-cut-without-a-sign".to_owned()]) {
        assert!(
            command(&recorded(&name)).contains(&GAP.to_owned()),
            "{name}"
        );
    }
    // With a blank seventh line, the dialog looks just as it does for six.
    let blank_then_more = recorded("opencode-long").replace(
        "       touch long_marker\n",
        "       touch long_marker\n\n       more\n",
    );
    assert!(command(&blank_then_more).contains(&GAP.to_owned()));
}

#[test]
fn a_hooks_question_is_known_as_one() {
    for name in [
        "claude-hook-ask",
        "claude-hook-ask-in-bypass",
        "copilot-hook-ask",
        "gemini-hook-ask-in-yolo",
    ] {
        assert!(read(&recorded(name)).unwrap().is_from_hook, "{name}");
    }
    assert!(
        !read(&recorded("gemini-taller-than-screen"))
            .unwrap()
            .is_from_hook
    );
    assert_eq!(read(&recorded("codex-hook-trust")), None);
}

#[test]
fn a_dialog_that_is_indented_or_has_anything_below_it_is_only_text() {
    for agent in AGENTS {
        let dialog = recorded(&format!("{agent}-short"));
        let indented: String = dialog.lines().flat_map(|row| ["  ", row, "\n"]).collect();
        assert_eq!(read(&indented), None, "{agent}");
        for below in ["> ", "❯", "$ ", "✻ Working… (esc to interrupt)", "Done."] {
            assert_eq!(read(&format!("{dialog}{below}")), None, "{agent} {below}");
        }
    }
}

#[test]
fn a_command_cannot_hide_its_start_behind_a_dialog_of_its_own() {
    let inner = "$ first\n\n  Would you like to run the following command?\n\n  $ touch marker";
    assert!(
        command(&recorded("codex-short").replace("$ touch marker", inner))
            .contains(&GAP.to_owned())
    );
    let inner = format!(" │ first\n │ {}\n │ touch marker\n╌", "╌".repeat(76));
    assert_eq!(
        command(&recorded("claude-short").replace(" touch marker\n╌", &inner))[0],
        "first"
    );
    let inner =
        "┃  $ first\n  ┃  △ Permission required\n  ┃    # Shell command\n  ┃\n  ┃  $ touch marker";
    assert_eq!(
        command(&recorded("opencode-short").replace("┃  $ touch marker", inner))[0],
        "first"
    );
}

#[test]
fn the_key_is_that_of_once_wherever_it_stands() {
    let keys = |menu: &str| {
        let dialog = recorded("claude-short");
        read(&format!("{}{menu}", dialog.split_once(" ❯ 1.").unwrap().0))
            .unwrap()
            .keys
    };
    assert_eq!(
        keys(" ❯ 1. Yes, and don't ask again\n   2. Yes\n   3. No"),
        ["2"]
    );
    assert_eq!(
        keys("   1. Yes\n ❯ 2. Yes, and don't ask again\n   3. No"),
        ["1"]
    );
    assert!(keys(" ❯ 1. Yes\n      and always allow it\n   2. No").is_empty());
    assert!(keys("   1. Yes\n ❯ 2. No").is_empty());
}

#[test]
fn opencodes_selection_is_read_from_its_colours() {
    let buttons = |selected: usize, on: &str, off: &str| {
        let button = |(at, label)| {
            if at == selected {
                format!("\x1b[{on}m{label}\x1b[{off}m ")
            } else {
                format!("{label} ")
            }
        };
        ["Allow once", "Allow always", "Reject"]
            .into_iter()
            .enumerate()
            .map(button)
            .fold(format!("\x1b[{off}m"), |row, next| row + &next)
    };
    for (on, off) in [
        ("48;5;215", "48;5;234"),
        ("38;2;7;0;49;48;2;9;9;9", "49"),
        ("7", "0"),
    ] {
        assert_eq!(
            [0, 1, 2].map(|at| has_once_selected(&buttons(at, on, off))),
            [true, false, false]
        );
    }
}

#[test]
fn a_plain_prompt_counts_until_it_is_answered() {
    let keys = |text| read(text).map(|prompt| prompt.keys.join(" "));
    for text in [
        "Allow? (y/n)",
        "Go on [Y/n]: ",
        "Allow? [y/n/t]:",
        "Run? (Y)es/(N)o/(D)on't ask again [Yes]:",
    ] {
        assert_eq!(keys(text).unwrap(), "y Enter");
    }
    for text in [
        "Always allow this tool? (y/n)",
        "Yes, and don't ask again? [y/N]",
        "Do you trust this folder? (y/n)",
    ] {
        assert_eq!(keys(text).unwrap(), "", "{text}");
    }
    assert_eq!(keys("Sure (yes/no)?").unwrap(), "yes Enter");
    assert_eq!(
        keys("tool use read requires approval, press 'y' to approve or 'n' to deny").unwrap(),
        "y"
    );
    for text in [
        "Allow? (y/n) y",
        "Allow? (y/n)\nworking",
        "Shall I proceed?",
        "press 'y' to approve: y",
    ] {
        assert_eq!(keys(text), None, "{text}");
    }
}

#[test]
fn the_lead_up_starts_after_the_last_prompt_that_was_seen() {
    let lead_up =
        |text, count, earlier| plain::lead_up(&rows_of(text), count, &rows_of(earlier)).join("\n");
    assert_eq!(lead_up("a\nOK? n\nb\nOK?", 9, "gone\na\nOK?"), "b\nOK?");
    assert_eq!(
        lead_up("a\nOK? n\nb\nOK?", 9, "other\nOK?"),
        "a\nOK? n\nb\nOK?"
    );
    assert_eq!(
        lead_up("old\na \\\nb \\\nc\nOK?", 2, ""),
        "a \\\nb \\\nc\nOK?"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_half_drawn_dialog_never_shows_another_command(agent in 0..AGENTS.len(), from in 0..40_usize, to in 0..41_usize) {
        let dialog = recorded(&format!("{}-long", AGENTS[agent]));
        let part: String = dialog.lines().take(to).skip(from).flat_map(|row| [row, "\n"]).collect();
        if let Some(Prompt { shown: Shown::Command { rows, .. }, .. }) = read(&part) {
            prop_assert!(rows.contains(&GAP.to_owned()) || rows == command(&dialog));
        }
    }
}

fn has_once_selected(coloured_screen: &str) -> bool {
    let dialog = Profile::named("opencode").unwrap().dialog.as_ref().unwrap();
    dialog.has_once_selected.unwrap()(coloured_screen)
}
