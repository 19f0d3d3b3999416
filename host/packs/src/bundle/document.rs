//! A bundle as it travels: one JSON file. It holds no paths, so opening one can write nowhere.

use anyhow::{Context, ensure};
use guard_base::system::text::printable;
use guard_base::system::{Machine, versioned};
use semver::Version;
use serde::{Deserialize, Serialize};

use super::signing::Signature;
use crate::manifest::{self, Manifest};
use crate::signed::MAX_PACK_BYTES;
use crate::trust::Signer;
use crate::{Signed, Verified, install, signature};

pub const MEDIA_TYPE: &str = "application/vnd.guard.bundle.v1+json";
pub const MAX_BYTES: u64 = 32 << 20;

const FORMAT: u32 = 1;
const MAX_PACKS: usize = 64;
const MAX_KEYS: usize = 64;

#[derive(Deserialize, Serialize)]
pub struct Bundle {
    format: u32,
    pub name: String,
    pub version: u64,
    pub oldest_guard: Option<String>,
    /// The keys that may sign its successors.
    pub keys: Vec<Key>,
    pub config: String,
    packs: Vec<Enclosed>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Key {
    /// As `ssh-ed25519 AAAA…`.
    pub key: String,
    /// In seconds since 1970. From then on the key brings no new bundle.
    pub expires: Option<i64>,
}

#[derive(Deserialize, Serialize)]
struct Enclosed {
    name: String,
    sha256: String,
    wasm_hex: String,
}

/// Which bundle this is, and all that its successor is held against.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Identity {
    pub name: String,
    pub version: u64,
    /// Of the bundle's file, so it covers the config, the packs and the keys.
    pub sha256: String,
    /// The key that it was accepted from.
    pub signer: String,
    pub keys: Vec<Key>,
}

/// A bundle's file with its parts taken out.
pub struct Opened {
    pub identity: Identity,
    pub config: String,
    pub packs: Vec<Verified>,
    pub(super) content: Vec<u8>,
    pub(super) signature: String,
}

impl Bundle {
    pub fn new(name: String, version: u64, config: String) -> Self {
        Self {
            format: FORMAT,
            name,
            version,
            oldest_guard: None,
            keys: Vec::new(),
            config,
            packs: Vec::new(),
        }
    }

    pub fn enclose(&mut self, wasm: &[u8]) -> anyhow::Result<()> {
        self.packs.push(Enclosed {
            name: Manifest::of(wasm)?.name,
            sha256: signature::sha256(wasm),
            wasm_hex: hex::encode(wasm),
        });
        Ok(())
    }

    /// The same sources give the same bytes, so a bundle that is built twice is still one bundle.
    pub fn to_bytes(&self) -> anyhow::Result<Vec<u8>> {
        let bytes = serde_json::to_vec(self)?;
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "it is over the limit of {MAX_BYTES} bytes"
        );
        Ok(bytes)
    }

    pub(super) fn parse(content: &[u8]) -> anyhow::Result<Self> {
        let bundle: Self =
            versioned::parse(content, FORMAT).context("it cannot be read as a bundle")?;
        manifest::check_name(&bundle.name)?;
        ensure!(
            bundle.packs.len() <= MAX_PACKS && bundle.keys.len() <= MAX_KEYS,
            "a bundle holds at most {MAX_PACKS} packs and {MAX_KEYS} keys"
        );
        Ok(bundle)
    }

    pub(super) fn wasm(&self, sha256: &str) -> anyhow::Result<Vec<u8>> {
        let pack = self.packs.iter().find(|pack| pack.sha256 == sha256);
        let wasm = hex::decode(&pack.context("it is not in the bundle")?.wasm_hex)?;
        ensure!(
            wasm.len() as u64 <= MAX_PACK_BYTES,
            "it is over the limit of {MAX_PACK_BYTES} bytes"
        );
        ensure!(
            signature::sha256(&wasm) == sha256,
            "altered: it does not have the digest that the bundle names"
        );
        Ok(wasm)
    }

    fn ensure_guard_is_new_enough(&self) -> anyhow::Result<()> {
        let Some(text) = &self.oldest_guard else {
            return Ok(());
        };
        let oldest = Version::parse(text).ok().with_context(|| {
            let text = printable(text, 64);
            format!("oldest_guard is \"{text}\", and not a version such as \"1.2.0\"")
        })?;
        let running = Version::parse(env!("CARGO_PKG_VERSION"))?;
        ensure!(
            running.cmp_precedence(&oldest).is_ge(),
            "it needs guard {oldest} or newer, and this is {running}; upgrade guard"
        );
        Ok(())
    }
}

impl Opened {
    /// Only for content that the caller has made, or whose signer the caller trusts.
    pub fn new(content: Vec<u8>, signature: Signature) -> anyhow::Result<Self> {
        let bundle = Bundle::parse(&content)?;
        // First, since the rest may be beyond an older guard.
        bundle.ensure_guard_is_new_enough()?;
        let signer = Signer {
            publisher: bundle.name.clone(),
            key: signature.key.clone(),
        };
        let mut packs: Vec<Verified> = Vec::new();
        for enclosed in &bundle.packs {
            let pack = bundle
                .wasm(&enclosed.sha256)
                .and_then(|wasm| Signed::from_bundle(wasm, signer.clone()))
                .with_context(|| format!("the pack {}", printable(&enclosed.name, 64)))?;
            let name = &pack.manifest.name;
            ensure!(
                packs.iter().all(|other| other.manifest.name != *name),
                "it holds two packs named {name}"
            );
            packs.push(pack);
        }
        Ok(Self {
            identity: Identity {
                name: bundle.name,
                version: bundle.version,
                sha256: signature::sha256(&content),
                signer: signature.key,
                keys: bundle.keys,
            },
            config: bundle.config,
            packs,
            content,
            signature: signature.text,
        })
    }

    /// Compiles each pack into the cache and runs its examples. Gives their number.
    pub fn prove_packs(&self, machine: &Machine) -> anyhow::Result<usize> {
        let mut examples = 0;
        for pack in &self.packs {
            examples += install::prove(pack, machine)
                .with_context(|| format!("the pack {}", pack.manifest.name))?;
        }
        Ok(examples)
    }
}
