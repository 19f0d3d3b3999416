//! `guard pack keygen`, `sign` and `verify`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;

use super::{Whose, quoted, table};
use crate::cli::json::write_json;
use crate::packs::{Manifest, Signed, Verified, keys, signature, signed, trust};
use crate::system::{Machine, store};

const DEFAULT_KEY: &str = "~/.ssh/id_guard_pack";

/// Make an Ed25519 key for signing packs
#[derive(clap::Args)]
pub struct Keygen {
    /// Where to write the secret key; the public key goes to FILE.pub
    #[arg(default_value = DEFAULT_KEY)]
    file: PathBuf,
    /// Protect the key with a passphrase
    #[arg(long)]
    encrypt: bool,
}

/// Sign a pack, and write the signature to NAME.wasm.sig
#[derive(clap::Args)]
pub struct Sign {
    /// The built pack
    #[arg(value_name = "NAME.wasm")]
    pack: PathBuf,
    /// Any Ed25519 OpenSSH secret key. A passphrase is asked for, or read from a pipe
    #[arg(long, value_name = "FILE", default_value = DEFAULT_KEY)]
    key: PathBuf,
}

/// Check that a trusted key signed exactly this pack
#[derive(clap::Args)]
pub struct Verify {
    /// The pack, with NAME.wasm.sig beside it
    #[arg(value_name = "NAME.wasm")]
    pack: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    whose: Whose,
}

impl Keygen {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let path = machine.expand_tilde(&self.file);
        let (key, public_path) = keys::generate(&path, self.encrypt)?;
        writeln!(
            out,
            "Wrote the secret key {} ({}).",
            quoted(&path),
            signature::fingerprint(&key)
        )?;
        Ok(writeln!(
            out,
            "Share its public half. To trust it: guard key add PUBLISHER {}",
            quoted(&public_path)
        )?)
    }
}

impl Sign {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let wasm = signed::read_wasm(&self.pack)?;
        let Manifest { name, version, .. } =
            Manifest::of(&wasm).with_context(|| self.pack.display().to_string())?;
        let key = keys::read_private(&machine.expand_tilde(&self.key))?;
        let path = signature::beside(&self.pack);
        store::write_atomically(&path, signature::sign(&wasm, &key)?.as_bytes(), 0o644)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(writeln!(
            out,
            "Signed {name} {version} with {}, into {}.",
            signature::fingerprint(key.public_key()),
            quoted(&path)
        )?)
    }
}

impl Verify {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let signers = trust::signers(machine, self.whose.scope())?;
        let pack = Signed::read(&self.pack).and_then(|files| files.verify(&signers));
        let identity = identity(&pack.with_context(|| self.pack.display().to_string())?)?;
        if self.json {
            let fields = identity.into_iter().map(|[key, value]| (key, json!(value)));
            write_json(out, &fields.collect::<serde_json::Value>())?;
        } else {
            table(out, &identity)?;
        }
        Ok(())
    }
}

/// What a pack is and who vouches for it, as labelled rows.
pub fn identity(pack: &Verified) -> anyhow::Result<[[String; 2]; 5]> {
    let rows = [
        ["name", &pack.manifest.name],
        ["version", &pack.manifest.version],
        ["publisher", &pack.signer.publisher],
        ["fingerprint", &pack.signer.fingerprint()?],
        ["sha256", &pack.sha256],
    ];
    Ok(rows.map(|row| row.map(str::to_owned)))
}
