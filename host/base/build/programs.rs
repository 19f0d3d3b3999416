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
    program: BTreeMap<String, Program>,
}

pub fn compile() -> anyhow::Result<String> {
    let mut programs = Table::default();
    for entry in fs::read_dir("catalogue/programs")? {
        let path = entry?.path();
        let file: File = table::read(&path)?;
        for (name, program) in file.program {
            let context = || format!("{}: [program.{name}]", path.display());
            program
                .check(&name)
                .map_err(|mistake| anyhow!(mistake))
                .with_context(context)?;
            programs
                .add(&name, &program.aliases, &program)
                .with_context(context)?;
        }
    }
    Ok(programs.source("PROGRAMS", "Program"))
}
