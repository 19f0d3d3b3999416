//! The packs inside the binary. `cargo test examples_of_git` runs one pack's examples.

use std::fs;
use std::path::Path;

use guard::model::{Loss, Source};
use guard::packs::{self, Pack, Runner, authoring, examples};

use crate::support::World;

macro_rules! bundled {
    ($($test:ident: $name:literal,)*) => {
        const NAMES: &[&str] = &[$($name),*];

        $(#[test]
        fn $test() {
            run_examples($name);
        })*
    };
}

bundled! {
    examples_of_credentials: "credentials",
    examples_of_destructive: "destructive",
    examples_of_egress: "egress",
    examples_of_git: "git",
    examples_of_infrastructure: "infrastructure",
    examples_of_lockdown: "lockdown",
}

fn run_examples(name: &str) {
    let pack = Pack::bundled().find(|pack| pack.name() == name).unwrap();
    let loaded = Runner::new(&World::new().machine()).load(&pack).unwrap();
    let outcomes = examples::run(&pack.manifest().unwrap(), &loaded).unwrap();
    examples::ensure_passed(&outcomes).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn every_bundled_pack_is_embedded_and_verifies() {
    assert_eq!(
        Pack::bundled()
            .map(|pack| pack.name().to_owned())
            .collect::<Vec<_>>(),
        NAMES
    );
    assert_eq!(packs::examine(&World::new().machine()), []);
}

#[test]
fn every_bundled_pack_was_built_from_its_present_source() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    assert_eq!(authoring::bundled_crates(checkout).unwrap(), NAMES);
    for name in NAMES {
        let recorded =
            fs::read_to_string(checkout.join(format!("rulepacks/bundled/{name}.source"))).unwrap();
        assert_eq!(
            recorded.trim(),
            authoring::source_digest(checkout, name).unwrap(),
            "run `.ci/packs {name}`"
        );
    }
}

#[test]
fn large_honest_calls_stay_within_every_packs_limits() {
    let world = World::new();
    let repeated = |text: &str| {
        (0..2000)
            .map(|number| text.replace('N', &number.to_string()))
            .collect::<String>()
    };
    for call in [
        repeated("curl -s https://example.com/N\n"),
        repeated("git checkout -q branch-N\n"),
        format!("rm -rf {}", repeated("build/N ")),
        format!(
            "psql <<'SQL'\n{}SQL",
            repeated(&"insert into numbers values (N, 'a row of ordinary length');\n".repeat(8))
        ),
    ] {
        let findings = world.judge(&call).findings;
        assert!(
            findings
                .iter()
                .all(|finding| finding.source() != Source::Guard),
            "{}: {findings:#?}",
            &call[..40]
        );
    }
}

#[test]
fn the_rules_for_grave_losses_exist() {
    let rules = packs::rule_ids(&World::new().machine()).unwrap();
    for loss in [Loss::Secret, Loss::History] {
        let selector = packs::rules_for_grave(loss).unwrap();
        let mut ids = rules.iter();
        assert!(
            ids.any(|id| guard::policy::selects(selector, id)),
            "{selector}"
        );
    }
}
