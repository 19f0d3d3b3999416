//! A new pack's crate. The SDK is on no registry, so the crate gets its own copy.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

use crate::{bundled, manifest};

macro_rules! embed {
    ($file:literal) => {
        (
            concat!("vendor/rules-sdk/src/", $file),
            include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../../rules-sdk/src/",
                $file
            )),
        )
    };
}

const SDK_SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

/// Creates the crate in a new or empty folder, whose name becomes the pack's.
pub fn scaffold(folder: &Path) -> anyhow::Result<()> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    manifest::check_name(&name)?;
    ensure!(
        !bundled::is_reserved(&name) && name != "rules-sdk",
        "the name {name} is guard's own; choose another"
    );
    let is_free =
        !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        is_free,
        "{} already exists; choose another name",
        folder.display()
    );

    let cargo = include_str!("template/pack.toml").replace("PACK_NAME", &name);
    let sdk_cargo = sdk_cargo_toml()?;
    let files = [
        ("Cargo.toml", cargo.as_str()),
        (".gitignore", "/target/\n"),
        ("src/lib.rs", include_str!("template/lib.rs")),
        (
            "src/production_deploy.rs",
            include_str!("template/production_deploy.rs"),
        ),
        ("vendor/rules-sdk/Cargo.toml", &sdk_cargo),
        (
            "vendor/rules-sdk/wit/rules.wit",
            include_str!("../../../../wit/rules.wit"),
        ),
    ];
    for (file, text) in files.iter().chain(SDK_SOURCES) {
        let path = folder.join(file);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// The SDK's own dependencies, under a header that needs no workspace.
fn sdk_cargo_toml() -> anyhow::Result<String> {
    let mut original: toml::Table = include_str!("../../../../rules-sdk/Cargo.toml").parse()?;
    original.retain(|key, _| ["dependencies", "target"].contains(&key));
    let header =
        include_str!("template/sdk.toml").replace("SDK_VERSION", env!("CARGO_PKG_VERSION"));
    Ok(format!("{header}{original}"))
}
