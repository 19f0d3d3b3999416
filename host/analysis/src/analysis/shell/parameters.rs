//! `$name` and `${…}`.

use brush_parser::word::{Parameter, ParameterExpr as Expr, ParameterTestType, SpecialParameter};

use super::words::{Alternatives, Expanded, Piece};
use crate::analysis::scope::Scope;
use crate::analysis::unknown::{self, Empty, Shape, Unknown, is_known};
use crate::analysis::variables::Value;
use crate::analysis::walker::Walker;

/// Whether a value passes the test of `${name:-…}` and its like.
#[derive(PartialEq)]
enum Presence {
    Present,
    Absent,
    /// Set nowhere that we can see, so most likely absent.
    Unseen,
    Either,
}

impl Walker<'_> {
    pub(super) fn parameter(
        &mut self,
        expression: &Expr,
        quoted: bool,
        scope: &mut Scope,
    ) -> Alternatives {
        let values = match expression {
            Expr::Parameter {
                parameter,
                indirect,
            } => self.values(parameter, *indirect, scope),
            Expr::UseDefaultValues {
                parameter,
                indirect,
                test_type,
                default_value,
            }
            | Expr::AssignDefaultValues {
                parameter,
                indirect,
                test_type,
                default_value,
            } => {
                let (present, may_be_absent) =
                    self.present_values(parameter, *indirect, test_type, false, scope);
                let mut words: Vec<_> = present
                    .iter()
                    .map(|value| spread(value, parameter, quoted))
                    .collect();
                if may_be_absent {
                    words.extend(self.operand(default_value, quoted, scope));
                }
                if let (Expr::AssignDefaultValues { .. }, Parameter::Named(name)) =
                    (expression, parameter)
                {
                    scope.assign(
                        name,
                        words.iter().map(|word| [word.text()].into()).collect(),
                    );
                }
                return words;
            }
            Expr::IndicateErrorIfNullOrUnset {
                parameter,
                indirect,
                test_type,
                ..
            } => {
                let (present, _) =
                    self.present_values(parameter, *indirect, test_type, true, scope);
                if let Parameter::Named(name) = parameter
                    && !*indirect
                    && !present.is_empty()
                {
                    scope.assign(name, present.clone());
                }
                present
            }
            Expr::UseAlternativeValue {
                parameter,
                indirect,
                test_type,
                alternative_value,
            } => {
                let (present, may_be_absent) =
                    self.present_values(parameter, *indirect, test_type, true, scope);
                let mut words = if present.is_empty() {
                    Vec::new()
                } else {
                    self.operand(alternative_value, quoted, scope)
                };
                if may_be_absent {
                    words.push(Expanded::value(String::new(), quoted));
                }
                return words;
            }
            Expr::ParameterLength {
                parameter,
                indirect,
            } => {
                let values = self.values(parameter, *indirect, scope);
                values
                    .iter()
                    .map(|value| [self.length(value, is_list(parameter))].into())
                    .collect()
            }
            _ => return self.edited(expression, quoted, scope),
        };
        let (Expr::Parameter { parameter, .. }
        | Expr::IndicateErrorIfNullOrUnset { parameter, .. }) = expression
        else {
            return values
                .iter()
                .map(|value| Expanded::value(value.concat(), quoted))
                .collect();
        };
        let ends_the_shell =
            |value: &&Value| value.is_empty() && scope.options.nounset && !is_list(parameter);
        values
            .iter()
            .filter(|value| !ends_the_shell(value))
            .map(|value| spread(value, parameter, quoted))
            .collect()
    }

    fn operand(&mut self, word: &Option<String>, quoted: bool, scope: &mut Scope) -> Alternatives {
        let mut words = self.word(word.as_deref().unwrap_or_default(), quoted, scope);
        for word in &mut words {
            word.has_variable = true;
            for piece in &mut word.pieces {
                if let Piece::Bare(text) = piece {
                    *piece = Piece::Loose(std::mem::take(text));
                }
            }
        }
        words
    }

    pub(super) fn values(
        &mut self,
        parameter: &Parameter,
        indirect: bool,
        scope: &mut Scope,
    ) -> Vec<Value> {
        let element = |values: Vec<Value>, index: usize| {
            values
                .iter()
                .map(|value| value.get(index).cloned().into_iter().collect())
                .collect()
        };
        let values: Vec<Value> = match parameter {
            Parameter::Named(name) => element(self.lookup(name, scope), 0),
            Parameter::NamedWithAllIndices { name, .. } => self.lookup(name, scope),
            Parameter::NamedWithIndex { name, index } => {
                match self.text(index, scope).concat().parse() {
                    Ok(index) => element(self.lookup(name, scope), index),
                    Err(_) => self
                        .lookup(name, scope)
                        .concat()
                        .into_iter()
                        .map(|element| [element].into())
                        .collect(),
                }
            }
            Parameter::Positional(0) | Parameter::Special(SpecialParameter::ShellName) => {
                self.lookup("0", scope)
            }
            Parameter::Positional(position) => {
                element(self.lookup("@", scope), *position as usize - 1)
            }
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => {
                self.lookup("@", scope)
            }
            Parameter::Special(SpecialParameter::PositionalParameterCount) => self
                .lookup("@", scope)
                .iter()
                .map(|value| [self.length(value, true)].into())
                .collect(),
            Parameter::Special(special) => {
                vec![[self.unknown(Unknown::new(format!("${special}"), Empty::Never))].into()]
            }
        };
        if !indirect {
            return values;
        }
        let mut targets = Vec::new();
        for name in values {
            let name = self.unknowns.show(&name.concat());
            targets.extend(self.lookup(&name, scope));
        }
        targets
    }

    pub(super) fn length(&mut self, value: &Value, of_list: bool) -> String {
        if !value.iter().all(|text| is_known(text)) {
            self.unknown(Unknown::new("N", Empty::Never))
        } else if of_list {
            value.len().to_string()
        } else {
            value.concat().chars().count().to_string()
        }
    }

    /// The values that pass the test, now known not to be empty, and whether any may fail it.
    fn present_values(
        &mut self,
        parameter: &Parameter,
        indirect: bool,
        test: &ParameterTestType,
        keep_unseen: bool,
        scope: &mut Scope,
    ) -> (Vec<Value>, bool) {
        let rejects_empty = matches!(test, ParameterTestType::UnsetOrNull);
        let values = self.values(parameter, indirect, scope);
        self.present_among(values, rejects_empty, keep_unseen, scope)
    }

    pub(super) fn present_among(
        &mut self,
        values: Vec<Value>,
        rejects_empty: bool,
        keep_unseen: bool,
        scope: &Scope,
    ) -> (Vec<Value>, bool) {
        let (mut present, mut may_be_absent) = (Vec::new(), false);
        for value in values {
            let text = value.concat();
            let is_unseen = self
                .unknowns
                .sole(&text)
                .is_some_and(|unknown| unknown.empty == Empty::Unset);
            let presence = match self.emptiness(&text, scope) {
                _ if value.is_empty() || (rejects_empty && text.is_empty()) => Presence::Absent,
                _ if is_unseen
                    && !unknown::parts(&text).all(|part| scope.filled.contains(&part)) =>
                {
                    Presence::Unseen
                }
                Empty::Possibly if rejects_empty => Presence::Either,
                _ => Presence::Present,
            };
            may_be_absent |= presence != Presence::Present;
            let is_secret = matches!(
                self.unknowns.sole(&text).map(|unknown| &unknown.shape),
                Some(Shape::SecretVariable)
            );
            match presence {
                Presence::Present => present.push(value),
                Presence::Absent => {}
                Presence::Unseen if !keep_unseen && !is_secret => {}
                Presence::Unseen | Presence::Either => {
                    present.push([self.never_empty(&text)].into())
                }
            }
        }
        (present, may_be_absent)
    }

    fn never_empty(&mut self, text: &str) -> String {
        match self.unknowns.sole(text).cloned() {
            Some(unknown) => self.unknown(Unknown {
                empty: Empty::Never,
                ..unknown
            }),
            None => self.derived(text, Empty::Never, text),
        }
    }
}

pub(super) fn is_list(parameter: &Parameter) -> bool {
    matches!(
        parameter,
        Parameter::NamedWithAllIndices { .. }
            | Parameter::Special(SpecialParameter::AllPositionalParameters { .. })
    )
}

/// A value as a word. `"$@"` keeps its elements apart.
pub(super) fn spread(value: &Value, parameter: &Parameter, quoted: bool) -> Expanded {
    let stays_apart = matches!(
        parameter,
        Parameter::NamedWithAllIndices {
            concatenate: false,
            ..
        } | Parameter::Special(SpecialParameter::AllPositionalParameters { concatenate: false })
    );
    if !(quoted && stays_apart) {
        return Expanded::value(value.join(" "), quoted);
    }
    let pieces = value
        .iter()
        .flat_map(|element| [Piece::Break, Piece::Quoted(element.clone())])
        .skip(1);
    Expanded {
        pieces: pieces.collect(),
        has_variable: true,
    }
}
