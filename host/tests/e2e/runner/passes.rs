//! A pass's environment, log, pings and repeats.

use super::{STAND_IN, Site, WAIT, assert_has, eventually};

#[test]
fn only_named_variables_reach_the_job() {
    let site = Site::new(
        "env = { COLOUR = 'red' }\npass_env = ['WANTED', 'CI_*']",
        "/usr/bin/env > seen",
    );
    let given = [("WANTED", "1"), ("CI_NAME", "2"), ("WITHHELD", "3")];
    site.expect(&site.command(&[]).envs(given).output().unwrap(), 0);
    let seen = site.read("seen");
    for line in ["COLOUR=red", "WANTED=1", "CI_NAME=2", "GUARD_UNATTENDED=1"] {
        assert_has(&seen, line);
    }
    assert!(!seen.contains("WITHHELD"), "{seen}");
    let temporary = seen
        .lines()
        .find_map(|line| line.strip_prefix("TMPDIR="))
        .unwrap();
    assert!(temporary.contains("guard-job-") && !std::path::Path::new(temporary).exists());
}

#[test]
fn a_job_runs_from_anywhere_with_crons_empty_environment() {
    let site = Site::new("cwd = 'src'", "tool here");
    site.record("tool");
    let mut cron = site.guard(&["run", site.path("job.toml").to_str().unwrap()]);
    site.expect(
        &cron
            .current_dir("/")
            .env_remove("PATH")
            .env_remove("USER")
            .output()
            .unwrap(),
        0,
    );
    assert_eq!(
        (site.read("src/ran"), site.read("called")),
        ("started\n".to_owned(), "tool here\n".to_owned())
    );
}

#[test]
fn output_reaches_the_log_while_the_job_runs_as_harmless_text() {
    let script = r"echo out; echo 'API_TOKEN=hunter2hunter2' >&2; printf '\033[2J\377\n'; echo again > /dev/stdout";
    let site = Site::new("", &format!("{script}\n{WAIT}\nprintf unfinished"));
    let runner = site.start("ran");
    eventually("the output", || site.log().contains("again"));
    site.touch("release");
    let said = site.expect(&runner.wait_with_output().unwrap(), 0);
    assert_has(
        &site.log(),
        "out\nAPI_TOKEN=[redacted]\n\\u{1b}[2J\u{fffd}\nagain\nunfinished\n",
    );
    assert!(
        regex::Regex::new(r"logs/\d{4}-\d\d-\d\d\.log")
            .unwrap()
            .is_match(&said),
        "{said}"
    );
}

#[test]
fn a_line_longer_than_the_buffer_is_kept_whole() {
    let site = Site::new("", r#"/usr/bin/perl -e 'print "x" x 200_000'"#);
    site.run(0);
    assert!(site.log().lines().any(|line| line == "x".repeat(200_000)));
}

#[test]
fn a_failure_pings_with_the_reason_and_the_log() {
    let site = Site::new("", "echo last words; exit 3");
    site.run(1);
    let pings = site.read("pings");
    let (told, log) = pings.trim().rsplit_once('|').unwrap();
    assert_eq!(told, "failed|failed: it exited with code 3");
    assert_has(&std::fs::read_to_string(log).unwrap(), "last words");
}

#[test]
fn a_failed_ping_is_logged() {
    let site = Site::new("", "exit 3");
    site.script("project/ping", "echo no signal; exit 9");
    assert_has(&site.run(1), "the ping by on_failure failed");
    std::fs::remove_file(site.path("ping")).unwrap();
    site.run(1);
    for part in ["no signal", "exit status: 9", "cannot run"] {
        assert_has(&site.log(), part);
    }
}

#[test]
fn without_a_command_the_ping_goes_to_the_desktop() {
    let site = Site::new("", "exit 3");
    site.record("notify-send osascript");
    site.world.write("project/job.toml", STAND_IN).unwrap();
    site.run(1);
    assert_has(
        &site.read("called"),
        "guard: job failed: it exited with code 3. Log: /",
    );
}

#[test]
fn a_run_of_skips_pings_and_a_started_pass_ends_the_run() {
    let site = Site::new("ping_after_skips = 2", "");
    for (is_stopped, pings) in [
        (true, 0),
        (false, 0),
        (true, 0),
        (true, 1),
        (true, 1),
        (true, 2),
    ] {
        site.touch("job.stop");
        if !is_stopped {
            std::fs::remove_file(site.path("job.stop")).unwrap();
        }
        site.run(0);
        assert_eq!(site.read("pings").lines().count(), pings);
    }
    assert_has(
        &site.read("pings"),
        "skipped|skipped 4 passes in a row: the stop file",
    );
}

#[test]
fn a_job_repeats_until_it_says_that_it_is_done() {
    let site = Site::new(
        "repeat = true",
        r#"[ "$GUARD_ITERATION" != 3 ] || : > "$GUARD_DONE_FILE""#,
    );
    site.run(0);
    site.run(0);
    assert_eq!(
        (site.starts(), site.status()["started_today"].as_u64()),
        (6, Some(2))
    );
}

#[test]
fn a_job_never_repeats_past_the_hard_limit() {
    let site = Site::new("max_iterations = 3", "");
    assert_has(&site.run(1), "not done after 3 iterations");
    site.world
        .write(
            ".config/guard/config.toml",
            "security.hard_max_iterations = 2",
        )
        .unwrap();
    assert_has(&site.run(1), "not done after 2 iterations");
    assert_eq!(site.starts(), 5);
}

#[test]
fn the_disable_file_lets_an_iteration_finish_and_starts_no_other() {
    let site = Site::new(
        "repeat = true\ndisable_file = 'OFF'",
        &format!("{WAIT}\necho finished"),
    );
    let runner = site.start("ran");
    site.touch("OFF");
    site.touch("release");
    assert_has(
        &site.expect(&runner.wait_with_output().unwrap(), 0),
        "yielded: the disable file",
    );
    assert_eq!((site.starts(), site.log().contains("finished")), (1, true));
}
