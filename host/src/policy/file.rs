//! A config file as it is written. The comments on its fields are the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use toml::Spanned;

use super::additions::FurtherTables;
use super::rule_table::RuleTable;
use super::values::{ClassName, ConfigPath, Digest, FormatVersion, Name, Objection, Programs};
use super::{HostPattern, Interval, Level, Switch, TextPattern};

/// guard's config: /etc/guard/config.toml, guard/config.toml in the user's config folder,
/// or .guard/config.toml in a project.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "guard config")]
pub struct ConfigFile {
    /// The version of this format, which is 1.
    pub version: Option<FormatVersion>,
    /// Turns on every switch under [security]. Files can then only tighten.
    pub strict: Option<bool>,
    /// In the system's file: other files can only tighten what this one sets.
    pub locked: Option<bool>,
    /// Regular expressions. A call whose text matches one is denied.
    #[schemars(with = "Option<Vec<String>>")]
    pub danger_patterns: Vec<TextPattern>,
    /// Regular expressions for further rows that `guard watch` treats as prompts.
    #[schemars(with = "Option<Vec<String>>")]
    pub patterns: Vec<TextPattern>,
    /// The level of a pack ("git") or of one rule ("git/force-push").
    #[schemars(with = "Option<BTreeMap<String, Level>>")]
    pub rules: BTreeMap<Spanned<String>, Level>,
    /// Rules of your own.
    pub rule: Vec<CustomRule>,
    pub paths: Paths,

    /// The effect class of MCP tools, by "server/tool" or a glob such as "crm/delete_*".
    pub mcp: BTreeMap<String, ClassName>,
    /// Each pack's own settings, by its name.
    #[schemars(with = "Option<BTreeMap<String, BTreeMap<String, serde_json::Value>>>")]
    pub packs: BTreeMap<Spanned<String>, toml::Table>,
    /// Packs that must be installed: each name with its SHA-256.
    #[schemars(with = "Option<BTreeMap<String, Digest>>")]
    pub require: BTreeMap<Name, Digest>,
    pub security: Security,
    pub egress: Egress,
    /// Calls a day (UTC) on each meter, such as "paid-api-calls", "cloud-launches" or "messages".
    #[schemars(with = "Option<BTreeMap<String, u32>>")]
    pub budgets: BTreeMap<Spanned<Name>, u32>,
    pub watch: Watch,
    pub notifications: Notifications,
    pub stats: Stats,
}

/// Objects to a program with certain arguments, whatever wraps it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "RuleTable")]
pub struct CustomRule {
    /// Findings are reported as "config/ID".
    pub id: Name,
    /// The program's name without its folder, a glob, or a list of them.
    pub program: Programs,
    /// Globs, each of which must match some argument.
    pub args: Vec<String>,
    /// Globs, none of which may match an argument.
    pub unless: Vec<String>,
    /// "deny" if left out.
    pub verdict: Objection,
    /// What the agent is told: why, and what to do instead.
    pub message: Option<String>,
    /// Counts the rule's calls on this meter, for [budgets].
    pub meter: Option<Name>,
}

/// Files and folders. A relative one is taken from the project's root.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Paths {
    /// Further folders whose content may be deleted freely.
    pub scratch: Option<Vec<ConfigPath>>,
    /// What may not be changed, moved or deleted. Each may be a glob, such as "data/**/*.csv".
    #[serde(deserialize_with = "ConfigPath::globs")]
    pub protected: Vec<ConfigPath>,
}

/// The switches of strict mode, each usable alone.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Security {
    /// File effects stay inside the project, apart from scratch space and reading system files.
    pub restrict_tool_paths: Option<bool>,
    /// Inline Python may not import os, subprocess and their like, nor call exec, eval or open.
    pub python_sandbox: Option<bool>,
    /// No calls to remote MCP servers, and no adding one.
    pub disable_remote_mcp: Option<bool>,
    /// No starting another agent, and no calls to another model's API.
    pub disable_external_llm: Option<bool>,
    /// No self-updates or global installs of agents and their plugins.
    pub disable_auto_update: Option<bool>,
    /// The most times that `guard run` repeats a job: 500 by default, at most 200 in strict mode.
    pub hard_max_iterations: Option<NonZeroU32>,
    /// Further folders that an agent's binary may lie in.
    pub trusted_cli_dirs: Option<Vec<ConfigPath>>,
}

/// Which hosts a call may reach. "*.example.com" stands for every subdomain.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Egress {
    /// Hosts that are not "unlisted".
    pub allow: Option<Vec<HostPattern>>,
    /// Hosts that are denied, even if they are allowed too.
    pub deny: Vec<HostPattern>,
    /// The verdict for any other host: "ask" if there is an allow list, else "allow".
    #[serde(alias = "mode")]
    pub unlisted: Option<Level>,
}

/// The settings of `guard watch`.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Watch {
    /// The time between two looks, such as "500ms".
    pub interval: Option<Interval>,
    /// Watch only this tmux session.
    pub session: Option<String>,
    /// How many rows of each pane to read.
    pub lines: Option<NonZeroU32>,
    /// With false, only the floor keeps a prompt from being approved.
    pub block_danger: Option<bool>,
    /// The most prompts approved in a minute: 30 by default.
    pub max_per_minute: Option<NonZeroU32>,
}

/// Desktop notifications from `guard watch`.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notifications {
    pub enabled: Option<bool>,
    pub sound: Option<bool>,
    pub title: Option<String>,
}

/// The totals that `guard watch` keeps.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Stats {
    pub enabled: Option<bool>,
    /// Where to append one JSON line for each prompt.
    pub log_file: Option<ConfigPath>,
}

/// The JSON Schema of a whole file: [`ConfigFile`], and the further tables.
pub fn schema() -> serde_json::Value {
    let mut generator = SchemaGenerator::default();
    let tables = FurtherTables::json_schema(&mut generator).to_value();
    let mut schema = generator.into_root_schema_for::<ConfigFile>().to_value();
    for key in FurtherTables::KEYS.into_iter().chain(["rules", "require"]) {
        schema["properties"][key] = tables["properties"][key].clone();
    }
    schema
}

impl Security {
    pub(super) fn switch(&self, switch: Switch) -> Option<bool> {
        match switch {
            Switch::RestrictToolPaths => self.restrict_tool_paths,
            Switch::PythonSandbox => self.python_sandbox,
            Switch::DisableRemoteMcp => self.disable_remote_mcp,
            Switch::DisableExternalLlm => self.disable_external_llm,
            Switch::DisableAutoUpdate => self.disable_auto_update,
        }
    }
}

impl ConfigFile {
    /// Whether the file says anything that only the watcher uses.
    pub(super) fn configures_watcher(&self) -> bool {
        !self.patterns.is_empty()
            || self.watch != Watch::default()
            || self.notifications != Notifications::default()
            || self.stats != Stats::default()
    }
}
