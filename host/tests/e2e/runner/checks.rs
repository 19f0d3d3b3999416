//! The four checks.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{STAND_IN, Site, WAIT, assert_has, eventually};

fn call_hook(site: &Site, folder: &str, unattended: bool) {
    let cwd = site.world.home.join(folder);
    let payload =
        json!({"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": cwd}).to_string();
    let mut hook = site.world.guard(&["hook", "claude"]);
    hook.env("GUARD_UNATTENDED", if unattended { "1" } else { "0" })
        .write_stdin(payload)
        .assert()
        .success();
}

#[track_caller]
fn assert_skipped(site: &Site, check: &str, reason: &str) {
    let starts = site.starts();
    assert_eq!(site.json("--dry-run")["stopped_by"]["check"], check);
    assert_has(&site.run(0), reason);
    assert_has(site.log().lines().last().unwrap(), reason);
    assert_eq!((site.starts(), site.read("pings")), (starts, String::new()));
}

#[test]
fn the_checks_come_in_their_order() {
    let site = Site::new(
        "daily_cap = 1\nstop_file = 'STOP'\ndisable_file = 'OFF'",
        WAIT,
    );
    let first = site.start("ran");
    call_hook(&site, "project", false);
    site.touch("OFF");
    assert_skipped(&site, "kill-switch", "the disable file");
    fs::remove_file(site.path("OFF")).unwrap();
    assert_skipped(&site, "lock", "another instance");

    site.touch("release");
    site.expect(&first.wait_with_output().unwrap(), 0);
    site.touch("STOP");
    assert_skipped(&site, "kill-switch", "the stop file");
    fs::remove_file(site.path("STOP")).unwrap();
    assert_skipped(&site, "person", "claude made an attended call");
    fs::remove_file(site.world.home.join(".local/state/guard/audit.jsonl")).unwrap();
    assert_skipped(&site, "daily-cap", "1 of 1");
}

#[test]
fn the_kill_switches_have_defaults() {
    let site = Site::new("", "");
    site.world.write(".config/guard/jobs.disabled", "").unwrap();
    assert_skipped(&site, "kill-switch", "jobs.disabled");
    site.touch("job.stop");
    assert_skipped(&site, "kill-switch", "job.stop");
}

#[test]
fn only_a_recent_attended_call_in_this_project_counts() {
    let hook =
        r#"echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | @GUARD hook claude"#;
    let site = Site::new("", hook);
    call_hook(&site, "other", false);
    call_hook(&site, "project", true);
    site.run(0);
    site.run(0);
    assert_eq!(site.starts(), 2);

    call_hook(&site, "project/src", false);
    assert_skipped(&site, "person", "attended call");
    site.write_job(&format!("{STAND_IN}\nidle_after = '1ms'"));
    site.run(0);
    assert_eq!(site.starts(), 3);
}

#[test]
fn the_watcher_is_no_person() {
    let site = Site::new("", "");
    call_hook(&site, "project", false);
    let log = "../.local/state/guard/audit.jsonl";
    let by_watcher = site
        .read(log)
        .replace(r#""agent":"claude""#, r#""agent":"watch""#);
    fs::write(site.path(log), by_watcher).unwrap();
    site.run(0);
    assert_eq!(site.starts(), 1);
}

#[test]
fn now_passes_over_a_person_and_over_no_other_check() {
    let site = Site::new(
        "daily_cap = 1\nmax_iterations = 2",
        r#"[ $GUARD_ITERATION = 1 ] || : > "$GUARD_DONE_FILE""#,
    );
    let now = || site.expect(&site.command(&["--now"]).output().unwrap(), 0);
    call_hook(&site, "project", false);
    site.touch("job.stop");
    assert_has(&now(), "the stop file");
    fs::remove_file(site.path("job.stop")).unwrap();
    assert_has(&now(), "1 file, not committed");
    assert_has(&now(), "daily cap");
    assert_eq!(site.starts(), 2);
}

#[test]
fn an_ownership_file_counts_while_it_is_fresh() {
    let site = Site::new("", "");
    site.touch(".guard/owner");
    assert_skipped(&site, "person", "ownership file");
    let an_hour_ago = SystemTime::now() - Duration::from_secs(3600);
    File::open(site.path(".guard/owner"))
        .unwrap()
        .set_modified(an_hour_ago)
        .unwrap();
    site.run(0);
    assert_eq!(site.starts(), 1);
}

#[test]
fn the_cap_counts_todays_started_passes_even_failed_ones() {
    let site = Site::new("daily_cap = 2", "exit 1");
    site.run(1);
    site.run(1);
    assert_has(&site.run(0), "2 of 2");

    let id = site.status()["id"].as_str().unwrap().to_owned();
    let file = site
        .world
        .home
        .join(".local/state/guard/jobs")
        .join(id)
        .join("passes.json");
    let mut stored: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    stored["entries"][0]["started"] =
        json!(jiff::Timestamp::now() - jiff::SignedDuration::from_hours(25));
    fs::write(&file, stored.to_string()).unwrap();
    site.run(1);
    assert_eq!(site.starts(), 3);

    fs::write(&file, "{").unwrap();
    assert_has(&site.run(2), "passes.json");
    assert_eq!(site.starts(), 3);
}

#[test]
fn of_twenty_simultaneous_starts_one_runs() {
    let site = Site::new("", WAIT);
    let mut runners: Vec<_> = (0..20)
        .map(|_| site.command(&[]).stdout(Stdio::null()).spawn().unwrap())
        .collect();
    eventually("nineteen skips", || {
        runners
            .iter_mut()
            .filter_map(|runner| runner.try_wait().unwrap())
            .count()
            >= 19
    });
    site.touch("release");
    assert!(
        runners
            .iter_mut()
            .all(|runner| runner.wait().unwrap().success())
    );
    assert_eq!(
        (
            site.starts(),
            site.log().matches("another instance").count()
        ),
        (1, 19)
    );
    assert_eq!(site.status()["started_today"], 1);
}

#[test]
fn a_link_to_the_job_file_is_the_same_job() {
    let site = Site::new("daily_cap = 1", "");
    site.run(0);
    std::os::unix::fs::symlink(site.path("job.toml"), site.world.home.join("link.toml")).unwrap();
    assert_has(
        &site.expect(&site.guard(&["run", "../link.toml"]).output().unwrap(), 0),
        "daily cap",
    );
}
