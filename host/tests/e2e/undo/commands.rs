//! `guard undo` and its flags.

use serde_json::{Value, json};

use super::trial::{CONVERSATION, Call, NOTES, PLAN, Trial, feed, shown};
use crate::policy::assert_holds;

fn after_losing_both() -> Trial {
    let trial = Trial::new();
    trial.agent_runs("rm notes.txt drafts/plan.md");
    trial
}

/// Whether the notes and the plan are as they were.
fn are_back(trial: &Trial) -> (bool, bool) {
    (
        trial.read("notes.txt").as_deref() == Some(NOTES),
        trial.read("drafts/plan.md").as_deref() == Some(PLAN),
    )
}

#[test]
fn it_shows_the_loss_and_asks_first() {
    let trial = after_losing_both();
    for (answer, is_yes) in [("", false), ("\n", false), ("no\n", false), ("Y\r\n", true)] {
        let output = feed(&mut trial.guard(&["undo"]), answer);
        assert_holds(
            &shown(&output),
            &["notes.txt: deleted", "drafts/plan.md: deleted", "[y/N]"],
        );
        assert_eq!(output.status.code(), Some(i32::from(!is_yes)));
        assert_eq!(are_back(&trial), (is_yes, is_yes));
    }
    assert_holds(&trial.undo(&["--yes"], 1), &["nothing to undo"]);
}

#[test]
fn each_undo_goes_one_call_back_and_each_redo_one_forward() {
    let trial = Trial::new();
    assert_holds(&trial.undo(&["--redo", "--yes"], 1), &["nothing to redo"]);
    trial.agent_runs("rm notes.txt");
    trial.agent_runs("echo blank > drafts/plan.md");
    for (args, expected) in [
        (&["--yes"][..], (false, true)),
        (&["--yes"], (true, true)),
        (&["--redo", "--yes"], (false, true)),
        (&["--redo", "--yes"], (false, false)),
        (&["--yes"], (false, true)),
    ] {
        trial.undo(args, 0);
        assert_eq!(are_back(&trial), expected, "{args:?}");
    }
}

#[test]
fn redo_reverses_an_undo_in_the_repository_too() {
    let trial = Trial::new();
    let look = || trial.person_runs("git rev-parse HEAD && git status --porcelain");
    let before = look();
    trial.agent_runs("git reset -q --hard main");
    let after = look();
    trial.undo(&["--yes"], 0);
    assert_eq!(look(), before);
    trial.undo(&["--redo", "--yes"], 0);
    assert_eq!(look(), after);
}

#[test]
fn redo_keeps_a_commit_made_since_the_undo() {
    let trial = Trial::new();
    trial.agent_runs("git reset -q --hard main");
    trial.undo(&["--yes"], 0);
    trial.person_runs("git commit -qam Later");
    trial.guard(&["undo", "--redo", "--yes"]).output().unwrap();
    assert_holds(&trial.person_runs("git log --all --format=%s"), &["Later"]);
}

#[test]
fn the_list_skips_calls_that_destroyed_nothing() {
    let trial = Trial::new();
    for line in [
        "cat notes.txt",
        "rm notes.txt",
        "echo new > fresh.txt",
        "python3 -m this",
        "rm -rf dist",
        "git add -A && git commit -qm Work",
        "git checkout -q main",
        "git checkout -q feature",
        "git gc -q",
    ] {
        assert_eq!(trial.agent_runs(line), "", "{line}");
    }
    let calls = trial.listed();
    assert_eq!(calls.len(), 1, "{calls:#?}");
    let (call, project) = (&calls[0], &trial.world.project);
    let expected = json!({
        "id": call["id"], "time": call["time"], "agent": "claude", "conversation": CONVERSATION, "job": null,
        "project": project, "call": "rm notes.txt", "undone": false,
        "lost": [{"path": project.join("notes.txt"), "change": "deleted"}],
    });
    assert_eq!(*call, expected);
    trial.undo(&["--yes"], 0);
    let id = call["id"].as_str().unwrap();
    assert_holds(
        &trial.undo(&["--list"], 0),
        &[
            id,
            "claude",
            "rm notes.txt",
            "(undone)",
            "notes.txt: deleted",
        ],
    );
}

#[test]
fn an_id_picks_a_call_and_paths_narrow_it() {
    let trial = after_losing_both();
    let id = trial.latest_id();
    trial.agent_runs("rm src/main.py");
    trial.undo(&[&id, "drafts", "--yes"], 0);
    assert_eq!(are_back(&trial), (false, true));
    trial.undo(&[&id, "--yes"], 0);
    assert_eq!(are_back(&trial), (true, true));
    assert_eq!(trial.read("src/main.py"), None);
}

#[test]
fn a_path_brings_back_its_last_saved_version() {
    let trial = Trial::new();
    trial.agent_runs("echo second > notes.txt");
    trial.agent_runs("rm notes.txt drafts/plan.md");
    trial.agent_runs("rm src/main.py");
    let mut undo = trial.guard(&["undo", "../notes.txt", "--yes"]);
    let output = feed(undo.current_dir(trial.world.project.join("src")), "");
    assert!(output.status.success(), "{output:?}");
    assert_eq!(trial.read("notes.txt").unwrap(), "second\n");
    assert_eq!(
        (trial.read("drafts/plan.md"), trial.read("src/main.py")),
        (None, None)
    );
    assert_holds(
        &trial.undo(&["never.txt", "--yes"], 2),
        &["never.txt", "--list"],
    );
}

#[test]
fn diff_and_json_show_and_change_nothing() {
    let trial = Trial::new();
    trial.agent_runs("echo blank > notes.txt; rm .env");
    let diff = trial.undo(&["--diff"], 0);
    assert_holds(&diff, &["-blank", &format!("+{NOTES}"), ".env differs"]);
    assert!(!diff.contains("copy of project/.env"), "{diff}");

    let plan: Value = serde_json::from_str(&trial.undo(&["--json"], 0)).unwrap();
    assert_eq!(plan["done"], false);
    assert_eq!(plan["files"].as_array().unwrap().len(), 2);
    assert_eq!(trial.read("notes.txt").unwrap(), "blank\n");

    let report: Value = serde_json::from_str(&trial.undo(&["--json", "--yes"], 0)).unwrap();
    assert_eq!(report["done"], true);
    assert_eq!(are_back(&trial), (true, true));
}

#[test]
fn to_writes_a_copy_and_replaces_nothing() {
    let trial = after_losing_both();
    trial.write("../rescued/notes.txt", "mine\n");
    assert_holds(&trial.undo(&["--to", "../rescued"], 1), &["there already"]);
    assert_eq!(trial.read("../rescued/notes.txt").unwrap(), "mine\n");
    assert_eq!(trial.read("../rescued/drafts/plan.md").unwrap(), PLAN);
    assert_eq!(are_back(&trial), (false, false));
    assert_eq!(trial.listed()[0]["undone"], false);
}

#[test]
fn a_whole_conversation_goes_back_and_another_stays() {
    let trial = Trial::new();
    trial.agent_runs("echo second > notes.txt");
    trial.make(&Call::of("other", "rm src/main.py"));
    trial.agent_runs("rm notes.txt drafts/plan.md");
    trial.undo(&["--conversation", "first", "--yes"], 0);
    assert_eq!(are_back(&trial), (true, true));
    assert_eq!(trial.read("src/main.py"), None);
}

#[test]
fn a_file_that_has_changed_since_is_named_and_saved() {
    let trial = after_losing_both();
    trial.write("notes.txt", "typed afresh\n");
    let said = trial.undo(&["--yes"], 0);
    assert_holds(&said, &["notes.txt has changed since"]);
    assert_eq!(said.matches("has changed since").count(), 1, "{said}");
    assert_eq!(are_back(&trial), (true, true));
    trial.undo(&["--redo", "--yes"], 0);
    assert_eq!(trial.read("notes.txt").unwrap(), "typed afresh\n");
}

#[test]
fn files_that_the_call_made_stay() {
    let trial = Trial::new();
    trial.agent_runs("rm -r drafts && mkdir drafts && echo new > drafts/new.md");
    trial.undo(&["--yes"], 0);
    assert_eq!(are_back(&trial), (true, true));
    assert_eq!(trial.read("drafts/new.md").unwrap(), "new\n");
}

#[test]
fn another_project_has_nothing_to_undo() {
    let trial = after_losing_both();
    let mut undo = trial.guard(&["undo", "--yes"]);
    undo.current_dir(trial.world.home.join("other"))
        .env_remove("CLAUDE_PROJECT_DIR");
    assert_holds(&shown(&feed(&mut undo, "")), &["nothing to undo"]);
    assert_eq!(are_back(&trial), (false, false));
}

#[test]
fn it_works_from_a_parent_folder_once_the_project_is_gone() {
    let trial = Trial::new();
    trial.agent_runs("cd .. && rm -rf project");
    let mut undo = trial.guard(&["undo", "--yes"]);
    let output = feed(undo.env_remove("CLAUDE_PROJECT_DIR"), "");
    assert!(output.status.success(), "{output:?}");
    assert_eq!(are_back(&trial), (true, true));
    assert_holds(
        &trial.person_runs("git log --format=%s"),
        &["Unmerged work"],
    );
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let trial = Trial::new();
    trial.write("drafts/a\u{1b}[2J\nb", "\u{1b}]0;title\u{7}\n");
    trial.agent_runs("rm -r drafts # \u{1b}[2J");
    for flag in ["--list", "--diff", "--yes"] {
        let output = feed(trial.guard(&["undo", flag]).env("CLICOLOR_FORCE", "1"), "");
        assert!(
            output.status.success() && !shown(&output).contains(['\u{1b}', '\u{7}']),
            "{output:?}"
        );
    }
}
