//! What `guard config check` says of settings that do nothing.

use serde_json::json;

use super::{PROJECT, SYSTEM, USER, assert_holds, configured};
use crate::agents::succeed;
use crate::packs::publisher::Publisher;
use crate::packs::test_pack::TestPack;
use crate::support::World;

fn with_widgets() -> World {
    let world = World::new();
    let settings = "environments = ['a']\nlimits.daily = 1";
    // Stands for a pack whose code makes up keys below `hosts.`.
    let pack = TestPack::new("widgets").with("doc", json!("Reads hosts.{name}."));
    let pack = pack.with("example_settings", json!(settings));
    Publisher::trusted(&world, "acme").install(&pack);
    world
}

#[test]
fn each_is_reported_and_the_check_still_passes() {
    let cases = [
        ("rules.'*' = 'deny'", "takes no wildcards"),
        ("rules.zzz = 'deny'", "no pack of that name"),
        ("packs.zzz.a = 1", "no pack of that name"),
        (
            "packs.widgets.environment = ['a']",
            "did you mean `environments`?",
        ),
        (
            "packs.widgets.limts.daily = 2",
            "did you mean `limits.daily`?",
        ),
        ("packs.widgets.colour = 'red'", "packs.widgets.colour in "),
        ("rule = [{id = 'a', connects_to = []}]", "names no host"),
        (
            "rule = [{id = 'a', program = 'a', during = []}]",
            "yet to end",
        ),
        (
            "rule = [{id = 'a', program = 'a', during = [{from = 2001-01-01T00:00:00Z, until = 2001-02-01T00:00:00Z}]}]",
            "yet to end",
        ),
        ("budgets.zzz = 3", "no rule counts on that meter"),
        ("rules.git = 'shadow'", "guard config trust"),
        ("rules.'widgets/only' = 'ask'", "a stricter level holds"),
        ("mcp.'crm/*' = 'read'", "could only relax"),
        (
            "egress = {allow = ['a.example'], deny = ['*.example']}",
            "deny beats allow",
        ),
    ];
    let world = with_widgets();
    for (config, why) in cases {
        world.write(PROJECT, config).unwrap();
        let report = succeed(&world, &["config", "check"]);
        assert_holds(&report, &[why]);
        assert_eq!(report.matches("ignored: ").count(), 1, "{report}");
    }
}

#[test]
fn settings_that_work_are_not_reported() {
    let world = with_widgets();
    let config = "rules = {git = 'shadow', widgets = 'ask'}\nbudgets.messages = 3\n\
        packs.widgets = {environments = ['b'], limits.daily = 9, hosts.any = 1}";
    world.write(USER, config).unwrap();
    world.write(PROJECT, "rules.widgets = 'deny'").unwrap();
    let report = succeed(&world, &["config", "check"]);
    assert!(!report.contains("ignored"), "{report}");
}

#[test]
fn a_level_below_a_locked_one_is_reported() {
    let world = configured(SYSTEM, "locked = true\nrules.git = 'deny'");
    world.write(USER, "rules.git = 'ask'").unwrap();
    let machine = world.machine();
    let policy = guard::policy::FullPolicy::load(&machine, &world.project, false);
    let idle = policy.idle_settings(&machine);
    let keys: Vec<_> = idle.iter().map(|setting| setting.key.as_str()).collect();
    assert_eq!(keys, ["rules.\"git\""]);
}
