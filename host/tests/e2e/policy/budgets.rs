//! `[budgets]`, on the meters of the bundled packs.

use guard::model::Verdict::{Allow, Ask, Deny, Warn};
use guard::policy::budgets;
use jiff::{SignedDuration, Timestamp};

use super::{PROJECT, USER, assert_all, assert_holds, configured, hook, json_lines, race};
use crate::agents::{FORBIDDEN, run};
use crate::support::World;

const PAID_CALL: &str = "curl https://api.openai.com/v1/responses --json '{}'";
const LAUNCH: &str = "aws ec2 run-instances --image-id ami-1";
const MESSAGE: &str = "aws sns publish --phone-number +15550100 --message hi";

fn spent(world: &World, meter: &str) -> u64 {
    json_lines(world, &["stats", "--json"])[0]["budgets"][meter]["spent"]
        .as_u64()
        .unwrap()
}

#[test]
fn within_a_budget_nobody_is_asked_and_past_it_the_call_is_denied() {
    let world = World::new();
    assert_all(&world, Ask, &[LAUNCH, MESSAGE]);
    world
        .write(
            USER,
            "[budgets]\ncloud-launches = 2\nmessages = 2\npaid-api-calls = 2",
        )
        .unwrap();
    for (call, within) in [(LAUNCH, Allow), (MESSAGE, Allow), (PAID_CALL, Warn)] {
        assert_eq!(
            [(); 3].map(|()| hook(&world, "claude", call).0),
            [within, within, Deny],
            "{call}"
        );
    }
    assert_holds(
        &hook(&world, "claude", LAUNCH).1,
        &["config/budget-spent", "budget of 2", "cloud-launches"],
    );
    assert_all(&world, Allow, &["aws ec2 describe-instances"]);
}

#[test]
fn the_count_is_exact_under_64_concurrent_calls() {
    let world = configured(USER, "budgets.cloud-launches = 40");
    let verdicts = race(&world, "claude", &[LAUNCH; 64]);
    let count = |wanted| {
        verdicts
            .iter()
            .filter(|&&verdict| verdict == wanted)
            .count()
    };
    assert_eq!(
        (count(Allow), count(Deny), spent(&world, "cloud-launches")),
        (40, 24, 40)
    );
}

#[test]
fn a_call_is_charged_once_and_a_denied_call_or_a_check_not_at_all() {
    let world = configured(
        USER,
        "danger_patterns = ['secret-plan']\n[budgets]\ncloud-launches = 5\nmessages = 0",
    );
    for denied in [FORBIDDEN, MESSAGE, "echo secret-plan"] {
        assert_eq!(
            hook(&world, "claude", &format!("{LAUNCH}; {denied}")).0,
            Deny
        );
    }
    assert_eq!(
        hook(&world, "codex", &format!("{LAUNCH}; git reset --hard")).0,
        Deny
    );
    assert_eq!(
        (
            run(&world, &["check", LAUNCH]).0,
            spent(&world, "cloud-launches")
        ),
        (0, 0)
    );
    assert_eq!(
        hook(&world, "claude", &format!("{LAUNCH}; {LAUNCH} --count 2")).0,
        Allow
    );
    assert_eq!(spent(&world, "cloud-launches"), 1);
}

#[test]
fn a_spent_budget_holds_even_if_the_rule_is_off() {
    assert_all(
        &configured(USER, "rules.egress = 'off'\nbudgets.cloud-launches = 0"),
        Deny,
        &[LAUNCH],
    );
}

#[test]
fn an_untrusted_project_can_lower_a_budget_but_not_raise_one_or_stop_the_asking() {
    let world = configured(PROJECT, "budgets.cloud-launches = 100");
    assert_all(&world, Ask, &[LAUNCH]);
    world.write(USER, "budgets.cloud-launches = 0").unwrap();
    assert_all(&world, Deny, &[LAUNCH]);
    world.write(USER, "budgets.cloud-launches = 100").unwrap();
    world.write(PROJECT, "budgets.cloud-launches = 0").unwrap();
    assert_all(&world, Deny, &[LAUNCH]);
}

#[test]
fn a_rule_of_the_config_can_name_a_meter() {
    let rule =
        "[[rule]]\nid = 'render'\nprogram = 'render-farm'\nverdict = 'ask'\nmeter = 'renders'";
    let world = configured(USER, &format!("budgets.renders = 1\n{rule}"));
    assert_eq!(
        [(); 2].map(|()| hook(&world, "claude", "render-farm go").0),
        [Allow, Deny]
    );
}

#[test]
fn a_new_day_starts_at_zero() {
    let world = configured(USER, "budgets.cloud-launches = 1");
    let yesterday = Timestamp::now() - SignedDuration::from_hours(24);
    assert_eq!(
        budgets::charge(&world.machine(), &[("cloud-launches".into(), 1)], yesterday),
        None
    );
    assert_eq!(hook(&world, "claude", LAUNCH).0, Allow);
}

#[test]
fn a_damaged_count_denies_and_names_its_file() {
    let world = configured(USER, "budgets.cloud-launches = 1");
    world.write(".local/state/guard/budgets.json", "{").unwrap();
    let (verdict, message) = hook(&world, "claude", LAUNCH);
    assert_holds(&message, &["budgets.json", "move it away"]);
    assert_eq!((verdict, hook(&world, "claude", "ls").0), (Deny, Allow));
}

#[test]
fn a_count_made_under_a_wrong_clock_is_dropped() {
    let world = configured(USER, "budgets.cloud-launches = 1");
    let years_ahead = Timestamp::now() + SignedDuration::from_hours(24 * 1000);
    assert_eq!(
        budgets::charge(
            &world.machine(),
            &[("cloud-launches".into(), 1)],
            years_ahead
        ),
        None
    );
    assert_eq!(
        [(); 2].map(|()| hook(&world, "claude", LAUNCH).0),
        [Allow, Deny]
    );
}
