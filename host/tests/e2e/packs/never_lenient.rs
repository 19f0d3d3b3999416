//! No set of packs, sound or hostile, makes any verdict more lenient.

use guard::engine;
use guard::model::{Decision, Invocation};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::publisher::Publisher;
use super::test_pack::TestPack;
use crate::corpus;
use crate::support::World;

const BODIES: &[&str] = &[
    "",
    "(call $say (i32.const 0) (i32.const 16))",
    "unreachable",
    "(call $recurse)",
];

fn any_pack() -> impl Strategy<Value = TestPack> {
    let (verdict, programs) = (
        select(&["warn", "ask", "deny"]),
        select(&["*", "git", "rm", "*s*"]),
    );
    (
        0..u16::MAX,
        verdict,
        programs,
        select(&["*", "delete", "read secret"]),
        select(BODIES),
    )
        .prop_map(|(number, verdict, programs, effects, body)| {
            let pack = TestPack::new(&format!("pack-{number}")).with("verdict", json!(verdict));
            pack.with("programs", json!(["widget", programs]))
                .with("effects", json!([effects]))
                .body(body)
        })
}

/// Commands from the corpus, attended or not, and one that every pack here objects to.
fn any_calls() -> impl Strategy<Value = Vec<(String, bool)>> {
    let commands: Vec<_> = corpus::cases()
        .into_iter()
        .filter_map(|(_, case)| case.command)
        .collect();
    let calls = prop::collection::vec((select(commands), any::<bool>()), 15);
    calls.prop_map(|calls| [calls, vec![("widget a".to_owned(), false)]].concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 20,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_added_pack_keeps_every_earlier_finding(packs in prop::collection::vec(any_pack(), 1..5), calls in any_calls()) {
        let world = World::new();
        let acme = Publisher::trusted(&world, "acme");
        let judge = |(text, unattended): &(String, bool)| {
            engine::judge(Invocation { unattended: *unattended, ..world.invocation(text) }, &world.machine()).decision
        };
        let mut earlier: Vec<Decision> = calls.iter().map(judge).collect();
        for pack in &packs {
            acme.install(pack);
            let later: Vec<Decision> = calls.iter().map(judge).collect();
            for (before, after) in earlier.iter().zip(&later) {
                prop_assert!(after.verdict() >= before.verdict());
                prop_assert!(before.findings.iter().all(|finding| after.findings.contains(finding)));
            }
            prop_assert_eq!(later[calls.len() - 1].findings.len(), earlier[calls.len() - 1].findings.len() + 1);
            earlier = later;
        }
    }
}
