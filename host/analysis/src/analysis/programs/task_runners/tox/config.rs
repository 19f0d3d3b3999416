//! Reads tox's four kinds of file into the sections of a `tox.ini`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use configparser::ini::Ini;
use serde_json::Value;

use super::super::{files, steps};
use super::factors;
use crate::analysis::run::Run;

/// In the order in which tox tries them, each with a word that shows that the file is meant for tox.
const FILES: [(&str, &str); 4] = [
    ("tox.ini", ""),
    ("setup.cfg", "tox:tox"),
    ("pyproject.toml", "tool.tox"),
    ("tox.toml", ""),
];

pub struct Config {
    pub file: PathBuf,
    /// A key is kept without its underscores, since `set_env` and `setenv` are the same.
    sections: BTreeMap<String, BTreeMap<String, String>>,
}

impl Config {
    /// The config that a file holds, or the nearest one to a folder.
    pub fn find(run: &mut Run, place: &Path) -> Option<Self> {
        if !run.walker.disk.is_folder(place) {
            let text = files::read(run, place)?;
            return Some(Self::parse(run, place, &text));
        }
        for folder in place.ancestors() {
            for (name, sign) in FILES {
                if let Some(file) = files::first_in(run, folder, &[name])
                    && let Some(text) = files::read(run, &file)
                    && text.contains(sign)
                {
                    return Some(Self::parse(run, &file, &text));
                }
            }
        }
        None
    }

    pub fn get(&self, section: &str, key: &str) -> Option<&str> {
        Some(self.sections.get(section)?.get(&key.replace('_', ""))?)
    }

    /// An environment's own setting, or else the one that it inherits.
    pub fn of_environment(&self, environment: &str, key: &str) -> Option<&str> {
        let section = format!("testenv:{environment}");
        let bases = self.get(&section, "base").unwrap_or("testenv");
        let mut bases = bases.split([',', '\n']).map(str::trim);
        self.get(&section, key).or_else(|| {
            bases.find_map(|base| {
                self.get(base, key)
                    .or_else(|| self.get(&format!("testenv:{base}"), key))
            })
        })
    }

    /// The environments that have a section of their own.
    pub fn named_environments(&self) -> impl Iterator<Item = &str> {
        let names = self.sections.keys();
        names.filter_map(|name| name.strip_prefix("testenv:"))
    }

    pub fn set(&mut self, section: &str, key: &str, value: &str) {
        let section = if section == "tox:tox" { "tox" } else { section };
        for name in factors::expand(section) {
            let settings = self.sections.entry(name).or_default();
            settings.insert(key.replace('_', ""), value.to_owned());
        }
    }

    fn parse(run: &mut Run, file: &Path, text: &str) -> Self {
        let mut config = Self {
            file: file.to_owned(),
            sections: BTreeMap::new(),
        };
        if file.extension().is_none_or(|ending| ending != "toml") {
            config.add_ini(run, text);
        } else if let Some(fields) = files::parsed(run, file, text, toml::from_str(text)) {
            let fields = fields["tool"].get("tox").unwrap_or(&fields);
            match fields["legacy_tox_ini"].as_str() {
                Some(text) => config.add_ini(run, text),
                None => config.add_toml(fields),
            }
        }
        config
    }

    fn add_ini(&mut self, run: &mut Run, text: &str) {
        let mut ini = Ini::new_cs();
        ini.set_multiline(true);
        ini.set_inline_comment_symbols(Some(&[]));
        // The parser would take a value's line that starts with a bracket for a section.
        let mut guarded = String::new();
        for line in text.lines() {
            let is_section = ["[tox", "[testenv"]
                .iter()
                .any(|it| line.trim().starts_with(it));
            if line.starts_with([' ', '\t']) && line.trim().starts_with('[') && !is_section {
                guarded += &line.replacen('[', "''[", 1);
            } else {
                guarded += line;
            }
            guarded.push('\n');
        }
        let Ok(sections) = ini.read(guarded) else {
            return files::leave_unparsed(run, &self.file, text);
        };
        for (section, settings) in sections {
            for (key, value) in settings {
                self.set(&section, &key, &value.unwrap_or_default());
            }
        }
    }

    fn add_toml(&mut self, fields: &Value) {
        let mut tables = vec![
            ("tox".to_owned(), fields),
            ("testenv".to_owned(), &fields["env_run_base"]),
        ];
        for (name, table) in files::entries(&fields["env"]) {
            tables.push((format!("testenv:{name}"), table));
        }
        for (section, table) in tables {
            for (key, value) in files::entries(table) {
                self.set(&section, key, &as_lines(key, value));
            }
        }
    }
}

/// A TOML setting as `tox.ini` would spell it.
fn as_lines(key: &str, value: &Value) -> String {
    let mut lines = Vec::new();
    for item in files::items(value) {
        match item {
            Value::Array(words) => lines.push(as_command(words)),
            Value::Object(table) if !table.contains_key("replace") => {
                for (name, value) in table {
                    lines.push(match (key, name.as_str()) {
                        ("set_env", "file") => format!("file|{}", as_text(value)),
                        ("labels", _) => format!("{name} = {}", as_command(files::items(value))),
                        _ => format!("{name} = {}", as_text(value)),
                    });
                }
            }
            _ => lines.push(as_text(item)),
        }
    }
    lines.join("\n")
}

fn as_command(words: &[Value]) -> String {
    let spell = |word: &Value| match word {
        Value::String(text) if text.starts_with("{posargs") => text.clone(),
        Value::String(text) => steps::joined(&[&text.replace('\n', ";")]),
        other => as_text(other),
    };
    words.iter().map(spell).collect::<Vec<_>>().join(" ")
}

/// A table with `replace` becomes the substitution that means the same.
fn as_text(value: &Value) -> String {
    let field = |name: &str| value[name].as_str().unwrap_or_default();
    let default = || as_command(files::items(&value["default"]));
    match (value, field("replace")) {
        (Value::String(text), _) => text.clone(),
        (Value::Array(words), _) => as_command(words),
        (_, "posargs") => format!("{{posargs:{}}}", default()),
        (_, "env") => format!("{{env:{}:{}}}", field("name"), default()),
        (_, "ref") => {
            let path: Vec<_> = files::strings(&value["of"]).collect();
            match path[..] {
                [.., "env", environment, key] => format!("{{[testenv:{environment}]{key}}}"),
                [.., "env_run_base", key] => format!("{{[testenv]{key}}}"),
                [.., key] => format!("{{[tox]{key}}}"),
                [] => format!("{{[testenv:{}]{}}}", field("env"), field("key")),
            }
        }
        (_, "if") => as_text(&value["then"]),
        (Value::Object(_) | Value::Null, _) => String::new(),
        _ => value.to_string(),
    }
}
