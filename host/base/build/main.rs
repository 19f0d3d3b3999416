//! Checks the files in `catalogue`, and compiles them into static tables.
//!
//! The tables hold offsets into one string and no pointers, so starting guard does no work for them.

mod agents;
mod names;
mod programs;
mod table;

use std::path::PathBuf;
use std::{env, fs};

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-changed=catalogue");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("programs.rs"), programs::compile()?)?;
    fs::write(out.join("agents.rs"), agents::compile()?)?;
    fs::write(out.join("names.rs"), names::compile()?)?;
    Ok(())
}
