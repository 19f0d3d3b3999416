//! A job file as it is written. `docs/jobs.md` describes each key.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use serde::Deserialize;

use super::headless::AgentName;
use crate::policy::{ConfigPath, Fault, FormatVersion, HostPattern, Interval};
use crate::system::store;

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JobFile {
    pub version: Option<FormatVersion>,
    pub name: Option<String>,
    pub command: Option<Argv>,
    pub agent: Option<AgentName>,
    pub prompt: Option<String>,
    pub agent_args: Vec<String>,
    pub cwd: Option<ConfigPath>,
    pub env: BTreeMap<VariableName, String>,
    pub pass_env: Vec<VariableName>,
    pub timeout: Option<Span>,
    pub daily_cap: Option<u32>,
    pub stop_file: Option<ConfigPath>,
    pub disable_file: Option<ConfigPath>,
    pub ownership_file: Option<ConfigPath>,
    pub idle_after: Option<Span>,
    pub repeat: Option<bool>,
    pub max_iterations: Option<NonZeroU32>,
    pub on_failure: Option<Argv>,
    pub notify: Option<bool>,
    #[serde(default = "on")]
    pub ping_on_blocked: bool,
    pub ping_after_skips: Option<NonZeroU32>,
    pub sandbox: bool,
    pub worktree: bool,
    pub grants: Grants,
}

fn on() -> bool {
    true
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    pub rules: Vec<String>,
    pub hosts: Vec<HostPattern>,
    pub paths: Vec<ConfigPath>,
    pub read: Vec<ConfigPath>,
}

/// A program and its arguments. No shell reads them.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Argv(pub Vec<String>);

impl TryFrom<toml::Value> for Argv {
    type Error = &'static str;

    fn try_from(written: toml::Value) -> Result<Self, Self::Error> {
        let words: Vec<String> = written.try_into().unwrap_or_default();
        let names_a_program = words.first().is_some_and(|program| !program.is_empty());
        if !names_a_program || words.iter().any(|word| word.contains('\0')) {
            return Err(
                r#"expected a program and its arguments, each in quotes, as in ["make", "test"]"#,
            );
        }
        Ok(Self(words))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct VariableName(pub String);

impl TryFrom<String> for VariableName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.is_empty() || name.contains(['=', '$', ' ', ',', '\0']) {
            return Err("expected the bare name of one variable, such as ANTHROPIC_API_KEY");
        }
        Ok(Self(name))
    }
}

/// A length of time from a second to a month.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Span(pub std::time::Duration);

impl TryFrom<toml::Value> for Span {
    type Error = String;

    fn try_from(written: toml::Value) -> Result<Self, String> {
        let read = |text: &str| text.parse::<Interval>().ok();
        let length = written
            .as_str()
            .and_then(read)
            .filter(|length| length.0.as_secs() <= 31 * 24 * 60 * 60);
        let expected = r#"expected a length of time up to 31 days, in quotes and with its unit, such as "30m""#;
        length
            .map(|length| Self(length.0))
            .ok_or_else(|| format!("{expected}, not {written}"))
    }
}

/// The file's text. It says what runs as this user, so nobody else may be able to change it.
pub fn read(path: &Path) -> Result<String, Fault> {
    let bytes =
        store::open_trusted(path).and_then(|file| store::read_at_most(file, MAX_FILE_BYTES));
    let text = String::from_utf8(bytes.map_err(|cause| Fault::new(path, None, cause))?);
    text.map_err(|_| Fault::new(path, None, "it is not UTF-8; save it in that encoding"))
}

/// A job file that keeps only how this one tells its operator, if it does so by a command. It is never started.
pub fn only_the_ping(text: &str) -> Option<String> {
    let mut keys = text
        .parse::<toml::Table>()
        .ok()
        .filter(|keys| keys.contains_key("on_failure"))?;
    keys.retain(|key, _| ["name", "on_failure", "notify", "sandbox"].contains(&key));
    Some(format!("command = ['false']\n{keys}"))
}

impl JobFile {
    pub fn parse(path: &Path, text: &str) -> Result<Self, Fault> {
        let file: Self =
            toml::from_str(text).map_err(|error| Fault::in_toml(path, text, &error))?;
        if let Some(cause) = file.contradiction() {
            return Err(Fault::new(path, None, cause));
        }
        Ok(file)
    }

    fn contradiction(&self) -> Option<&'static str> {
        let has_prompt = self
            .prompt
            .as_ref()
            .is_some_and(|prompt| !prompt.trim().is_empty());
        Some(match (&self.command, self.agent) {
            (None, None) => {
                r#"it names nothing to run; add `command = ["PROGRAM"]`, or `agent` and `prompt`"#
            }
            (Some(_), Some(_)) => "it has both `command` and `agent`; keep one",
            (Some(_), None) if self.prompt.is_some() || !self.agent_args.is_empty() => {
                "`prompt` and `agent_args` go with `agent`; put a command's arguments into `command`"
            }
            (None, Some(_)) if !has_prompt => "`agent` needs a `prompt`",
            _ if self.repeat == Some(false) && self.max_iterations.is_some() => {
                "`max_iterations` is for a job that repeats; remove it, or `repeat = false`"
            }
            _ if self.grants.hosts.iter().any(|host| host.as_str() == "*") => {
                "a grant of every host is too wide; name the hosts that the job needs"
            }
            _ => return None,
        })
    }
}
