//! Links the release binary so that it starts quickly.
//!
//! The binary lies at a random address, so every start rewrites all the pointers in its constant data.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

const LINKER_FLAGS: [&str; 2] = [
    // Merges identical functions and tables, which leaves fewer pointers.
    "-Wl,--icf=all,--ignore-data-address-equality",
    // Lists the pointers in a bitmap, which is far smaller to read.
    "-Wl,-z,pack-relative-relocs",
];

/// The unwinder, which would otherwise be one more shared library to load.
const UNWINDER: &str = "static:-bundle=gcc_eh";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let is_for_this_machine = variable("TARGET") == variable("HOST");
    if variable("PROFILE") != "release" || !is_for_this_machine {
        return Ok(());
    }
    for flag in LINKER_FLAGS {
        if works_here(&format!("-Clink-arg={flag}"))? {
            println!("cargo::rustc-link-arg-bins={flag}");
        }
    }
    if works_here(&format!("-l{UNWINDER}"))? {
        println!("cargo::rustc-link-lib={UNWINDER}");
    }
    Ok(())
}

/// Whether an empty program links and runs with this option of rustc. Not every linker knows the flags,
/// and glibc before 2.36 refuses to load a program that has the bitmap.
fn works_here(option: &str) -> io::Result<bool> {
    let program = PathBuf::from(variable("OUT_DIR")).join("empty");
    let source = program.with_extension("rs");
    fs::write(&source, "fn main() {}")?;

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program).arg(option);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    Ok(rustc.output()?.status.success() && Command::new(program).output()?.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
