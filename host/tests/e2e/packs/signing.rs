//! Keys and signatures, checked both ways against the real `ssh-keygen`.

use std::fs;

use assert_cmd::Command;

use super::publisher::{flip_a_byte, json_of, refuses, succeeds};
use super::test_pack::TestPack;
use crate::support::World;

const STORE: &str = ".config/guard/allowed_signers";

fn world_with_pack() -> World {
    let world = World::new();
    fs::write(
        world.project.join("widgets.wasm"),
        TestPack::new("widgets").wasm(),
    )
    .unwrap();
    world
}

fn ssh_keygen(world: &World, args: &[&str]) -> Command {
    let mut command = Command::from_std(world.program("ssh-keygen"));
    command.args(args);
    command
}

#[test]
fn ssh_keygen_verifies_what_guard_signs() {
    let world = world_with_pack();
    succeeds(&world, &["pack", "keygen"]);
    refuses(&world, &["pack", "keygen"], "already exists");
    succeeds(&world, &["pack", "sign", "widgets.wasm"]);
    succeeds(
        &world,
        &["key", "add", "dev@example.com", "../.ssh/id_guard_pack.pub"],
    );

    let store = format!("../{STORE}");
    let args = [
        "-Y",
        "verify",
        "-f",
        &store,
        "-I",
        "dev@example.com",
        "-n",
        "guard-pack",
        "-s",
        "widgets.wasm.sig",
    ];
    let verified = ssh_keygen(&world, &args)
        .pipe_stdin(world.project.join("widgets.wasm"))
        .unwrap()
        .assert()
        .success();

    let report = json_of(&world, &["pack", "verify", "widgets.wasm", "--json"]);
    assert_eq!(
        [&report["name"], &report["version"], &report["publisher"]],
        ["widgets", "1.0.0", "dev@example.com"]
    );
    assert!(
        String::from_utf8_lossy(&verified.get_output().stdout)
            .contains(report["fingerprint"].as_str().unwrap())
    );
    ssh_keygen(&world, &["-y", "-f", "../.ssh/id_guard_pack"])
        .assert()
        .success();
}

#[test]
fn guard_verifies_what_ssh_keygen_signs_and_names_each_fault() {
    let world = world_with_pack();
    let verify = ["pack", "verify", "widgets.wasm"];
    let sign = |namespace| {
        ssh_keygen(
            &world,
            &["-Y", "sign", "-f", "key", "-n", namespace, "widgets.wasm"],
        )
        .unwrap()
    };
    ssh_keygen(&world, &["-t", "ed25519", "-N", "", "-f", "key"]).unwrap();
    refuses(&world, &verify, "unsigned");

    sign("git");
    refuses(
        &world,
        &verify,
        "wrong namespace: it was signed for \"git\"",
    );

    fs::remove_file(world.project.join("widgets.wasm.sig")).unwrap();
    sign("guard-pack");
    refuses(&world, &verify, "unknown key");

    succeeds(&world, &["key", "add", "acme", "key.pub"]);
    assert!(succeeds(&world, &verify).contains("publisher    acme"));

    flip_a_byte(world.project.join("widgets.wasm"));
    refuses(&world, &verify, "altered");
}

#[test]
fn an_encrypted_key_signs_with_its_passphrase() {
    let world = world_with_pack();
    ssh_keygen(
        &world,
        &["-t", "ed25519", "-a", "1", "-N", "open sesame", "-f", "key"],
    )
    .unwrap();
    let sign = ["pack", "sign", "widgets.wasm", "--key", "key"];
    refuses(&world, &sign, "a passphrase is needed");
    world.guard(&sign).write_stdin("wrong\n").assert().code(2);
    world
        .guard(&sign)
        .write_stdin("open sesame\r\n")
        .assert()
        .success();
    succeeds(&world, &["key", "add", "acme", "key.pub"]);
    succeeds(&world, &["pack", "verify", "widgets.wasm"]);
}

#[test]
fn other_keys_and_odd_names_are_refused() {
    let world = world_with_pack();
    ssh_keygen(&world, &["-t", "ecdsa", "-N", "", "-f", "ecdsa"]).unwrap();
    refuses(
        &world,
        &["pack", "sign", "widgets.wasm", "--key", "ecdsa"],
        "Ed25519",
    );
    refuses(&world, &["key", "add", "acme", "ecdsa.pub"], "ed25519");

    succeeds(&world, &["pack", "keygen", "key"]);
    refuses(&world, &["key", "add", "acme", "key"], "is a secret key");
    refuses(
        &world,
        &["key", "add", "*", "key.pub"],
        "not a usable publisher name",
    );
    succeeds(&world, &["key", "add", "acme", "key.pub"]);
    refuses(
        &world,
        &["key", "add", "other", "key.pub"],
        "under the name acme",
    );
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let world = world_with_pack();
    let resave = |path: &str| {
        let text = fs::read_to_string(world.home.join(path)).unwrap();
        world
            .write(path, &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")))
            .unwrap();
    };
    succeeds(&world, &["pack", "keygen", "key"]);
    resave("project/key");
    resave("project/key.pub");
    succeeds(&world, &["pack", "sign", "widgets.wasm", "--key", "key"]);
    succeeds(&world, &["key", "add", "acme", "key.pub"]);
    resave("project/widgets.wasm.sig");
    resave(STORE);
    succeeds(&world, &["pack", "verify", "widgets.wasm"]);
}

#[test]
fn editing_the_trust_store_keeps_every_other_line() {
    let world = World::new();
    let by_hand = "# ours\nnot a signer\n";
    world.write(STORE, by_hand).unwrap();
    succeeds(&world, &["pack", "keygen", "key"]);
    succeeds(&world, &["key", "add", "acme", "key.pub"]);
    refuses(&world, &["key", "list"], "line 2 of");
    succeeds(&world, &["key", "remove", "acme"]);
    assert_eq!(fs::read_to_string(world.home.join(STORE)).unwrap(), by_hand);
}
