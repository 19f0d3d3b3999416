//! Each bundle in force: its version and age, and what keeps it from being renewed.

use jiff::{SignedDuration, Timestamp};

use super::Check;
use super::time::{ago, left};
use crate::bundle::Standing;
use crate::system::Machine;

pub const SUBJECT: &str = "bundle";

const EXPIRY_NOTICE: SignedDuration = SignedDuration::from_hours(14 * 24);

pub fn examine(machine: &Machine) -> Vec<Check> {
    let mut checks = Vec::new();
    for bundle in Standing::of_all(machine) {
        checks.push(Check::ok(SUBJECT, describe(&bundle)));
        checks.extend(warnings(&bundle));
    }
    checks
}

pub fn describe(bundle: &Standing) -> String {
    let mut text = format!("{} {} ({})", bundle.name, bundle.version, bundle.scope);
    if let (Some(arrived), Some(checked)) = (bundle.arrived, bundle.checked) {
        text.push_str(&format!(
            " came {}, last synced {}",
            ago(arrived),
            ago(checked)
        ));
    }
    text
}

pub fn warnings(bundle: &Standing) -> Vec<Check> {
    let (name, flag) = (&bundle.name, bundle.scope.flag());
    let mut checks = Vec::new();
    if let Some(failure) = &bundle.failure {
        checks.push(Check::warning(
            SUBJECT,
            format!("a sync FAILED {}: {}", ago(failure.time), failure.cause),
            format!("To try again, run `guard sync{flag}`."),
        ));
    }
    if let Some(damage) = &bundle.damage {
        checks.push(Check::warning(
            SUBJECT,
            format!("a file of {name} is damaged: {damage}"),
            format!("Run `guard sync{flag}`."),
        ));
    }
    if bundle.source.is_none() {
        checks.push(Check::warning(
            SUBJECT,
            format!("the source of {name} is not on record"),
            format!("Run `guard sync{flag} SOURCE`."),
        ));
    }
    let now = Timestamp::now();
    if let Some(end) = bundle.keys_expire
        && end.duration_since(now) < EXPIRY_NOTICE
    {
        checks.push(if end <= now {
            Check::warning(
                SUBJECT,
                format!("the last key of {name} expired {}, so no new version can come", ago(end)),
                format!("Get a new key from its publisher, and run `guard sync{flag} --key FILE.pub --replace-key`."),
            )
        } else {
            Check::warning(
                SUBJECT,
                format!("the last key of {name} has {}", left(end)),
                "Its publisher must bring out a version that names a new key.",
            )
        });
    }
    checks
}
