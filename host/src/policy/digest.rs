//! One digest of all that is in force. It holds no path, so machines with the same policy have the same one.

use sha2::{Digest, Sha256};

use super::layer::FullLayer;
use super::{Fault, FullPolicy, Origin};
use crate::packs::Pack;

/// Enough to tell policies apart, and short enough for every line of the log.
const SHOWN_BYTES: usize = 16;

pub(super) fn of_files(read: &[Result<FullLayer, Fault>]) -> [u8; 32] {
    let mut digest = Sha256::new();
    for file in read {
        match file.as_ref().map(|full| &full.layer) {
            // Only the watcher reads it.
            Ok(layer) if layer.origin == Origin::AgentSentinel => {}
            Ok(layer) => {
                let (origin, trusted, length) = (layer.origin, layer.trusted, layer.text.len());
                digest.update(format!("{origin} {trusted} {length}\n"));
                digest.update(&layer.text);
            }
            Err(_) => digest.update("broken\n"),
        }
    }
    digest.finalize().into()
}

impl FullPolicy {
    /// The digest of the config files, strict mode, the bundles and these packs, in hex.
    pub fn digest(&self, packs: &[Pack]) -> String {
        let mut digest = Sha256::new();
        digest.update(self.files_digest);
        digest.update([u8::from(self.strict.value)]);
        for bundle in self.bundles() {
            digest.update(&bundle.identity.sha256);
        }
        for pack in packs {
            digest.update(pack.sha256());
        }
        hex::encode(&digest.finalize()[..SHOWN_BYTES])
    }
}
