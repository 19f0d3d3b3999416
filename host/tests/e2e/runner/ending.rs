//! However a pass ends, none of its processes is left.

use std::process::Child;

use guard::system::process::Process;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{Site, WAIT, assert_has, eventually};

/// Leaves the session, loses its parent, ignores TERM, and notes its id in `pid`.
fn detached() -> String {
    let script = format!("trap \"\" TERM; echo $$ > pid; {WAIT}");
    let start = format!(
        "/usr/bin/perl -MPOSIX -e 'fork and exit; setsid; exec @ARGV' /bin/sh -c '{script}'"
    );
    format!("{start}\nwhile [ ! -s pid ]; do sleep 0.1; done")
}

fn is_alive(site: &Site) -> bool {
    Process::with_id(site.read("pid").trim().parse().unwrap())
        .is_some_and(|process| !process.has_exited())
}

fn signal(id: u32, signal: Signal) {
    kill(Pid::from_raw(id.try_into().unwrap()), signal).unwrap();
}

fn running_job(keys: &str) -> (Site, Child) {
    let site = Site::new(
        keys,
        &format!(
            "trap 'echo yes > warned; exit 0' TERM\n{}\n{WAIT}",
            detached()
        ),
    );
    let runner = site.start("pid");
    (site, runner)
}

#[track_caller]
fn assert_ended(site: &Site, runner: Child, reason: &str) {
    assert_has(&site.expect(&runner.wait_with_output().unwrap(), 1), reason);
    assert_has(&site.read("pings"), reason);
    assert_eq!(
        (is_alive(site), site.read("warned")),
        (false, "yes\n".to_owned())
    );
}

#[test]
fn a_timeout_ends_a_detached_grandchild_with_term_and_then_kill() {
    let (site, runner) = running_job("timeout = '8s'");
    assert_ended(&site, runner, "timeout of 8s");
    assert_eq!(site.status()["passes"][0]["outcome"], "timed-out");
}

#[test]
fn a_signal_to_the_runner_ends_the_tree() {
    let (site, runner) = running_job("");
    signal(runner.id(), Signal::SIGTERM);
    assert_ended(&site, runner, "SIGTERM");
}

#[test]
fn a_stop_file_that_appears_ends_the_tree() {
    let (site, runner) = running_job("");
    site.touch("job.stop");
    assert_ended(&site, runner, "job.stop appeared");
}

#[test]
fn a_job_that_succeeds_leaves_nothing_behind() {
    let site = Site::new("", &format!("{}\nsleep 2", detached()));
    site.run(0);
    assert!(!is_alive(&site));
}

#[test]
fn a_killed_runner_leaves_no_process_and_no_lock_and_keeps_its_count() {
    let (site, mut runner) = running_job("daily_cap = 2");
    runner.kill().unwrap();
    runner.wait().unwrap();
    site.script(
        "project/next",
        &format!("kill -0 {} || echo alone > found", site.read("pid").trim()),
    );
    std::fs::rename(site.path("next"), site.path("stand-in")).unwrap();

    site.run(0);
    assert_eq!(site.read("found"), "alone\n");
    assert_has(&site.read("pings"), "crashed|");
    assert_has(&site.run(0), "2 of 2");
}

#[cfg(target_os = "linux")]
#[test]
fn the_runner_takes_over_from_a_killed_keeper() {
    let (site, runner) = running_job("");
    signal(
        Process::all()
            .iter()
            .find(|process| process.parent == runner.id())
            .unwrap()
            .id,
        Signal::SIGKILL,
    );
    assert_ended(&site, runner, "its keeper died");
}

/// Kills the runner and its keeper, with no time for either to notice.
fn kill_runner_and_keeper(mut runner: Child) {
    let keeper = Process::all()
        .into_iter()
        .find(|process| process.parent == runner.id())
        .unwrap();
    signal(runner.id(), Signal::SIGSTOP);
    signal(keeper.id, Signal::SIGKILL);
    runner.kill().unwrap();
    runner.wait().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn the_next_pass_first_ends_what_outlived_both_runner_and_keeper() {
    // The detached process starts only once nobody is left to list it.
    let site = Site::new(
        "",
        &format!(
            "while [ -e job.toml ] && [ ! -e go ]; do sleep 0.1; done\n{}",
            detached()
        ),
    );
    kill_runner_and_keeper(site.start("ran"));
    site.touch("go");
    eventually("the detached process", || !site.read("pid").is_empty());
    assert_has(
        site.status()["passes"][0]["reason"].as_str().unwrap(),
        "the next pass will end",
    );

    let state = format!("/proc/{}/status", site.read("pid").trim());
    site.script(
        "project/next",
        &format!("grep -q '^State:.[^Z]' {state} || echo alone > found"),
    );
    std::fs::rename(site.path("next"), site.path("stand-in")).unwrap();
    site.run(0);
    assert_eq!(site.read("found"), "alone\n");
    assert_has(&site.read("pings"), "of its processes that lived on");
}

#[test]
fn a_stop_file_ends_a_survivor_that_has_cleared_its_environment() {
    let site = Site::new(
        "",
        &format!("exec /usr/bin/env -i /bin/sh -c 'echo $$ > pid; {WAIT}'"),
    );
    let runner = site.start("pid");
    let jobs = site.world.home.join(".local/state/guard/jobs");
    let roster = jobs
        .join(site.status()["id"].as_str().unwrap())
        .join("processes.json");
    let entry = format!("[{},", site.read("pid").trim());
    eventually("the keeper's list", || {
        std::fs::read_to_string(&roster).unwrap().contains(&entry)
    });
    kill_runner_and_keeper(runner);
    assert!(is_alive(&site));

    site.touch("job.stop");
    assert_has(&site.run(0), "skipped");
    assert!(!is_alive(&site));
}

#[test]
fn a_child_that_the_runner_inherited_is_not_the_jobs() {
    let site = Site::new("", "kill -KILL $PPID");
    site.script(
        "project/launch",
        &format!("({WAIT}) >/dev/null 2>&1 &\necho $! > pid\nexec @GUARD run job.toml"),
    );
    site.expect(
        &site.world.program(site.path("launch")).output().unwrap(),
        1,
    );
    assert!(is_alive(&site));
    site.touch("release");
}

#[cfg(target_os = "linux")]
#[test]
fn under_nohup_a_hangup_stops_nothing() {
    let site = Site::new("", WAIT);
    let runner = site
        .world
        .program("nohup")
        .args([crate::support::GUARD, "run", "job.toml"])
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the job", || site.starts() == 1);
    signal(runner.id(), Signal::SIGHUP);
    site.touch("release");
    assert_has(
        &site.expect(&runner.wait_with_output().unwrap(), 0),
        "succeeded",
    );
}
