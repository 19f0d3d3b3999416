//! Operators on the lines of a file such as `.env`, where it matters which lines and parts are left.

use super::evaluator::Evaluator;
use super::value::Value;

impl Evaluator<'_, '_, '_> {
    pub fn is_settings(&self, value: &Value) -> bool {
        let unknown = value
            .as_str()
            .and_then(|text| self.run.walker.unknowns.sole(text));
        unknown.is_some_and(|unknown| unknown.settings.is_some())
    }

    /// Hands the lines to the POSIX filter that does what the operator does, if there is one.
    pub fn filtered_settings(
        &mut self,
        lines: &Value,
        operator: &str,
        operands: &[Value],
    ) -> Option<Value> {
        if !self.is_settings(lines) {
            return None;
        }
        let operands: Vec<&str> = operands.iter().map(Value::known).collect::<Option<_>>()?;
        let input = lines.printed();
        Some(match (operator, operands.as_slice()) {
            ("match", [regex]) => {
                let matching = self.posix(&["grep", "-iE", "-e", regex], &input);
                self.set_matches(regex, &matching);
                matching
            }
            ("notmatch", [regex]) => self.posix(&["grep", "-viE", "-e", regex], &input),
            ("like", [pattern]) => {
                let regex = format!("^{}$", regex::escape(pattern).replace(r"\*", ".*"));
                self.posix(&["grep", "-iE", "-e", &regex], &input)
            }
            ("replace", [regex, new @ ..]) if !operands.concat().contains(['/', '$']) => {
                let script = format!("s/{regex}/{}/", new.concat());
                let replaced = self.posix(&["sed", "-E", &script], &input);
                self.note_edited(lines, &replaced);
                replaced
            }
            ("split", ["=", ..]) => {
                let names = self.posix(&["cut", "-d=", "-f1"], &input);
                let values = self.derived(lines);
                Value::List(Value::list(vec![names, values]).into_items())
            }
            _ => return None,
        })
    }

    /// Each group in `$matches` may hold a value, except a first one that stands before the `=`.
    fn set_matches(&mut self, regex: &str, lines: &Value) {
        let first_is_name = regex
            .split_once(')')
            .is_some_and(|(_, rest)| rest.contains('='));
        let part = self.derived(lines);
        let mut groups = Vec::new();
        for number in ["0", "1", "2", "3"] {
            if number != "1" || !first_is_name {
                groups.push((number.to_owned(), part.clone()));
            }
        }
        self.set("matches", Value::Table(groups));
    }

    /// What a filter prints need not lead back to its input, once no secret is left in it.
    fn note_edited(&mut self, old: &Value, new: &Value) {
        let old = old.joined();
        for text in self.texts_read.values_mut() {
            if text.contains(&old) {
                *text += &new.joined();
            }
        }
    }
}
