//! The target for the undo store. A plan is worked out, and never carried out.

use std::path::Component;

use guard::packs::signature::sha256;
use guard::{fuzzing, undo};

use crate::home::{Files, HOME, MACHINE, SEPARATOR, text};

const STORE: &str = ".local/state/guard/undo";

const REQUESTS: [&[&str]; 3] = [&[], &["--redo"], &["drafts"]];

/// The input is a record, followed by the saved files and folder listings that it needs.
///
/// No mutation would get past the store's digests, so they are filled in here: `@2@` stands for that of piece 2.
pub fn store(input: &[u8]) {
    let mut pieces: Vec<_> = input.split(|&byte| byte == SEPARATOR).collect();
    let mut digests = Vec::new();
    let mut files = Files::default();
    while let Some(piece) = pieces.pop() {
        let is_record = pieces.is_empty();
        let piece = if is_record { piece.trim_ascii() } else { piece };
        let content = with_digests(piece, &digests);
        let digest = sha256(&content);
        if is_record {
            let record = [&content, &b"\n"[..], digest.as_bytes()].concat();
            files.add(format!("{STORE}/calls/1.json"), &record);
        } else {
            let (folder, name) = digest.split_at(2);
            files.add(format!("{STORE}/objects/{folder}/{name}"), &content);
        }
        digests.push((format!("@{}@", pieces.len()), digest));
    }

    undo::status(&MACHINE);
    for args in REQUESTS {
        for path in fuzzing::plan_undo(args, &HOME.project, &MACHINE).unwrap_or_default() {
            // Such a path would lead out of the folder of `--to`, or depend on where the undo is run.
            let climbs = path.components().any(|part| part == Component::ParentDir);
            assert!(path.is_absolute() && !climbs, "{path:?} would be written");
        }
    }
}

fn with_digests(piece: &[u8], digests: &[(String, String)]) -> Vec<u8> {
    if str::from_utf8(piece).is_err() {
        return piece.to_vec();
    }
    let mut content = text(piece);
    for (mark, digest) in digests {
        content = content.replace(mark, digest);
    }
    content.into_bytes()
}
