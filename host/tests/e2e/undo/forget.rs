//! `guard undo --forget`

use std::fs;

use nix::unistd::{Uid, User};

use super::trial::{NOTES, Trial};
use crate::policy::assert_holds;
use crate::policy::terminal::{as_person, has_room_for_a_person};
use crate::policy::undo::copies_of;
use crate::unprivileged;

#[test]
fn only_a_person_forgets_and_then_the_bytes_are_gone() {
    let trial = Trial::new();
    trial.agent_runs("rm notes.txt");
    let id = trial.latest_id();
    trial.agent_runs("rm src/main.py");
    assert_holds(&trial.undo(&["--forget", "--yes"], 2), &["only a person"]);
    assert_eq!(copies_of(&trial.world, NOTES).len(), 1);
    if !has_room_for_a_person() {
        return;
    }
    let forget = |args: &[&str], typed: &str| {
        if Uid::effective().is_root() {
            unprivileged::give_to(
                &User::from_uid(Uid::effective()).unwrap().unwrap(),
                &trial.world,
            );
        }
        // Pruning spares what has changed within the clock's last tick.
        std::thread::sleep(std::time::Duration::from_millis(30));
        as_person(&trial.world, &[&["undo", "--forget"], args].concat(), typed).0
    };
    assert_eq!(forget(&[&id], "n"), 1);
    assert_eq!(forget(&[&id], "y"), 0);
    assert!(copies_of(&trial.world, NOTES).is_empty());
    assert_eq!(trial.listed().len(), 1);
    assert_eq!(forget(&[], "y"), 0);
    assert!(copies_of(&trial.world, "uncommitted work\n").is_empty());
    assert_eq!(
        fs::read_dir(trial.store().join("calls")).unwrap().count(),
        0
    );
}
