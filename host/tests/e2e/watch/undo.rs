//! Saving before an approval.

use super::dialog;
use super::stage::Stage;
use crate::policy::USER;
use crate::policy::undo::{NO_RESERVE, copies_of};

const DRAFT: &str = "a draft that git has never seen\n";

fn stage_with_draft() -> Stage {
    let stage = Stage::new();
    stage.world.write(USER, NO_RESERVE).unwrap();
    stage.world.write("project/draft.txt", DRAFT).unwrap();
    stage
}

#[test]
fn an_approval_saves_first_unless_it_only_reads() {
    for (screen, keys, copies) in [
        (dialog("claude", "sed -i s/a/b/ draft.txt"), "1", 1),
        (dialog("claude", "cat draft.txt"), "1", 0),
        ("Format every file? (y/n)".to_owned(), "y\r", 1),
    ] {
        let stage = stage_with_draft();
        let pane = stage.pane("claude", &screen);
        stage.watch(&[]).assert_approves(&pane, keys);
        assert_eq!(copies_of(&stage.world, DRAFT).len(), copies, "{screen}");
    }
}

#[test]
fn a_dry_run_saves_nothing() {
    let stage = stage_with_draft();
    let _pane = stage.pane("claude", &dialog("claude", "sed -i s/a/b/ draft.txt"));
    stage.watch(&["--dry-run"]).wait_for(" command=", 1);
    assert!(copies_of(&stage.world, DRAFT).is_empty());
}
