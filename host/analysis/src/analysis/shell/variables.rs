//! What a variable holds.

use rules_sdk::matches_any;

use crate::analysis::scope::Scope;
use crate::analysis::unknown::{self, Empty, Shape, Unknown};
use crate::analysis::variables::Value;
use crate::analysis::walker::Walker;
use crate::facts::secrets::is_secret_name;

pub(super) const USUAL_SEPARATORS: &str = " \t\n";

/// Every shell sets these, to values that we cannot know.
const SET_BY_THE_SHELL: &[&str] = &[
    "RANDOM",
    "SRANDOM",
    "BASHPID",
    "PPID",
    "UID",
    "EUID",
    "SECONDS",
    "EPOCHSECONDS",
    "LINENO",
    "HOSTNAME",
    "OSTYPE",
    "BASH_VERSION",
];

/// Where the hook has none of these, a project's script does not take its branch for CI.
const SET_BY_CI: [&str; 7] = [
    "CI",
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "CIRCLECI",
    "BUILDKITE",
    "JENKINS_URL",
    "TF_BUILD",
];

impl Walker<'_> {
    /// Each value that the variable may have.
    pub fn lookup(&mut self, name: &str, scope: &Scope) -> Vec<Value> {
        let one = |text: String| Value::from([text]);
        let dirs = match name {
            "PWD" => scope.dirs.as_slice(),
            "OLDPWD" => scope.previous_dirs.as_slice(),
            _ => &[],
        };
        if !dirs.is_empty() {
            let certain = dirs.iter().filter(|dir| dir.assuming.is_none());
            return certain.map(|dir| one(dir.path.clone())).collect();
        }
        match scope.variables.get(name) {
            Some(variable) => {
                let mut values = variable.values.clone();
                if variable.or_inherited {
                    values.push(one(self.inherited(name, Empty::Possibly, scope)));
                }
                values
            }
            None if name == "@" => vec![Value::default()],
            None if name == "IFS" => vec![one(USUAL_SEPARATORS.to_owned())],
            None if scope.is_from_disk()
                && SET_BY_CI.contains(&name)
                && !scope.secrets_loaded
                && !self.is_inherited(name, scope) =>
            {
                vec![one(String::new())]
            }
            None if name == "BASH_SOURCE" => self.lookup("0", scope),
            None => vec![one(self.inherited(name, Empty::Unset, scope))],
        }
    }

    /// The same with each value as one string.
    pub(super) fn lookup_texts(&mut self, name: &str, scope: &Scope) -> Vec<String> {
        self.lookup(name, scope)
            .iter()
            .map(|value| value.concat())
            .collect()
    }

    pub fn is_inherited(&self, name: &str, scope: &Scope) -> bool {
        !scope.isolated && (name == "HOME" || self.machine.env.contains_key(name))
    }

    /// The hook's own environment counts as seen, but a secret's value is never taken in.
    fn inherited(&mut self, name: &str, if_unseen: Empty, scope: &Scope) -> String {
        // A secret file may have set an address with a password in it.
        let is_address = matches_any(&["*_URL", "*_URI", "*_DSN"], name);
        let is_secret = is_secret_name(name) || (scope.secrets_loaded && is_address);
        if name == "HOME" && !scope.isolated {
            return unknown::import(&self.machine.home.to_string_lossy());
        }
        let seen = if scope.isolated {
            None
        } else {
            self.machine.env.get(name)
        };
        let empty = match seen {
            Some(value) if !is_secret => return unknown::import(value),
            Some(_) => Empty::Never,
            None if name == "0" || SET_BY_THE_SHELL.contains(&name) => Empty::Never,
            None => if_unseen,
        };
        if let Some(unknown) = self.unknowns.of_variable(name, empty) {
            return unknown.clone();
        }
        let shape = match name {
            _ if is_secret => Shape::SecretVariable,
            "TMPDIR" => Shape::Probably("/tmp".to_owned()),
            _ => Shape::Opaque,
        };
        let unknown = self.unknown(Unknown {
            shape,
            ..Unknown::new(format!("${name}"), empty)
        });
        self.unknowns
            .remember_variable(name, empty, unknown.clone());
        unknown
    }
}
