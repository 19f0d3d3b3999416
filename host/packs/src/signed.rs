//! A pack's bytes on their way from "someone's file" to "verified".

use std::borrow::Cow;
use std::path::Path;

use anyhow::Context;
use guard_base::catalogue::Additions;
use guard_base::system::store;

use super::manifest::{Contents, Manifest};
use super::signature::{self, Rejection};
use super::trust::{self, Signer};

pub const MAX_PACK_BYTES: u64 = 2 << 20;
pub const MAX_SIGNATURE_BYTES: u64 = 16 << 10;

/// A pack and its signature, of which nothing has been parsed.
pub struct Signed {
    pub wasm: Cow<'static, [u8]>,
    pub signature: Cow<'static, [u8]>,
}

/// Any file and its signature, of which nothing has been parsed.
pub struct SignedFile {
    pub content: Vec<u8>,
    pub signature: Vec<u8>,
}

/// A pack that a trusted key signed.
#[non_exhaustive]
pub struct Verified {
    pub files: Signed,
    pub signer: Signer,
    pub sha256: String,
    pub manifest: Manifest,
    /// What it adds to the catalogue.
    pub additions: Additions,
}

impl Signed {
    /// Reads a pack file and the signature beside it.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let wasm = read_wasm(path)?;
        let beside = signature::beside(path);
        let signature = store::open_regular(&beside)
            .and_then(|file| store::read_at_most(file, MAX_SIGNATURE_BYTES));
        let signature = store::if_present(signature)
            .with_context(|| format!("cannot read {}", beside.display()))?;
        Ok(Self {
            wasm: wasm.into(),
            signature: signature.ok_or(Rejection::Unsigned)?.into(),
        })
    }

    /// The manifest is read only once the signature holds.
    pub fn verify(self, signers: &[Signer]) -> anyhow::Result<Verified> {
        let signer = trust::vouch(signers, &self.wasm, &self.signature)?;
        self.vouched_for_by(signer)
    }

    /// A pack whose digest a verified bundle names. It has no signature of its own.
    pub(crate) fn from_bundle(wasm: Vec<u8>, signer: Signer) -> anyhow::Result<Verified> {
        let files = Self {
            wasm: wasm.into(),
            signature: Cow::default(),
        };
        files.vouched_for_by(signer)
    }

    fn vouched_for_by(self, signer: Signer) -> anyhow::Result<Verified> {
        let Contents {
            manifest,
            additions,
        } = Contents::of(&self.wasm)?;
        Ok(Verified {
            signer,
            sha256: signature::sha256(&self.wasm),
            manifest,
            additions,
            files: self,
        })
    }
}

pub fn read_wasm(path: &Path) -> anyhow::Result<Vec<u8>> {
    let wasm = store::open_regular(path).and_then(|file| store::read_at_most(file, MAX_PACK_BYTES));
    wasm.with_context(|| format!("cannot read {}", path.display()))
}
