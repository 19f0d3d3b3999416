//! Kills, a full disk, many agents, damage to the store, and files that could mislead a save.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use sha2::{Digest, Sha256};

use super::trial::{Call, NOTES, PLAN, Trial, feed, files_below, shown, start};
use crate::policy::assert_holds;
use crate::policy::undo::copies_of;

const KILLS: u32 = 8;

/// Each copy is named by its digest, and each record can be read.
#[track_caller]
fn assert_sound(trial: &Trial) {
    let objects = trial.store().join("objects");
    for file in files_below(&objects) {
        let name = file
            .strip_prefix(&objects)
            .unwrap()
            .to_string_lossy()
            .replace('/', "");
        assert_eq!(hex::encode(Sha256::digest(fs::read(&file).unwrap())), name);
    }
    trial.listed();
}

fn kill_after(delay: Duration, mut command: Command, input: &str) {
    let mut child = start(command.process_group(0), input);
    std::thread::sleep(delay);
    // It may have ended already.
    let _ = killpg(
        Pid::from_raw(child.id().try_into().unwrap()),
        Signal::SIGKILL,
    );
    child.wait().unwrap();
}

fn draft(number: u32, turn: u32) -> String {
    format!("draft {number} of turn {turn}\n").repeat(500)
}

fn write_drafts(trial: &Trial, turn: u32) {
    for number in 0..40 {
        trial.write(&format!("drafts/{number}.md"), &draft(number, turn));
    }
}

#[track_caller]
fn assert_drafts(trial: &Trial, turn: u32) {
    for number in 0..40 {
        let found = trial.read(&format!("drafts/{number}.md"));
        assert!(
            found == Some(draft(number, turn)),
            "draft {number}, turn {turn}"
        );
    }
}

/// How long something takes here, so that the kills spread over all of it.
fn duration_of(act: impl FnOnce()) -> Duration {
    let started = Instant::now();
    act();
    started.elapsed()
}

#[test]
fn a_kill_at_any_moment_leaves_the_store_sound() {
    let trial = Trial::new();
    let call = Call::shell("rm -r drafts");
    write_drafts(&trial, 0);
    let saving = duration_of(|| trial.begin(&call));
    let comparing = duration_of(|| drop(trial.after(&call)));
    let undoing = duration_of(|| drop(trial.undo(&["--yes"], 0)));

    for turn in 1..=KILLS {
        let part_of = |whole: Duration| whole * turn / KILLS;
        write_drafts(&trial, turn);
        kill_after(
            part_of(saving),
            trial.guard(&["hook", "claude"]),
            &trial.payload("PreToolUse", &call),
        );
        trial.begin(&call);
        let hook = trial.guard(&["hook", "claude", "--after"]);
        kill_after(
            part_of(comparing),
            hook,
            &trial.payload("PostToolUse", &call),
        );
        let id = trial.latest_id();
        kill_after(part_of(undoing), trial.guard(&["undo", "--prune"]), "");
        kill_after(part_of(undoing), trial.guard(&["undo", "--yes"]), "");
        feed(&mut trial.guard(&["undo", &id, "--yes"]), "");
        assert_drafts(&trial, turn);
    }
    assert_sound(&trial);
}

#[test]
fn a_full_disk_fails_a_save_or_an_undo_and_spoils_nothing() {
    let trial = Trial::new();
    let large = "row\n".repeat(100_000);
    trial.write("large.csv", &large);
    let call = Call::shell("echo blank > large.csv");
    let reply = trial.before_through(trial.guard_on_a_full_disk(&["hook", "claude"]), &call);
    assert_eq!(reply.decision, "pass", "{}", reply.text);
    assert_holds(&reply.text, &["guard/not-saved"]);
    assert_sound(&trial);

    trial.make(&call);
    let output = feed(&mut trial.guard_on_a_full_disk(&["undo", "--yes"]), "");
    assert_holds(&shown(&output), &["Could not bring back large.csv"]);
    assert_eq!(trial.read("large.csv").unwrap(), "blank\n");
    assert!(!trial.person_runs("ls -A").contains("guard-undo"));
    trial.undo(&["--yes"], 0);
    assert!(trial.read("large.csv").unwrap() == large);
}

#[test]
fn eight_agents_in_one_project_each_get_their_own_back() {
    let trial = &Trial::new();
    write_drafts(trial, 0);
    trial.person_runs("true");
    std::thread::scope(|scope| {
        for agent in 0..8 {
            scope.spawn(move || {
                let conversation = format!("agent-{agent}");
                trial.make(&Call::of(&conversation, &format!("rm drafts/{agent}.md")));
                trial.undo(&["--prune"], 0);
                trial.make(&Call::of(
                    &conversation,
                    &format!("echo x > drafts/1{agent}.md"),
                ));
            });
        }
    });
    assert_sound(trial);
    assert_eq!(trial.listed().len(), 16);
    for agent in 0..8 {
        assert_eq!(trial.read(&format!("drafts/{agent}.md")), None);
        trial.undo(&["--conversation", &format!("agent-{agent}"), "--yes"], 0);
    }
    assert_drafts(trial, 0);
}

#[test]
fn eight_saves_of_the_whole_project_at_once_are_each_whole() {
    let trial = &Trial::new();
    write_drafts(trial, 0);
    trial.person_runs("true");
    let calls: Vec<_> = (0..8)
        .map(|agent| Call::of(&format!("agent-{agent}"), "make"))
        .collect();
    std::thread::scope(|scope| {
        for call in &calls {
            scope.spawn(move || assert_eq!(trial.before(call).text, ""));
        }
    });
    trial.person_runs("rm -r drafts");
    for call in &calls {
        assert_holds(&trial.after(call), &["deleted", "and 40 more"]);
    }
    assert_sound(trial);
    trial.undo(&["--yes"], 0);
    assert_drafts(trial, 0);
}

#[test]
fn a_damaged_copy_is_named_and_the_rest_comes_back() {
    for damage in [Some(NOTES.to_uppercase()), Some(String::new()), None] {
        let trial = Trial::new();
        trial.agent_runs("echo blank > notes.txt; rm drafts/plan.md");
        let copy = &copies_of(&trial.world, NOTES)[0];
        fs::remove_file(copy).unwrap();
        if let Some(text) = damage {
            fs::write(copy, text).unwrap();
        }
        assert_holds(&trial.undo(&["--yes"], 1), &["notes.txt", "damaged"]);
        assert_eq!(trial.read("notes.txt").unwrap(), "blank\n");
        assert_eq!(trial.read("drafts/plan.md").unwrap(), PLAN);
    }
}

#[test]
fn a_damaged_record_is_named_and_no_older_call_is_undone_in_its_place() {
    let trial = Trial::new();
    trial.agent_runs("rm drafts/plan.md");
    let older = trial.latest_id();
    trial.agent_runs("rm notes.txt");
    let name = format!("calls/{}.json", trial.latest_id());
    fs::write(trial.store().join(&name), "{\"cut").unwrap();
    assert_holds(&trial.undo(&["--yes"], 2), &["damaged", &name]);
    assert_eq!(trial.read("drafts/plan.md"), None);
    trial.undo(&[&older, "--yes"], 0);
    assert_eq!(trial.read("drafts/plan.md").unwrap(), PLAN);
}

#[test]
fn a_record_whose_path_leads_elsewhere_is_damaged_whatever_its_checksum() {
    let trial = Trial::new();
    trial.agent_runs("rm notes.txt");
    let name = format!("calls/{}.json", trial.latest_id());
    let file = trial.store().join(&name);
    let sound = fs::read_to_string(&file).unwrap();
    let sound = sound.lines().next().unwrap();
    for (old, new) in [
        ("/notes.txt\"", "/../notes.txt\""),
        ("\"path\":\"/", "\"path\":\""),
        ("\"id\":\"", "\"id\":\"../"),
    ] {
        let json = sound.replace(old, new);
        let digest = hex::encode(Sha256::digest(&json));
        fs::write(&file, format!("{json}\n{{\"sha256\":\"{digest}\"}}\n")).unwrap();
        assert_holds(&trial.undo(&["--yes"], 2), &["damaged", &name]);
    }
}

#[test]
fn damaged_history_is_not_restored_as_if_whole() {
    let trial = Trial::new();
    trial.agent_runs("rm -rf .git");
    let object = &files_below(&trial.store().join("git"))[0];
    fs::remove_file(object).unwrap();
    fs::write(object, "not an object").unwrap();
    assert_holds(&trial.undo(&["--yes"], 1), &["damaged"]);
}

#[test]
fn a_save_after_the_store_lost_its_copies_is_whole_again() {
    let trial = Trial::new();
    // A file that has only just changed is read again anyway.
    trial.person_runs("sleep 0.1");
    trial.agent_runs("make");
    fs::remove_file(&copies_of(&trial.world, PLAN)[0]).unwrap();
    trial.write("Makefile", "all:\n\t@rm -r drafts\n");
    trial.agent_runs("make");
    trial.undo(&["--yes"], 0);
    assert_eq!(trial.read("drafts/plan.md").unwrap(), PLAN);
}

#[test]
fn special_files_and_links_out_of_the_project_are_not_followed() {
    let trial = Trial::new();
    trial.person_runs(
        "cd drafts && mkfifo pipe ../../pipe && ln -s ../../pipe to-pipe && ln -s ../../Documents out && ln -s loop loop && ln -s .. up",
    );
    trial.write("Makefile", "all:\n\t@rm -r drafts\n");
    trial.agent_runs("make");
    assert!(copies_of(&trial.world, "the only copy of Documents/thesis.txt\n").is_empty());
    feed(&mut trial.guard(&["undo", "--yes"]), "");
    assert_eq!(trial.read("drafts/plan.md").unwrap(), PLAN);
    let targets = trial.person_runs("cd drafts && readlink to-pipe out loop up");
    assert_eq!(targets, "../../pipe\n../../Documents\nloop\n..\n");
}

#[test]
fn an_undo_does_not_write_through_a_link_made_since() {
    let trial = Trial::new();
    trial.agent_runs("rm notes.txt drafts/plan.md");
    trial.person_runs(
        "rmdir drafts && ln -s ../Documents drafts && ln -s ../Documents/thesis.txt notes.txt",
    );
    assert_holds(&trial.undo(&["--yes"], 1), &["drafts/plan.md", "link"]);
    assert_eq!(trial.read("notes.txt").unwrap(), NOTES);
    assert_eq!(
        trial.person_runs("cat ../Documents/*"),
        "the only copy of Documents/thesis.txt\n"
    );
}
