//! From `guard pack new` to a blocked call, outside the checkout.

use std::path::PathBuf;
use std::{env, fs};

use assert_cmd::Command;
use serde_json::json;

use super::publisher::{refuses, succeeds};
use crate::support::{GUARD, World};

const WALK_THROUGH: &str = include_str!("../../../../docs/writing-a-pack.md");

#[test]
fn a_new_pack_needs_a_free_and_plain_name() {
    let world = World::new();
    refuses(&world, &["pack", "new", "My Rules"], "not a usable name");
    refuses(&world, &["pack", "new", "git"], "guard's own");
    refuses(&world, &["pack", "new", "src"], "already exists");
    refuses(&world, &["pack", "build"], "guard pack new NAME");
}

#[test]
fn a_missing_wasm_target_gets_the_command_that_installs_it() {
    let world = World::new();
    succeeds(&world, &["pack", "new", "acme"]);
    // A stand-in for rustc, which answers with a folder that does not exist.
    fs::create_dir(world.home.join("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/echo", world.home.join("bin/rustc")).unwrap();
    let build = world
        .guard(&["pack", "build", "acme"])
        .env("PATH", world.home.join("bin"))
        .assert()
        .code(2);
    assert!(
        String::from_utf8_lossy(&build.get_output().stderr)
            .contains("rustup target add wasm32-unknown-unknown")
    );
}

/// An author with a copy of the binary, and the Rust toolchain that `GUARD_WASM_TOOLCHAIN` names.
struct Author {
    world: World,
    guard: PathBuf,
}

impl Author {
    fn new() -> Self {
        let world = World::new();
        let guard = world.home.join("guard");
        assert!(
            world
                .program("cp")
                .arg(env::var("GUARD_INSTALLED").unwrap_or(GUARD.into()))
                .arg(&guard)
                .status()
                .unwrap()
                .success()
        );
        Self { world, guard }
    }

    fn guard(&self, folder: &str, args: &str) -> Command {
        let toolchain = env::var("GUARD_WASM_TOOLCHAIN")
            .expect("set GUARD_WASM_TOOLCHAIN=$(.ci/packs --toolchain)");
        let cargo_home = env::var_os("CARGO_HOME")
            .map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
        let mut command = Command::from_std(self.world.program(&self.guard));
        // cargo must reach its registry as it does for the tests themselves.
        command.envs(env::vars().filter(|(name, _)| {
            ["CARGO_HTTP", "CARGO_REGISTR", "CARGO_NET", "SSL_CERT"]
                .iter()
                .any(|start| name.starts_with(start))
                || name.to_lowercase().ends_with("_proxy")
        }));
        command
            .env(
                "PATH",
                format!("{toolchain}/bin:{}", env::var("PATH").unwrap()),
            )
            .env("CARGO_HOME", cargo_home);
        command.env(
            "CARGO_TARGET_DIR",
            concat!(env!("CARGO_TARGET_TMPDIR"), "/authoring"),
        );
        command
            .current_dir(self.world.home.join(folder))
            .args(args.split(' '));
        command
    }

    fn run(&self, args: &str) -> String {
        String::from_utf8(
            self.guard("acme", args)
                .assert()
                .success()
                .get_output()
                .stdout
                .clone(),
        )
        .unwrap()
    }

    fn reply_to(&self, command: &str) -> String {
        let payload = json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": self.world.project});
        let output = self
            .guard("project", "hook claude")
            .write_stdin(payload.to_string())
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }
}

#[test]
#[ignore = "needs Rust's Wasm target"]
fn the_walk_through_ends_in_blocked_calls() {
    let author = Author::new();
    author.guard("", "pack new acme").assert().success();
    author.run("pack build");
    assert!(author.run("pack test").contains("Cost per call"));
    for step in [
        "pack keygen",
        "pack sign acme.wasm",
        "key add me ../.ssh/id_guard_pack.pub",
        "pack install acme.wasm",
    ] {
        author.run(step);
    }
    assert!(
        author
            .reply_to("nice example-deploy --production")
            .contains("acme/production-deploy")
    );
    assert_eq!(author.reply_to("example-deploy --staging"), "");

    // Each Rust block of the page starts with a comment that names its file.
    let blocks = WALK_THROUGH
        .split("```rust\n// ")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    for (file, code) in blocks.map(|block| block.split_once('\n').unwrap()) {
        author.world.write(&format!("acme/{file}"), code).unwrap();
    }
    let debug = "debug: it is 2000-01-01T00:00:00Z, and the hosts are [\"db.example.com\"]";
    assert!(author.run("pack test").contains(debug));
    author.run("pack sign acme.wasm");
    assert!(!author.run("pack install acme.wasm").contains("debug:"));

    let settings = "[packs.acme]\nfrozen_until = '9000-01-01T00:00:00Z'";
    author
        .world
        .write(".config/guard/config.toml", settings)
        .unwrap();
    let reply = author.reply_to("PGHOST=db.example.com psql");
    assert!(
        reply.contains("acme/frozen-database") && !reply.contains("the hosts are"),
        "{reply}"
    );
    let reply = author.reply_to("echo acme_key_0123 > a.txt");
    assert!(
        reply.contains("acme/key-in-file") && !reply.contains("acme_key_0123"),
        "{reply}"
    );
    assert!(
        author
            .reply_to("acme-purge -r ~")
            .contains("according to the pack acme")
    );
    assert_eq!(author.reply_to("acme-purge -r build"), "");
    assert!(author.reply_to("echo > migrations/001.sql").is_empty());
    author
        .world
        .write("project/migrations/001.sql", "create table users;\n")
        .unwrap();
    author
        .world
        .commit_all("project", "Add a migration")
        .unwrap();
    assert!(
        author
            .reply_to("echo > migrations/001.sql")
            .contains("acme/applied-migration")
    );
}
