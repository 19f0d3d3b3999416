//! `guard pack install`

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use url::Url;

use super::{Whose, counted, installed};
use crate::facts::secrets::redact;
use crate::packs::{self, Candidate, Signed, Terms, registry};
use crate::policy::Interval;
use crate::system::Machine;

/// Verify a signed pack, run its examples, show its rules and install it
#[derive(clap::Args)]
pub struct Install {
    /// NAME.wasm, with NAME.wasm.sig beside it, as a file or an https:// URL; or oci://HOST/NAME:TAG
    #[arg(value_name = "PATH|URL")]
    source: String,
    /// Refuse the pack unless it has this digest
    #[arg(long, value_name = "HEX", value_parser = digest)]
    sha256: Option<String>,
    /// Replace an installed pack with an older version
    #[arg(long)]
    allow_downgrade: bool,
    /// Replace an installed pack with one from another publisher
    #[arg(long)]
    allow_new_publisher: bool,
    /// How long each download may take
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = |text: &str| text.parse().map(|Interval(length)| length))]
    timeout: Duration,
    #[command(flatten)]
    whose: Whose,
}

impl Install {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let scope = self.whose.scope();
        if self.source.starts_with("oci:") {
            // An address that is not valid is never repeated, since it may hold a password in any form.
            self.source.parse::<registry::Address>()?;
        }
        let refusal = || format!("{} was not installed", redact(&self.source));
        let files = match Url::parse(&self.source) {
            Ok(url) if url.has_host() => packs::download(&url, self.timeout, machine),
            _ => Signed::read(Path::new(&self.source)),
        };
        let terms = Terms {
            sha256: self.sha256.clone(),
            allow_downgrade: self.allow_downgrade,
            allow_new_publisher: self.allow_new_publisher,
        };
        let candidate = files
            .and_then(|files| Candidate::vet(files, machine, scope, terms))
            .with_context(refusal)?;
        installed::describe(out, &candidate.pack)?;
        candidate.install().with_context(refusal)?;

        let manifest = &candidate.pack.manifest;
        write!(
            out,
            "\nInstalled {} {} as a {scope} pack.",
            manifest.name, manifest.version
        )?;
        if candidate.examples > 0 {
            write!(
                out,
                " Its {} passed.",
                counted(candidate.examples, "example")
            )?;
        }
        Ok(writeln!(out)?)
    }
}

fn digest(text: &str) -> anyhow::Result<String> {
    ensure!(
        hex::decode(text.trim()).is_ok_and(|bytes| bytes.len() == 32),
        "a SHA-256 is 64 hexadecimal digits"
    );
    Ok(text.trim().to_owned())
}
