//! The variables that a command would see, and the application's environment that they choose.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use guard_base::catalogue::names;
use guard_base::model::{Class, Command, Fact, Mark};

use super::files::{is_name_letter, variables_in};
use super::naming::Target;
use super::notes;
use super::setting::Setting;
use crate::facts::secrets::is_env_file;

/// What passes on a file's variables in `export $(grep -v '^#' .env | xargs)` and its like.
const PRINTERS: &[&str] = &["cat", "grep", "egrep", "sed", "xargs"];

/// These fetch variables from a service, by the name of an environment.
const SECRET_STORES: &[&str] = &["doppler", "infisical", "railway", "chamber", "aws-vault"];

/// How often a variable's value may refer to another's.
const DEEPEST_REFERENCE: usize = 2;
const MOST_REFERENCES: usize = 8;

/// How many commands may lie between a substitution and the use of its value.
const FARTHEST_SUBSTITUTION: usize = 16;

/// Whether the variable may choose a target.
pub fn depends_on(name: &str) -> bool {
    let prefixes = [
        "KUBE",
        "HELM_",
        "AWS_",
        "CLOUDSDK_",
        "TF_",
        "PULUMI_",
        "PG",
        "NODE_ENV",
    ];
    let lists = [
        names::DATABASE_URL_VARIABLES,
        names::DATABASE_HOST_VARIABLES,
        names::DATABASE_NAME_VARIABLES,
        names::ENVIRONMENT_VARIABLES,
        names::TEST_STORE_VARIABLES,
        names::ENV_FILE_VARIABLES,
    ];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || lists.iter().any(|list| list.matches(name))
}

pub fn may_load(command: &Command) -> bool {
    let program = command.main_name();
    let is_noted = |note| command.noted(note, "").next().is_some();
    matches!(program, "source" | ".")
        || SECRET_STORES.contains(&program)
        || is_noted(notes::ENV_FILE)
        || is_noted(notes::OVERRIDING_FILE)
        || command
            .args
            .iter()
            .any(|it| it.text.starts_with("--env-file"))
        || !printed_env_files(command).is_empty()
}

/// The env files whose text the command hands to the shell, and not to the agent or a file.
fn printed_env_files(command: &Command) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if !PRINTERS.contains(&command.main_name()) && !command.program.is_empty() {
        return files;
    }
    for effect in &command.effects {
        if effect.class == Class::Read
            && !effect.marks.has(Mark::Shown)
            && !effect.marks.has(Mark::Saved)
            && let Some(file) = effect.file()
            && is_env_file(&file.path)
        {
            files.push(file.path.clone());
        }
    }
    files
}

/// The variables of one command, in the order in which they win.
pub struct Variables<'a> {
    setting: Setting<'a>,
    /// The texts of the files that win over the inherited environment.
    overriding: Vec<Rc<str>>,
    /// Those of the files that fill in what is not set.
    filling: Vec<Rc<str>>,
}

impl Variables<'_> {
    /// Adds the files that the program loads by itself.
    pub fn fill_from(&mut self, files: &[PathBuf]) {
        self.filling.extend(self.setting.texts_of(files));
    }

    /// A variable that is set and not empty.
    pub fn get(&self, name: &str) -> Option<String> {
        let value = self.fill_in(&self.unexpanded(name)?);
        if value.is_empty() { None } else { Some(value) }
    }

    fn unexpanded(&self, name: &str) -> Option<String> {
        let command = self.setting.command;
        // rake takes variables as arguments too.
        if matches!(command.main_name(), "rake" | "rails") {
            let mut settings = self.setting.words().filter_map(|it| it.split_once('='));
            if let Some((_, value)) = settings.find(|(key, _)| *key == name) {
                return Some(value.to_owned());
            }
        }
        let exported = command.noted(Fact::Env, name).last();
        let own = exported.or(command.noted(notes::REPLACED, name).last());
        // `A=$A` only passes on a value that the walk could not see.
        if let Some(value) = own
            && value.trim_matches(['$', '{', '}']) != name
        {
            return Some(value.to_owned());
        }
        if let Some(value) = value_in(&self.overriding, name) {
            return Some(value);
        }
        if command.noted(notes::ISOLATED, "").next().is_none()
            && let Some(value) = self.setting.facts.machine.var(name)
        {
            return Some(value.to_owned());
        }
        value_in(&self.filling, name)
    }

    /// A text with the values of its variables.
    pub fn fill_in(&self, text: &str) -> String {
        self.expand(text, DEEPEST_REFERENCE)
    }

    /// Puts in the values of `$NAME`, `${NAME}` and `${NAME:-default}`. One that has none keeps its spelling.
    fn expand(&self, text: &str, depth: usize) -> String {
        let mut pieces = text.splitn(MOST_REFERENCES + 1, '$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = match piece.strip_prefix('{') {
                Some(braced) => braced.split_once('}').unwrap_or((braced, "")),
                None => piece.split_at(piece.find(|it| !is_name_letter(it)).unwrap_or(piece.len())),
            };
            let default = name.split_once(":-").map(|(_, value)| value.to_owned());
            let name = name.split(':').next().unwrap_or(name);
            if depth > 0
                && !name.is_empty()
                && let Some(value) = self.unexpanded(name).or(default)
            {
                expanded.push_str(&self.expand(&value, depth - 1));
                expanded.push_str(rest);
            } else if let Some(source) = self.setting.production_source(piece) {
                let (_, rest) = piece.split_once(')').unwrap_or_default();
                expanded.push_str(&format!("$({source}){rest}"));
            } else {
                expanded.push('$');
                expanded.push_str(piece);
            }
        }
        expanded
    }
}

/// The first file that sets the variable decides, by the last line that does.
fn value_in(texts: &[Rc<str>], name: &str) -> Option<String> {
    let mut texts = texts.iter().filter(|text| text.contains(name));
    let (_, value) = texts.find_map(|text| variables_in(text).filter(|it| it.0 == name).last())?;
    Some(value.to_owned())
}

impl<'a> Setting<'a> {
    pub fn texts_of(&self, files: &[PathBuf]) -> Vec<Rc<str>> {
        files.iter().filter_map(|file| self.text_of(file)).collect()
    }

    pub fn variables(&self) -> Variables<'a> {
        let (mut overriding, mut filling) = (Vec::new(), self.env_file_options());
        let mut of_container = Vec::new();
        if self.command.marks.has(Mark::Remote) {
            if let Some(launcher) = self.launcher() {
                of_container = launcher.container_variables();
            }
        } else {
            let own = |note| self.command.noted(note, "").map(PathBuf::from);
            overriding.extend(own(notes::OVERRIDING_FILE));
            filling.extend(own(notes::ENV_FILE));
            for loader in self.loaders() {
                overriding.extend(loader.sourced_file(self.has_loaded()));
                if self.has_loaded() {
                    let noted = |note| loader.command.noted(note, "").map(PathBuf::from);
                    overriding.extend(printed_env_files(loader.command));
                    overriding.extend(noted(notes::OVERRIDING_FILE));
                    filling.extend(noted(notes::ENV_FILE));
                    filling.extend(loader.env_file_options());
                }
            }
        }
        Variables {
            setting: *self,
            overriding: self.texts_of(&overriding),
            filling: [self.texts_of(&filling), of_container].concat(),
        }
    }

    pub fn var(&self, name: &str) -> Option<String> {
        self.variables().get(name)
    }

    /// A word with the values of the variables that the walk could not see.
    pub fn expand(&self, word: &str) -> String {
        if !word.contains('$') {
            return word.to_owned();
        }
        self.variables().fill_in(word)
    }

    /// Where a substitution, shown as `(heroku …)`, has got its value, if that is named for production.
    fn production_source(&self, substitution: &str) -> Option<&'a str> {
        let program = substitution.strip_prefix('(')?.split([' ', ')']).next()?;
        let mut nearby = (0..self.position).rev().take(FARTHEST_SUBSTITUTION);
        let position = nearby.find(|it| self.analysis.commands[*it].program == program)?;
        let mut names = self
            .at(position)
            .words()
            .flat_map(|word| word.split(['/', '=']));
        names.find(|name| !name.contains([' ', ':', '@']) && self.naming().is_production(name))
    }

    fn has_loaded(&self) -> bool {
        self.command.noted(notes::LOADED, "").next().is_some()
    }

    /// The last one wins, so it comes first.
    pub fn env_file_options(&self) -> Vec<PathBuf> {
        let files = self.args().values("--env-file --env-file-if-exists");
        files.iter().rev().filter_map(|it| self.path(it)).collect()
    }

    /// The walk follows a sourced script itself. A secret file counts only in the shell that has loaded it.
    fn sourced_file(&self, has_loaded: bool) -> Option<PathBuf> {
        if !matches!(self.program(), "source" | ".") {
            return None;
        }
        let path = self.path(self.words().next()?)?;
        let counts = if is_env_file(&path) {
            has_loaded
        } else {
            path.extension()
                .is_some_and(|it| it == "conf" || it == "vars")
        };
        if counts { Some(path) } else { None }
    }

    /// The environment whose secrets a wrapper such as `doppler run --config prd` has fetched.
    pub fn fetched_environment(&self) -> Option<Target> {
        if !self.has_loaded() {
            return None;
        }
        let loaders = self.loaders();
        let store = loaders
            .iter()
            .find(|it| SECRET_STORES.contains(&it.program()))?;
        let name = match store.program() {
            "chamber" | "aws-vault" => store.operand_after(&["exec"])?,
            _ => store.option("-c --config -e --env --environment")?,
        };
        Some(self.naming().target("environment", &name))
    }

    /// The mode that the command line or a variable names, such as `production` or `shop.settings.test`.
    pub fn modes(&self, variables: &Variables) -> Vec<String> {
        let program = self.program();
        let options = match program {
            "rails" | "phinx" | "db-migrate" => "-e --environment --env",
            "console" | "symfony" => "-e --env",
            "dbt" => "-t --target",
            "alembic" => "-n --name -c --config",
            "pytest" => "--ds",
            "mvn" | "gradle" | "java" => "-Dspring.profiles.active --spring.profiles.active",
            "flyway" => "-environment -configFiles",
            _ => "--settings --env --environment",
        };
        if let Some(mode) = self.option(options)
            && !mode.contains('=')
        {
            return vec![mode];
        }
        let names = names::ENVIRONMENT_VARIABLES.iter();
        let mut modes: Vec<_> = names.filter_map(|name| variables.get(name)).collect();
        let mut first_words = self.words().take(2);
        if names::NODE_ENV_USERS.matches(program)
            || first_words.any(|word| word.contains("migrat") || word.contains("seed"))
        {
            modes.extend(variables.get("NODE_ENV"));
        }
        modes
    }

    pub fn environment(&self) -> Option<Target> {
        self.environment_in(&self.variables())
    }

    pub fn environment_in(&self, variables: &Variables) -> Option<Target> {
        let mut signs = Vec::new();
        for mode in self.modes(variables) {
            signs.push(self.naming().target("environment", file_name(&mode)));
        }
        signs.extend(self.fetched_environment());
        Target::from_signs(signs)
    }
}

/// The last part of a path. The folders above it may be called anything.
pub fn file_name(path: &str) -> &str {
    let name = Path::new(path).file_name().and_then(|name| name.to_str());
    name.unwrap_or(path)
}
