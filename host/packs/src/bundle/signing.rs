//! A bundle's `.sig` file: one OpenSSH signature, or several in a row while a key is being replaced.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use guard_base::system::store;
use ssh_key::PrivateKey;

use super::MAX_BYTES;
use crate::SignedFile;
use crate::signature::{self, Rejection, typed_text};
use crate::signed::MAX_SIGNATURE_BYTES;

/// Not that of packs, so that neither kind of signature can pass for the other.
const NAMESPACE: &str = "guard-bundle";
const LAST_LINE: &str = "-----END SSH SIGNATURE-----";
const MAX_SIGNATURES: usize = 8;

pub const UNSIGNED: &str =
    "unsigned: it comes without its .sig file, which `guard bundle build` writes";

/// A signature that fits the content. Whether to trust its key is for the caller.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// As `ssh-ed25519 AAAA…`.
    pub key: String,
    pub fingerprint: String,
    pub(super) text: String,
}

pub fn sign(content: &[u8], keys: &[PrivateKey]) -> anyhow::Result<String> {
    ensure!(
        keys.len() <= MAX_SIGNATURES,
        "a bundle has at most {MAX_SIGNATURES} signatures"
    );
    let mut text = String::new();
    for key in keys {
        text.push_str(signature::sign_for(NAMESPACE, content, key)?.trim_end());
        text.push('\n');
    }
    Ok(text)
}

/// Every signature of the file, of which there is at least one. A single bad one refuses it.
pub fn signatures(file: &SignedFile) -> anyhow::Result<Vec<Signature>> {
    let texts: Vec<_> = typed_text(&file.signature)
        .split_inclusive(LAST_LINE)
        .collect();
    ensure!(!texts.is_empty(), Rejection::Malformed);
    ensure!(
        texts.len() <= MAX_SIGNATURES,
        "a bundle has at most {MAX_SIGNATURES} signatures"
    );
    let mut signatures = Vec::new();
    for text in texts {
        let key = match signature::signer_for(NAMESPACE, &file.content, text.as_bytes()) {
            Err(Rejection::WrongNamespace(other)) => {
                bail!("wrong namespace: it was signed for \"{other}\", not \"{NAMESPACE}\"")
            }
            key => key?,
        };
        signatures.push(Signature {
            key: signature::key_text(&key)?,
            fingerprint: signature::fingerprint(&key),
            text: format!("{}\n", text.trim()),
        });
    }
    Ok(signatures)
}

/// Reads a bundle's file and the signature beside it.
pub fn read(path: &Path) -> anyhow::Result<SignedFile> {
    let read = |path: &Path, limit| {
        store::open_regular(path).and_then(|file| store::read_at_most(file, limit))
    };
    let cannot_read = |path: &Path| format!("cannot read {}", path.display());
    let content = read(path, MAX_BYTES).with_context(|| cannot_read(path))?;
    let beside = signature::beside(path);
    let signature = store::if_present(read(&beside, MAX_SIGNATURE_BYTES))
        .with_context(|| cannot_read(&beside))?
        .context(UNSIGNED)?;
    Ok(SignedFile { content, signature })
}
