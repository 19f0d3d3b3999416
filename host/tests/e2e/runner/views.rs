//! `--dry-run`, `--status` and `--schedule`.

use super::{STAND_IN, Site, assert_has};

fn shown(site: &Site, args: &[&str]) -> String {
    site.expect(&site.guard(args).output().unwrap(), 0)
}

#[test]
fn a_dry_run_starts_nothing_and_leaves_no_trace() {
    let site = Site::new("daily_cap = 1", "");
    assert_has(
        &shown(&site, &["run", "--dry-run", "job.toml"]),
        "job: no check would stop it",
    );
    assert_eq!(
        (site.starts(), site.world.home.join(".local").exists()),
        (0, false)
    );
    site.run(0);
    assert_has(
        &shown(&site, &["run", "--dry-run", "job.toml"]),
        "would be skipped by the daily-cap check",
    );
}

#[test]
fn the_status_shows_the_last_passes_of_every_job() {
    let site = Site::new("daily_cap = 1", "git push -f origin feature");
    site.record("git");
    assert_has(&shown(&site, &["run", "--status"]), "No job has run yet");
    for code in [1, 0, 0] {
        site.run(code);
    }
    let status = shown(&site, &["run", "--status"]);
    for part in [
        "today: 1 of 1",
        "(2 in a row)",
        "failed     it exited with code 126",
        ": git push -f origin feature",
    ] {
        assert_has(&status, part);
    }
    site.write_job("typo = 1");
    assert_has(&shown(&site, &["run", "--status"]), "unknown key `typo`");
}

#[test]
fn the_cron_line_runs_a_job_with_an_awkward_name() {
    let site = Site::new("", "");
    let name = "it's 100% $HOME & \"more\".toml";
    site.world
        .write(&format!("project/{name}"), STAND_IN)
        .unwrap();
    let entry = shown(
        &site,
        &["run", name, "--schedule", "cron", "--every", "15m"],
    );
    let line = entry
        .lines()
        .last()
        .unwrap()
        .strip_prefix("*/15 * * * * ")
        .unwrap();
    assert_eq!(line.matches('%').count(), line.matches(r"\%").count());
    let mut cron = std::process::Command::new("/bin/sh");
    cron.args(["-c", &line.replace(r"\%", "%")])
        .current_dir("/")
        .env_clear()
        .env("HOME", &site.world.home);
    assert_eq!(
        (site.expect(&cron.output().unwrap(), 0), site.starts()),
        (String::new(), 1)
    );

    let all = shown(&site, &["run", name, "--schedule"]);
    let parts = [
        r#"it's 100%% $$HOME & \"more\".toml""#,
        "OnUnitActiveSec=60min",
        "$HOME &amp; ",
        "<integer>3600<",
    ];
    for part in parts.iter() {
        assert_has(&all, part);
    }
    let uneven = site
        .guard(&["run", name, "--schedule", "cron", "--every", "45m"])
        .output()
        .unwrap();
    assert_has(&site.expect(&uneven, 2), "evenly");
}

#[test]
fn the_log_finds_a_job_by_its_name_and_the_runner_cannot_relax_it() {
    let site = Site::new(
        "env.GUARD_SECURITY = 'strict'",
        "echo $GUARD_SECURITY > mode; git status",
    );
    site.expect(
        &site
            .command(&[])
            .env("GUARD_SECURITY", "default")
            .output()
            .unwrap(),
        0,
    );
    assert_eq!(site.read("mode"), "strict\n");
    assert_has(
        &site.expect(&site.guard(&["log", "--job", "job"]).output().unwrap(), 0),
        "git status",
    );
}

#[test]
fn a_period_that_cron_cannot_keep_still_gets_the_other_schedulers() {
    let site = Site::new("", "");
    assert_has(
        &site.expect(
            &site
                .command(&["--schedule", "--every", "45M"])
                .output()
                .unwrap(),
            0,
        ),
        "=45min",
    );
}

#[test]
fn a_long_path_reaches_the_job_through_lines_that_cron_accepts() {
    let site = Site::new("", "echo \"$PATH\" > path");
    let mut folders = Vec::new();
    for number in 0..40 {
        let folder = site
            .world
            .home
            .join(format!("it's 100% $a long \"name\" {number} "));
        std::fs::create_dir(&folder).unwrap();
        folders.push(folder.to_str().unwrap().to_owned());
    }
    let path = folders.join(":");
    let mut schedule = site.command(&["--schedule", "cron"]);
    let entry = site.expect(&schedule.env("PATH", &path).output().unwrap(), 0);
    assert!(entry.lines().all(|line| line.len() < 1000), "{entry}");

    let lines: Vec<_> = entry.lines().skip(1).collect();
    let (line, variables) = lines.split_last().unwrap();
    let command = line.strip_prefix("0 * * * * ").unwrap();
    let mut cron = std::process::Command::new("/bin/sh");
    cron.args(["-c", &command.replace(r"\%", "%")])
        .env_clear()
        .env("HOME", &site.world.home)
        .envs(variables.iter().map(|line| line.split_once('=').unwrap()));
    site.expect(&cron.output().unwrap(), 0);
    assert_has(&site.read("path"), &path);
}
