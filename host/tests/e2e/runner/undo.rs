//! Saving the project before a pass, and before a sandbox. The stand-ins only wait: the test changes the file.

use super::{Site, WAIT, assert_has};
use crate::policy::USER;
use crate::policy::undo::{NO_RESERVE, copies_of, listed_calls};

const DRAFT: &str = "a draft that git has never seen\n";

fn site_with_draft(keys: &str, script: &str, config: &str) -> Site {
    let site = Site::new(keys, script);
    site.world.write(USER, config).unwrap();
    site.world.write("project/draft.txt", DRAFT).unwrap();
    site
}

#[test]
fn what_a_pass_loses_is_listed_under_its_job() {
    let site = site_with_draft("", WAIT, NO_RESERVE);
    let runner = site.start("ran");
    site.touch("draft.txt");
    site.touch("release");
    site.expect(&runner.wait_with_output().unwrap(), 0);

    assert_eq!(copies_of(&site.world, DRAFT).len(), 1);
    let calls = listed_calls(&site.world);
    assert_eq!(calls.len(), 1, "{calls:#?}");
    assert_has(&calls[0]["lost"].to_string(), "draft.txt");
    assert!(calls[0]["job"].as_str().unwrap().starts_with("job-"));
}

#[test]
fn the_user_can_switch_saving_off_for_jobs() {
    let site = site_with_draft("", "", "[undo]\nenabled = false");
    site.run(0);
    assert!(site.starts() == 1 && copies_of(&site.world, DRAFT).is_empty());
}

#[test]
fn a_failed_save_is_logged_and_the_job_runs() {
    let site = site_with_draft("", "", NO_RESERVE);
    let in_the_way = ".local/state/guard/undo";
    site.world.write(in_the_way, "").unwrap();
    assert_has(&site.run(0), "the project was not saved");
    assert_has(&site.log(), "the project was not saved");
    assert_eq!(site.starts(), 1);
}

#[test]
fn what_finds_no_room_is_logged() {
    let site = site_with_draft("", "", "[undo]\nmin_free_disk = '100000 TB'");
    site.run(0);
    assert_has(&site.log(), "was not saved, because the store or the disk");
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandbox_is_saved_from_outside_and_cannot_read_the_store() {
    let script = r#"
        for copy in ~/.local/state/guard/undo/objects/*/*; do
            if (: < "$copy"); then echo readable; else echo hidden; fi >> seen
        done 2> /dev/null
        echo '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "echo x > draft.txt"}}' |
            @GUARD hook claude > reply"#;
    for args in [
        &["run", "job.toml"][..],
        &["exec", "--sandbox", "--", "./stand-in"],
    ] {
        let site = site_with_draft("sandbox = true", script, NO_RESERVE);
        site.expect(&site.guard(args).output().unwrap(), 0);
        assert_eq!(copies_of(&site.world, DRAFT).len(), 1, "{args:?}");
        let seen = site.read("seen");
        assert!(seen.contains("hidden") && !seen.contains("readable"));
        assert!(!site.read("reply").contains("not-saved"), "{args:?}");
        assert_has(&site.read("../.local/state/guard/audit.jsonl"), "draft.txt");
    }
}
