//! `guard pack push`

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use crate::packs::registry::{self, Address};
use crate::packs::{Manifest, Signed, signature};
use crate::policy::Interval;
use crate::system::Machine;

/// Upload a signed pack to an OCI registry
#[derive(clap::Args)]
pub struct Push {
    /// The pack, with NAME.wasm.sig beside it
    #[arg(value_name = "NAME.wasm")]
    pack: PathBuf,
    /// Where to put it. The login is the one that `docker login` stored
    // Not parsed by clap, whose refusal would repeat a password in it.
    #[arg(value_name = "oci://HOST/NAME:TAG")]
    address: String,
    /// How long the upload may take
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = |text: &str| text.parse().map(|Interval(length)| length))]
    timeout: Duration,
}

impl Push {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let refusal = || format!("{} was not pushed", self.pack.display());
        let address = self.address.parse::<Address>().with_context(refusal)?;
        let pack = Signed::read(&self.pack).with_context(refusal)?;
        // The uploader need not trust the key, but nobody could install a pack that changed after it was signed.
        signature::signer(&pack.wasm, &pack.signature).with_context(refusal)?;
        let Manifest { name, version, .. } = Manifest::of(&pack.wasm).with_context(refusal)?;

        let pinned =
            registry::push_pack(&address, &pack, self.timeout, machine).with_context(refusal)?;
        writeln!(out, "Pushed {name} {version} to {address}.")?;
        Ok(writeln!(
            out,
            "This address always gives exactly this pack:\n{pinned}"
        )?)
    }
}
