//! Finding and reading the config files.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use super::additions::FurtherTables;
use super::fault::line_at;
use super::file::ConfigFile;
use super::{Fault, Origin, bundles, trust};
use crate::packs::bundle::InForce;
use crate::system::{Machine, dangling, store};

/// From a project's root.
pub const PROJECT_FILE: &str = ".guard/config.toml";

pub(crate) const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// One file that was read.
#[derive(Debug)]
pub struct Layer {
    pub origin: Origin,
    pub path: PathBuf,
    pub text: String,
    pub file: ConfigFile,
    /// False for a project's file, until the user trusts its content.
    pub trusted: bool,
}

/// All that one file says. Every field of [`Layer`] is public, so it cannot gain the tables itself.
pub(super) struct FullLayer {
    pub layer: Layer,
    pub tables: FurtherTables,
}

pub fn config_path(origin: Origin, machine: &Machine, project: &Path) -> PathBuf {
    match origin {
        Origin::System => machine.folders.system.join("config.toml"),
        Origin::Project => project.join(PROJECT_FILE),
        Origin::AgentSentinel => machine.home.join(".agentsentinel.yaml"),
        _ => machine.folders.config.join("config.toml"),
    }
}

pub(super) fn read_all(
    user_file: Option<&Path>,
    in_force: &InForce,
    machine: &Machine,
    project: &Path,
) -> Vec<Result<FullLayer, Fault>> {
    let mut layers = Vec::new();
    for origin in [Origin::System, Origin::User, Origin::Project] {
        let path = match user_file {
            Some(file) if origin == Origin::User => file.to_owned(),
            _ => config_path(origin, machine, project),
        };
        layers.extend(FullLayer::read(origin, &path, machine).transpose());
        if origin == Origin::System {
            layers.extend(bundles::layers(in_force));
        }
    }
    layers
}

/// The text of a file that may be absent. A project's file may belong to anyone, since it is not taken on trust.
pub(super) fn read_text(origin: Origin, path: &Path) -> Result<Option<String>, Fault> {
    let open = if origin == Origin::Project {
        store::open_regular
    } else {
        store::open_trusted
    };
    let text = open(path)
        .and_then(|file| store::read_at_most(file, MAX_CONFIG_BYTES))
        .and_then(|bytes| {
            String::from_utf8(bytes)
                .map_err(|_| io::Error::other("it is not UTF-8; save it in that encoding"))
        });
    dangling::if_present(path, text).map_err(|cause| Fault::new(path, None, cause))
}

/// The tables in a file's text that are no part of `ConfigFile`, checked.
fn further_tables(path: &Path, text: &str) -> Result<FurtherTables, Fault> {
    let keys = DeTable::parse(text).map_err(|error| Fault::in_toml(path, text, &error))?;
    tables_among(keys, path, text)
}

fn tables_among(
    keys: Spanned<DeTable<'_>>,
    path: &Path,
    text: &str,
) -> Result<FurtherTables, Fault> {
    let tables = FurtherTables::deserialize(Deserializer::from(keys))
        .map_err(|error| Fault::in_toml(path, text, &error))?;
    match tables.check() {
        Ok(()) => Ok(tables),
        Err((offset, cause)) => Err(Fault::new(path, Some(line_at(text, offset)), cause)),
    }
}

impl Layer {
    pub fn read(origin: Origin, path: &Path, machine: &Machine) -> Result<Option<Self>, Fault> {
        Ok(FullLayer::read(origin, path, machine)?.map(|full| full.layer))
    }

    pub fn parse(origin: Origin, path: &Path, text: String) -> Result<Self, Fault> {
        Ok(FullLayer::parse(origin, path, text)?.layer)
    }
}

impl FullLayer {
    pub fn read(origin: Origin, path: &Path, machine: &Machine) -> Result<Option<Self>, Fault> {
        let Some(text) = read_text(origin, path)? else {
            return Ok(None);
        };
        let trusted = origin != Origin::Project || trust::holds(machine, path, &text);
        let mut full = Self::parse(origin, path, text)?;
        full.layer.trusted = trusted;
        Ok(Some(full))
    }

    pub fn parse(origin: Origin, path: &Path, text: String) -> Result<Self, Fault> {
        let in_toml = |error| Fault::in_toml(path, &text, &error);
        let all_keys = DeTable::parse(&text).map_err(in_toml)?;
        let mut keys = all_keys.clone();
        super::newer_forms::reduce(keys.get_mut()).map_err(in_toml)?;
        for key in FurtherTables::KEYS {
            keys.get_mut().remove(key);
        }
        let file = ConfigFile::deserialize(Deserializer::from(keys)).map_err(in_toml)?;
        let tables = tables_among(all_keys, path, &text)?;
        let layer = Layer {
            origin,
            path: path.to_owned(),
            text,
            file,
            trusted: origin != Origin::Project,
        };
        Ok(Self { layer, tables })
    }
}

/// The names and aliases of the programs that the bundles, and the system's, the user's and a project's file describe.
pub fn added_program_names(machine: &Machine, project: Option<&Path>) -> Vec<String> {
    let mut origins = vec![Origin::System, Origin::User];
    if project.is_some() {
        origins.push(Origin::Project);
    }
    let mut names = Vec::new();
    for origin in origins {
        let path = config_path(origin, machine, project.unwrap_or(&machine.home));
        // Every call reports a broken file.
        if let Ok(Some(text)) = read_text(origin, &path)
            && let Ok(tables) = further_tables(&path, &text)
        {
            names.extend(tables.additions(&path).program_names());
        }
    }
    let in_force = InForce::held(machine);
    for bundle in in_force.sound() {
        let path = bundle.config_path();
        if let Ok(tables) = further_tables(&path, &bundle.config) {
            names.extend(tables.additions(&path).program_names());
        }
    }
    names
}
