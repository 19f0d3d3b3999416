//! Compiles `catalogue/agents.toml`.

#[path = "../src/catalogue/agents/entry.rs"]
mod entry;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::ensure;
use serde::Deserialize;

use self::entry::Entry;
use crate::table::{self, Table};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    agent: BTreeMap<String, Entry>,
}

pub fn compile() -> anyhow::Result<String> {
    let file: File = table::read(Path::new("catalogue/agents.toml"))?;
    let mut agents = Table::default();
    for (name, agent) in &file.agent {
        let has_folder = !agent.base.is_empty() || !agent.subfolder.is_empty();
        ensure!(
            has_folder || agent.hook_files.is_empty(),
            "[agent.{name}] has hook_files but no folder; give it a base or a subfolder"
        );
        agents.add(name, &agent.aliases, agent)?;
    }
    Ok(agents.source("AGENTS", "Entry"))
}
