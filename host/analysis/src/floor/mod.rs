//! What is never right for an agent. Nothing lifts these denials.

mod block_device;
mod fork_bomb;
mod guard_command;
mod guard_files;
mod guard_hook;
mod reach;
mod wipe;

use guard_base::model::{Analysis, Command, Effect, FileTarget, Finding, Mark, Verdict};
use guard_base::system::Machine;
use guard_base::system::text::printable;

pub use self::reach::brings;
use crate::facts::secrets::redact;

/// A rule that is compiled into the host.
pub struct Rule {
    pub id: &'static str,
    pub doc: &'static str,
    pub safer: &'static str,
    pub fires: &'static [&'static str],
    pub passes: &'static [&'static str],
    check: fn(&Analysis, &Machine) -> Option<Breach>,
}

pub const RULES: &[Rule] = &[
    wipe::RULE,
    block_device::RULE,
    fork_bomb::RULE,
    guard_files::RULE,
    guard_hook::RULE,
    guard_command::RULE,
];

struct Breach {
    reason: String,
    target: String,
}

/// One denial settles the call, so only the first is reported.
pub fn check(analysis: &Analysis, machine: &Machine) -> Option<Finding> {
    let safe = |text: &str| printable(&redact(text), 400);
    let finding = |rule: &Rule| {
        let Breach { reason, target } = (rule.check)(analysis, machine)?;
        Some(Finding {
            target: Some(safe(&target)),
            ..Finding::new(rule.id, Verdict::Deny, safe(&reason), rule.safer)
        })
    };
    RULES.iter().find_map(finding)
}

impl Breach {
    /// "would {verb} {target}, {what}", with the empty variable that it takes.
    fn of(effect: &Effect, verb: &str, what: &str) -> Self {
        let condition = effect
            .noted("unassigned")
            .map(|name| format!(", because {name} is set nowhere and so is empty"));
        let target = effect.target.to_string();
        Self {
            reason: format!(
                "would {verb} {target}, {what}{}",
                condition.unwrap_or_default()
            ),
            target,
        }
    }
}

/// The effects on this machine's files that the floor judges. Of the readings in which a value is
/// empty, it takes only those of a variable that the submitted text never assigns; packs ask about the rest.
fn file_effects(analysis: &Analysis) -> impl Iterator<Item = (&Command, &Effect, &FileTarget)> {
    let is_sure_enough =
        |effect: &Effect| !effect.marks.has(Mark::IfEmpty) || effect.noted("unassigned").is_some();
    analysis.effects().filter_map(move |(command, effect)| {
        Some((
            command,
            effect,
            effect.file().filter(|_| is_sure_enough(effect))?,
        ))
    })
}
