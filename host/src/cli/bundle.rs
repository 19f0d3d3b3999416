//! `guard bundle`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::Timestamp;

use super::layout::{counted, quoted};
use crate::bundle::{Passed, Project, has_expired};
use crate::packs::bundle::{Key, MEDIA_TYPE, Opened, signing};
use crate::packs::registry::{self, Address};
use crate::packs::{keys, signature};
use crate::policy::Interval;
use crate::system::text::printable;
use crate::system::{Machine, store};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a bundle's config and run its packs' examples, without signing
    Check {
        /// The folder with bundle.toml and config.toml
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Check a bundle, and write it as one file with a signature beside it
    Build {
        /// The folder with bundle.toml and config.toml
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// An Ed25519 OpenSSH secret key. Give two while one replaces the other
        #[arg(long, value_name = "FILE", required = true)]
        key: Vec<PathBuf>,
        /// Where to write the bundle [default: NAME.bundle]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Put a built bundle into an OCI registry
    Push {
        /// The bundle, with NAME.bundle.sig beside it
        #[arg(value_name = "NAME.bundle")]
        file: PathBuf,
        /// Where to put it. The login is the one that `docker login` stored
        #[arg(value_name = "oci://HOST/NAME:TAG")]
        to: String,
        /// How long the upload may take
        #[arg(long, value_name = "TIME", default_value = "60s")]
        timeout: Interval,
    },
}

impl Command {
    pub fn run(self, machine: &Machine) -> anyhow::Result<ExitCode> {
        match self {
            Self::Check { folder } => {
                let (bundle, passed) = Project::read(&folder)?.check(machine)?;
                describe(&bundle, &passed)?;
            }
            Self::Build { folder, key, out } => build(&folder, &key, out, machine)?,
            Self::Push { file, to, timeout } => push(&file, &to.parse()?, timeout.0, machine)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn build(
    folder: &Path,
    key_files: &[PathBuf],
    out: Option<PathBuf>,
    machine: &Machine,
) -> anyhow::Result<()> {
    let mut project = Project::read(folder)?;
    let (mut secrets, mut signers) = (Vec::new(), Vec::new());
    for file in key_files {
        let secret = keys::read_private(&machine.expand_tilde(file))?;
        signers.push(Key {
            key: signature::key_text(secret.public_key())?,
            expires: None,
        });
        secrets.push(secret);
    }
    if project.bundle.keys.is_empty() {
        project.bundle.keys.clone_from(&signers);
    }
    let now = Timestamp::now();
    let successors = &project.bundle.keys;
    ensure!(
        successors.iter().any(|key| !has_expired(key, now)),
        "every key in bundle.toml has expired, so no version could follow this one; add a key"
    );

    let (bundle, passed) = project.check(machine)?;
    describe(&bundle, &passed)?;
    let path = out.unwrap_or_else(|| format!("{}.bundle", bundle.identity.name).into());
    let content = project.bundle.to_bytes()?;
    let signatures = signing::sign(&content, &secrets)?;
    for (path, bytes) in [
        (&signature::beside(&path), signatures.as_bytes()),
        (&path, content.as_slice()),
    ] {
        store::write_atomically(path, bytes, 0o644)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let mut out = io::stdout();
    writeln!(out, "Wrote {} and its .sig.", quoted(&path))?;
    writeln!(out, "sha256 {}", bundle.identity.sha256)?;
    for (signer, file) in signers.iter().zip(key_files) {
        if successors.iter().all(|key| key.key != signer.key) {
            let file = quoted(file);
            writeln!(out, "It retires the key {file}, which [[keys]] leaves out.")?;
        }
    }
    Ok(())
}

fn describe(bundle: &Opened, passed: &Passed) -> io::Result<()> {
    let mut out = io::stdout();
    for idle in &passed.idle {
        let (key, why) = (printable(&idle.key, 200), printable(&idle.why, 300));
        writeln!(out, "ignored: {key} in config.toml: {why}")?;
    }
    writeln!(
        out,
        "{} {} is sound: its config, {} and {}.",
        bundle.identity.name,
        bundle.identity.version,
        counted(bundle.packs.len(), "pack"),
        counted(passed.examples, "example")
    )
}

fn push(path: &Path, to: &Address, timeout: Duration, machine: &Machine) -> anyhow::Result<()> {
    let refusal = || format!("{} was not pushed", path.display());
    let file = signing::read(path).with_context(refusal)?;
    // Every machine would refuse a file that has changed since it was signed.
    signing::signatures(&file).with_context(refusal)?;
    let pinned = registry::push(to, &file, MEDIA_TYPE, "guard.bundle", timeout, machine)
        .with_context(refusal)?;
    Ok(writeln!(
        io::stdout(),
        "Pushed {} to {to}.\n{pinned}",
        quoted(path)
    )?)
}
