//! Compiles `catalogue/programs`.

#[allow(dead_code, reason = "only the checks are needed here")]
#[path = "../src/catalogue/program.rs"]
mod program;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, anyhow};
use serde::Deserialize;

use self::program::Program;
use crate::table::{self, Table};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    program: BTreeMap<String, toml::Table>,
}

pub fn compile() -> anyhow::Result<String> {
    let mut programs = Table::default();
    for entry in fs::read_dir("catalogue/programs")? {
        let path = entry?.path();
        let file: File = table::read(&path)?;
        for (name, fields) in file.program {
            add(&mut programs, &name, fields)
                .with_context(|| format!("{}: [program.{name}]", path.display()))?;
        }
    }
    Ok(programs.source("PROGRAMS", "Program"))
}

/// Adds an entry, and a copy of it for each program that its `alike` names.
///
/// Those are other programs that behave the same way. Unlike an alias, a pack that selects one of them
/// does not get the others.
fn add(programs: &mut Table, name: &str, mut fields: toml::Table) -> anyhow::Result<()> {
    let alike: Vec<String> = match fields.remove("alike") {
        Some(names) => names.try_into()?,
        None => Vec::new(),
    };
    let mut program: Program = fields.try_into()?;
    program.check(name).map_err(|mistake| anyhow!(mistake))?;
    programs.add(name, &program.aliases, &program)?;

    program.aliases.clear();
    for name in &alike {
        program.check(name).map_err(|mistake| anyhow!(mistake))?;
        programs.add(name, &[], &program)?;
    }
    Ok(())
}
