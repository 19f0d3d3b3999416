//! What is never right for an agent. Nothing lifts these denials.

mod block_device;
mod fork_bomb;
mod guard_command;
mod guard_files;
mod guard_hook;
mod guard_package;
mod managed_hook;
mod reach;
mod wipe;

use guard_base::model::{Analysis, Command, Effect, Fact, FileTarget, Finding, Mark, Verdict};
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

const LONGEST_MESSAGE: usize = 400;

/// How a call breaks a rule.
struct Breach {
    reason: String,
    target: String,
}

/// One denial settles the call, so only the first is reported.
pub fn check(analysis: &Analysis, machine: &Machine) -> Option<Finding> {
    let safe = |text: &str| printable(&redact(text), LONGEST_MESSAGE);
    for rule in RULES {
        if let Some(Breach { reason, target }) = (rule.check)(analysis, machine) {
            return Some(Finding {
                target: Some(safe(&target)),
                ..Finding::new(rule.id, Verdict::Deny, safe(&reason), rule.safer)
            });
        }
    }
    None
}

impl Breach {
    /// "would {verb} {target}, {what}", and the variable that must be empty for it to happen.
    fn of(effect: &Effect, verb: &str, what: &str) -> Self {
        let target = effect.target.to_string();
        let mut reason = format!("would {verb} {target}, {what}");
        if let Some(name) = effect.noted(Fact::Unassigned) {
            reason += &format!(", because {name} is set nowhere and so is empty");
        }
        Self { reason, target }
    }
}

/// The effects on this machine's files that the floor judges. An effect that happens only if a variable is
/// empty counts if the submitted text never assigns that variable. Packs ask about the others.
fn file_effects(analysis: &Analysis) -> impl Iterator<Item = (&Command, &Effect, &FileTarget)> {
    analysis.effects().filter_map(|(command, effect)| {
        if effect.marks.has(Mark::IfEmpty) && effect.noted(Fact::Unassigned).is_none() {
            return None;
        }
        Some((command, effect, effect.file()?))
    })
}
