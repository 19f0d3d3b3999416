//! Job files that are mistaken, oddly saved or tampered with.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{STAND_IN, Site, assert_has};

#[test]
fn a_mistake_is_named_and_nothing_runs() {
    let site = Site::new("", "");
    let with_command = [
        (
            "timeuot = '1m'",
            "job.toml:3: unknown key `timeuot`; did you mean `timeout`?",
        ),
        ("timeout = 30", "with its unit"),
        ("timeout = '0s'", "with its unit"),
        ("daily_cap = -1", "job.toml:3"),
        ("stop_file = '$HOME/stop'", "variables are not expanded"),
        ("pass_env = ['A=1']", "bare name"),
        ("agent = 'claude'", "both `command` and `agent`"),
        ("version = 2", "upgrade"),
        ("cwd = 'nowhere'", "is not a folder"),
        (
            "grants.rules = ['floor/wipe']",
            "nothing can change the floor",
        ),
        (
            "grants.rules = ['git/force-psuh']",
            "did you mean `git/force-push`?",
        ),
        ("grants.hosts = ['*']", "too wide"),
        ("grants.paths = ['~']", "too wide"),
    ];
    let alone = [
        ("", "names nothing to run"),
        ("command = 'make test'", r#"as in ["make", "test"]"#),
        ("command = []", "a program and its arguments"),
        (
            "command = ['./missing']",
            "relative paths start at the job file",
        ),
        ("command = ['./README.md']", "chmod +x"),
        ("command = ['no-such-program']", "is not on the PATH"),
        ("agent = 'claude'", "needs a `prompt`"),
        ("agent = 'Claude'", "did you mean `claude`?"),
    ];
    let with_command = with_command.map(|(keys, cause)| (format!("{STAND_IN}\n{keys}"), cause));
    for (keys, cause) in with_command
        .into_iter()
        .chain(alone.map(|(keys, cause)| (keys.to_owned(), cause)))
    {
        site.write_job(&keys);
        assert_has(&site.run(2), cause);
    }
    assert_eq!(site.starts(), 0);
    assert_has(&site.read("pings"), "refused|refused: its cwd");
}

#[test]
fn the_operator_hears_of_a_file_that_does_not_load() {
    let site = Site::new("timeout = 5", "");
    site.run(2);
    assert_has(&site.read("pings"), "with its unit");

    site.write_job(STAND_IN);
    site.run(0);
    site.world.write("project/job.toml", "no TOML").unwrap();
    // A change in the same tick as the pass's end would be taken for the job's own.
    super::eventually("the ping of the last pass", || {
        site.world
            .program("touch")
            .arg("job.toml")
            .status()
            .unwrap();
        site.run(2);
        site.read("pings").contains("job.toml:1")
    });
}

#[test]
fn a_file_from_windows_reads_the_same_and_a_capital_m_is_minutes() {
    let site = Site::new("", "");
    site.world
        .write(
            "project/job.toml",
            &format!("\u{feff}{STAND_IN}\r\n\r\ntimeout = '5M'\r\n"),
        )
        .unwrap();
    assert_eq!(site.json("--dry-run")["timeout_seconds"], 300.0);
}

#[test]
fn a_file_that_anyone_can_write_is_refused() {
    let site = Site::new("", "");
    fs::set_permissions(site.path("job.toml"), fs::Permissions::from_mode(0o666)).unwrap();
    assert_has(&site.run(2), "chmod o-w");
}

#[test]
fn a_job_cannot_write_itself_a_grant() {
    let rewrite = r#"printf 'command = ["./stand-in"]\ngrants.rules = ["git"]\n' > forged.toml"#;
    for swap in [
        "/bin/cp forged.toml job.toml",
        "/bin/ln -sf forged.toml job.toml",
    ] {
        let site = Site::new("", &format!("{rewrite}\n{swap}"));
        site.run(0);
        assert_has(&site.run(2), "job.toml changed while the job was running");
        assert_has(&site.read("pings"), "refused|");
        assert_eq!(site.starts(), 1);

        assert!(
            site.world
                .program("touch")
                .arg("job.toml")
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(site.json("--dry-run")["grants"]["rules"][0], "git");
    }
}
