//! What config says of installed packs: that one is required, and its settings.

use guard::model::Verdict::{Allow, Deny};
use guard::packs::signature;
use serde_json::json;

use super::{PROJECT, USER, assert_all, assert_holds, configured, hook};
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
