//! `oci://` against a registry of the test's own that misbehaves. `.ci/fleet` tries a real one.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use guard::model::Verdict;
use guard::packs::{Signed, signature};
use serde_json::{Value, json};

use super::publisher::{Publisher, flip_a_byte, refuses, succeeds};
use super::test_pack::TestPack;
use crate::support::World;

const PASSWORD: &str = "open-sesame";
/// `dev:open-sesame`, as it stands in a header.
const LOGIN: &str = "ZGV2Om9wZW4tc2VzYW1l";

/// Serves one pack for a token. The name in an address says what is wrong with the answer.
struct Registry {
    port: u16,
    /// The head of each request.
    requests: Receiver<String>,
}

impl Registry {
    fn start(world: &World, login_host: &'static str) -> Self {
        let path = Publisher::trusted(world, "acme").publish(&TestPack::new("widgets"));
        let pack = Signed::read(path.as_ref()).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, requests) = mpsc::channel();
        thread::spawn(move || {
            for stream in listener.incoming() {
                let stream = stream.unwrap();
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let head = head.join("\n");
                let _ = sender.send(head.clone());
                let realm = format!("http://{login_host}:{port}/token");
                // guard hangs up on some of these answers, as it should.
                let _ = answer(stream, &head, &pack, &realm);
            }
        });
        Self { port, requests }
    }

    fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    fn address(&self, name: &str) -> String {
        format!("oci://{}/{name}", self.host())
    }

    fn store_login(&self, world: &World) {
        docker_config(world, &json!({"auths": {self.host(): {"auth": LOGIN}}}));
    }
}

/// Writes it as an editor on Windows would.
fn docker_config(world: &World, config: &Value) {
    let folder = world.home.join(".docker");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("config.json"), format!("\u{feff}{config}\r\n")).unwrap();
}

fn answer(mut stream: TcpStream, head: &str, pack: &Signed, realm: &str) -> io::Result<()> {
    let path = head.split([' ', '?']).nth(1).unwrap_or_default();
    let parts: Vec<_> = path.split('/').collect();
    let mut send = |status: &str, body: &[u8]| {
        write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n")?;
        stream.write_all(body)
    };
    match parts[..] {
        ["", "token"] if head.contains(LOGIN) => send("200 OK", br#"{"token": "ticket"}"#),
        _ if !head.contains("Bearer ticket") => send(
            &format!("401 Unauthorized\r\nWWW-Authenticate: Bearer realm=\"{realm}\""),
            head.as_bytes(),
        ),
        [_, _, "absent", ..] => send("404 Not Found", b""),
        [_, _, "echo", ..] => send("500 Oops", format!("{PASSWORD} {LOGIN}").as_bytes()),
        [_, _, "page", ..] => send("200 OK", b"<html>"),
        [_, _, "silent", ..] => stream.read_to_end(&mut Vec::new()).map(drop),
        [_, _, "endless", ..] | [_, _, "endless-layer", "blobs", _] => {
            send("200 OK", b"")?;
            let zeros = vec![0; 1 << 20];
            loop {
                stream.write_all(&zeros)?;
            }
        }
        [_, _, "swapped", "blobs", _] => send("200 OK", &vec![0; pack.wasm.len()]),
        [_, _, "cut", "blobs", _] => send("200 OK", &pack.wasm[1..]),
        [_, _, _, "blobs", _] => send("200 OK", &pack.wasm),
        [_, _, name, ..] => send("200 OK", manifest(name, pack).to_string().as_bytes()),
        _ => send("404 Not Found", b""),
    }
}

fn manifest(name: &str, pack: &Signed) -> Value {
    let layer = json!({
        "mediaType": "application/wasm",
        "digest": format!("sha256:{}", signature::sha256(&pack.wasm)),
        "size": pack.wasm.len(),
    });
    let mut manifest = json!({
        "schemaVersion": 2,
        "config": layer,
        "layers": [layer],
        "annotations": {"guard.signature": String::from_utf8_lossy(&pack.signature)},
    });
    match name {
        "bare" => manifest["annotations"] = json!({}),
        "huge" => manifest["layers"][0]["size"] = json!(1_u64 << 40),
        "image" => manifest["layers"][0]["mediaType"] = json!("application/x-tar"),
        "layered" => manifest["layers"] = json!([layer, layer]),
        "strange" => {
            let other = signature::sign(&pack.wasm, &signature::new_key().unwrap()).unwrap();
            manifest["annotations"]["guard.signature"] = json!(other);
        }
        _ => {}
    }
    manifest
}

#[track_caller]
fn assert_refused(command: &mut assert_cmd::Command, cause: &str) {
    let output = command.assert().code(2).get_output().clone();
    let message = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(message.contains(cause), "expected {cause} in: {message}");
    for secret in [PASSWORD, LOGIN, "ticket"] {
        assert!(!message.contains(secret), "{message}");
    }
}

#[test]
fn only_a_whole_and_signed_artifact_is_installed() {
    let world = World::new();
    let registry = Registry::start(&world, "127.0.0.1");
    registry.store_login(&world);
    let install = |name: &str| world.guard(&["pack", "install", &registry.address(name)]);
    let other_digest = format!("widgets@sha256:{}", "0".repeat(64));

    for (name, cause) in [
        ("absent", "no such name"),
        ("echo", "HTTP status 500"),
        ("page", "not the manifest"),
        ("endless", "over the limit"),
        ("endless-layer", "altered"),
        ("swapped", "altered"),
        ("cut", "altered"),
        (other_digest.as_str(), "altered"),
        ("bare", "unsigned"),
        ("strange", "unknown key"),
        ("huge", "over the limit"),
        ("image", "not application/wasm"),
        ("layered", "2 layers"),
    ] {
        assert_refused(&mut install(name), cause);
    }
    assert_refused(install("silent").args(["--timeout", "300ms"]), "timeout");
    world.assert_verdict(Verdict::Allow, "widget a");

    install("widgets:1.0.0").assert().success();
    world.assert_verdict(Verdict::Deny, "widget a");
}

#[test]
fn a_refused_login_names_its_cause_and_no_secret() {
    let world = World::new();
    let registry = Registry::start(&world, "127.0.0.1");
    let install = || {
        let mut install = world.guard(&["pack", "install", &registry.address("widgets")]);
        let path = std::env::var("PATH").unwrap();
        install.env("PATH", format!("{}:{path}", world.home.display()));
        install
    };
    let helper = |script: &str| {
        let path = world.home.join("docker-credential-test");
        fs::write(&path, format!("#!/bin/sh\nread -r host\n{script}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    };

    assert_refused(&mut install(), "has no login for it");
    let wrong = json!({"username": "ops", "password": PASSWORD});
    docker_config(&world, &json!({"auths": {registry.host(): wrong}}));
    assert_refused(&mut install(), "the stored login is wrong");
    docker_config(&world, &json!({"auths": PASSWORD}));
    assert_refused(&mut install(), "config.json is damaged");

    docker_config(&world, &json!({"credsStore": "test"}));
    assert_refused(&mut install(), "cannot be run");
    helper(&format!("echo {PASSWORD}; echo {PASSWORD} >&2; exit 1"));
    assert_refused(&mut install(), "docker-credential-test failed");
    helper("echo credentials not found in native keychain; exit 1");
    assert_refused(&mut install(), "has no login for it");
    helper("while echo; do sleep 1; done");
    assert_refused(install().args(["--timeout", "300ms"]), "timeout");

    helper(&format!(
        "echo '{}'",
        json!({"Username": "dev", "Secret": PASSWORD})
    ));
    install().assert().success();
}

/// `0.0.0.0` leads to the test's registry, though guard does not count it as loopback.
#[test]
fn a_password_leaves_the_machine_only_over_https() {
    let world = World::new();
    let registry = Registry::start(&world, "0.0.0.0");
    registry.store_login(&world);

    let address = registry.address("widgets");
    refuses(&world, &["pack", "install", &address], "HTTPS only");
    assert!(
        registry
            .requests
            .try_iter()
            .all(|head| !head.contains(LOGIN))
    );
}

#[test]
fn a_proxy_is_used_for_any_registry_but_one_on_loopback() {
    let world = World::new();
    let registry = Registry::start(&world, "127.0.0.1");
    let proxy = Registry::start(&world, "127.0.0.1");
    registry.store_login(&world);
    let local = registry.address("widgets");
    let remote = local.replace("127.0.0.1", "0.0.0.0");
    let install = |address: &str, variable: &str, scheme: &str| {
        let mut install = world.guard(&["pack", "install", address]);
        install.env(
            variable,
            format!("{scheme}://dev:{PASSWORD}@{}", proxy.host()),
        );
        install
    };

    for variable in ["ALL_PROXY", "https_proxy", "HTTP_PROXY"] {
        assert_refused(&mut install(&remote, variable, "http"), "cannot reach");
        let head = proxy.requests.try_recv().unwrap();
        assert!(head.starts_with("CONNECT 0.0.0.0:") && head.contains(LOGIN));
    }
    assert_refused(&mut install(&remote, "ALL_PROXY", "socks5"), "SOCKS");
    assert_refused(&mut install(&remote, "ALL_PROXY", "socks9"), "ALL_PROXY");
    assert_eq!(registry.requests.try_iter().count(), 0);

    install(&local, "ALL_PROXY", "http").assert().success();
    assert_eq!(proxy.requests.try_iter().count(), 0);
}

#[test]
fn a_bad_address_or_an_altered_pack_is_refused_before_any_request() {
    let world = World::new();
    let registry = Registry::start(&world, "127.0.0.1");
    let path = Publisher::stranger(&world, "other").publish(&TestPack::new("widgets"));
    let push = |address: &str| world.guard(&["pack", "push", &path, address]);
    let host = registry.host();

    for (address, cause) in [
        (format!("oci://dev:{PASSWORD}@{host}/a:1"), "docker login"),
        (format!("oci://dev:a/b#{PASSWORD}@{host}/a"), "oci://HOST"),
        (format!("oci://{host}"), "oci://HOST/NAME:TAG"),
        (format!("oci://{host}:x/a"), "oci://HOST/NAME:TAG"),
        (format!("oci://{host}/Widgets:1"), "lower case"),
        (format!("oci://{host}/a@sha256:12"), "sha256:HEX"),
    ] {
        assert_refused(&mut push(&address), cause);
        assert_refused(&mut world.guard(&["pack", "install", &address]), cause);
    }
    let pinned = registry.address(&format!("a@sha256:{}", "0".repeat(64)));
    assert_refused(&mut push(&pinned), "goes to a tag");
    flip_a_byte(&path);
    assert_refused(&mut push(&registry.address("a:1")), "altered");

    assert_eq!(registry.requests.try_iter().count(), 0);
    assert!(!succeeds(&world, &["pack", "list"]).contains("widgets"));
}
