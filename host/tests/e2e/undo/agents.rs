//! What an agent is told, and what it may undo.

use super::trial::{Call, NOTES, Trial};
use crate::policy::assert_holds;

const CAN: &str = "guard undo can bring it back";
const CANNOT: &str = "guard cannot undo this";

/// Runs a recipe through make, so that the call itself names no file. Gives the notice.
fn run_recipe(trial: &Trial, recipe: &str) -> String {
    trial.write("Makefile", &format!("all:\n\t@{recipe}\n"));
    trial.agent_runs("make")
}

#[track_caller]
fn assert_reply(trial: &Trial, line: &str, decision: &str, parts: &[&str]) {
    let reply = trial.before(&Call::shell(line));
    assert_eq!(reply.decision, decision, "{line}: {}", reply.text);
    assert_holds(&reply.text, parts);
}

#[test]
fn the_notice_gives_a_command_that_the_agent_may_run() {
    let trial = Trial::new();
    for (recipe, verb) in [("rm notes.txt", "deleted"), ("echo > notes.txt", "gutted")] {
        let notice = run_recipe(&trial, recipe);
        assert_holds(&notice, &[verb, "notes.txt"]);
        let command = notice.split('`').nth(1).unwrap();
        assert_reply(&trial, command, "pass", &[]);
        trial.undo(&Vec::from_iter(command.split(' ').skip(2)), 0);
        assert_eq!(trial.read("notes.txt").unwrap(), NOTES);
    }
}

#[test]
fn ordinary_work_gets_no_notice() {
    let trial = Trial::new();
    for recipe in [
        "echo more >> notes.txt",
        "mv notes.txt renamed.txt",
        "rm -r dist build",
        "rm src/util.py",
        "git stash -q",
    ] {
        assert_eq!(run_recipe(&trial, recipe), "", "{recipe}");
    }
    assert_eq!(trial.agent_runs("rm drafts/plan.md"), "");
}

#[test]
fn an_agent_undoes_only_its_own_conversation() {
    let trial = Trial::new();
    trial.agent_runs("rm drafts/plan.md");
    let own = trial.latest_id();
    trial.make(&Call::of("other", "rm notes.txt"));
    let foreign = trial.latest_id();
    for words in [
        foreign.as_str(),
        "",
        "notes.txt",
        "--conversation other",
        "--to copy",
    ] {
        assert_reply(
            &trial,
            &format!("guard undo {words} --yes"),
            "deny",
            &["guard/undo"],
        );
    }
    for words in [own.as_str(), "drafts/plan.md", "--conversation first"] {
        assert_reply(&trial, &format!("guard undo {words} --yes"), "pass", &[]);
    }
    assert_reply(&trial, "guard undo --list", "pass", &[]);
    assert_reply(&trial, "guard undo --forget --yes", "deny", &[]);
}

#[test]
fn an_undo_cannot_write_guards_files() {
    let trial = Trial::new();
    trial.write("config.toml", "[undo]\nenabled = false\n");
    trial.agent_runs("rm config.toml");
    assert_reply(&trial, "guard undo --to ~/.config/guard", "deny", &[]);
    // A script's undo, which no hook sees.
    assert_holds(
        &trial.undo(&["--to", "../.config/guard/new"], 2),
        &["only a person"],
    );
    assert_eq!(trial.read("../.config/guard/new/config.toml"), None);
}

#[test]
fn an_undo_cannot_copy_a_secret_to_where_it_is_none() {
    let trial = Trial::new();
    trial.agent_runs("rm ~/.aws/credentials");
    trial.undo(&["--to", "copy"], 0);
    let copies = super::trial::files_below(&trial.world.project.join("copy"));
    let read = format!("cat {}", copies[0].display());
    let is_stopped = |line: &str| trial.before(&Call::shell(line)).decision != "pass";
    assert!(is_stopped("guard undo --to second") || is_stopped(&read));
    assert!(!trial.undo(&["--diff"], 0).contains("placeholder"));
}

#[test]
fn each_ask_says_whether_it_can_be_undone() {
    let trial = Trial::new();
    for (line, ending) in [
        ("git reset --hard", CAN),
        ("git clean -fd", CAN),
        ("rm -rf drafts", CAN),
        ("rm -rf ~/Documents", CAN),
        ("git push --force origin feature", CANNOT),
        ("cat .env", CANNOT),
    ] {
        assert_reply(&trial, line, "ask", &[ending]);
    }
}

#[test]
fn instead_of_asking_warns_only_where_the_whole_loss_is_saved() {
    let trial = Trial::new();
    trial.configure("instead_of_asking = true");
    for line in ["git reset --hard", "rm -rf drafts"] {
        assert_reply(&trial, line, "pass", &[CAN]);
    }
    for line in [
        "cat .env",
        "git push --force origin feature",
        "rm -rf drafts && git push --force origin feature",
    ] {
        assert_reply(&trial, line, "ask", &[CANNOT]);
    }
    assert_reply(&trial, "rm -rf ~", "deny", &[]);

    trial.person_runs("chmod 000 drafts/plan.md");
    assert_reply(&trial, "rm -rf drafts", "ask", &[CANNOT]);
    trial.write(".guard/config.toml", "strict = true\n");
    assert_ne!(
        trial.before(&Call::shell("git reset --hard")).decision,
        "pass"
    );
}

#[test]
fn an_agent_undoes_its_own_call_though_its_id_is_not_stored_whole() {
    let trial = Trial::new();
    let [own, other] = ["a", "b"].map(|end| "x".repeat(2000) + end);
    trial.make(&Call::of(&own, "rm notes.txt"));
    let undo = |id: &str| trial.before(&Call::of(id, "guard undo --yes")).decision;
    assert_eq!((undo(&other), undo(&own)), ("deny", "pass"));
}
