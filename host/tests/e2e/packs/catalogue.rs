//! Packs and config files add programs and secret names to the catalogue.

use std::fs;

use guard::model::{Finding, Verdict};
use guard::packs::manifest::Contents;
use guard::packs::{self, Scope};
use guard::policy::allowances::{self, Allowance};
use jiff::{SignedDuration, Timestamp};
use rules_sdk::{Program, ProgramEffect};
use serde_json::{Value, json};

use super::publisher::{
    Publisher, flip_a_byte, installed_path, json_of, only_finding, refuses, succeeds,
};
use super::test_pack::TestPack;
use crate::policy::{USER, configured};
use crate::support::World;

const PERSIST: &str = "[program.persist]\nruns = { after_operands = 1 }\n";
const INDEX: &str = ".local/share/guard/packs/index.json";

fn purge_pack() -> TestPack {
    let purge = json!({
        "aliases": ["apurge"],
        "options": ["-r|--recursive", "--reason="],
        "effects": [{"class": "delete", "on": "operands", "recursive_with": "-r"}],
    });
    TestPack::of_entries("acme", json!({"acme-purge": purge}), &["*.acme-login"])
}

fn world_with(pack: &TestPack) -> World {
    let world = World::new();
    Publisher::trusted(&world, "acme").install(pack);
    world
}

fn rules(world: &World, text: &str) -> Vec<String> {
    let findings = world.judge(text).findings;
    findings.into_iter().map(|finding| finding.rule).collect()
}

fn explanation(world: &World, flags: &[&str], text: &str) -> String {
    let args = [&["check", "--explain"], flags, &["--", text]].concat();
    String::from_utf8(world.guard(&args).output().unwrap().stdout).unwrap()
}

#[test]
fn a_wrapper_in_the_config_no_longer_hides_its_command() {
    let world = configured(USER, PERSIST);
    let findings = world.judge("persist 3 rm -rf ~").findings;
    let denial = findings.iter().find(|finding| finding.is_floor()).unwrap();
    assert_eq!(denial.verdict, Verdict::Deny);
    assert!(denial.reason.ends_with("config.toml)"), "{denial:?}");
    world.assert_verdict(Verdict::Deny, "cd /tmp && nice /opt/bin/PERSIST 3 rm -rf ~");
    world.assert_verdict(Verdict::Allow, "persist 3 ls");
}

#[test]
fn the_bundled_rules_judge_a_tool_that_a_pack_describes() {
    let world = world_with(&purge_pack());
    assert!(only_finding(&world, "acme-purge -r ~").is_floor());
    assert_eq!(
        rules(&world, "apurge -r drafts"),
        rules(&world, "rm -r drafts")
    );
    let finding = only_finding(&world, "acme-purge -r drafts");
    assert!(finding.reason.ends_with("(according to the pack acme)"));
    world.assert_verdict(Verdict::Allow, "acme-purge -r --reason drafts build");
}

#[test]
fn an_added_secret_name_is_judged_like_a_built_in_one() {
    let world = world_with(&purge_pack());
    world
        .write("project/me.acme-login", "placeholder\n")
        .unwrap();
    let expected = rules(&world, "cat ~/.aws/credentials");
    assert!(!expected.is_empty());
    assert_eq!(rules(&world, "cat me.acme-login"), expected);
}

#[test]
fn an_added_secret_name_makes_no_file_a_safe_place_for_secrets() {
    let before = rules(&World::new(), "cp .env out.acme-login");
    assert!(!before.is_empty());
    assert_eq!(
        rules(&world_with(&purge_pack()), "cp .env out.acme-login"),
        before
    );
}

#[test]
fn a_finding_that_needs_no_entry_is_given_once_and_names_no_source() {
    let world = world_with(&purge_pack());
    assert_eq!(
        only_finding(&world, "acme-purge -r build; rm -r drafts"),
        only_finding(&world, "rm -r drafts")
    );
}

#[test]
fn one_pack_cannot_weaken_the_entry_of_another() {
    let world = world_with(&purge_pack());
    let harmless = json!({"acme-purge": {"effects": [{"class": "read", "on": "operands"}]}});
    let other = Publisher::trusted(&world, "other");
    for name in ["aaa", "zzz"] {
        other.install(&TestPack::of_entries(name, harmless.clone(), &[]));
    }
    world.assert_verdict(Verdict::Deny, "acme-purge -r ~");
}

#[test]
fn only_a_call_that_concerns_an_entry_is_judged_again() {
    let world = world_with(&purge_pack());
    world.write(USER, PERSIST).unwrap();
    for (text, count) in [
        ("ls; cat README.md", 1),
        ("apurge x", 2),
        ("persist 1 ls; apurge x", 3),
    ] {
        let (_, passes) =
            guard::engine::judge_with_passes(world.invocation(text), &world.machine());
        assert_eq!(passes.len(), count, "{text}");
    }
}

#[test]
fn an_allowance_covers_an_added_effect_only_where_it_was_given() {
    let world = world_with(&purge_pack());
    world
        .write("other/drafts/plan.md", "placeholder\n")
        .unwrap();
    let now = Timestamp::now();
    let allowance = Allowance {
        rule: only_finding(&world, "acme-purge -r drafts").rule,
        project: Some(world.project.clone()),
        expires: now + SignedDuration::from_hours(1),
    };
    allowances::grant(&world.machine(), allowance, now).unwrap();
    world.assert_verdict(Verdict::Allow, "acme-purge -r drafts");
    world.assert_verdict(Verdict::Ask, "rm -r drafts; acme-purge -r ../other/drafts");
}

#[test]
fn the_explanation_says_where_an_entry_came_from() {
    let world = world_with(&purge_pack());
    let text = explanation(&world, &[], "apurge -r drafts");
    assert!(
        text.contains("with acme-purge from the pack acme:"),
        "{text}"
    );
    let report: Value =
        serde_json::from_str(&explanation(&world, &["--json"], "apurge -r drafts")).unwrap();
    assert_eq!(report["added"][0]["source"], "the pack acme");
    assert_eq!(
        report["added"][0]["commands"][0]["effects"][0]["class"],
        "delete"
    );
}

#[test]
fn installing_and_showing_a_pack_lists_its_entries() {
    let world = World::new();
    let path = Publisher::trusted(&world, "acme").publish(&purge_pack());
    for output in [
        succeeds(&world, &["pack", "install", &path]),
        succeeds(&world, &["pack", "show", "acme"]),
    ] {
        for part in ["program acme-purge", "apurge", "delete", "*.acme-login"] {
            assert!(output.contains(part), "{part} in {output}");
        }
    }
    let report = json_of(&world, &["pack", "show", "acme", "--json"]);
    assert_eq!(
        report["programs"]["acme-purge"]["aliases"],
        json!(["apurge"])
    );
    let shimmed = packs::programs(&world.machine()).unwrap();
    assert!(shimmed.contains(&"apurge".to_owned()));
}

#[test]
fn the_index_has_the_new_format_only_while_a_pack_has_entries() {
    let world = world_with(&purge_pack());
    let index = || fs::read_to_string(world.home.join(INDEX)).unwrap();
    assert!(index().starts_with(r#"{"format":2,"#));
    succeeds(&world, &["pack", "remove", "acme"]);
    assert!(index().starts_with(r#"{"format":1,"#));
}

#[test]
fn an_altered_pack_of_entries_denies() {
    let world = world_with(&purge_pack());
    flip_a_byte(installed_path(&world, "acme"));
    assert_eq!(rules(&world, "acme-purge x"), ["guard/broken-pack"]);
}

#[test]
fn a_pack_cannot_say_what_only_guard_may() {
    let world = World::new();
    let acme = Publisher::trusted(&world, "acme");
    let refuse =
        |pack: &TestPack, cause| refuses(&world, &["pack", "install", &acme.publish(pack)], cause);
    for (programs, cause) in [
        (json!({"tool": {"handler": "git"}}), "only guard's own"),
        (json!({"tool": {"shim": "always"}}), "only guard's own"),
        (
            json!({"tool": {"subcommand": {"x": {"single_files": true}}}}),
            "only guard's own",
        ),
        (json!({"*": {}}), "not a program's name"),
        (json!({"tool": {"runs": {}}}), "exactly one of"),
        (
            json!({"tool": {"aliases": vec!["x"; 257]}}),
            "more than 256",
        ),
        (json!({}), "needs a rule, a program or a secret name"),
    ] {
        refuse(&TestPack::of_entries("acme", programs, &[]), cause);
    }
    let mut pack = purge_pack();
    pack.manifest["format"] = json!(1);
    refuse(&pack, "must have format 2");
    pack.manifest["format"] = json!(3);
    refuse(&pack, "upgrade guard");
    let lift = json!({"rule": "git/unattended", "subjects": ["push"]});
    refuse(
        &TestPack::new("acme").with("grant_also_lifts", lift),
        "not another rule of this pack",
    );
}

#[test]
fn guard_reads_the_entries_that_the_sdk_writes() {
    const PROGRAMS: &[Program] = &[Program::new("tool").aliases(&["t"]).exact().subcommands(&[
        Program::new("drop").effects(&[ProgramEffect::delete("operands")
            .recursive()
            .forced_with("-f")]),
        Program::new("on").runs_after("--").remote_operand(12),
    ])];
    let contents = rules_sdk::manifest::Contents {
        rules: &[],
        programs: PROGRAMS,
        secret_names: &["*.x"],
    };
    let written = rules_sdk::manifest::write_contents::<2000>("acme", "1.0.0", "", contents);
    let mut pack = TestPack::new("acme");
    pack.manifest = serde_json::from_slice(&written.bytes[..written.length]).unwrap();

    let additions = Contents::of(&pack.wasm()).unwrap().additions;
    let subcommands = json!({
        "drop": {"effects": [{"class": "delete", "on": "operands", "recursive": true, "forced_with": "-f"}]},
        "on": {"runs": {"after": "--", "remote_operand": 12}},
    });
    let expected =
        json!({"tool": {"aliases": ["t"], "syntax": "exact", "subcommand": subcommands}});
    assert_eq!(json!(additions.programs), expected);
    assert_eq!(additions.secret_names, ["*.x"]);
}

#[test]
fn a_selector_picks_a_program_by_its_main_name() {
    let world = world_with(&TestPack::new("widgets").with("programs", json!(["widget", "rm"])));
    assert_eq!(rules(&world, "unlink missing"), ["widgets/only"]);
}

#[test]
fn a_grant_lifts_a_broader_rule_only_as_every_pack_of_that_name_declares() {
    let plain = TestPack::new("widgets");
    let mut narrower = plain.manifest["rules"][0].clone();
    narrower["id"] = json!("narrower");
    narrower["grant_also_lifts"] = json!({"rule": "only", "subjects": ["a"]});
    let mut declaring = plain.clone();
    declaring.manifest["rules"]
        .as_array_mut()
        .unwrap()
        .push(narrower);

    let world = world_with(&declaring);
    let lifters = |subject: &str| {
        let mut finding = Finding::new("widgets/only", Verdict::Deny, "", "");
        finding.target = Some(subject.to_owned());
        packs::rules_whose_grant_lifts(&finding, &world.machine())
    };
    assert_eq!(lifters("a"), ["widgets/narrower"]);
    assert!(lifters("b").is_empty());

    let root = Publisher::stranger(&world, "root").trusted_by(Scope::System);
    root.install_for(Scope::System, &plain).unwrap();
    assert!(lifters("a").is_empty());
}
