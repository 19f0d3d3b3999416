//! `guard undo --job`

use std::fs;

use guard::undo::Run;

use crate::policy::undo::NO_RESERVE;
use crate::policy::{USER, configured};

#[test]
fn the_latest_pass_of_the_named_job_goes_back() {
    let world = configured(USER, NO_RESERVE);
    let machine = world.machine();
    let passes = [
        ("nightly", "notes.txt"),
        ("nightly", "drafts/plan.md"),
        ("weekly", "src/main.py"),
    ];
    for (job, lost) in passes {
        let run = Run::save(&world.project, "claude", "Tidy up.", Some(job), &machine);
        fs::remove_file(world.project.join(lost)).unwrap();
        run.unwrap().unwrap().finish(&machine);
    }
    let undo = |job: &str| world.guard(&["undo", "--job", job, "--yes"]).assert();
    undo("unknown").code(1);
    undo("nightly").success();
    let are_back = passes.map(|(_, lost)| world.project.join(lost).exists());
    assert_eq!(are_back, [false, true, false]);
}
