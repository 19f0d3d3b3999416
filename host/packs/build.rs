//! Lists the files that guard carries: the built packs, and the SDK that `guard pack new` hands out.
//! With no built pack guard still builds, so that it can build them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let packs = files("../../rulepacks/bundled")?;
    write_list(
        "bundled.rs",
        packs.iter().filter_map(|file| file.strip_suffix(".wasm")),
    )?;
    write_list(
        "sdk.rs",
        files("../../rules-sdk/src")?.iter().map(String::as_str),
    )
}

/// The files below a folder, as sorted paths from it.
fn files(folder: &str) -> io::Result<Vec<String>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut found = Vec::new();
    let Ok(entries) = fs::read_dir(folder) else {
        return Ok(found);
    };
    for entry in entries {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        if Path::new(&path).is_dir() {
            found.extend(files(&path)?.iter().map(|file| format!("{name}/{file}")));
        } else {
            found.push(name);
        }
    }
    found.sort();
    Ok(found)
}

/// Writes a slice of `embed!` calls. The module that includes it defines that macro.
fn write_list<'a>(file: &str, items: impl Iterator<Item = &'a str>) -> io::Result<()> {
    let calls: String = items.map(|item| format!("embed!({item:?}),")).collect();
    let out = PathBuf::from(env::var("OUT_DIR").map_err(io::Error::other)?);
    fs::write(out.join(file), format!("&[{calls}]"))
}
