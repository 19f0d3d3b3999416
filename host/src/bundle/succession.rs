//! Which bundle may follow the one in force: the same name, a higher version, and a key that its predecessor named.

use anyhow::{bail, ensure};
use jiff::Timestamp;

use crate::packs::Scope;
use crate::packs::bundle::signing::Signature;
use crate::packs::bundle::{Identity, Key};

pub fn has_expired(key: &Key, now: Timestamp) -> bool {
    key.expires.is_some_and(|end| end <= now.as_second())
}

/// The signature by which the bundle is accepted.
pub fn vouch(keys: &[Key], signatures: &[Signature], now: Timestamp) -> anyhow::Result<Signature> {
    let mut expired = None;
    for signature in signatures {
        for key in keys.iter().filter(|key| key.key == signature.key) {
            if !has_expired(key, now) {
                return Ok(signature.clone());
            }
            expired = key.expires.map(|end| (&signature.fingerprint, end));
        }
    }
    if let Some((fingerprint, end)) = expired {
        bail!(
            "expired key: it was signed by {fingerprint}, which expired at {}; its publisher must sign it with a current key",
            Timestamp::from_second(end)?
        );
    }
    let fingerprints: Vec<_> = signatures
        .iter()
        .map(|signature| signature.fingerprint.as_str())
        .collect();
    bail!(
        "unknown key: it was signed by {}, which may not sign this machine's bundle",
        fingerprints.join(" and ")
    )
}

/// For a bundle whose content differs from that of the old one.
pub fn ensure_follows(old: &Identity, new: &Identity, scope: Scope) -> anyhow::Result<()> {
    let (name, version) = (&old.name, old.version);
    ensure!(
        new.name == *name,
        "another bundle: it is named {}, and {name} is in force; to change bundles, first run `guard sync{} --leave`",
        new.name,
        scope.flag()
    );
    ensure!(
        new.version >= version,
        "older version: it is {name} {}, and {name} {version} has been in force; to go back, publish the old content under a higher version",
        new.version
    );
    ensure!(
        new.version > version,
        "same version: it is {name} {version} with other content; its publisher must raise the version"
    );
    Ok(())
}
