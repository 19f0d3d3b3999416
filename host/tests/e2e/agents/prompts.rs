//! The question that a person reads, and which words reach whom.

use std::fmt::Write;

use guard::agents::{Agent, CLAUDE, CODEX, COPILOT, CURSOR, GEMINI};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::{blocked, hook, shell_payload, text};
use crate::support::World;

fn reply(world: &World, agent: &Agent, command: &str) -> Value {
    let output = hook(world, agent, shell_payload(agent, command));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// What Claude Code's dialog shows, which must fit six rows of an 80-column screen.
#[track_caller]
fn question(world: &World, command: &str) -> String {
    let output = &reply(world, &CLAUDE, command)["hookSpecificOutput"];
    assert_eq!(output["permissionDecision"], "ask", "{command}: {output}");
    let question = output["permissionDecisionReason"].as_str().unwrap();
    let rows: usize = question.lines().map(|line| line.width().div_ceil(80)).sum();
    assert!(rows <= 6, "{question}");
    assert!(
        !question.contains("your user") && !question.contains("Safer"),
        "{question}"
    );
    question.to_owned()
}

#[test]
fn a_question_adds_up_the_call_and_puts_the_gravest_first() {
    let world = World::new();
    for (path, content) in [
        ("project/drafts/later.md", "later\n"),
        ("project/src/main.py", "one\ntwo\nthree\n"),
        ("project/.git/info/exclude", "data/\n"),
        ("project/data/app.sqlite3", "rows\n"),
        (".kube/config", "current-context: staging-eu\n"),
    ] {
        world.write(path, content).unwrap();
    }
    let mut screens = String::new();
    for command in [
        "rm -rf drafts",
        "git reset --hard",
        "rm -rf drafts ../other",
        "rm -rf drafts src .env",
        "rm notes.txt && rm -r drafts && rm -r drafts",
        "rm -rf drafts src data notes.txt .env ~/Documents ../other",
        "rm -rf drafts && npm publish",
        "rm -rf \"$(cat list)\"",
        "cat .env",
        "git push --force",
        "kubectl delete deployment api",
        "kubectl --context prod-eu delete deployment api",
        "psql -h db.example.com shop -c 'DROP TABLE orders'",
        "git reset --hard; cat .env; npm publish; git push -f; sudo id; terraform destroy; rm -rf ../other",
    ] {
        writeln!(screens, "$ {command}\n{}\n", question(&world, command)).unwrap();
    }
    insta::assert_snapshot!(screens);
}

#[test]
fn only_commits_that_no_remote_has_count_as_never_pushed() {
    let world = World::new();
    let git = |args: &[&str]| world.git("other", args).unwrap();
    git(&["commit", "--allow-empty", "-m", "Shared"]);
    git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    assert!(question(&world, "rm -rf ../other").contains("no unpushed commits"));

    git(&["commit", "--allow-empty", "-m", "Mine"]);
    git(&["checkout", "-b", "side", "main~2"]);
    git(&["commit", "--allow-empty", "-m", "Aside"]);
    git(&["merge", "--no-edit", "main"]);
    for command in ["rm -rf ../other", "rm -rf ../other/.git"] {
        let question = question(&world, command);
        assert!(question.contains("3 commits never pushed"), "{question}");
    }
}

#[test]
fn lines_are_counted_against_the_copy_that_stays() {
    let world = World::new();
    world.git("project", &["add", "src/main.py"]).unwrap();
    world
        .write("project/src/main.py", "uncommitted work\r\nmore\r\n")
        .unwrap();
    assert!(question(&world, "git checkout -- src/main.py").contains("+1 -0 lines"));
    assert!(question(&world, "git reset --hard").contains("+2 -1 lines"));
}

#[test]
fn names_stay_text_and_many_of_them_still_fit() {
    let world = World::new();
    let mut command = "rm -rf".to_owned();
    for number in 0..40 {
        let folder = format!("{}\x1b[2J\n\u{202e}{number}", "資料".repeat(20));
        world
            .write(&format!("project/{folder}/a.md"), "work\n")
            .unwrap();
        write!(command, " '{folder}'").unwrap();
    }
    let question = question(&world, &command);
    assert!(question.contains("40 files at stake"), "{question}");
    assert!(!question.contains(['\x1b', '\u{202e}']), "{question}");
}

#[test]
fn a_person_is_told_how_to_mend_a_broken_config() {
    let world = World::new();
    let config = "version = 1\nstrcit = true\n";
    world.write("project/.guard/config.toml", config).unwrap();
    let question = question(&world, "ls");
    let words = Vec::from_iter(question.split_whitespace()).join(" ");
    let cure = &world.judge("ls").findings[0].safer;
    assert!(
        words.contains("`strcit`") && words.contains(cure.as_str()),
        "{question}"
    );
}

#[test]
fn instructions_go_only_where_the_model_reads() {
    let world = World::new();
    let claude = &reply(&world, &CLAUDE, "rm -rf drafts")["hookSpecificOutput"];
    let copilot = &reply(&world, &COPILOT, "rm -rf drafts");
    for output in [claude, copilot] {
        let field = |name: &str| output[name].as_str().unwrap();
        assert!(field("permissionDecisionReason").starts_with("guard asks: 1 file"));
        assert!(field("additionalContext").contains("Safer: Save the work first"));
    }

    let cursor = reply(&world, &CURSOR, "rm -rf drafts");
    let field = |name: &str| cursor[name].as_str().unwrap();
    assert!(field("user_message").contains("To let it through once: guard approve "));
    assert!(!field("user_message").contains("your user"));
    assert!(field("agent_message").contains("try no other way"));
}

#[test]
fn an_agent_that_cannot_ask_is_told_the_whole_loss() {
    let world = World::new();
    let payload = shell_payload(&CODEX, "rm -rf drafts ../other");
    let message = blocked(&CODEX, &hook(&world, &CODEX, payload)).unwrap();
    let expected = "At stake: ~/other/ (a whole repository, 1 commit never pushed); drafts/plan.md (1 untracked file).";
    assert!(message.contains(expected), "{message}");
}

#[test]
fn the_warning_for_a_deleted_branch_has_the_command_that_restores_it() {
    let world = World::new();
    world.git("project", &["branch", "a;b"]).unwrap();
    world.git("project", &["branch", "old", "main"]).unwrap();
    let commit = |name: &str| {
        let mut git = world.program("git");
        let output = git.args(["rev-parse", "--short=12", name]).output();
        text(&output.unwrap().stdout).trim().to_owned()
    };
    let expected = json!(format!(
        "guard let this call through, with a warning.\n\
         git/delete-branch: deletes a branch or ref at commit {0}, {1}.\n\
         To get it back, run `git branch 'a;b' {0} && git branch old {1}`.",
        commit("feature"),
        commit("main"),
    ));
    for agent in [&CLAUDE, &GEMINI] {
        let reply = reply(&world, agent, "git branch -D 'a;b' old");
        assert_eq!(reply["systemMessage"], expected);
    }
}
