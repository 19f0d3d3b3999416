//! Whatever happens to an install, a call finds the old pack or the new one, whole.

use std::io::Read;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use guard::packs::Scope;
use serde_json::json;

use super::publisher::{Publisher, only_finding, succeeds};
use super::test_pack::TestPack;
use crate::support::{GUARD, World};

/// A version of the pack whose message is its number.
fn numbered(number: u64) -> TestPack {
    TestPack::new("widgets")
        .version(&format!("1.0.{number}"))
        .with("message", json!(number.to_string()))
}

fn live_number(world: &World) -> u64 {
    let finding = only_finding(world, "widget a");
    assert_eq!(finding.rule, "widgets/only", "{finding:?}");
    finding.reason.parse().unwrap()
}

fn start_install(world: &World, path: &str) -> Child {
    let mut install = world.program(GUARD);
    install
        .args(["pack", "install", path, "--allow-downgrade"])
        .env("TMPDIR", &world.home);
    install.stdout(Stdio::piped()).spawn().unwrap()
}

fn stored_folders(world: &World) -> usize {
    let entries = Scope::User
        .packs_folder(&world.machine())
        .read_dir()
        .unwrap();
    entries
        .filter(|entry| entry.as_ref().unwrap().path().is_dir())
        .count()
}

#[test]
fn a_killed_install_leaves_the_old_pack_or_the_new() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    acme.install(&numbered(0));
    let mut live = 0;
    for number in 1..=16 {
        let mut install = start_install(&world, &acme.publish(&numbered(number)));
        // The rules are shown just before the files change, so most kills are aimed from there.
        if number % 4 != 0 {
            install
                .stdout
                .as_mut()
                .unwrap()
                .read_exact(&mut [0])
                .unwrap();
        }
        thread::sleep(Duration::from_micros(number * number * 100));
        install.kill().unwrap();
        install.wait().unwrap();

        let now = live_number(&world);
        assert!([live, number].contains(&now), "{now} after {live}");
        live = now;
    }
    succeeds(&world, &["pack", "install", &acme.publish(&numbered(99))]);
    assert_eq!((live_number(&world), stored_folders(&world)), (99, 1));
}

#[test]
fn eight_installs_at_once_never_disturb_a_stream_of_calls() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    acme.install(&numbered(0));
    let paths: Vec<_> = (1..=8)
        .map(|number| acme.publish(&numbered(number)))
        .collect();
    let payload =
        json!({"tool_name": "Bash", "tool_input": {"command": "widget a"}, "cwd": world.project})
            .to_string();

    let mut installs: Vec<_> = paths
        .iter()
        .map(|path| start_install(&world, path))
        .collect();
    while installs
        .iter_mut()
        .any(|install| install.try_wait().unwrap().is_none())
    {
        assert!(live_number(&world) <= 8);
        let hook = world
            .guard(&["hook", "claude"])
            .write_stdin(payload.clone())
            .output()
            .unwrap();
        let reply = String::from_utf8([hook.stdout, hook.stderr].concat()).unwrap();
        assert!(
            reply.contains("widgets/only") && !reply.contains("broken-pack"),
            "{reply}"
        );
    }
    assert!(
        installs
            .iter_mut()
            .all(|install| install.wait().unwrap().success())
    );
    assert!(live_number(&world) > 0);
    assert_eq!(stored_folders(&world), 1);
}
