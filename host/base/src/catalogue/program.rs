//! What the catalogue says of one program. The build script, config files and packs all use this one form.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a program is called, how it reads its arguments, what it runs and what it does.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Program {
    /// Its other names. A name may end in `*`.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub syntax: Style,
    /// Its options, such as "-f|--force". A final `=` marks one that takes a value, and `=?` one that may.
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
    /// Its options end at the first operand.
    #[serde(skip_serializing_if = "is_default")]
    pub options_first: bool,
    /// With one of these options before the first operand, it does nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub inert_with: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub effects: Vec<ProgramEffect>,
    #[serde(skip_serializing_if = "is_default")]
    pub runs: Option<Runs>,
    #[serde(skip_serializing_if = "is_default")]
    pub fills: Option<Fills>,
    /// Its subcommands, each described like a program.
    #[serde(skip_serializing_if = "is_default")]
    pub subcommand: BTreeMap<String, Program>,
    /// The Rust function that describes it, where data cannot.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub handler: Option<String>,
    /// It only reads, prints or overwrites single files, so an empty variable cannot turn it on a whole tree.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub single_files: bool,
    /// Its name may end in a version, as `python3.12` does.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub versioned: bool,
    /// When a shim stands in for it.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub shim: Shim,
}

/// How a program spells its options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Style {
    /// `-rf` is two options, and a long option may be cut short.
    #[default]
    Gnu,
    /// `-rf` is two options, and long options are spelled out.
    Exact,
    /// `-force` is one option.
    SingleDash,
}

/// One thing that a program does to each file that it is given.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProgramEffect {
    pub class: FileClass,
    /// "operands", or the option whose values name the files.
    pub on: String,
    /// It always reaches everything below a folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recursive: bool,
    /// The option with which it does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recursive_with: Option<String>,
    /// The option with which it does not hesitate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forced_with: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FileClass {
    Read,
    Write,
    Move,
    Permissions,
    Delete,
}

/// Where a program finds the command that it runs. Give one of `after_operands`, `after` and `text_of`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Runs {
    /// The command follows this many operands of the program's own.
    #[serde(skip_serializing_if = "is_default")]
    pub after_operands: Option<usize>,
    /// The command follows this word, such as "--".
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<String>,
    /// The command is shell text, given as the value of this option.
    #[serde(skip_serializing_if = "is_default")]
    pub text_of: Option<String>,
    /// The command runs on the machine that this operand names, counted from 1.
    #[serde(skip_serializing_if = "is_default")]
    pub remote_operand: Option<usize>,
}

/// Which folder a program fills from a template, and when it spoils what is there.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Fills {
    /// The operand that names the folder, counted from 1.
    #[serde(skip_serializing_if = "is_default")]
    pub operand: Option<usize>,
    /// The option that names the folder. It comes before the operand.
    #[serde(skip_serializing_if = "is_default")]
    pub option: Option<String>,
    /// If no folder is named, it fills the working folder.
    #[serde(skip_serializing_if = "is_default")]
    pub here_by_default: bool,
    /// The options, apart by spaces, with any of which it overwrites files.
    #[serde(skip_serializing_if = "is_default")]
    pub overwrites_with: Option<String>,
    /// The options, apart by spaces, with any of which it first empties the folder.
    #[serde(skip_serializing_if = "is_default")]
    pub empties_with: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shim {
    /// Only if a pack's selector names it.
    #[default]
    Never,
    /// It prints files, which matters only where nobody watches.
    Unattended,
    Always,
}

fn is_default<Value: Default + PartialEq>(value: &Value) -> bool {
    *value == Value::default()
}

impl Program {
    /// Whether the entry says what the program does. Others only give its names and options.
    pub fn is_described(&self) -> bool {
        self.handler.is_some()
            || self.runs.is_some()
            || self.fills.is_some()
            || !self.effects.is_empty()
            || self.subcommand.values().any(Self::is_described)
    }

    /// The subcommand that has this name or alias.
    pub fn subcommand_named(&self, word: &str) -> Option<&Self> {
        let by_alias = || {
            self.subcommand
                .values()
                .find(|entry| entry.aliases.iter().any(|alias| alias == word))
        };
        self.subcommand.get(word).or_else(by_alias)
    }

    /// Says what is wrong with the entry of this name.
    pub fn check(&self, name: &str) -> Result<(), String> {
        for name in self.aliases.iter().map(String::as_str).chain([name]) {
            let stem = name.strip_suffix('*').unwrap_or(name);
            if stem.is_empty()
                || !stem
                    .bytes()
                    .all(|byte| byte.is_ascii_graphic() && !b"/*|".contains(&byte))
            {
                return Err(format!(
                    "{name:?} is not a program's name; give it without a folder or spaces"
                ));
            }
        }
        for option in self.options.iter().chain(&self.inert_with) {
            if !option.starts_with('-') || option.contains(char::is_whitespace) {
                return Err(format!(
                    "{option:?} is not an option; write one such as \"-o|--output=\""
                ));
            }
        }
        for effect in &self.effects {
            if effect.on != "operands" {
                self.check_takes_value(&effect.on)?;
            }
        }
        if let Some(fills) = &self.fills {
            if fills.operand == Some(0) {
                return Err("the operand of fills is counted from 1".to_owned());
            }
            if let Some(option) = &fills.option {
                self.check_takes_value(option)?;
            }
        }
        if let Some(runs) = &self.runs {
            let ways = [
                runs.after_operands.is_some(),
                runs.after.is_some(),
                runs.text_of.is_some(),
            ];
            if ways.iter().filter(|is_given| **is_given).count() != 1 {
                return Err(
                    "runs needs exactly one of after_operands, after and text_of".to_owned(),
                );
            }
            if runs.remote_operand == Some(0) {
                return Err("remote_operand is counted from 1".to_owned());
            }
            if let Some(option) = &runs.text_of {
                self.check_takes_value(option)?;
            }
        }
        for (name, subcommand) in &self.subcommand {
            subcommand
                .check(name)
                .map_err(|mistake| format!("subcommand {name:?}: {mistake}"))?;
        }
        Ok(())
    }

    fn check_takes_value(&self, option: &str) -> Result<(), String> {
        let mut valued = self
            .options
            .iter()
            .filter_map(|declared| declared.strip_suffix('='));
        if valued.any(|spellings| spellings.split('|').any(|spelling| spelling == option)) {
            return Ok(());
        }
        Err(format!(
            "{option:?} is not among the options that take a value; list it in options with a final ="
        ))
    }
}
