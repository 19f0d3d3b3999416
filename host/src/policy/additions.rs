//! The tables of a config file that `ConfigFile` cannot gain, since all its fields are public: `[undo]`,
//! `[targets]`, and `[program.NAME]` and `[names]`, which add to the catalogue.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::newer_forms::{Requirement, RuleSetting};
use super::rule_table::RuleTable;
use super::undo::UndoTable;
use super::values::{FileName, Name, TargetName};
use crate::catalogue::{Additions, Program};

const MAX_DISPOSABLE_NAMES: usize = 200;

/// Other keys are passed over here, since they are read as a `ConfigFile`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct FurtherTables {
    /// What programs do and what they run, by name. An entry can only add findings.
    #[schemars(with = "Option<BTreeMap<String, Program>>")]
    pub program: BTreeMap<Spanned<String>, Program>,
    pub names: Names,
    pub targets: Targets,
    pub undo: UndoTable,
    /// The level of a pack ("git") or of one rule ("git/force-push").
    pub rules: BTreeMap<String, RuleSetting>,
    /// Packs that must be installed: each name with its SHA-256, or with its publisher and versions.
    #[schemars(with = "BTreeMap<String, Requirement>")]
    pub require: BTreeMap<Name, Requirement>,
    /// `ConfigFile` has these too, but without their conditions.
    #[schemars(skip)]
    pub rule: Vec<RuleTable>,
}

/// Names of clusters, cloud profiles and projects, stacks, databases and their hosts. A name may use `*`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Targets {
    /// Further targets that are production: a change, a migration or a test run there asks.
    #[schemars(with = "Option<Vec<String>>")]
    pub production: Vec<TargetName>,
    /// Further targets that may be reset without a question, unless they are production too.
    #[schemars(with = "Option<Vec<String>>")]
    pub disposable: Vec<TargetName>,
}

/// Names of files and folders, wherever they lie. A name may use `*`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Names {
    /// Further files that hold secrets.
    #[schemars(with = "Option<Vec<String>>")]
    pub secret: Vec<Spanned<String>>,
    /// Further files and folders that a tool makes again, so that deleting them loses nothing.
    #[schemars(with = "Option<Vec<String>>")]
    pub disposable: Vec<Spanned<FileName>>,
}

impl FurtherTables {
    pub const KEYS: [&str; 4] = ["program", "names", "targets", "undo"];

    /// The programs and secret names, as those of the file at this path.
    pub fn additions(&self, path: &Path) -> Additions {
        let mut additions = Additions::default();
        additions.source = path.display().to_string();
        for (name, program) in &self.program {
            additions
                .programs
                .insert(name.get_ref().clone(), program.clone());
        }
        for name in &self.names.secret {
            additions.secret_names.push(name.get_ref().clone());
        }
        additions
    }

    /// The offset and cause of the first mistake. Each entry is checked alone, so that its mistake has a place.
    pub fn check(&self) -> Result<(), (usize, String)> {
        let mut offset = 0;
        for (name, program) in &self.program {
            let mut alone = Additions::default();
            alone
                .programs
                .insert(name.get_ref().clone(), program.clone());
            offset = name.span().start;
            alone.check().map_err(|cause| (offset, cause))?;
        }
        for name in &self.names.secret {
            let mut alone = Additions::default();
            alone.secret_names.push(name.get_ref().clone());
            offset = name.span().start;
            alone.check().map_err(|cause| (offset, cause))?;
        }
        if let Some(excess) = self.names.disposable.get(MAX_DISPOSABLE_NAMES) {
            let cause = format!("there are more than {MAX_DISPOSABLE_NAMES} disposable names");
            return Err((excess.span().start, cause));
        }
        // Only their number can still be wrong.
        self.additions(Path::new(""))
            .check()
            .map_err(|cause| (offset, cause))
    }
}
