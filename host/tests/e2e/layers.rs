//! The compiler keeps the crates apart. This keeps the modules within each crate in their order.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Each crate's modules. One may use only those before it.
const ORDER: [(&str, &[&str]); 3] = [
    ("base/src", &["model", "catalogue", "system", "failsafe"]),
    ("analysis/src", &["facts", "analysis", "floor"]),
    (
        "src",
        &[
            "policy", "bundle", "audit", "undo", "engine", "agents", "shim", "confine", "doctor",
            "runner", "watch", "replay", "cli",
        ],
    ),
];

#[test]
fn a_module_uses_only_those_before_it() {
    let import = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    let mut wrong = Vec::new();
    for (folder, modules) in ORDER {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        for entry in WalkDir::new(&folder).min_depth(2) {
            let path = entry.unwrap().into_path();
            if path.extension().is_none_or(|ending| ending != "rs") {
                continue;
            }
            let position = modules
                .iter()
                .position(|module| path.starts_with(folder.join(module)));
            let later = &modules[position.expect("every module has its place in the order") + 1..];
            for found in import.captures_iter(&fs::read_to_string(&path).unwrap()) {
                if found[1]
                    .split(['{', '}', ',', ':'])
                    .any(|name| later.contains(&name.trim()))
                {
                    wrong.push(format!("{} uses {}", path.display(), &found[0]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
