use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::Stdio;

use guard::audit::{Follower, Log, Record};
use guard::model::Verdict;
use serde_json::{Value, json};

use super::{path, record};
use crate::agents::{succeed, text};
use crate::policy::{PUSH_RULE, assert_holds, hook, json_lines};
use crate::support::{GUARD, World};

/// Two calls on a day long ago, and one just now.
fn lived_in() -> World {
    let world = World::new();
    let time = "2020-03-01T12:00:00Z".parse().unwrap();
    let records = [
        Record {
            time,
            job: Some("nightly".into()),
            project: "/elsewhere".into(),
            ..record(&world, "a")
        },
        Record {
            time,
            verdict: Verdict::Ask,
            rules: vec![PUSH_RULE.into()],
            ..record(&world, "b")
        },
        Record {
            agent: "codex".into(),
            conversation: Some("talk-1".into()),
            ..record(&world, "c")
        },
    ];
    for record in records.iter() {
        Log::new(&world.machine()).append(record).unwrap();
    }
    world
}

#[test]
fn each_filter_picks_its_records() {
    let world = lived_in();
    let filters = [
        ("", "abc"),
        ("-n 2", "bc"),
        ("--since 12h", "c"),
        ("--until 2020-03-03", "ab"),
        ("--verdict ask,deny", "b"),
        ("--rule git", "b"),
        ("--agent codex", "c"),
        ("--conversation talk", "c"),
        ("--job nightly", "a"),
        ("--grep b", "b"),
        ("--here", "bc"),
        ("--agent claude -n 1", "b"),
    ];
    for (filter, expected) in filters {
        let args: Vec<_> = ["log", "--json"]
            .into_iter()
            .chain(filter.split_whitespace())
            .collect();
        let calls: String = json_lines(&world, &args)
            .iter()
            .map(|it| it["call"].as_str().unwrap())
            .collect();
        assert_eq!(calls, expected, "{filter}");
    }
}

#[test]
fn since_finds_every_record_in_a_long_log_whose_clock_was_once_wrong() {
    let world = lived_in();
    let recent = record(&world, &"recent ".repeat(100));
    let old = Record {
        time: "2020-03-01T12:00:00Z".parse().unwrap(),
        call: "old ".repeat(200),
        ..recent.clone()
    };
    let write_part = |name: &str, runs: &[(&Record, usize)]| {
        let line = |record| serde_json::to_string(record).unwrap() + "\n";
        let text: String = runs
            .iter()
            .map(|(record, count)| line(*record).repeat(*count))
            .collect();
        fs::write(path(&world).with_file_name(name), text).unwrap();
    };
    write_part(
        "audit.1.jsonl",
        &[(&old, 1000), (&recent, 300), (&old, 2000)],
    );
    write_part(
        "audit.jsonl",
        &[(&old, 2000), (&recent, 1), (&old, 1), (&recent, 2)],
    );

    assert_eq!(
        json_lines(&world, &["log", "--json", "--since", "1h"]).len(),
        303
    );
    assert_eq!(
        json_lines(&world, &["log", "--json", "--since", "1h", "-n", "999"]).len(),
        303
    );
    assert_eq!(
        json_lines(&world, &["stats", "--json", "--since", "1h"])[0]["total"],
        303
    );

    write_part("audit.1.jsonl", &[(&old, 3000)]);
    let (log, since) = (Log::new(&world.machine()), Some(recent.time));
    assert!(
        guard::audit::read_since(&log, since).unwrap().count() < 600,
        "most old records are not even read"
    );
    assert!(guard::audit::latest_since(&log, since).unwrap().count() < 600);
}

#[test]
fn stats_needs_no_working_directory() {
    let world = lived_in();
    let script = r#"mkdir gone && cd gone && rmdir ../gone && exec "$0" stats"#;
    let output = world
        .program("/bin/sh")
        .args(["-c", script, GUARD])
        .output()
        .unwrap();
    assert!(
        output.status.success() && text(&output.stdout).starts_with("3 calls"),
        "{output:?}"
    );
}

#[test]
fn stats_gives_totals_top_rules_and_a_chart() {
    let world = lived_in();
    let stats = json_lines(&world, &["stats", "--json"]).remove(0);
    assert_eq!(
        json!([stats["total"], stats["ask"], stats["rules"]]),
        json!([3, 1, {PUSH_RULE: 1}])
    );
    let shown = succeed(&world, &["stats"]);
    assert_holds(
        &shown,
        &[
            "3 calls: 0 denied, 1 asked",
            "1  git/force-push",
            "█░",
            "2 (1 stopped)",
        ],
    );
    assert_holds(&succeed(&World::new(), &["stats"]), &["0 calls"]);
}

#[test]
fn logged_text_cannot_drive_the_terminal() {
    let world = World::new();
    let hostile = "\x1b[2J\x07\r\u{9b}31m\u{202e}\x7f";
    drop(hook(
        &world,
        "claude",
        &format!("git push --force origin '{hostile}'"),
    ));
    let forged = Record {
        agent: hostile.into(),
        cwd: hostile.into(),
        rules: vec![hostile.into()],
        ..record(&world, "")
    };
    Log::new(&world.machine())
        .append(&Record {
            reason: Some(hostile.into()),
            ..forged
        })
        .unwrap();
    for args in [
        &["log"][..],
        &["log", "--json"],
        &["stats"],
        &["stats", "--json"],
    ] {
        let shown = text(
            &world
                .guard(args)
                .env("CLICOLOR_FORCE", "1")
                .output()
                .unwrap()
                .stdout,
        );
        assert!(
            shown.contains("[2J")
                && !shown.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}', '\x7f']),
            "{shown}"
        );
    }
}

#[test]
fn follow_shows_the_latest_and_then_each_new_record() {
    let world = lived_in();
    let args = ["log", "--follow", "--json", "-n", "1"];
    let mut follower = world
        .program(GUARD)
        .args(args)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut calls = lines.map(|line| serde_json::from_str::<Record>(&line.unwrap()).unwrap().call);
    let first = calls.next();
    drop(hook(&world, "claude", "d"));
    let second = calls.next();
    follower.kill().and_then(|()| follower.wait()).unwrap();
    assert_eq!([first.unwrap(), second.unwrap()], ["c", "d"]);
}

#[test]
fn a_follower_misses_nothing_at_a_rotation() {
    let world = lived_in();
    let log = Log::new(&world.machine());
    let mut follower = Follower::new(&log).unwrap();
    log.append(&record(&world, "d")).unwrap();
    log.rotating_at(1).append(&record(&world, "e")).unwrap();
    assert_eq!(
        std::iter::from_fn(|| follower.poll().unwrap())
            .map(|record| record.call)
            .collect::<String>(),
        "de"
    );
}

/// Reads a log that is larger than all the memory that guard is given.
fn assert_streams(count: usize, call: &str) {
    const MEMORY_BYTES: u64 = 32 << 20;
    let world = lived_in();
    let line = serde_json::to_string(&record(&world, call)).unwrap();
    let mut file = BufWriter::new(File::create(path(&world)).unwrap());
    for _ in 0..count {
        writeln!(file, "{line}").unwrap();
    }
    file.flush().unwrap();
    assert!(fs::metadata(path(&world)).unwrap().len() > MEMORY_BYTES);

    let limited = |command: &str| {
        let script = format!(r#"ulimit -d {} && "$0" {command}"#, MEMORY_BYTES >> 10);
        text(
            &world
                .program("/bin/sh")
                .args(["-c", &script, GUARD])
                .output()
                .unwrap()
                .stdout,
        )
    };
    assert_eq!(
        serde_json::from_str::<Value>(&limited("stats --json")).unwrap()["total"],
        count
    );
    assert_eq!(limited("log | wc -l").trim(), count.to_string());
}

#[test]
fn log_and_stats_stream() {
    assert_streams(10_000, &"word ".repeat(800));
}

#[test]
#[ignore = "writes 300 MB; run it with --release"]
fn log_and_stats_stream_a_million_records() {
    assert_streams(1_000_000, "cargo test --workspace");
}
