//! Saving and pruning, where no hook does either.

use std::fs::File;
use std::time::SystemTime;

use super::Shimmed;
use crate::policy::USER;
use crate::policy::undo::{NO_RESERVE, copies_of};

#[test]
fn a_shim_saves_and_starts_a_pruning_that_is_due() {
    let shimmed = Shimmed::new();
    let world = &shimmed.world;
    world.write(USER, NO_RESERVE).unwrap();
    world.write("project/draft.txt", "unsaved").unwrap();
    let call_stand_in = || {
        let status = shimmed.command("rm").arg("draft.txt").status();
        assert!(status.unwrap().success());
    };
    call_stand_in();
    assert_eq!(copies_of(world, "unsaved").len(), 1);

    let stamp = guard::undo::folder(&world.machine()).join("pruned");
    let file = File::create(&stamp).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    call_stand_in();
    assert!(stamp.metadata().unwrap().modified().unwrap() > SystemTime::UNIX_EPOCH);
    assert_eq!(shimmed.ran(), "rm draft.txt\n".repeat(2));
}
