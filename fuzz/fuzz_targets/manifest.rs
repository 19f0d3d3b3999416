//! Any bytes, as a pack and as the manifest inside one.

#![no_main]

use guard::packs::Manifest;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for manifest in [Manifest::of(bytes), Manifest::from_json(bytes)]
        .into_iter()
        .flatten()
    {
        assert!(
            !manifest.name.contains(['/', '.']),
            "the name would leave the packs' folder"
        );
        let prose = manifest
            .rules
            .iter()
            .flat_map(|rule| [&rule.id, &rule.doc, &rule.message, &rule.safer]);
        for text in prose.chain([&manifest.name, &manifest.version, &manifest.description]) {
            assert!(
                !text.contains(char::is_control),
                "{text:?} could drive a terminal"
            );
        }
    }
});
