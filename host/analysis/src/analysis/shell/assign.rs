//! Assignments, and the builtins that make them.

use std::collections::HashSet;

use brush_parser::ast::{Assignment, AssignmentName, AssignmentValue};
use rules_sdk::Syntax;

use super::fields::Reading;
use crate::analysis::limits;
use crate::analysis::scope::{Outcome, Scope, Value};
use crate::analysis::unknown::{Empty, is_known};
use crate::analysis::walker::Walker;

const READ: Syntax = Syntax::exact("-a= -d= -i= -n= -N= -p= -t= -u=");
const MAPFILE: Syntax = Syntax::exact("-d= -n= -O= -s= -u= -C= -c=");

pub fn name_of(assignment: &Assignment) -> &str {
    let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
        &assignment.name;
    name
}

/// A list that grows on a condition, as in `FLAGS="$FLAGS -v"`, doubles its values each time.
/// This keeps the fullest, and each one that is the first to hold some part.
fn keep_each_part_once(values: &mut Vec<Value>) {
    let fullest = values
        .iter()
        .max_by_key(|value| value.iter().map(String::len).sum::<usize>())
        .cloned();
    let mut seen = HashSet::new();
    values.retain(|value| {
        let known = seen.len();
        seen.extend(
            value
                .iter()
                .flat_map(|text| text.split([' ', ':', ',']))
                .map(str::to_owned),
        );
        seen.len() > known || Some(value) == fullest.as_ref()
    });
}

impl Walker<'_> {
    /// Says whether the shell survives it.
    pub(super) fn assign(&mut self, assignment: &Assignment, scope: &mut Scope) -> bool {
        let name = name_of(assignment);
        if let AssignmentName::ArrayElementName(_, index) = &assignment.name {
            self.text(index, scope);
        }
        let (mut values, is_array): (Vec<Value>, _) = match &assignment.value {
            AssignmentValue::Scalar(word) => (
                self.text(&word.value, scope)
                    .into_iter()
                    .map(|text| [text].into())
                    .collect(),
                false,
            ),
            AssignmentValue::Array(elements) => {
                elements
                    .iter()
                    .flat_map(|(index, _)| index)
                    .for_each(|index| _ = self.text(&index.value, scope));
                let words: Vec<_> = elements
                    .iter()
                    .flat_map(|(_, word)| self.expand(&word.value, scope))
                    .flatten()
                    .collect();
                (
                    vec![
                        words
                            .iter()
                            .flat_map(|word| self.fields(word, Reading::Symbolic, scope))
                            .collect(),
                    ],
                    true,
                )
            }
        };
        let extends_array = is_array && assignment.append
            || matches!(assignment.name, AssignmentName::ArrayElementName(..));
        if assignment.append || extends_array {
            let olds = if scope.variables.contains_key(name) || self.is_inherited(name, scope) {
                self.lookup(name, scope)
            } else {
                vec![Value::default()]
            };
            let joined = |old: &Value, new: &Value| match extends_array {
                true => [&**old, new].concat().into(),
                false => Value::from([old.concat() + &new.concat()]),
            };
            values = olds
                .iter()
                .flat_map(|old| values.iter().map(move |new| joined(old, new)))
                .collect();
            self.spend(
                0,
                values
                    .iter()
                    .flat_map(|value| value.iter())
                    .map(|text| 32 + text.len())
                    .sum(),
            );
        }
        if values.len() > limits::ALTERNATIVES / 2
            && (assignment.append || assignment.value.to_string().contains(name))
        {
            keep_each_part_once(&mut values);
        }
        !scope.assign(name, values).values.is_empty()
    }

    /// `export`, `local` and their like, for words that are not assignments as they are typed.
    pub(super) fn declare(&mut self, builtin: &str, words: &[String], scope: &mut Scope) {
        let has_option = |letter| {
            words
                .iter()
                .any(|word| word.starts_with('-') && word.contains(letter))
        };
        let exports = builtin == "export" || has_option('x');
        let names_another = builtin != "export" && has_option('n');
        for word in words.iter().filter(|word| !word.starts_with(['-', '+'])) {
            let (name, value) = word
                .split_once('=')
                .map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
            if !is_known(name) {
                scope.secrets_loaded = true;
                continue;
            }
            let is_new_local = self.make_local(builtin, name, scope);
            match value {
                Some(value) => _ = scope.set(name, value),
                None if is_new_local => _ = scope.assign(name, vec![Value::default()]),
                None => {}
            }
            if names_another {
                let others = self.lookup(name, scope).concat();
                let values = others
                    .iter()
                    .flat_map(|other| self.lookup(other, scope))
                    .collect();
                scope.assign(name, values);
            }
            if exports && (scope.variables.contains_key(name) || !self.is_inherited(name, scope)) {
                scope.variables.export(name);
            }
        }
    }

    /// Arranges for a variable to be restored when the function returns, if the builtin asks for that.
    pub(super) fn make_local(&mut self, builtin: &str, name: &str, scope: &Scope) -> bool {
        let frame = self
            .calls
            .last_mut()
            .filter(|_| ["local", "declare", "typeset"].contains(&builtin));
        let frame = frame.filter(|frame| !frame.hidden.contains_key(name));
        frame
            .map(|frame| {
                frame
                    .hidden
                    .insert(name.to_owned(), scope.variables.get(name).cloned())
            })
            .is_some()
    }

    /// `read` and `mapfile`.
    pub(super) fn read_input(&mut self, builtin: &str, words: &[String], scope: Scope) -> Outcome {
        let args = if builtin == "read" { READ } else { MAPFILE }.parse(words);
        let input = self.input.clone();
        let lines = input.split(['\n', '\0']).filter(|line| !line.is_empty());
        let lines: Vec<_> = lines.map(|line| self.item_of(line, &scope)).collect();
        let mut filled = scope.clone();
        match (args.operands(), builtin) {
            ([name], "read") if !lines.is_empty() => {
                _ = filled.assign(name, lines.into_iter().map(|line| [line].into()).collect())
            }
            ([name], _) if !lines.is_empty() => _ = filled.assign(name, vec![lines.into()]),
            (names, _) => {
                for name in names
                    .iter()
                    .copied()
                    .chain(args.value("-a"))
                    .chain(names.is_empty().then_some("REPLY"))
                {
                    filled.set(
                        name,
                        &self.derived(&format!("${name}"), Empty::Possibly, &input),
                    );
                }
            }
        }
        // With input in sight only the end of a loop fails, and then nothing uses the variable.
        Outcome {
            failed: Some(if self.testing { scope } else { filled.clone() }),
            ok: Some(filled),
        }
    }
}
