//! What a program's environment holds beside the variables that the call exports.

use super::Run;
use crate::analysis::scope::Scope;
use crate::analysis::unknown::import;
use crate::analysis::walker::Walker;
use crate::facts::aim::{self, notes};
use crate::facts::secrets::{holds_token, is_secret_name};

/// What the facts need to know in order to work out where a command is aimed.
pub fn notes(walker: &Walker, scope: &Scope) -> Vec<(&'static str, String, String)> {
    let mut noted = Vec::new();
    if scope.secrets_loaded {
        noted.push((notes::LOADED, String::new(), String::new()));
    }
    if scope.isolated {
        noted.push((notes::ISOLATED, String::new(), String::new()));
        return noted;
    }
    for name in walker.machine.env.keys() {
        if let Some(variable) = scope.variables.get(name)
            && !variable.or_inherited
            && aim::depends_on(name)
        {
            let value = variable.first_text().map(|text| walker.unknowns.show(text));
            noted.push((notes::REPLACED, name.clone(), value.unwrap_or_default()));
        }
    }
    noted
}

impl Run<'_, '_> {
    /// Gives the programs that this one starts the variables of a file such as `.env`.
    /// A value that may be a secret stays unknown to the walk; only the aim looks at it.
    pub fn load_env_file(&mut self, word: &str, overrides: bool) {
        self.scope.secrets_loaded = true;
        let Some(path) = self.path(word) else {
            return;
        };
        let note = if overrides {
            notes::OVERRIDING_FILE
        } else {
            notes::ENV_FILE
        };
        let name = path.to_string_lossy().into_owned();
        self.command().facts.push((note, String::new(), name));

        let text = match self.written(word) {
            Some(text) => text.to_string(),
            None => import(&aim::read_text(&path).unwrap_or_default()),
        };
        if !self.walker.spend(0, text.len()) {
            return;
        }
        for (name, value) in aim::variables_in(&text) {
            let is_plain = !is_secret_name(name)
                && !value.contains(['@', '$', '='])
                && !value.contains("://")
                && !holds_token(value);
            if is_plain && (overrides || self.var(name).is_none()) {
                self.set_var(name, value);
            }
        }
    }
}
