//! `guard pack new`, `build` and `test`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Context;

use super::{counted, quoted, table};
use crate::packs::manifest::Contents;
use crate::packs::{Sandbox, authoring, check_grants, examples, signature, signed};
use crate::system::store;

/// Start a pack: a small crate with one sample rule
#[derive(clap::Args)]
pub struct New {
    /// The pack's name, and the folder to make
    name: PathBuf,
}

/// Build the pack in this folder into NAME.wasm
#[derive(clap::Args)]
pub struct Build {
    /// The pack's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
}

/// Test each rule against its own examples
///
/// What a rule prints with `debug!` is shown below each example.
#[derive(clap::Args)]
pub struct Test {
    /// A pack's folder, which is built first, or a built NAME.wasm
    #[arg(default_value = ".")]
    path: PathBuf,
}

impl New {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        authoring::scaffold(&self.name)?;
        let folder = quoted(&self.name);
        writeln!(
            out,
            "Created {folder}, with a sample rule in src/production_deploy.rs."
        )?;
        Ok(writeln!(out, "Next: cd {folder} && guard pack test")?)
    }
}

impl Build {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        let path = build(out, &self.folder)?;
        Ok(writeln!(
            out,
            "Next: guard pack test, then guard pack sign {} --key FILE",
            quoted(&path)
        )?)
    }
}

impl Test {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        let path = if self.path.is_dir() {
            build(out, &self.path)?
        } else {
            self.path
        };
        let wasm = signed::read_wasm(&path)?;
        let about = || path.display().to_string();
        let Contents {
            manifest,
            additions,
            ..
        } = read_contents(&wasm).with_context(about)?;
        let loaded = Sandbox::new()?.compile(&wasm).with_context(about)?;
        let (outcomes, outputs) = examples::run_for_author(&manifest, &additions, &loaded)?;

        for output in outputs {
            writeln!(out, "{} on: {}", output.rule, output.example)?;
            for line in output.lines {
                writeln!(out, "  debug: {line}")?;
            }
        }
        let by_rule = outcomes.chunk_by(|one, next| one.rule == next.rule);
        table(out, &by_rule.map(summary).collect::<Vec<_>>())?;
        if !additions.is_empty() {
            writeln!(out, "Its catalogue entries are valid.")?;
        }

        let mut costs: Vec<Duration> = outcomes.iter().filter_map(|outcome| outcome.cost).collect();
        costs.sort();
        if let (Some(median), Some(most)) = (costs.get(costs.len() / 2), costs.last()) {
            let median = median.as_micros();
            let most = most.as_micros();
            writeln!(
                out,
                "Cost per call that concerns it, once loaded: median {median} µs, at most {most} µs."
            )?;
        }
        examples::ensure_passed(&outcomes).with_context(about)
    }
}

fn read_contents(wasm: &[u8]) -> anyhow::Result<Contents> {
    let contents = Contents::of(wasm)?;
    check_grants(wasm)?;
    Ok(contents)
}

/// One row for the examples of one rule.
fn summary(outcomes: &[examples::Outcome]) -> [String; 3] {
    let passed = outcomes
        .iter()
        .filter(|outcome| outcome.failure.is_none())
        .count();
    let state = if passed == outcomes.len() {
        "ok"
    } else {
        "FAILED"
    };
    [
        state.to_owned(),
        outcomes[0].rule.clone(),
        format!("{passed} of {} examples", outcomes.len()),
    ]
}

fn build(out: &mut impl Write, folder: &Path) -> anyhow::Result<PathBuf> {
    let wasm = authoring::build(folder, |tool| Command::new(tool), &["--release"])?;
    let Contents {
        manifest,
        additions,
        ..
    } = read_contents(&wasm).context("the pack was built, but cannot be used")?;
    let path = folder
        .strip_prefix(".")
        .unwrap_or(folder)
        .join(format!("{}.wasm", manifest.name));
    store::write_atomically(&path, &wasm, 0o644)
        .with_context(|| format!("cannot write {}", path.display()))?;

    let mut parts = vec![counted(manifest.rules.len(), "rule")];
    if !additions.programs.is_empty() {
        parts.push(counted(additions.programs.len(), "program"));
    }
    if !additions.secret_names.is_empty() {
        parts.push(counted(additions.secret_names.len(), "secret name"));
    }
    let parts = parts.join(", ");
    let kilobytes = wasm.len().div_ceil(1000);
    writeln!(
        out,
        "Wrote {}: {} {}, {parts}, {kilobytes} kB.",
        quoted(&path),
        manifest.name,
        manifest.version
    )?;
    if std::fs::read(signature::beside(&path))
        .is_ok_and(|old| signature::signer(&wasm, &old).is_err())
    {
        writeln!(
            out,
            "The signature beside it is of an earlier build, so sign it again."
        )?;
    }
    Ok(path)
}
