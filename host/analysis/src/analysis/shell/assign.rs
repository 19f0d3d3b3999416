//! Assignments, and the builtins that make them.

use std::collections::HashSet;

use brush_parser::ast::{Assignment, AssignmentName, AssignmentValue};
use rules_sdk::Syntax;

use super::fields::{Reading, separators};
use super::words::Expanded;
use crate::analysis::limits::{self, cost};
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::unknown::{Empty, is_known};
use crate::analysis::variables::{Kind, Value};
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
        let mut indices = Vec::new();
        if let AssignmentName::ArrayElementName(_, index) = &assignment.name {
            indices = self.text(index, scope);
        }
        let mut values = self.assigned_values(&assignment.value, scope);
        if scope.options.zsh
            && !assignment.append
            && let [index] = indices.as_slice()
            && let Some(values) = self.with_element(name, index, &values, scope)
        {
            let texts = values.iter().flat_map(|value| value.iter());
            self.spend(0, texts.map(|text| cost::WORD + text.len()).sum());
            return !scope.assign(name, values).values.is_empty();
        }
        let old_kind = scope.variables.get(name).map_or(Kind::Text, |old| old.kind);
        let is_array = matches!(assignment.value, AssignmentValue::Array(_));
        let adds_element = is_array || (scope.options.zsh && old_kind == Kind::Array);
        let extends_array = (adds_element && assignment.append)
            || matches!(assignment.name, AssignmentName::ArrayElementName(..));
        if assignment.append || extends_array {
            let olds = if scope.variables.contains_key(name) || self.is_inherited(name, scope) {
                self.lookup(name, scope)
            } else {
                vec![Value::default()]
            };
            let joined = |old: &Value, new: &Value| {
                if extends_array {
                    [&**old, new].concat().into()
                } else {
                    Value::from([old.concat() + &new.concat()])
                }
            };
            values = olds
                .iter()
                .flat_map(|old| values.iter().map(move |new| joined(old, new)))
                .collect();
            let texts = values.iter().flat_map(|value| value.iter());
            self.spend(0, texts.map(|text| cost::WORD + text.len()).sum());
        }
        if values.len() > limits::ALTERNATIVES / 2
            && (assignment.append || assignment.value.to_string().contains(name))
        {
            keep_each_part_once(&mut values);
        }
        let variable = scope.assign(name, values);
        variable.kind = if is_array || extends_array {
            old_kind.max(Kind::Array)
        } else {
            Kind::Text
        };
        !variable.values.is_empty()
    }

    fn assigned_values(&mut self, value: &AssignmentValue, scope: &mut Scope) -> Vec<Value> {
        let elements = match value {
            AssignmentValue::Scalar(word) => {
                let texts = self.text(&word.value, scope);
                return texts.into_iter().map(|text| [text].into()).collect();
            }
            AssignmentValue::Array(elements) => elements,
        };
        let mut words = Vec::new();
        for (index, word) in elements {
            // An index matters for the commands that it may run, and in zsh as the key of a map.
            if let Some(index) = index {
                let key = self.text(&index.value, scope).concat();
                if scope.options.zsh && key.parse::<i64>().is_err() {
                    words.push(Expanded::quoted(key));
                }
            }
            words.extend(self.expand(&word.value, scope).into_iter().flatten());
        }
        let words: Vec<_> = words.iter().collect();
        vec![self.argv(&words, Reading::Symbolic, scope).into()]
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
            let (name, value) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (word.as_str(), None),
            };
            if !is_known(name) {
                scope.secrets_loaded = true;
                continue;
            }
            let is_new_local = self.make_local(builtin, name, scope);
            if let Some(value) = value {
                scope.set(name, value);
            } else if is_new_local {
                scope.assign(name, vec![Value::default()]);
            }
            if scope.options.zsh && (has_option('A') || has_option('a')) {
                if !scope.variables.contains_key(name) {
                    scope.assign(name, vec![Value::default()]);
                }
                scope.variable(name).kind = if has_option('A') {
                    Kind::Map
                } else {
                    Kind::Array
                };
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
        matches!(builtin, "local" | "declare" | "typeset") && self.control.make_local(name, scope)
    }

    /// `read` and `mapfile`.
    pub(super) fn read_input(&mut self, builtin: &str, words: &[String], scope: Scope) -> Outcome {
        let args = if builtin == "read" { READ } else { MAPFILE }.parse(words);
        let input = self.streams.input();
        let lines = input.split(['\n', '\0']).filter(|line| !line.is_empty());
        let lines: Vec<_> = lines.map(|line| self.item_of(line, &scope)).collect();
        let mut filled = scope.clone();
        if let [name] = args.operands()
            && !lines.is_empty()
        {
            let values = if scope.options.zsh && args.has("-A") {
                let separators = separators(&scope);
                let fields = |line: &String| {
                    let fields = line.split(|c| separators.contains(c));
                    fields
                        .filter(|field| !field.is_empty())
                        .map(str::to_owned)
                        .collect()
                };
                lines.iter().map(fields).collect()
            } else if builtin == "read" {
                lines.into_iter().map(|line| [line].into()).collect()
            } else {
                vec![lines.into()]
            };
            let is_array = builtin != "read" || args.has("-A");
            filled.assign(name, values).kind = if is_array { Kind::Array } else { Kind::Text };
        } else {
            let mut names = args.operands().to_vec();
            names.extend(args.value("-a"));
            if args.operands().is_empty() {
                names.push("REPLY");
            }
            for name in names {
                let value = self.derived(&format!("${name}"), Empty::Possibly, &input);
                filled.set(name, &value);
            }
        }
        // With input in sight only the end of a loop fails, and then nothing uses the variable.
        Outcome {
            failed: Some(if self.control.is_testing() {
                scope
            } else {
                filled.clone()
            }),
            ok: Some(filled),
        }
    }
}
