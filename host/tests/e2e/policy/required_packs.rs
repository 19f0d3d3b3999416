//! What config says of installed packs: that one is required, and its settings.

use guard::model::Verdict::{Allow, Deny};
use guard::packs::{Scope, signature};
use serde_json::json;

use super::{PROJECT, SYSTEM, USER, assert_all, assert_holds, configured, hook};
use crate::agents::{run, succeed};
use crate::packs::publisher::Publisher;
use crate::packs::test_pack::TestPack;

#[test]
fn a_project_requires_a_pack_by_name_and_digest() {
    let (old, new) = (
        TestPack::new("widgets"),
        TestPack::new("widgets").version("1.1.0"),
    );
    let digest = signature::sha256(&new.wasm());
    let world = configured(PROJECT, &format!("[require]\nwidgets = '{digest}'"));
    let (verdict, message) = hook(&world, "claude", "ls");
    assert_holds(
        &message,
        &[
            "guard/missing-pack",
            "is not installed",
            &format!("--sha256 {digest}"),
        ],
    );
    assert_eq!((verdict, run(&world, &["config", "check"]).0), (Deny, 1));
    assert_holds(&run(&world, &["doctor"]).1, &["needs the pack widgets"]);
    assert_all(&world, Allow, &["guard pack list"]);

    let publisher = Publisher::trusted(&world, "acme");
    publisher.install(&old);
    assert_holds(&hook(&world, "claude", "ls").1, &["another digest"]);
    publisher.install(&new);
    assert_all(&world, Allow, &["ls"]);
    succeed(&world, &["config", "check"]);
}

#[test]
fn a_pack_gets_its_own_settings_and_a_project_cannot_undo_the_users() {
    let world = configured(USER, "");
    let pack = TestPack::new("widgets")
        .with("only_if_set", json!("careful"))
        .with("example_settings", json!("careful = true"));
    Publisher::trusted(&world, "acme").install(&pack);
    assert_all(&world, Allow, &["widget a"]);
    world
        .write(PROJECT, "packs.widgets.careful = true")
        .unwrap();
    assert_all(&world, Deny, &["widget a"]);

    world.write(USER, "packs.widgets.careful = true").unwrap();
    world
        .write(PROJECT, "packs.widgets.careful = false")
        .unwrap();
    assert_all(&world, Deny, &["widget a"]);
    succeed(&world, &["config", "trust"]);
    assert_all(&world, Allow, &["widget a"]);
}

const RANGE: &str = "require.widgets = { publisher = 'acme', version = '>=1.1, <2' }";

#[test]
fn a_pack_that_is_required_by_publisher_is_upgraded_with_no_outage() {
    let world = configured(PROJECT, &format!("{RANGE}\nrules.'widgets/only' = 'deny'"));
    assert_holds(
        &hook(&world, "claude", "ls").1,
        &["guard/missing-pack", "is not installed"],
    );
    assert_holds(&run(&world, &["doctor"]).1, &["needs the pack widgets"]);
    assert_all(&world, Allow, &["guard pack list"]);

    let publisher = Publisher::trusted(&world, "acme");
    let steps = [
        ("1.0.0", Deny, 1),
        ("1.1.0", Allow, 0),
        ("1.10.2", Allow, 0),
        ("2.0.0", Deny, 1),
    ];
    for (version, verdict, code) in steps {
        publisher.install(&TestPack::new("widgets").version(version));
        assert_all(&world, verdict, &["ls"]);
        assert_eq!(run(&world, &["config", "check"]).0, code, "{version}");
    }
    assert_holds(&hook(&world, "claude", "ls").1, &["in version 2.0.0"]);
}

#[test]
fn another_publishers_pack_does_not_count_even_under_a_borrowed_name() {
    let pack = TestPack::new("widgets").version("1.1.0");
    let world = configured(USER, RANGE);
    Publisher::trusted(&world, "other").install(&pack);
    assert_holds(&hook(&world, "claude", "ls").1, &["a key of acme"]);

    let world = configured(SYSTEM, RANGE);
    let real = Publisher::stranger(&world, "acme").trusted_by(Scope::System);
    Publisher::trusted(&world, "acme").install(&pack);
    assert_all(&world, Deny, &["ls"]);
    real.install(&pack);
    assert_all(&world, Allow, &["ls"]);
}

#[test]
fn a_mistake_in_a_requirement_names_its_line_and_cause() {
    let cases = [
        ("{ publisher = 'acme', version = 'new' }", "not a range"),
        ("{ publishr = 'acme', version = '1' }", "`publisher`?"),
        ("{ version = '1' }", "`publisher`"),
        ("'1.2'", "64 hex digits"),
        ("1", "a SHA-256 in quotes, or a table"),
    ];
    for (written, cause) in cases {
        let world = configured(USER, &format!("[require]\nwidgets = {written}"));
        let (code, report) = run(&world, &["config", "check"]);
        assert_eq!(code, 1);
        assert_holds(&report, &["config.toml:2: ", cause]);
    }
}
