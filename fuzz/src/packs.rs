//! Targets for what others publish. No pack's code is compiled or run.

use guard::packs::bundle::Opened;
use guard::packs::bundle::signing::{self, Signature};
use guard::packs::{Manifest, SignedFile};

use crate::assert_printable;

/// The input is a pack, or the manifest inside one.
pub fn manifest(input: &[u8]) {
    let read = [Manifest::of(input), Manifest::from_json(input)];
    for manifest in read.into_iter().flatten() {
        assert!(!manifest.name.contains(['/', '.']), "the name is a path");
        for text in [&manifest.name, &manifest.version, &manifest.description] {
            assert_printable(text);
        }
        for rule in &manifest.rules {
            for text in [&rule.id, &rule.doc, &rule.message, &rule.safer] {
                assert_printable(text);
            }
        }
    }
}

/// The input is a bundle that a trusted key has signed, or a file of signatures.
pub fn bundle(input: &[u8]) {
    if let Ok(bundle) = Opened::new(input.to_vec(), Signature::default()) {
        assert!(
            !bundle.identity.name.contains(['/', '.']),
            "the name is a path"
        );
    }
    let _ = signing::signatures(&SignedFile {
        content: Vec::new(),
        signature: input.to_vec(),
    });
}
