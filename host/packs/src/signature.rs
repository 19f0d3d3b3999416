//! Ed25519 signatures in OpenSSH's SSHSIG format, which `ssh-keygen -Y` also makes and checks.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use guard_base::system::text::printable;
use sha2::{Digest, Sha256};
use ssh_key::getrandom::SysRng;
use ssh_key::rand_core::UnwrapErr;
use ssh_key::{Algorithm, HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

/// Keeps a signature that was made for another purpose, such as a commit, from passing for a pack's.
pub const NAMESPACE: &str = "guard-pack";

/// Why a pack is not trusted.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error(
        "unsigned: there is no .sig file beside it; its author makes one with `guard pack sign`"
    )]
    Unsigned,
    #[error("altered: its .sig file is not an OpenSSH signature")]
    Malformed,
    #[error("altered: its content is not what was signed")]
    Altered,
    #[error("wrong namespace: it was signed for \"{0}\", not \"{NAMESPACE}\"")]
    WrongNamespace(String),
    #[error("unknown key: its signer's key is not an Ed25519 key")]
    NotEd25519,
    #[error(
        "unknown key: it was signed by {0}; if you trust that key, run `guard key add PUBLISHER FILE.pub`"
    )]
    UnknownKey(String),
}

/// The key that signed exactly these bytes as a pack. Whether to trust that key is for the caller.
pub fn signer(wasm: &[u8], signature: &[u8]) -> Result<PublicKey, Rejection> {
    signer_for(NAMESPACE, wasm, signature)
}

pub(crate) fn signer_for(
    namespace: &str,
    content: &[u8],
    signature: &[u8],
) -> Result<PublicKey, Rejection> {
    let armour = typed_text(signature)
        .split('\n')
        .map(str::trim)
        .collect::<Vec<_>>()
        .join("\n");
    let signature = SshSig::from_pem(armour).map_err(|_| Rejection::Malformed)?;
    let key = PublicKey::from(signature.public_key().clone());
    if signature.namespace() != namespace {
        return Err(Rejection::WrongNamespace(printable(
            signature.namespace(),
            64,
        )));
    }
    if key.algorithm() != Algorithm::Ed25519 {
        return Err(Rejection::NotEd25519);
    }
    key.verify(namespace, content, &signature)
        .map_err(|_| Rejection::Altered)?;
    Ok(key)
}

pub fn sign(wasm: &[u8], key: &PrivateKey) -> anyhow::Result<String> {
    sign_for(NAMESPACE, wasm, key)
}

pub(crate) fn sign_for(
    namespace: &str,
    content: &[u8],
    key: &PrivateKey,
) -> anyhow::Result<String> {
    check_algorithm(key.public_key())?;
    Ok(key
        .sign(namespace, HashAlg::Sha512, content)?
        .to_pem(LineEnding::LF)?)
}

pub fn new_key() -> anyhow::Result<PrivateKey> {
    Ok(PrivateKey::random(
        &mut UnwrapErr(SysRng),
        Algorithm::Ed25519,
    )?)
}

pub fn check_algorithm(key: &PublicKey) -> anyhow::Result<()> {
    ensure!(
        key.algorithm() == Algorithm::Ed25519,
        "packs are signed with Ed25519 keys, and this key is {}; make one with `guard pack keygen`",
        key.algorithm()
    );
    Ok(())
}

/// The key as `ssh-ed25519 AAAA…`, without its comment.
pub fn key_text(key: &PublicKey) -> anyhow::Result<String> {
    Ok(PublicKey::from(key.key_data().clone()).to_openssh()?)
}

pub fn fingerprint(key: &PublicKey) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Where the signature of a pack file lies.
pub fn beside(wasm: &Path) -> PathBuf {
    wasm.with_added_extension("sig")
}

/// A key or signature without what an editor or a paste puts around it. Empty unless it is UTF-8.
pub fn typed_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes)
        .unwrap_or_default()
        .trim_start_matches('\u{feff}')
        .trim()
}
