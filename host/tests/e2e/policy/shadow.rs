//! The level `shadow`.

use guard::audit::{self, Log};
use guard::engine::{self, Asking};
use guard::model::Verdict::{self, Allow, Ask, Deny};
use serde_json::json;

use super::{
    PROJECT, PUSH, PUSH_RULE, SYSTEM, USER, assert_all, assert_holds, configured, hook, json_lines,
};
use crate::agents::{FORBIDDEN, run, succeed};
use crate::packs::publisher::Publisher;
use crate::packs::test_pack::TestPack;
use crate::support::World;

const PUSH_IN_SHADOW: &str = "rules.'git/force-push' = 'shadow'";
const OWN_RULE: &str = "[[rule]]\nid = 'no-deploy'\nprogram = 'deploy'\n";

/// The call's verdict, and the rules that its line of the log has in shadow.
fn decide(world: &World, call: &str) -> (Verdict, String) {
    let machine = world.machine();
    let decision = engine::decide(world.invocation(call), &machine, Asking::Possible);
    let mut latest = audit::latest_entries(&Log::new(&machine), None).unwrap();
    let shadow = latest.next().unwrap().unwrap().shadow;
    let rules: Vec<_> = shadow.into_iter().map(|it| it.rule).collect();
    (decision.verdict(), rules.join(" "))
}

#[test]
fn a_rule_in_shadow_says_nothing_and_is_logged_and_counted() {
    let world = configured(USER, PUSH_IN_SHADOW);
    for call in [PUSH, "ls", PUSH] {
        assert_eq!(hook(&world, "claude", call), (Allow, String::new()));
    }
    assert_eq!(hook(&world, "claude", "git reset --hard").0, Ask);

    let records = json_lines(&world, &["log", "--json", "--rule", PUSH_RULE]);
    assert_eq!(records.len(), 2);
    let (record, shadow) = (&records[0], &records[0]["shadow"][0]);
    assert_eq!(
        json!([record["verdict"], record["rules"], shadow["verdict"]]),
        json!(["allow", [], "ask"])
    );
    assert_eq!(
        json_lines(&world, &["stats", "--json"])[0]["shadow"],
        json!({PUSH_RULE: {"ask": 2}})
    );
    let screens = [
        ("log", "git/force-push (in shadow, would ask): "),
        ("stats", "In shadow\n        2  git/force-push would ask"),
        (
            "replay --log",
            "In shadow:\n      2  git/force-push would ask",
        ),
        ("rules", "In shadow: force-push"),
        ("rules git", "git/force-push (ask, in shadow)"),
        ("status", "the rule git/force-push is in shadow"),
        ("doctor", "the rule git/force-push is in shadow"),
        ("config show", r#"rules."git/force-push" = "shadow""#),
    ];
    for (command, words) in screens {
        let args: Vec<_> = command.split(' ').collect();
        assert_holds(&run(&world, &args).1, &[words]);
    }
}

#[test]
fn shadow_relaxes_exactly_where_off_does() {
    let locked = "locked = true\nrules.git = 'ask'";
    let cases = [
        (SYSTEM, "", "", Allow),
        (USER, "", "", Allow),
        (PROJECT, "", "", Ask),
        (USER, "strict = true\n", "", Ask),
        (USER, "", locked, Ask),
    ];
    for (file, before, system, verdict) in cases {
        for level in ["off", "shadow"] {
            let world = configured(SYSTEM, system);
            let config = format!("{before}rules.git = '{level}'");
            world.write(file, &config).unwrap();
            let is_logged = level == "shadow" && verdict == Allow;
            let logged = if is_logged { PUSH_RULE } else { "" };
            assert_eq!(
                decide(&world, PUSH),
                (verdict, logged.to_owned()),
                "{file}: {config}"
            );
        }
    }
    let world = configured(USER, "rules = {git = 'shadow', floor = 'shadow'}");
    assert_eq!(run(&world, &["check", "--unattended", PUSH]).0, 1);
    assert_all(&world, Deny, &[FORBIDDEN]);
}

#[test]
fn off_ends_a_trial_unless_the_trial_is_locked() {
    let world = configured(SYSTEM, PUSH_IN_SHADOW);
    world.write(USER, "rules.git = 'off'").unwrap();
    assert_eq!(decide(&world, PUSH), (Allow, String::new()));
    let locked = format!("locked = true\n{PUSH_IN_SHADOW}");
    world.write(SYSTEM, &locked).unwrap();
    assert_eq!(decide(&world, PUSH), (Allow, PUSH_RULE.to_owned()));
}

#[test]
fn a_packs_rule_may_be_in_shadow_before_it_arrives() {
    let world = configured(USER, "rules.'widgets/newer' = 'shadow'");
    let publisher = Publisher::trusted(&world, "acme");
    publisher.install(&TestPack::new("widgets"));
    assert_all(&world, Allow, &["ls"]);
    assert_holds(&succeed(&world, &["config", "check"]), &["no such rule"]);

    let newer = TestPack::new("widgets").with("id", json!("newer"));
    publisher.install(&newer.version("1.1.0"));
    assert_eq!(
        decide(&world, "widget a"),
        (Allow, "widgets/newer".to_owned())
    );
    succeed(&world, &["check", "--unattended", "widget a"]);
}

#[test]
fn any_file_tries_a_rule_of_its_own() {
    let cases = [
        ("config/no-deploy", OWN_RULE, "deploy"),
        (
            "config/danger-pattern",
            "danger_patterns = ['deploy']",
            "deploy",
        ),
        (
            "config/protected-path",
            "paths.protected = ['a']",
            "touch a",
        ),
        (
            "config/unlisted-host",
            "egress.allow = []",
            "curl https://a.example",
        ),
    ];
    for (rule, stated, call) in cases {
        let config = format!("rules.'{rule}' = 'shadow'\n{stated}");
        let world = configured(PROJECT, &config);
        assert_eq!(decide(&world, call), (Allow, rule.to_owned()));

        world.write(USER, stated).unwrap();
        assert!(decide(&world, call).0 >= Ask, "{rule}");

        let only_the_level = format!("rules.'{rule}' = 'shadow'");
        world.write(PROJECT, &only_the_level).unwrap();
        assert!(decide(&world, call).0 >= Ask, "{rule}");
        assert_holds(
            &succeed(&world, &["config", "check"]),
            &["only in a file that states it"],
        );
    }
}

#[test]
fn a_trial_stays_a_trial_beside_another_files_rule_of_the_same_name() {
    let conditional = "[[rule]]\nid = 'own'\nconnects_to = ['NAME.example']";
    let cases = [
        ("danger-pattern", "danger_patterns = ['NAME']", "echo NAME"),
        ("protected-path", "paths.protected = ['NAME']", "touch NAME"),
        ("own", "[[rule]]\nid = 'own'\nprogram = 'NAME'", "NAME"),
        ("own", conditional, "curl https://NAME.example"),
        (
            "denied-host",
            "egress.deny = ['NAME.example']",
            "curl https://NAME.example",
        ),
    ];
    for (id, stated, call) in cases {
        let rule = format!("config/{id}");
        let tried = stated.replace("NAME", "tried");
        let config = format!("locked = true\nrules.'{rule}' = 'shadow'\n{tried}");
        let world = configured(SYSTEM, &config);
        world.write(USER, &stated.replace("NAME", "kept")).unwrap();
        let outcome = |name| decide(&world, &call.replace("NAME", name));
        assert_eq!(outcome("tried"), (Allow, rule));
        assert_eq!(outcome("kept"), (Deny, String::new()), "{id}");
    }
}

#[test]
fn a_tried_allow_list_leaves_the_users_own_as_it_is() {
    let rule = "config/unlisted-host";
    let config = format!("rules.'{rule}' = 'shadow'\negress.allow = ['tried.example']");
    let world = configured(PROJECT, &config);
    world.write(USER, "egress.allow = ['own.example']").unwrap();
    let outcome = |host| decide(&world, &format!("curl https://{host}.example"));
    assert_eq!(outcome("own"), (Allow, rule.to_owned()));
    assert_eq!(outcome("tried"), (Ask, String::new()));
    assert_holds(
        &succeed(&world, &["config", "show"]),
        &["own.example", "tried.example", "in shadow"],
    );
}

#[test]
fn taking_a_rules_id_does_not_put_it_in_shadow() {
    let cases = [
        ("danger-pattern", "deploy", Deny),
        ("project-file", "echo > .guard/config.toml", Ask),
    ];
    for (id, call, verdict) in cases {
        let world = configured(USER, "danger_patterns = ['deploy']");
        let config =
            format!("rules.'config/{id}' = 'shadow'\n[[rule]]\nid = '{id}'\nprogram = 'x'");
        world.write(PROJECT, &config).unwrap();
        let decision = world.judge(call);
        assert_eq!(decision.verdict(), verdict);
        let rule = format!("config/{id}");
        assert!(decision.findings.iter().any(|it| it.rule == rule), "{id}");
    }
}

#[test]
fn shadow_in_the_wrong_place_or_spelling_is_told_the_right_one() {
    let cases = [
        (
            format!("{OWN_RULE}verdict = 'shadow'"),
            "only [rules] takes it",
        ),
        (
            "\nrules.git = 'shadw'".to_owned(),
            ":2: unknown value `shadw`; did you mean `shadow`?",
        ),
    ];
    for (config, advice) in cases {
        assert_holds(
            &run(&configured(USER, &config), &["config", "check"]).1,
            &[advice],
        );
    }
}
