//! Hands the host's `check` call to the right rule.

use crate::rule::Check;
use crate::{Command, Level, Rule, sys};

/// The part of a rule that is needed at run time. Docs and examples stay out of the pack's memory.
#[derive(Clone, Copy)]
pub struct Entry {
    id: &'static str,
    level: Level,
    check: Check,
}

pub const fn entries<const N: usize>(rules: &[Rule]) -> [Entry; N] {
    let mut entries = [Entry {
        id: "",
        level: Level::Deny,
        check: |_| None,
    }; N];
    let mut index = 0;
    while index < N {
        let Rule {
            id, level, check, ..
        } = rules[index];
        entries[index] = Entry { id, level, check };
        index += 1;
    }
    entries
}

pub fn check(entries: &[Entry], call: &sys::Invocation, rule: &str, command: &sys::Command) {
    for entry in entries.iter().filter(|entry| entry.id == rule) {
        if let Some(finding) = (entry.check)(&Command::new(call, command)) {
            let effect = finding.effect.as_ref().map(|effect| &effect.0);
            sys::report(
                finding.level.unwrap_or(entry.level),
                effect,
                finding.subject.as_deref(),
            );
        }
    }
}
