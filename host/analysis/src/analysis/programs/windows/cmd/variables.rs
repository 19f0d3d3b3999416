//! Putting in `%NAME%`, `!NAME!`, `%1` and the variable of a `for`.

use super::super::paths;
use super::Cmd;
use crate::analysis::unknown::is_known;

/// The letters that pick parts of a path, as in `%~dp0`.
const MODIFIERS: &str = "fdpnxsatz";

impl Cmd<'_, '_, '_> {
    pub(super) fn expand(&mut self, text: &str) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some(start) = rest.find(['%', '!']) {
            expanded += &rest[..start];
            let (sign, after) = rest[start..].split_at(1);
            let (value, after) = self
                .reference(sign, after)
                .unwrap_or((sign.to_owned(), after));
            if !self.run.walker.spend(0, value.len()) {
                return String::new();
            }
            expanded += &value;
            rest = after;
        }
        expanded + rest
    }

    /// The value of the reference that follows a `%` or `!`, and the text after it.
    fn reference<'t>(&mut self, sign: &str, text: &'t str) -> Option<(String, &'t str)> {
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_-.:~,=\\/".contains(letter);
        let named = text.split_once(sign).filter(|(name, _)| {
            name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
                && name.chars().all(is_in_name)
        });
        let is_batch_file = !self.script.arguments.is_empty();
        if sign == "%"
            && (is_batch_file || named.is_none())
            && let Some(found) = self.positional(text)
        {
            return Some(found);
        }
        let (name, after) = named?;
        let value = match name.split_once(':') {
            Some((name, _)) => {
                let whole = self.variable(name);
                self.run.unknown(&format!("%{name}:…%"), &whole)
            }
            None => self.variable(name),
        };
        Some((value, after))
    }

    /// An argument of the batch file, or the variable of a `for`.
    fn positional<'t>(&mut self, text: &'t str) -> Option<(String, &'t str)> {
        if let Some(after) = text.strip_prefix('*') {
            return Some((self.script.arguments.get(1..)?.join(" "), after));
        }
        let may_be_loop = text.starts_with('%') || self.script.arguments.is_empty();
        let text = text.strip_prefix('%').unwrap_or(text);
        let (text, longest) = match text.strip_prefix('~') {
            Some(text) => (
                text,
                text.chars()
                    .take_while(|it| MODIFIERS.contains(*it))
                    .count(),
            ),
            None => (text, 0),
        };
        for length in (0..=longest.min(MODIFIERS.len())).rev() {
            let mut letters = text[length..].chars();
            let Some(name) = letters.next() else { continue };
            let in_loop = self
                .loops
                .iter()
                .rev()
                .find(|(variable, _)| *variable == name);
            let value = match (name.to_digit(10), in_loop) {
                (Some(position), _) if !self.script.arguments.is_empty() => {
                    let argument = self.script.arguments.get(position as usize);
                    argument.cloned().unwrap_or_default()
                }
                (_, Some((_, value))) if may_be_loop => value.clone(),
                _ => continue,
            };
            return Some((self.modified(value, &text[..length]), letters.as_str()));
        }
        None
    }

    fn modified(&mut self, value: String, modifiers: &str) -> String {
        if modifiers.is_empty() || value.is_empty() || !is_known(&value) {
            return value;
        }
        let local = paths::local(self.run, &value);
        let path = paths::absolute(self.run, &local);
        if !modifiers.contains(['d', 'p', 'n', 'x']) {
            return path;
        }
        let name = paths::file_name(&path);
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let folder = format!("{}/", paths::parent(&path));
        let mut picked = String::new();
        for (modifier, part) in [('p', folder.as_str()), ('n', stem), ('x', extension)] {
            if modifiers.contains(modifier) {
                picked += part;
            }
        }
        picked
    }

    pub(super) fn variable(&mut self, name: &str) -> String {
        match name.to_ascii_uppercase().as_str() {
            "CD" => self.run.dir().to_owned(),
            "DATE" | "TIME" | "RANDOM" | "ERRORLEVEL" => self.run.unknown(&format!("%{name}%"), ""),
            name => {
                let variable = self.run.scope.variables.get(name);
                match variable.map(|variable| variable.values.as_slice()) {
                    Some([value]) => value.concat(),
                    // It depends on the way that the script has taken.
                    Some([_, _, ..]) => self.run.unknown(&format!("%{name}%"), ""),
                    _ => paths::variable(self.run, name),
                }
            }
        }
    }
}
