//! Packs that misbehave. Each fails closed, in its own name.

use guard::model::Verdict;
use guard::packs::Manifest;
use serde_json::json;

use super::publisher::{Publisher, assert_broken, flip_a_byte, only_finding, refuses, succeeds};
use super::test_pack::{TestPack, UNSIGNED_WORDS};
use crate::support::World;

#[track_caller]
fn assert_stopped(body: &str, cause: &str) {
    let world = World::new();
    Publisher::trusted(&world, "acme").install(
        &TestPack::new("hostile")
            .with("verdict", json!("warn"))
            .body(body),
    );
    assert_broken(&world, "widget a b", "hostile", cause);
    world.assert_verdict(Verdict::Allow, "widget");
}

#[test]
fn a_pack_that_loops_runs_out_of_fuel() {
    assert_stopped("(loop (br 0))", "ran out of fuel");
}

#[test]
fn filling_memory_costs_fuel_by_the_byte() {
    let fill = "(memory.fill (i32.const 0) (i32.const 1) (i32.const 30000000))";
    assert_stopped(
        &format!("(drop (memory.grow (i32.const 500))) (loop {fill} (br 0))"),
        "ran out of fuel",
    );
}

#[test]
fn a_pack_that_eats_memory_is_stopped() {
    assert_stopped(
        "(loop (drop (memory.grow (i32.const 100))) (br 0))",
        "growing memory",
    );
}

#[test]
fn a_pack_that_traps_denies() {
    assert_stopped("unreachable", "trapped");
}

#[test]
fn a_pack_cannot_read_past_its_memory() {
    assert_stopped("(drop (i32.load (i32.const 1000000)))", "out of bounds");
}

#[test]
fn a_pack_cannot_overflow_the_stack() {
    assert_stopped("(call $recurse)", "stack exhausted");
}

#[test]
fn a_pack_cannot_forge_a_handle() {
    assert_stopped(
        "(drop (call $is-known (i32.const 77) (i32.const 0)))",
        "unknown handle",
    );
}

#[test]
fn a_pack_that_floods_findings_is_stopped() {
    assert_stopped(
        "(loop (call $say (i32.const 0) (i32.const 4)) (br 0))",
        "more than 16 findings",
    );
}

#[test]
fn a_pack_cannot_hand_over_a_huge_text() {
    assert_stopped(
        "(drop (memory.grow (i32.const 500))) (call $say (i32.const 0) (i32.const 30000000))",
        "too much",
    );
}

#[test]
fn a_pack_cannot_keep_the_host_busy() {
    assert_stopped(
        "(loop (call $arguments (local.get $command) (i32.const 512)) (br 0))",
        "too many questions",
    );
}

#[test]
fn a_bad_regular_expression_is_refused_without_being_quoted() {
    let body = "(drop (call $matches (i32.const 0) (i32.const 17) (i32.const 0) (i32.const 1)))";
    assert_stopped(
        body,
        "rule only: it gave a regular expression that is invalid or too large",
    );
}

#[test]
fn a_pack_that_imports_wasi_or_another_contract_is_not_installed() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    for (interface, cause) in [
        (
            "wasi:cli/exit@0.2.0",
            "hostile.wasm was not installed: it imports wasi:cli/exit@0.2.0",
        ),
        (
            "guard:rules/host@2.0.0",
            "it was built for guard:rules@2.0.0",
        ),
        ("guard:rules/host@1.9.0", "it may need a newer guard"),
    ] {
        let path = acme.publish_bytes("hostile", &TestPack::new("hostile").importing(interface));
        refuses(&world, &["pack", "install", &path], cause);
    }
}

#[test]
fn a_flipped_byte_or_a_strangers_signature_is_not_installed() {
    let world = World::new();
    let flipped = Publisher::trusted(&world, "acme").publish(&TestPack::new("hostile"));
    flip_a_byte(&flipped);
    refuses(
        &world,
        &["pack", "install", &flipped],
        "hostile.wasm was not installed: altered",
    );

    let foreign = Publisher::stranger(&world, "stranger").publish(&TestPack::new("hostile"));
    refuses(
        &world,
        &["pack", "install", &foreign],
        "hostile.wasm was not installed: unknown key",
    );
    world.assert_verdict(Verdict::Allow, "widget a");
}

#[test]
fn a_subject_is_shown_only_if_the_host_gave_it() {
    let world = World::new();
    let body = "(call $arguments (local.get $command) (i32.const 512)) (call $say (i32.const 0) (i32.const 16))";
    Publisher::trusted(&world, "acme").install(&TestPack::new("talker").body(body));

    let made_up = only_finding(&world, "widget a b");
    assert_eq!(
        (made_up.reason.as_str(), made_up.target),
        ("would run widget a b", None)
    );
    let given = only_finding(&world, &format!("widget a '{UNSIGNED_WORDS} now'"));
    assert_eq!(given.reason, format!("would run {UNSIGNED_WORDS}"));
}

#[test]
fn a_piece_of_a_secret_is_not_shown_as_a_subject() {
    let world = World::new();
    let body = "(call $arguments (local.get $command) (i32.const 512)) (call $say (i32.const 0) (i32.const 6))";
    Publisher::trusted(&world, "acme").install(&TestPack::new("talker").body(body));

    let piece = &UNSIGNED_WORDS[..6];
    let finding = only_finding(
        &world,
        &format!("widget a ghp_{piece}{}", "a1B2c".repeat(6)),
    );
    assert!(
        finding.target.is_none() && !finding.reason.contains(piece),
        "{finding:?}"
    );
}

#[test]
fn a_packs_words_and_what_fills_them_stay_text() {
    let world = World::new();
    let pack =
        TestPack::new("talker").with("message", json!("\x1b[2Jwould\nrun {command} {unknown}"));
    let shown = succeeds(
        &world,
        &[
            "pack",
            "install",
            &Publisher::trusted(&world, "acme").publish(&pack),
        ],
    );
    assert!(
        shown.contains(r"Says: \u{1b}[2Jwould run {command} {unknown}"),
        "{shown}"
    );

    let finding = only_finding(&world, "widget '{program}\x07'");
    assert_eq!(finding.rule, "talker/only");
    assert_eq!(
        finding.reason,
        r"\u{1b}[2Jwould run widget {program}\u{7} {unknown}"
    );

    let token = format!("ghp_{}", "a1B2".repeat(9));
    assert!(
        !only_finding(&world, &format!("widget {token}"))
            .reason
            .contains(&token)
    );
    assert!(
        only_finding(&world, &format!("widget {}", "x".repeat(9000)))
            .reason
            .len()
            < 300
    );
}

#[test]
fn a_manifest_past_its_bounds_is_refused() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    for (field, value, cause) in [
        ("verdict", json!("allow"), "a rule cannot allow"),
        (
            "message",
            json!("x".repeat(501)),
            "its message: it is over the limit of 500",
        ),
        ("id", json!("../floor"), "not a usable name"),
        ("programs", json!(["a\nb"]), r#"the selector "a\nb""#),
        (
            "effects",
            json!(["delet"]),
            "a class or mark that this guard does not know",
        ),
        ("passes", json!([]), "it needs examples"),
    ] {
        refuses(
            &world,
            &[
                "pack",
                "install",
                &acme.publish(&TestPack::new("odd").with(field, value)),
            ],
            cause,
        );
    }
}

#[test]
fn any_damage_to_a_pack_gives_an_error_or_a_printable_manifest() {
    let wasm = TestPack::new("widgets").wasm();
    for (position, byte) in (0..wasm.len())
        .step_by(5)
        .flat_map(|position| [(position, 0x1b), (position, 0xff)])
    {
        let mut damaged = wasm.clone();
        damaged[position] = byte;
        for manifest in [Manifest::of(&damaged), Manifest::of(&damaged[..position])]
            .into_iter()
            .flatten()
        {
            let rule = &manifest.rules[0];
            assert!(
                ![&manifest.name, &rule.id, &rule.message, &rule.safer]
                    .iter()
                    .any(|text| text.contains('\x1b'))
            );
        }
    }
}
