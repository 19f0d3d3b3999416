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
            ("match", [regex]) => self.posix(&["grep", "-iE", "-e", regex], &input),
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
