//! Redirections. Each one on a file is recorded as a command of its own, named `<`, `>` or `>>`.

use std::rc::Rc;

use brush_parser::ast::{
    IoFileRedirectKind as Kind, IoFileRedirectTarget as RedirectTarget, IoRedirect,
    ProcessSubstitutionKind, SubshellCommand,
};
use guard_base::model::Mark;

use super::words::Expanded;
use crate::analysis::disk::Entry;
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::walker::Walker;

const STANDARD_OUTPUT: i32 = 1;

/// The descriptor that bash gives to a first `<(…)`.
const FIRST_SUBSTITUTED: usize = 63;

/// Where standard output goes.
enum Sink<'a> {
    Nowhere,
    StandardError,
    Files(&'static str, Vec<Expanded>),
    Process(&'a SubshellCommand),
}

impl Walker<'_> {
    pub(super) fn redirected<'a>(
        &mut self,
        redirections: impl Iterator<Item = &'a IoRedirect>,
        mut scope: Scope,
        walk: impl FnOnce(&mut Self, Scope) -> Outcome,
    ) -> Outcome {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for redirection in redirections {
            let (descriptor, sink) = match redirection {
                IoRedirect::HereDocument(_, heredoc) => {
                    let body = &heredoc.doc.value;
                    inputs.push(if heredoc.requires_expansion {
                        self.heredoc(body, &mut scope).concat()
                    } else {
                        body.clone()
                    });
                    continue;
                }
                IoRedirect::HereString(_, word) => {
                    inputs.push(self.text(&word.value, &mut scope).join("\n") + "\n");
                    continue;
                }
                IoRedirect::File(_, Kind::Read, source) => {
                    inputs.push(self.read_from(source, &mut scope));
                    continue;
                }
                IoRedirect::File(_, Kind::DuplicateInput, _) => continue,
                IoRedirect::OutputAndError(word, appends) => (
                    STANDARD_OUTPUT,
                    self.files(if *appends { ">>" } else { ">" }, &word.value, &mut scope),
                ),
                IoRedirect::File(descriptor, kind, target) => (
                    descriptor.unwrap_or(STANDARD_OUTPUT),
                    self.sink(kind, target, &mut scope),
                ),
            };
            // A file is opened, and so emptied, even if nothing is written to it.
            let mut unused = None;
            if descriptor == STANDARD_OUTPUT {
                // zsh writes to every file that is named, and bash only to the last.
                if !scope.options.zsh {
                    unused = outputs.pop();
                }
                outputs.push(sink);
            } else {
                unused = Some(sink);
            }
            if let Some(sink) = unused {
                self.write_to(sink, "", &scope);
            }
        }

        let input = if scope.options.zsh && inputs.len() > 1 {
            Some(inputs.concat())
        } else {
            inputs.pop()
        };
        let fed = |walker: &mut Self, scope| match &input {
            Some(input) => walker.feed(input, |walker| walk(walker, scope)),
            None => walk(walker, scope),
        };
        if outputs.is_empty() {
            return fed(self, scope);
        }
        let before = scope.clone();
        let (outcome, text) = self.capture(|walker| fed(walker, scope));
        for sink in outputs {
            self.write_to(sink, &text, &before);
        }
        outcome
    }

    fn sink<'a>(&mut self, kind: &Kind, target: &'a RedirectTarget, scope: &mut Scope) -> Sink<'a> {
        match target {
            RedirectTarget::ProcessSubstitution(_, inner) => Sink::Process(inner),
            RedirectTarget::Fd(_) => Sink::StandardError,
            RedirectTarget::Duplicate(word)
                if word.value == "-" || word.value.parse::<u32>().is_ok() =>
            {
                Sink::StandardError
            }
            RedirectTarget::Filename(word) | RedirectTarget::Duplicate(word) => self.files(
                if matches!(kind, Kind::Append | Kind::ReadAndWrite) {
                    ">>"
                } else {
                    ">"
                },
                &word.value,
                scope,
            ),
        }
    }

    fn files<'a>(&mut self, operator: &'static str, word: &str, scope: &mut Scope) -> Sink<'a> {
        if word == "/dev/null" {
            Sink::Nowhere
        } else {
            Sink::Files(operator, self.expand(word, scope).concat())
        }
    }

    fn write_to(&mut self, sink: Sink, text: &str, scope: &Scope) {
        match sink {
            Sink::Nowhere => {}
            Sink::StandardError => self.flow(text, Mark::Shown),
            Sink::Files(operator, words) => {
                self.feed(text, |walker| walker.open(operator, &words, scope))
            }
            Sink::Process(inner) => self.feed(text, |walker| walker.inner_process(inner, scope)),
        }
    }

    fn read_from(&mut self, source: &RedirectTarget, scope: &mut Scope) -> String {
        match source {
            RedirectTarget::ProcessSubstitution(_, inner) => {
                self.capture(|walker| walker.inner_process(inner, scope)).1
            }
            RedirectTarget::Filename(word) if word.value != "/dev/null" => {
                let words = self.expand(&word.value, scope).concat();
                self.capture(|walker| walker.open("<", &words, scope)).1
            }
            _ => String::new(),
        }
    }

    fn open(&mut self, operator: &str, words: &[Expanded], scope: &Scope) {
        for word in words {
            self.program(
                &[&Expanded::quoted(operator.to_owned()), word],
                scope.clone(),
            );
        }
    }

    /// Walks `<(…)` or `>(…)`, and returns the name of the file that stands for it.
    pub(super) fn process_substitution(
        &mut self,
        kind: &ProcessSubstitutionKind,
        inner: &SubshellCommand,
        scope: &Scope,
    ) -> String {
        if matches!(kind, ProcessSubstitutionKind::Write) {
            // What gets written there is nearly always the command's own input, as with `tee`.
            self.inner_process(inner, scope);
            return "/dev/null".to_owned();
        }
        let ((), text) = self.capture(|walker| walker.inner_process(inner, scope));
        let name = format!(
            "/dev/fd/{}",
            FIRST_SUBSTITUTED + self.analysis.commands.len()
        );
        self.disk
            .set(name.clone().into(), Entry::File(Rc::new(text)));
        name
    }

    fn inner_process(&mut self, inner: &SubshellCommand, scope: &Scope) {
        self.subshell(scope.clone(), |walker, scope| {
            walker.list(&inner.list, scope)
        });
    }
}
