//! Which calls reach a pack, and what the policy can ask of the packs.

use std::rc::Rc;

use guard::facts::{ExtraPaths, Facts};
use guard::model::{
    Analysis, Class, Command, Effect, Finding, Invocation, Mark, Target, Verdict, Word,
};
use guard::packs::{self, Manifest, Options, Subject, selectors, signature};
use serde_json::{Value, json};

use super::publisher::Publisher;
use super::test_pack::TestPack;
use crate::support::World;

/// A word with `$` in it cannot be known.
fn command(line: &str) -> Command {
    let mut words = line.split(' ').map(|text| Word {
        text: text.to_owned(),
        known: !text.contains('$'),
    });
    Command {
        program: words.next().unwrap().text,
        args: words.collect(),
        ..Command::default()
    }
}

fn subject(world: &World, commands: Vec<Command>, unattended: bool) -> Rc<Subject> {
    Rc::new(Subject {
        invocation: Invocation {
            unattended,
            ..world.invocation("")
        },
        analysis: Analysis {
            commands,
            ..Analysis::default()
        },
        facts: Facts::new(
            &world.machine(),
            world.project.clone(),
            ExtraPaths::default(),
        ),
    })
}

fn picks(field: &str, value: Value, subject: &Subject, options: &Options) -> bool {
    let manifest = Manifest::of(&TestPack::new("widgets").with(field, value).wasm()).unwrap();
    !selectors::pick("widgets", &selectors::table(&manifest), subject, options).is_empty()
}

fn check(world: &World, commands: Vec<Command>, options: &Options) -> Vec<Finding> {
    packs::check(&subject(world, commands, false), &world.machine(), options)
}

#[test]
fn a_program_selector_needs_its_words_or_an_unknown_one() {
    let world = World::new();
    for (selector, line, expected) in [
        ("git push", "git -C repo push", true),
        ("git push", "git $VERB", true),
        ("git push", "git pull", false),
        ("git stash drop", "git stash list", false),
        ("aws delete-*", "aws s3api delete-bucket", true),
        ("mkfs.*", "mkfs.ext4", true),
        ("git", "gitk", false),
    ] {
        let subject = subject(&world, vec![command(line)], false);
        assert_eq!(
            picks("programs", json!([selector]), &subject, &Options::default()),
            expected,
            "{selector}: {line}"
        );
    }
}

#[test]
fn an_effect_selector_sees_the_commands_marks_too() {
    let mut effect = Effect::new(Class::Read, Target::Named("vault".to_owned()));
    effect.mark(Mark::Secret);
    let reader = Command {
        effects: vec![effect],
        marks: Mark::Remote.into(),
        ..command("reader")
    };
    let subject = subject(&World::new(), vec![reader], false);
    for (selector, expected) in [
        ("read secret remote", true),
        ("* secret", true),
        ("read forced", false),
        ("write", false),
    ] {
        assert_eq!(
            picks("effects", json!([selector]), &subject, &Options::default()),
            expected,
            "{selector}"
        );
    }
}

#[test]
fn a_rule_can_wait_for_a_setting_or_for_nobody_attending() {
    let world = World::new();
    let [attended, unattended] =
        [false, true].map(|unattended| subject(&world, vec![command("widget")], unattended));
    assert!(!picks(
        "only_unattended",
        json!(true),
        &attended,
        &Options::default()
    ));
    assert!(picks(
        "only_unattended",
        json!(true),
        &unattended,
        &Options::default()
    ));

    for (settings, expected) in [
        ("a.b = true", true),
        ("a.b = ['x']", true),
        ("a.b = false", false),
        ("a.b = []", false),
        ("", false),
    ] {
        let options = Options {
            settings: [("widgets".to_owned(), settings.parse().unwrap())].into(),
            ..Options::default()
        };
        assert_eq!(
            picks("only_if_set", json!("a.b"), &attended, &options),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn packs_and_rules_can_be_switched_off_or_required() {
    let world = World::new();
    let pack = TestPack::new("widgets");
    let requiring = |sha256: String| Options {
        required: vec![("widgets".to_owned(), sha256)],
        ..Options::default()
    };
    let this_build = requiring(signature::sha256(&pack.wasm()));
    let missing = check(&world, Vec::new(), &this_build);
    assert!(
        missing[0].verdict == Verdict::Deny && missing[0].safer.contains(&this_build.required[0].1)
    );

    Publisher::trusted(&world, "acme").install(&pack);
    assert_eq!(check(&world, Vec::new(), &this_build), []);
    assert!(
        check(&world, Vec::new(), &requiring("0".repeat(64)))[0]
            .reason
            .contains("another digest")
    );

    for (off, findings) in [
        ("widgets", 0),
        ("widgets/only", 0),
        ("widgets/other", 1),
        ("widget", 1),
    ] {
        let options = Options {
            switched_off: vec![off.to_owned()],
            ..Options::default()
        };
        assert_eq!(
            check(&world, vec![command("widget a")], &options).len(),
            findings,
            "{off}"
        );
    }
}

#[test]
fn thousands_of_findings_become_a_few() {
    let world = World::new();
    Publisher::trusted(&world, "acme").install(&TestPack::new("widgets"));
    assert_eq!(
        check(&world, vec![command("widget a"); 2000], &Options::default()).len(),
        1
    );

    let distinct = (0..2000)
        .map(|number| command(&format!("widget {number}")))
        .collect();
    let findings = check(&world, distinct, &Options::default());
    assert_eq!(findings.len(), 9);
    assert_eq!(
        (&*findings[8].rule, &*findings[8].reason),
        (
            "widgets/only",
            "has 1992 more commands that this rule objects to"
        )
    );
}
