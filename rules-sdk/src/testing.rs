//! Runs a rule's check natively, on a command that the test describes, for quick unit tests.
//!
//! Nothing is analysed here. `guard pack test` runs a rule's examples through the real analysis
//! and the real sandbox.
//!
//! ```
//! use rules_sdk::testing::Sample;
//! use rules_sdk::{Class, Command, Finding, Level, Mark, Rule};
//!
//! const RULE: Rule = Rule::ask("tree-delete", |command: &Command| {
//!     command.effects_of(Class::Delete).find(|effect| effect.has(Mark::Recursive)).map(Finding::on)
//! });
//!
//! let sample = Sample::new("rm", &["-r", "/srv"]).effect(Class::Delete, "file", "/srv");
//! assert_eq!(sample.check(&RULE), None);
//!
//! let objection = sample.mark(Mark::Recursive).check(&RULE).unwrap();
//! assert_eq!((objection.level, objection.target.as_deref()), (Level::Ask, Some("/srv")));
//! ```

use crate::{Class, Command, Level, Mark, Rule, sys};

/// A made-up command to check a rule against.
#[derive(Default)]
#[must_use]
pub struct Sample {
    call: sys::Invocation,
}

/// What a rule found.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objection {
    /// How firmly it objects.
    pub level: Level,
    /// The target of the effect that it objects to, or else its subject.
    pub target: Option<String>,
}

impl Sample {
    /// A program with these arguments and no effects yet.
    pub fn new(program: &str, args: &[&str]) -> Self {
        let mut sample = Self::default();
        sample.call.command.program = program.to_owned();
        sample.call.command.arguments = args.iter().map(|&arg| arg.to_owned()).collect();
        sample
    }

    /// Adds an effect on a target of a kind: `file`, `remote-file`, `url` or `named`.
    pub fn effect(mut self, class: Class, kind: &'static str, target: &str) -> Self {
        let effect = sys::Effect {
            class,
            kind,
            target: target.to_owned(),
            details: sys::Details::default(),
        };
        self.call.command.effects.push(effect);
        self
    }

    /// Marks the last effect, or the command if it has none.
    pub fn mark(mut self, mark: Mark) -> Self {
        self.latest().marks.push(mark);
        self
    }

    /// Adds a fact to the last effect, or to the command if it has none.
    pub fn fact(mut self, name: &str, key: &str, value: &str) -> Self {
        self.latest().facts.push(sys::NotedFact {
            name: name.to_owned(),
            key: key.to_owned(),
            value: value.to_owned(),
        });
        self
    }

    /// Sets the command's standard input.
    pub fn input(mut self, text: &str) -> Self {
        self.call.command.input = Some(text.to_owned());
        self
    }

    /// Adds a value to one of the pack's settings.
    pub fn setting(mut self, key: &str, value: &str) -> Self {
        self.call.settings.push((key.to_owned(), value.to_owned()));
        self
    }

    /// Leaves nobody attending.
    pub fn unattended(mut self) -> Self {
        self.call.unattended = true;
        self
    }

    /// Runs the rule's check. Selectors play no part.
    pub fn check(&self, rule: &Rule) -> Option<Objection> {
        let finding = (rule.check)(&Command::new(&self.call, &self.call.command))?;
        let target = finding
            .effect
            .map(|effect| effect.target())
            .or(finding.subject);
        Some(Objection {
            level: finding.level.unwrap_or(rule.level),
            target,
        })
    }

    fn latest(&mut self) -> &mut sys::Details {
        let command = &mut self.call.command;
        match command.effects.last_mut() {
            Some(effect) => &mut effect.details,
            None => &mut command.details,
        }
    }
}
