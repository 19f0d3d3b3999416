//! The settings of the tools that guard replaces, in guard's own terms.

mod omc;
mod sentinel;

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::additions::FurtherTables;
use super::file::ConfigFile;
use super::layer::FullLayer;
use super::{Fault, FullPolicy, Layer, Origin, Policy, config_path, layer, resolve};
use crate::packs::bundle::InForce;
use crate::system::Machine;

/// One key of another tool's file.
#[derive(Debug)]
pub struct Imported {
    pub file: PathBuf,
    pub key: String,
    pub becomes: Becomes,
}

#[derive(Debug)]
pub enum Becomes {
    /// A dotted key of guard's config, and its value.
    Setting(String, Value),
    /// Why it has no counterpart.
    Nothing(&'static str),
}

/// Every key of oh-my-claudecode's two files and AgentSentinel's one.
pub fn read_all(machine: &Machine, project: &Path) -> Result<Vec<Imported>, Fault> {
    let mut imported = omc::read(machine, project)?;
    imported.extend(sentinel::read(&config_path(
        Origin::AgentSentinel,
        machine,
        project,
    ))?);
    Ok(imported)
}

/// Also checks every value, as if it had been written in guard's config.
fn as_config(path: &Path, imported: &[Imported]) -> Result<ConfigFile, Fault> {
    let mut root = Table::new();
    for entry in imported {
        let Becomes::Setting(key, value) = &entry.becomes else {
            continue;
        };
        let (table, name) = match key.split_once('.') {
            Some((table, name)) => (
                root.entry(table)
                    .or_insert(Table::new().into())
                    .as_table_mut(),
                name,
            ),
            None => (Some(&mut root), key.as_str()),
        };
        if let Some(table) = table {
            table.insert(name.to_owned(), value.clone());
        }
    }
    root.try_into().map_err(|error: toml::de::Error| {
        Fault::new(path, None, error.to_string().trim().replace('\n', " "))
    })
}

fn sentinel_layer(machine: &Machine, project: &Path) -> Result<Option<FullLayer>, Fault> {
    let origin = Origin::AgentSentinel;
    let path = config_path(origin, machine, project);
    let keys = sentinel::read(&path)?;
    if keys.is_empty() {
        return Ok(None);
    }
    let file = as_config(&path, &keys)?;
    let layer = Layer {
        origin,
        path,
        text: String::new(),
        file,
        trusted: true,
    };
    let tables = FurtherTables::default();
    Ok(Some(FullLayer { layer, tables }))
}

impl Policy {
    /// As [`Policy::load`], and with `~/.agentsentinel.yaml` if guard's own config says nothing of the watcher.
    pub fn load_for_watcher(machine: &Machine, project: &Path) -> Self {
        FullPolicy::load_for_watcher(machine, project).policy
    }
}

impl FullPolicy {
    /// See [`Policy::load_for_watcher`].
    pub fn load_for_watcher(machine: &Machine, project: &Path) -> Self {
        let bundles = InForce::read(machine);
        let mut layers = layer::read_all(None, &bundles, machine, project);
        if !layers
            .iter()
            .flatten()
            .map(|full| &full.layer)
            .any(|layer| layer.origin != Origin::Project && layer.file.configures_watcher())
        {
            layers.extend(sentinel_layer(machine, project).transpose());
        }
        resolve::resolve(layers, machine, project, false)
    }
}
