//! `guard key`

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::{Whose, table, warn_of};
use crate::cli::json::write_json;
use crate::packs::{self, Scope, keys, trust};
use crate::system::Machine;

#[derive(clap::Subcommand)]
pub enum Key {
    /// Trust the packs that a key signs
    Add {
        /// Your name for the key's owner, such as acme or dev@example.com
        publisher: String,
        /// Their public key
        #[arg(value_name = "FILE.pub")]
        file: PathBuf,
        #[command(flatten)]
        whose: Whose,
    },
    /// List the trusted keys
    List {
        /// Print the keys as JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop trusting a key. Its installed packs deny every call until you remove them
    Remove {
        /// A publisher, for all their keys, or one key's fingerprint
        publisher: String,
        #[command(flatten)]
        whose: Whose,
    },
}

impl Key {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        match self {
            Self::Add {
                publisher,
                file,
                whose,
            } => {
                let signer = trust::add(
                    machine,
                    whose.scope(),
                    &publisher,
                    &keys::read_public(&file)?,
                )?;
                writeln!(
                    out,
                    "Trusting {publisher} ({}) as a {} key.",
                    signer.fingerprint()?,
                    whose.scope()
                )?;
            }
            Self::List { json } => list(out, machine, json)?,
            Self::Remove { publisher, whose } => {
                for signer in trust::remove(machine, whose.scope(), &publisher)? {
                    let fingerprint = signer
                        .fingerprint()
                        .unwrap_or_else(|_| "a damaged key".to_owned());
                    writeln!(
                        out,
                        "No longer trusting {} ({fingerprint}).",
                        signer.publisher
                    )?;
                }
                let (_, faults) = packs::inventory(machine);
                warn_of(&faults)?;
            }
        }
        Ok(())
    }
}

fn list(out: &mut impl Write, machine: &Machine, as_json: bool) -> anyhow::Result<()> {
    let mut rows = Vec::new();
    for scope in Scope::ALL {
        for signer in trust::list(machine, scope)? {
            rows.push([
                signer.publisher.clone(),
                signer.fingerprint()?,
                scope.to_string(),
            ]);
        }
    }
    let object = |[publisher, fingerprint, scope]: &[String; 3]| json!({ "publisher": publisher, "fingerprint": fingerprint, "scope": scope });
    if as_json {
        write_json(
            out,
            &json!({ "keys": rows.iter().map(object).collect::<Vec<_>>() }),
        )?;
    } else if rows.is_empty() {
        writeln!(
            out,
            "No key is trusted yet. Add one with `guard key add PUBLISHER FILE.pub`."
        )?;
    } else {
        table(out, &rows)?;
    }
    Ok(())
}
