//! Builds and signs the bundled packs. Run it through `.ci/packs`, which provides the pinned toolchain.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, ensure};
use clap::Parser;
use guard::packs::manifest::Contents;
use guard::packs::{authoring, check_grants, selectors, signature};
use guard::system::store;
use ssh_key::PrivateKey;

#[derive(Parser)]
#[command(name = ".ci/packs", bin_name = ".ci/packs")]
struct Bundle {
    /// Change nothing, and fail unless a rebuild gives the committed bytes
    #[arg(long)]
    check: bool,
    /// Sign with this maintainer's key, instead of a one-time key for each pack
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    key: Option<PathBuf>,
    /// The folder of the pinned Rust toolchain
    #[arg(long, hide = true)]
    toolchain: PathBuf,
    /// The packs to build [default: all]
    names: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let bundle = Bundle::parse();
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .context("the crate lies in a checkout")?;
    let key = bundle
        .key
        .as_deref()
        .map(guard::packs::keys::read_private)
        .transpose()?;
    let names = if bundle.names.is_empty() {
        authoring::bundled_crates(checkout)?
    } else {
        bundle.names.clone()
    };
    for name in &names {
        let wasm = bundle.build(checkout, name)?;
        let Contents {
            manifest,
            additions,
            ..
        } = Contents::of(&wasm).with_context(|| format!("the pack {name}"))?;
        check_grants(&wasm).with_context(|| format!("the pack {name}"))?;
        ensure!(
            additions.is_empty(),
            "the entries of the bundled pack {name} belong in host/base/catalogue"
        );
        ensure!(
            manifest.name == *name,
            "the crate in rulepacks/{name} must have that name"
        );

        let path = |ending: &str| checkout.join(format!("rulepacks/bundled/{name}.{ending}"));
        let mut files = vec![
            ("wasm", wasm.clone()),
            ("sha256", format!("{}\n", signature::sha256(&wasm)).into()),
            ("selectors", selectors::table(&manifest).into()),
            (
                "source",
                format!("{}\n", authoring::source_digest(checkout, name)?).into(),
            ),
        ];
        let is_signed =
            fs::read(path("wasm.sig")).is_ok_and(|old| signature::signer(&wasm, &old).is_ok());
        if key.is_some() || !is_signed {
            files.extend(sign(&wasm, key.as_ref())?);
        }
        files.retain(|(ending, bytes)| fs::read(path(ending)).ok().as_ref() != Some(bytes));
        for (ending, bytes) in &files {
            ensure!(
                !bundle.check,
                "{} is not what its source builds; run `.ci/packs {name}`",
                path(ending).display()
            );
            store::write_atomically(&path(ending), bytes, 0o644)?;
        }
        let state = if files.is_empty() {
            "unchanged"
        } else {
            "written"
        };
        println!(
            "{name}: {} rules, {} bytes, {state}",
            manifest.rules.len(),
            wasm.len()
        );
    }
    Ok(())
}

impl Bundle {
    /// Nothing of this machine's paths or flags may reach the bytes.
    fn build(&self, checkout: &Path, name: &str) -> anyhow::Result<Vec<u8>> {
        let cargo_home = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cargo")));
        let registries = fs::read_dir(
            cargo_home
                .context("there is no home folder")?
                .join("registry/src"),
        )?;
        let mut remaps = vec![(checkout.to_owned(), "/guard")];
        remaps.extend(
            registries
                .flatten()
                .map(|registry| (registry.path(), "/registry")),
        );
        let flags: Vec<_> = remaps
            .iter()
            .map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()))
            .collect();

        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(
            [self.toolchain.join("bin")]
                .into_iter()
                .chain(env::split_paths(&inherited)),
        )?;
        let tool = |program: &str| {
            let mut command = Command::new(program);
            command
                .env("PATH", &path)
                .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
            command
                .env("CARGO_TARGET_DIR", checkout.join("target/wasm"))
                .env_remove("LD_LIBRARY_PATH");
            command
        };
        authoring::build(
            &checkout.join("rulepacks").join(name),
            tool,
            &["--profile", "pack", "--locked"],
        )
    }
}

/// A one-time key's secret half ends with this function.
fn sign(
    wasm: &[u8],
    maintainer: Option<&PrivateKey>,
) -> anyhow::Result<[(&'static str, Vec<u8>); 2]> {
    let key = match maintainer {
        Some(key) => key.clone(),
        None => signature::new_key()?,
    };
    let public = format!("{}\n", signature::key_text(key.public_key())?);
    Ok([
        ("wasm.sig", signature::sign(wasm, &key)?.into()),
        ("pub", public.into()),
    ])
}
