//! One of tox's environments: its settings, their substitutions and its commands.

use std::collections::HashSet;

use super::super::{files, steps};
use super::config::Config;
use super::factors;
use crate::analysis::limits;
use crate::analysis::run::Run;

/// Substitutions that are folders, as patterns over the others. Keys have no underscores.
const FOLDERS: [(&str, &str); 9] = [
    ("workdir", "{toxworkdir}"),
    ("tempdir", "{toxworkdir}/.tmp"),
    ("distdir", "{toxworkdir}/dist"),
    ("envdir", "{toxworkdir}/{envname}"),
    ("envtmpdir", "{envdir}/tmp"),
    ("envlogdir", "{envdir}/log"),
    ("envbindir", "{envdir}/bin"),
    ("envsitepackagesdir", "{envdir}/lib/site-packages"),
    ("toxworkdir", "{toxinidir}/.tox"),
];

pub struct Environment<'e> {
    pub config: &'e Config,
    pub name: &'e str,
    pub root: &'e str,
    pub posargs: &'e [&'e str],
}

impl Environment<'_> {
    /// `done` has what other environments have run, since most of a matrix runs the same commands.
    pub fn run_commands(&self, run: &mut Run, done: &mut HashSet<[String; 3]>) {
        let variables = self.export(run);
        run.change_dir(self.root);
        let folder = self.setting(run, "change_dir");
        if !folder.is_empty() {
            run.change_dir(&folder);
        }
        for key in ["commands_pre", "commands", "commands_post"] {
            for line in self.setting(run, key).lines() {
                if done.insert([variables.clone(), folder.clone(), line.to_owned()]) {
                    self.run_command(run, line);
                }
            }
        }
    }

    /// No shell reads a command. A leading `-` or `!` only says what its exit code means.
    fn run_command(&self, run: &mut Run, line: &str) {
        match shlex::split(line.trim_start_matches(['-', '!', ' '])) {
            Some(argv) => steps::apart(run, |run| run.exec(&argv)),
            None => files::leave_unparsed(run, &self.config.file, line),
        }
    }

    /// Returns all that it has set.
    fn export(&self, run: &mut Run) -> String {
        let mut exported = String::new();
        let setting = self.config.of_environment(self.name, "set_env");
        // Line by line, since a later one may use an earlier one.
        for line in factors::lines_for(self.name, setting.unwrap_or_default()).lines() {
            for line in self.substitute(run, line, &mut Vec::new()).lines() {
                if let Some(file) = line.strip_prefix("file|") {
                    files::load_env_file(run, &files::within(run, self.root, file.trim()), true);
                } else if let Some((name, value)) = line.split_once('=') {
                    run.set_var(name.trim(), value.trim());
                }
                exported += line;
            }
        }
        exported
    }

    pub fn setting(&self, run: &mut Run, key: &str) -> String {
        let setting = self.config.of_environment(self.name, key);
        let lines = factors::lines_for(self.name, setting.unwrap_or_default());
        self.substitute(run, &lines.replace(" []", " {posargs}"), &mut Vec::new())
    }

    /// Fills in each `{…}`. `open` holds those that are being filled in, which ends a cycle.
    pub fn substitute(&self, run: &mut Run, text: &str, open: &mut Vec<String>) -> String {
        let mut result = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{')
            && run.walker.spend(0, limits::cost::WORD + after.len())
        {
            let inner = closing_brace(after).map(|end| &after[..end]);
            let value = match inner {
                Some(inner) if !before.ends_with('\\') => self.fill_in(run, inner, open),
                _ => None,
            };
            if let (Some(inner), Some(value)) = (inner, value) {
                run.walker.spend(0, value.len());
                result.extend([before, &value]);
                rest = &after[inner.len() + 1..];
            } else {
                result.extend([before.strip_suffix('\\').unwrap_or(before), "{"]);
                rest = after;
            }
        }
        (result + rest).replace("\\}", "}")
    }

    fn fill_in(&self, run: &mut Run, inner: &str, open: &mut Vec<String>) -> Option<String> {
        if open.iter().any(|outer| outer == inner) || !steps::may_start(run, open.len()) {
            return None;
        }
        open.push(inner.to_owned());
        let value = self.value_of(run, inner, open);
        open.pop();
        value
    }

    /// Nothing for what tox does not know, which it leaves as it is.
    fn value_of(&self, run: &mut Run, inner: &str, open: &mut Vec<String>) -> Option<String> {
        let (kind, rest) = inner.split_once(':').unwrap_or((inner, ""));
        let pattern = match kind.replace('_', "").as_str() {
            "" if inner == ":" => return Some(":".to_owned()),
            "/" => return Some("/".to_owned()),
            "toxinidir" | "toxroot" => return Some(self.root.to_owned()),
            "envname" => return Some(self.name.to_owned()),
            "homedir" => return Some(files::word(&run.machine().home)),
            "envpython" | "basepython" => return Some("python".to_owned()),
            "posargs" if !self.posargs.is_empty() => return Some(steps::joined(self.posargs)),
            "posargs" => rest.to_owned(),
            "tty" => rest.split_once(':').unwrap_or_default().1.to_owned(),
            "env" => {
                let (name, default) = rest.split_once(':').unwrap_or((rest, ""));
                match run.var(name) {
                    Some(value) => return Some(value),
                    None => default.to_owned(),
                }
            }
            key => factors::lines_for(self.name, self.referred_to(inner, key)?),
        };
        Some(self.substitute(run, &pattern, open))
    }

    /// The setting that `[section]key` or a bare key refers to.
    fn referred_to(&self, inner: &str, key: &str) -> Option<&str> {
        if let Some((section, key)) = inner.strip_prefix('[').and_then(|it| it.split_once(']')) {
            return match section.strip_prefix("testenv:") {
                Some(environment) => self.config.of_environment(environment, key),
                None => self.config.get(section, key),
            };
        }
        let usual = FOLDERS.iter().find(|(name, _)| *name == key);
        self.config
            .of_environment(self.name, key)
            .or_else(|| self.config.get("tox", key))
            .or(usual.map(|(_, pattern)| *pattern))
    }
}

/// Where the brace that has just been opened is closed.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, letter) in text.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 0 => return Some(at),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}
