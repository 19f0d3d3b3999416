//! From a crate to a component, through the author's own cargo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::Deserialize;
use wit_component::ComponentEncoder;

/// The target with no WASI, so that a pack imports nothing but the contract.
const TARGET: &str = "wasm32-unknown-unknown";

/// The part of cargo's JSON messages that names what was built.
#[derive(Deserialize)]
struct Artifact {
    filenames: Vec<PathBuf>,
}

/// Builds the crate in a folder. `tool` gives the command for `cargo` or `rustc`, and `args` choose the profile.
pub fn build(
    folder: &Path,
    tool: impl Fn(&str) -> Command,
    args: &[&str],
) -> anyhow::Result<Vec<u8>> {
    ensure!(
        folder.join("Cargo.toml").is_file(),
        "there is no Cargo.toml in {}; run this in a pack's folder, or make one with `guard pack new NAME`",
        std::path::absolute(folder)?.display()
    );
    check_target(tool("rustc").current_dir(folder))?;
    let mut cargo = tool("cargo");
    cargo.args([
        "build",
        "--lib",
        "--target",
        TARGET,
        "--message-format",
        "json-render-diagnostics",
    ]);
    let output = cargo
        .args(args)
        .current_dir(folder)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo could not build the pack");

    let messages = output.stdout.split(|&byte| byte == b'\n');
    let mut files = messages
        .filter_map(|line| serde_json::from_slice::<Artifact>(line).ok())
        .flat_map(|built| built.filenames);
    let module = files.rfind(|file| file.extension().is_some_and(|ending| ending == "wasm"));
    let module = module.context(
        "cargo built no .wasm file; Cargo.toml needs crate-type = [\"cdylib\"] under [lib]",
    )?;
    let component = ComponentEncoder::default()
        .validate(true)
        .module(&fs::read(module)?)
        .and_then(|mut all| all.encode());
    component.context(
        "the crate is not a pack: it must call `rules_sdk::pack!` and import nothing of its own",
    )
}

fn check_target(rustc: &mut Command) -> anyhow::Result<()> {
    let output = rustc
        .args(["--print", "target-libdir", "--target", TARGET])
        .output();
    let output = output.context("cannot run rustc; install Rust from https://rustup.rs")?;
    ensure!(
        output.status.success(),
        "rustc failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    ensure!(
        Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir(),
        "Rust's Wasm target is not installed; run `rustup target add {TARGET}`"
    );
    Ok(())
}
