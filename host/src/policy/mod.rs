//! What the machine, the user and the project have decided: config, and the consents and counts that guard keeps.
//!
//! Config is read as it was written (`file`, `layer`), then merged by the one resolver (`resolve`) into a [`Policy`].

mod additions;
pub mod agent_binary;
pub mod allowances;
pub mod approvals;
pub mod budgets;
pub(crate) mod bundles;
mod conditions;
mod digest;
mod effective;
mod egress;
mod fault;
pub mod file;
mod full;
mod host_pattern;
mod idle;
pub mod import;
mod job;
mod layer;
mod ledger;
mod levels;
mod lockdown;
mod mcp_servers;
mod newer_forms;
mod own_rules;
mod permit;
pub mod person;
mod resolve;
mod rule_table;
mod setting;
mod shadow;
mod size;
mod text_pattern;
pub mod trust;
mod undo;
mod values;
mod visits;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use effective::Entry;
pub use egress::Egress;
pub(crate) use egress::UNLISTED_HOST;
pub use fault::{Fault, nearest};
pub use full::FullPolicy;
pub use host_pattern::HostPattern;
pub use idle::IdleSetting;
pub use job::{Grants, Job};
pub(crate) use layer::MAX_CONFIG_BYTES;
pub use layer::{Layer, PROJECT_FILE, added_program_names, config_path};
pub use ledger::Ledger;
pub use levels::{RuleLevel, selects};
pub use permit::{Grant, GrantKey, Permit};
pub(crate) use resolve::{STRICT_VARIABLES, asks_for_strict_mode};
pub use setting::{Ignored, Origin, Setting};
pub use size::Size;
pub use text_pattern::{Haystack, TextPattern};
pub use undo::UndoSettings;
pub use values::{ConfigPath, FormatVersion, Interval, Level, Switch};

use crate::model::{Class, Finding, Pattern, Verdict};
use crate::packs;
use crate::system::Machine;

/// The rule of the ask that every call gets while a config file is broken.
pub const BROKEN_CONFIG: &str = "guard/broken-config";

/// Config as it applies to one project.
#[derive(Debug)]
pub struct Policy {
    pub project: PathBuf,
    pub strict: Setting<bool>,
    /// In the order in which they apply.
    pub levels: Vec<RuleLevel>,
    pub scratch: Setting<Vec<PathBuf>>,
    pub protected: Vec<Setting<PathBuf>>,
    pub danger_patterns: Vec<Setting<TextPattern>>,
    pub custom_rules: Vec<Setting<file::CustomRule>>,
    pub mcp_classes: Vec<Setting<McpClass>>,

    pub pack_settings: Vec<Setting<PackSettings>>,
    /// Name and SHA-256 of each pack that must be installed.
    pub required_packs: Vec<Setting<(String, String)>>,
    pub switches: BTreeMap<Switch, Setting<bool>>,
    pub hard_max_iterations: Setting<u32>,
    pub trusted_cli_dirs: Setting<Option<Vec<PathBuf>>>,
    pub egress: Egress,
    pub budgets: BTreeMap<String, Setting<Budget>>,
    pub watch: Watch,
    /// The files that were found.
    pub files: Vec<(Origin, PathBuf)>,
    pub ignored: Vec<Ignored>,
    /// Why some files could not be used.
    pub faults: Vec<Fault>,
}

/// The effect class of the MCP tools that a name or glob picks.
#[derive(Clone, Debug)]
pub struct McpClass {
    pub tools: String,
    pub class: Class,
    /// Otherwise the tool is judged both with this class and without it.
    pub may_relax: bool,
}

#[derive(Clone, Debug)]
pub struct PackSettings {
    pub pack: String,
    pub table: toml::Table,
    /// Otherwise the pack is asked both with these settings and without them.
    pub may_relax: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub per_day: u32,
    /// Otherwise it is only a ceiling.
    pub stops_asking: bool,
}

/// The settings of `guard watch`.
#[derive(Debug)]
pub struct Watch {
    pub interval: Setting<Interval>,
    pub session: Setting<Option<String>>,
    pub lines: Setting<u32>,
    pub block_danger: Setting<bool>,
    pub max_per_minute: Setting<u32>,
    /// Further rows that count as prompts.
    pub patterns: Vec<Setting<TextPattern>>,
    pub notify: Setting<bool>,
    pub sound: Setting<bool>,
    pub title: Setting<String>,
    pub stats: Setting<bool>,
    pub log_file: Setting<Option<PathBuf>>,
}

impl Policy {
    /// Reads and merges the three files. A broken one is left out, and listed in `faults`.
    pub fn load(machine: &Machine, project: &Path, unattended: bool) -> Self {
        FullPolicy::load(machine, project, unattended).policy
    }

    /// What one file would come to, as the user's only config.
    pub fn of_file(path: &Path, machine: &Machine, project: &Path) -> Self {
        FullPolicy::of_file(path, machine, project).policy
    }

    /// `faults`, and those that show only when every pattern is compiled, which a call has no time for.
    pub fn all_faults(&self) -> Vec<Fault> {
        let mut faults = self.faults.clone();
        for pattern in self.danger_patterns.iter().chain(&self.watch.patterns) {
            if let Err(error) = pattern.value.regex() {
                faults.push(self.pattern_fault(pattern, &error));
            }
        }
        faults
    }

    pub fn requirements(&self) -> Vec<(String, String)> {
        self.required_packs
            .iter()
            .map(|pack| pack.value.clone())
            .collect()
    }

    /// The denial that each call gets for each required pack that is not installed.
    pub fn missing_packs(&self, machine: &Machine) -> Vec<Finding> {
        packs::unmet(&self.requirements(), &packs::inventory(machine).0).collect()
    }

    /// The ask that each broken file earns.
    pub fn fault_findings(&self) -> impl Iterator<Item = Finding> {
        self.faults.iter().map(Fault::finding)
    }

    /// The class that replaces an MCP tool's own, and the classes that it is judged with as well.
    pub fn classes_of(&self, server: &str, tool: &str) -> (Option<Class>, Vec<Class>) {
        let names = [
            format!("{server}/{tool}"),
            format!("mcp__{server}__{tool}"),
            tool.to_owned(),
        ];
        let mut replacing = None;
        let mut added = Vec::new();
        let mut locked = false;
        for setting in &self.mcp_classes {
            let mcp = &setting.value;
            let tools = Pattern::ignoring_case(&mcp.tools);
            if !names.iter().any(|name| tools.matches(name)) {
                continue;
            }
            if mcp.may_relax && (setting.locked || !locked) {
                replacing = Some(mcp.class);
            } else {
                added.push(mcp.class);
            }
            locked |= setting.locked;
        }
        (replacing, added)
    }

    /// Every set of pack settings that a call must pass under. guard cannot tell whether a pack's setting
    /// relaxes it, so settings that may only tighten make a further set.
    pub fn pack_setting_sets(&self) -> Vec<BTreeMap<String, toml::Table>> {
        let mut sets = vec![BTreeMap::<String, toml::Table>::new()];
        for layer in self
            .pack_settings
            .chunk_by(|a, b| (a.origin, a.value.may_relax) == (b.origin, b.value.may_relax))
        {
            let mut changed = 0;
            if layer.iter().any(|settings| !settings.value.may_relax) {
                changed = sets.len();
                sets.extend(sets.last().cloned());
            }
            for set in &mut sets[changed..] {
                for Setting { value, .. } in layer {
                    set.entry(value.pack.clone())
                        .or_default()
                        .extend(value.table.clone());
                }
            }
        }
        sets
    }
}

/// What is wrong with the config, each fault with its cure.
pub fn examine(machine: &Machine, project: &Path) -> Vec<Finding> {
    let policy = FullPolicy::load(machine, project, false);
    policy
        .all_faults()
        .iter()
        .map(Fault::finding)
        .chain(policy.missing_packs(machine))
        .collect()
}

/// The stored consents and counts that cannot be read. Each then allows nothing.
pub fn examine_state(machine: &Machine) -> Vec<Finding> {
    let faults = [
        approvals::ledger(machine).read().err(),
        allowances::ledger(machine).read().err(),
        allowances::narrow_ledger(machine).read().err(),
        budgets::ledger(machine).read().err(),
        trust::ledger(machine).read().err(),
    ];
    let cure = "Until that is mended, what it records does not count.";
    faults
        .into_iter()
        .flatten()
        .map(|fault| Finding::new("guard/state", Verdict::Warn, format!("{fault:#}"), cure))
        .collect()
}
