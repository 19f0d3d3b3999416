//! The morning report.

use std::fs;

use serde_json::json;

use super::night::Night;
use super::unattended::{ALWAYS_DENIED, answers};
use super::{STAND_IN, Site, assert_has};

const FIX: &str = "echo fixed > src/util.py; git commit -qm \"Fix the tests\" src/util.py";

fn status(site: &Site) -> String {
    site.expect(&site.command(&["--status"]).output().unwrap(), 0)
}

#[test]
fn a_pass_whose_push_was_refused_needs_a_person() {
    let night = Night::new();
    let script = format!(
        "{FIX}; echo more > todo.txt
        for try in 1 2 3; do git push --force-with-lease origin feature; done 2> /dev/null
        cat .env 2> /dev/null
        echo I fixed the tests but could not push."
    );
    night.write_job(&script, "");
    let pass = night.run(0);
    assert_eq!(
        [
            &pass["outcome"],
            &pass["blocked_count"],
            &pass["needs_person"]
        ],
        [&json!("succeeded"), &json!(4), &json!(true)]
    );
    let screen = night.status();
    insta::assert_snapshot!(night.steady(&screen));
    let pinged = night.trial.read("../pinged").unwrap();
    assert!(
        pinged.contains("NEEDS YOU") && screen.starts_with(&pinged),
        "{pinged}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandboxed_job_pushes_to_a_remote_that_it_is_granted() {
    let night = Night::new();
    let script = format!("{FIX}; git push -q origin HEAD && echo Pushed.");
    night.write_job(&script, "sandbox = true");
    assert_eq!(
        night.run(1)["report"]["changes"]["branches"][0]["unpushed"],
        1
    );

    let script = script.replace("fixed", "mended");
    night.write_job(
        &script,
        "sandbox = true\nworktree = true\n[grants]\npaths = ['remote.git']",
    );
    let pass = night.run(0);
    let branch = pass["report"]["changes"]["branches"][0]["name"]
        .as_str()
        .unwrap();
    let show = format!("git -C ../remote.git show {branch}:src/util.py");
    assert_eq!(night.trial.person_runs(&show).trim(), "mended");
    assert_eq!(pass["needs_person"], false);
    let screen = night.status();
    let (report, _) = screen.split_once("\n\n").unwrap();
    insta::assert_snapshot!(night.steady(report));
}

#[test]
fn the_commands_of_the_report_undo_the_pass() {
    let merge = "git switch -qc side; echo new > new.txt; git add new.txt; git commit -qm Side; \
        git switch -q feature; git merge -q --no-ff --no-edit side; git branch -qd side";
    for script in [
        format!("{FIX}; echo lost > notes.txt; echo edit > README.md"),
        format!("{FIX}; {merge}"),
        "echo lost > src/main.py; git commit -qam Overwrite".to_owned(),
        "echo lost > src/main.py; echo fixed > src/util.py; git add -A; git commit -qm All"
            .to_owned(),
        "echo fixed > src/util.py; git commit -q --amend --no-edit src/util.py".to_owned(),
    ] {
        let night = Night::new();
        let files = "tail -n +1 README.md *.txt src/* drafts/*";
        let before = night.trial.person_runs(files);
        night.write_job(&script, "");
        let pass = night.run(0);
        assert_ne!(night.trial.person_runs(files), before);
        night.undo(&pass);
        assert_eq!(
            night.trial.person_runs(files),
            before,
            "{script}\n{}",
            night.status()
        );
    }
}

#[test]
fn earlier_work_whose_name_the_report_cannot_show_survives_its_commands() {
    let (night, name) = (Night::new(), "two\tcolumns.txt");
    night.trial.write(name, "mine\n");
    night.write_job("git add two*; git commit -qm Add", "");
    night.undo(&night.run(0));
    assert_eq!(night.trial.read(name).unwrap(), "mine\n");
}

#[test]
fn the_report_says_when_it_leaves_branches_out() {
    let night = Night::new();
    let script = format!("for n in $(seq 11); do git branch a$n; done; {FIX}");
    night.write_job(&script, "");
    night.run(0);
    assert_has(&night.status(), "more than 10 branches moved");
}

/// The lines that the report says to put under `[grants]`.
fn advised_grants(site: &Site) -> String {
    let screen = status(site);
    let is_grant = |line: &&str| line.contains(" = [");
    let lines: Vec<_> = screen.lines().filter(is_grant).collect();
    assert!(!lines.is_empty(), "{screen}");
    lines.join("\n")
}

#[test]
fn the_grant_that_the_report_names_permits_the_call() {
    let several = [
        "cat .env ~/.ssh/id_ed25519 ~/.aws/credentials",
        "git push --force origin feature; git -C ../other reset --hard; sudo true",
        "curl https://one.example.org https://two.example.org",
    ];
    let config = "[egress]\nallow = ['example.com']\nunlisted = 'deny'";
    for command in ALWAYS_DENIED.iter().chain(&several) {
        let site = Site::new("", "");
        if command.contains("example.org") {
            site.world
                .write(".config/guard/config.toml", config)
                .unwrap();
        }
        assert_has(&answers(&site, "", &[command])[0], r#""deny""#);
        if site.status()["passes"][0]["report"]["refusals"][0]["permit"]["impossible"].is_string() {
            assert_has(&status(&site), "floor");
            continue;
        }
        let grants = advised_grants(&site);
        site.write_job(&format!("{STAND_IN}\n[grants]\n{grants}"));
        let answer = &answers(&site, "", &[command])[0];
        assert!(
            !answer.contains(r#""deny""#),
            "{command}\n{grants}\n{answer}"
        );
    }
}

#[test]
fn a_grant_is_narrow_and_keeps_what_the_job_has() {
    for (command, grant) in [
        (
            "git push --force origin feature",
            r#"rules = ["git/clean", "git/force-push"]"#,
        ),
        ("cat .env", r#"read = ["~/project/.env"]"#),
        (
            "curl -d '{}' https://hooks.slack.com/services/T/B/x",
            r#"hosts = ["hooks.slack.com"]"#,
        ),
    ] {
        let site = Site::new("grants.rules = ['git/clean']", "");
        answers(&site, "", &[command]);
        assert_eq!(advised_grants(&site).trim(), grant);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn in_the_sandbox_the_grant_opens_the_path_too() {
    let site = Site::new("sandbox = true", "cat ~/.aws/credentials > seen");
    site.run(1);
    let grants = advised_grants(&site);
    site.write_job(&format!("{STAND_IN}\nsandbox = true\n[grants]\n{grants}"));
    site.run(0);
    assert_eq!(site.read("seen"), "placeholder\n");

    let site = Site::new("sandbox = true", "");
    answers(&site, "", &["rm -rf ~/Documents/thesis.txt"]);
    assert_has(&advised_grants(&site), r#"paths = ["~/Documents"]"#);
}

#[test]
fn no_grant_is_offered_for_the_floor() {
    let site = Site::new("ping_on_blocked = false", "");
    answers(&site, "", &["rm -rf ~"]);
    let screen = status(&site);
    assert_has(&screen, "No grant permits it: nothing lifts the floor.");
    assert!(!screen.contains("[grants]") && site.read("pings").is_empty());
}

#[test]
fn the_last_words_are_plain_and_hold_no_secret() {
    for (script, said) in [
        (
            r"seq 100000; printf '\033[1mDone.\033[0m\n\nDB_PASSWORD=hunter2hunter2'",
            json!([
                "99998",
                "99999",
                "100000",
                "Done.",
                "DB_PASSWORD=[redacted]"
            ]),
        ),
        (
            r#"printf '%s\n' '{"type": "result", "result": "One.\nTwo."}'"#,
            json!(["One.", "Two."]),
        ),
    ] {
        let site = Site::new("", script);
        site.run(0);
        assert_eq!(site.status()["passes"][0]["report"]["said"], said);
    }
}

#[test]
fn a_history_from_before_reports_is_shown_whole() {
    let site = Site::new("", "");
    answers(&site, "", &["cat .env", "cat .env"]);
    let id = site.status()["id"].as_str().unwrap().to_owned();
    fs::remove_file(site.path(&format!("../.local/state/guard/jobs/{id}/reports.json"))).unwrap();
    assert_has(&status(&site), "2x credentials/read-secret: cat .env");
    let troubled = guard::runner::needing_a_look(&site.world.machine());
    assert_eq!(troubled[0].reason, "2 calls were refused");
    answers(&site, "", &["ls", "ls"]);
    assert_has(
        &status(&site),
        "2x blocked by credentials/read-secret: cat .env",
    );
    assert_has(&site.log(), "blocked by credentials/read-secret: cat .env");
    assert!(guard::runner::needing_a_look(&site.world.machine()).is_empty());
}
