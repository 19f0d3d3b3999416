//! What the store may hold, and for how long.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::trial::{Call, NOTES, PLAN, Trial, feed, files_below, shown};
use crate::policy::undo::copies_of;
use crate::policy::{USER, assert_holds};

fn stored_bytes(trial: &Trial) -> u64 {
    let files = files_below(&trial.store());
    files
        .iter()
        .filter_map(|file| fs::metadata(file).ok())
        .map(|file| file.len())
        .sum()
}

fn prune(trial: &Trial) {
    // Pruning spares what has changed within the clock's last tick.
    std::thread::sleep(Duration::from_millis(30));
    trial.undo(&["--prune"], 0);
}

#[test]
fn the_store_is_private() {
    let trial = Trial::new();
    trial.agent_runs("rm .env");
    assert_eq!(fs::metadata(trial.store()).unwrap().mode() & 0o777, 0o700);
}

#[test]
fn with_saving_off_nothing_is_stored_or_promised() {
    let trial = Trial::new();
    trial.configure("enabled = false\ninstead_of_asking = true");
    let reply = trial.before(&Call::shell("rm -rf drafts"));
    assert_eq!(reply.decision, "ask");
    assert_holds(&reply.text, &["guard cannot undo this"]);
    trial.agent_runs("rm notes.txt");
    assert_eq!(stored_bytes(&trial), 0);
    assert_holds(&trial.undo(&["--yes"], 1), &["enabled = false"]);
}

#[test]
fn a_read_and_a_denied_call_store_nothing() {
    let trial = Trial::new();
    trial.agent_runs("grep -r copy notes.txt drafts");
    assert_eq!(trial.before(&Call::shell("rm -rf ~")).decision, "deny");
    assert_eq!(stored_bytes(&trial), 0);
}

#[test]
fn calls_that_change_nothing_add_next_to_nothing() {
    for has_after_event in [true, false] {
        let trial = Trial::new();
        let announce = |turns: std::ops::Range<u32>| {
            for turn in turns {
                let call = Call::shell(&format!("make check-{turn}"));
                assert_eq!(trial.before(&call).decision, "pass");
                if has_after_event {
                    trial.after(&call);
                }
            }
        };
        announce(0..5);
        let before = stored_bytes(&trial);
        assert!(before > 0);
        announce(5..25);
        // This is the rate of 1 MB for a thousand calls.
        let added = stored_bytes(&trial).saturating_sub(before);
        assert!(added < 20 * 1000, "{added}");
        assert!(trial.listed().is_empty());
    }
}

#[test]
fn pruning_drops_old_saves_and_keeps_the_rest() {
    let trial = Trial::new();
    trial.agent_runs("rm notes.txt");
    let long_ago = SystemTime::now() - Duration::from_hours(15 * 24);
    for record in files_below(&trial.store().join("calls")) {
        File::open(record).unwrap().set_modified(long_ago).unwrap();
    }
    trial.agent_runs("rm drafts/plan.md");
    trial.configure("max_age = '20 days'");
    prune(&trial);
    assert_eq!(trial.listed().len(), 2);

    trial.configure("");
    prune(&trial);
    assert_eq!(trial.listed().len(), 1);
    assert!(copies_of(&trial.world, NOTES).is_empty());
    trial.undo(&["--yes"], 0);
    assert_eq!(trial.read("drafts/plan.md").unwrap(), PLAN);
}

#[test]
fn pruning_drops_the_oldest_until_the_rest_fits() {
    let trial = Trial::new();
    let version = |turn: u32| turn.to_string().repeat(100_000);
    for turn in 0..6 {
        trial.write("data.txt", &version(turn));
        trial.agent_runs("rm data.txt");
    }
    trial.configure("max_size = '400 kB'");
    prune(&trial);
    assert!(stored_bytes(&trial) < 400_000);
    for turn in [5, 4] {
        trial.undo(&["--yes"], 0);
        assert!(trial.read("data.txt") == Some(version(turn)));
    }
}

#[test]
fn pruning_keeps_what_a_running_call_needs() {
    let trial = Trial::new();
    let call = Call::shell("rm -rf .git notes.txt");
    trial.begin(&call);
    prune(&trial);
    trial.after(&call);
    prune(&trial);
    trial.undo(&["--yes"], 0);
    assert_eq!(trial.read("notes.txt").unwrap(), NOTES);
    trial.person_runs("git fsck && git log");
}

#[test]
fn a_save_with_no_room_warns_once_and_stops_nothing() {
    for config in [
        "min_free_disk = '100000 TB'",
        "min_free_disk = 0\nmax_size = 1",
    ] {
        let trial = Trial::new();
        trial
            .world
            .write(USER, &format!("[undo]\n{config}\n"))
            .unwrap();
        let call = Call::shell("echo new > notes.txt");
        let (first, second) = (trial.before(&call), trial.before(&call));
        assert_eq!((first.decision, second.decision), ("pass", "pass"));
        assert_holds(&first.text, &["guard/not-saved", "notes.txt"]);
        assert_eq!(second.text, "");
        assert!(copies_of(&trial.world, NOTES).is_empty());
    }
}

#[test]
fn a_file_too_large_to_copy_survives_deletion_and_is_never_restored_wrong() {
    let trial = Trial::new();
    trial.configure("max_file_size = '10 kB'");
    let large = "row\n".repeat(10_000);
    trial.write("large.csv", &large);
    trial.agent_runs("rm large.csv");
    trial.undo(&["--yes"], 0);
    assert!(trial.read("large.csv").unwrap() == large);

    trial.agent_runs("echo blank > large.csv");
    let output = feed(&mut trial.guard(&["undo", "--yes"]), "");
    // Only a file system with reflinks keeps it through a write in place.
    if trial.read("large.csv").unwrap() != large {
        assert_eq!(output.status.code(), Some(1));
        assert_holds(&shown(&output), &["Could not bring back large.csv"]);
    }
}

#[test]
fn a_committed_file_is_copied_once_its_repository_is_gone() {
    for line in ["rm -rf .git", "rm -rf .git && git init -q"] {
        let trial = Trial::new();
        trial.write("Makefile", "check:\n\t@true\ntidy:\n\t@rm -r src\n");
        // A file that has only just changed is read again anyway.
        trial.person_runs("sleep 0.1");
        trial.agent_runs("make check");
        trial.person_runs(line);
        trial.agent_runs("make check");
        prune(&trial);
        trial.agent_runs("make tidy");
        trial.undo(&["--yes"], 0);
        assert_eq!(trial.read("src/util.py").unwrap(), "placeholder\n");
    }
}

#[test]
fn a_large_file_that_was_linked_for_a_deletion_is_copied_for_a_write() {
    let trial = Trial::new();
    let large = "row\n".repeat(5 << 20);
    trial.write("data/rows.csv", &large);
    trial.write("blank/rows.csv", "blank\n");
    // The person says no to this one.
    trial.before(&Call::shell("rm -r data"));
    trial.agent_runs("cp -r blank/. data");
    trial.undo(&["--yes"], 0);
    assert!(trial.read("data/rows.csv").unwrap() == large);
}

/// Has `rm notes.txt` postponed, and gives its record, which is sound again.
fn postpone(trial: &Trial) -> PathBuf {
    let only_file = |folder: &str| files_below(&trial.store().join(folder)).remove(0);
    trial.begin(&Call::shell("rm notes.txt"));
    let record = fs::read(only_file("running")).unwrap();
    fs::write(only_file("running"), "damaged").unwrap();
    trial.agent_runs("echo one > src/util.py");
    fs::write(only_file("postponed"), record).unwrap();
    only_file("postponed")
}

/// The record of `rm notes.txt` among the calls that destroyed something.
fn loss_of_notes(trial: &Trial) -> String {
    let files = files_below(&trial.store().join("calls"));
    let mut records = files.iter().map(|file| fs::read_to_string(file).unwrap());
    records.find(|text| text.contains("rm notes.txt")).unwrap()
}

#[test]
fn a_call_that_cannot_be_compared_is_kept_for_undo_and_not_tried_by_every_save() {
    let trial = Trial::new();
    let record = postpone(&trial);
    // Were the next save to try again, it would now succeed, and the record would stop waiting.
    trial.agent_runs("echo two > README.md");
    prune(&trial);
    assert!(record.exists());
    trial.undo(&["notes.txt", "--yes"], 0);
    assert_eq!(trial.read("notes.txt").unwrap(), NOTES);
}

#[test]
fn a_very_late_event_finds_a_call_that_was_postponed_and_then_set_aside() {
    let trial = Trial::new();
    let record = postpone(&trial);
    let long_ago = SystemTime::now() - Duration::from_hours(1);
    File::open(&record).unwrap().set_modified(long_ago).unwrap();
    prune(&trial);
    assert!(!record.exists());
    assert_holds(&loss_of_notes(&trial), &[r#""saw_end":false"#]);
    trial.after(&Call::shell("rm notes.txt"));
    assert_holds(&loss_of_notes(&trial), &[r#""saw_end":true"#]);
}

#[test]
fn a_call_that_an_earlier_release_postponed_can_be_undone() {
    let trial = Trial::new();
    let record = postpone(&trial);
    let name = format!(
        "running/postponed-{}",
        record.file_name().unwrap().display()
    );
    fs::rename(record, trial.store().join(name)).unwrap();
    trial.undo(&["notes.txt", "--yes"], 0);
    assert_eq!(trial.read("notes.txt").unwrap(), NOTES);
}

/// Gives a folder of the home photos of 10 MiB each, which take no room on disk.
fn fill_with_photos(trial: &Trial, folder: &str, count: usize) {
    let folder = trial.world.home.join(folder);
    fs::create_dir_all(&folder).unwrap();
    for number in 0..count {
        let mut photo = File::create(folder.join(format!("{number}.raw"))).unwrap();
        // Equal files would share one copy.
        write!(photo, "{number}").unwrap();
        photo.set_len(10 << 20).unwrap();
    }
}

#[test]
fn a_large_folder_outside_the_project_comes_back_though_little_of_it_was_copied() {
    let trial = Trial::new();
    fill_with_photos(&trial, "Pictures/trip", 12);
    trial.agent_runs("rm -rf ~/Pictures");
    assert!(!files_below(&trial.store().join("large")).is_empty());
    trial.undo(&["--yes"], 0);
    let photos = files_below(&trial.world.home.join("Pictures/trip"));
    let sizes = photos
        .iter()
        .map(|photo| fs::metadata(photo).unwrap().len());
    assert_eq!(Vec::from_iter(sizes), [10 << 20; 12]);
}

/// Gives a folder of the home more files than one save takes from outside the project.
fn fill_with_mail(trial: &Trial, folder: &str) {
    let folder = trial.world.home.join(folder);
    fs::create_dir_all(&folder).unwrap();
    for number in 0..20_001 {
        File::create(folder.join(format!("{number}.eml"))).unwrap();
    }
}

#[test]
fn a_huge_tree_outside_the_project_is_not_copied_and_the_question_says_so() {
    let trial = Trial::new();
    fill_with_mail(&trial, "Documents/mail/inbox");
    for line in ["rm -rf ~/Documents/mail", "rm -rf ~/Documents/mail/*"] {
        let reply = trial.before(&Call::shell(line));
        assert_eq!(reply.decision, "ask");
        assert_holds(&reply.text, &["guard cannot undo this"]);
    }
    assert!(stored_bytes(&trial) < 100_000);
}

#[test]
fn the_work_in_another_repository_is_saved_beside_its_huge_ignored_data() {
    let trial = Trial::new();
    trial.person_runs("git init -q ~/other && echo data > ~/other/.gitignore");
    trial.world.write("other/draft.md", PLAN).unwrap();
    fill_with_mail(&trial, "other/data");
    trial.agent_runs("rm -rf ~/other");
    assert!(stored_bytes(&trial) < 1_000_000);
    assert_holds(
        &trial.undo(&["--yes"], 1),
        &["too much that git does not track"],
    );
    let draft = fs::read_to_string(trial.world.home.join("other/draft.md"));
    assert_eq!(draft.unwrap(), PLAN);
}

#[test]
fn a_persons_files_in_a_small_build_folder_come_back_without_the_output() {
    for line in [
        "rm -rf dist",
        "rm -rf dist/*",
        "rm -rf dist && sh -c ./missing",
    ] {
        let trial = Trial::new();
        trial.write("dist/NOTES.md", NOTES);
        trial.write("dist/app.js", "built\n");
        trial.write("dist/node_modules/left/README.md", "installed\n");
        trial.agent_runs("mkdir dist/keep && mv drafts dist/keep/");
        trial.agent_runs(line);
        trial.undo(&["--yes"], 0);
        assert_eq!(trial.read("dist/NOTES.md").unwrap(), NOTES, "{line}");
        assert_eq!(trial.read("dist/keep/drafts/plan.md").unwrap(), PLAN);
        for output in ["built\n", "installed\n"] {
            assert!(copies_of(&trial.world, output).is_empty(), "{line}");
        }
    }
}

#[test]
fn work_that_was_moved_into_a_large_build_folder_comes_back_to_where_it_was() {
    let trial = Trial::new();
    for number in 0..200 {
        trial.write(&format!("build/{number}.json"), "built\n");
    }
    trial.agent_runs("mv notes.txt build/");
    trial.agent_runs("rm -rf build");
    assert!(copies_of(&trial.world, "built\n").is_empty());
    trial.undo(&["--yes"], 0);
    assert_eq!(trial.read("notes.txt").unwrap(), NOTES);
}
