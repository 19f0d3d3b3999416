//! A pack that guard knows of, bundled or installed, before anything of it is loaded.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, ensure};
use guard_base::system::Machine;
use ssh_key::PublicKey;

use super::bundle::{self, InForce};
use super::bundled::{BUNDLED, Bundled};
use super::index::{self, Entry};
use super::trust::{self, Signer};
use super::{AddedNames, Manifest, Scope, Signed, Verified, selectors, signature};

pub enum Pack {
    Bundled(&'static Bundled),
    Installed(Box<Installed>),
}

pub struct Installed {
    pub scope: Scope,
    pub entry: Entry,
    pub path: PathBuf,
    voucher: Voucher,
}

/// What an installed pack is trusted by.
enum Voucher {
    /// Its own signature, by one of the keys that are trusted for its scope right now.
    Keys(Rc<[Signer]>),
    /// The bundle in force, which names its digest.
    Bundle,
}

impl Pack {
    pub fn bundled() -> impl Iterator<Item = Self> {
        BUNDLED.iter().map(Self::Bundled)
    }

    pub fn installed(machine: &Machine, scope: Scope) -> anyhow::Result<Vec<Self>> {
        let packs = scope.packs_folder(machine);
        let entries = index::read(&packs)?;
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let signers: Rc<[Signer]> = trust::signers(machine, scope)?.into();
        let pack = |entry: Entry| {
            let path = index::wasm_path(&packs, &entry.folder, &entry.name);
            Self::Installed(Box::new(Installed {
                scope,
                entry,
                path,
                voucher: Voucher::Keys(Rc::clone(&signers)),
            }))
        };
        Ok(entries.into_iter().map(pack).collect())
    }

    /// The packs that came with the bundles in force.
    pub(crate) fn of_bundles(machine: &Machine) -> Vec<Self> {
        let bundles = InForce::held(machine);
        let mut packs = Vec::new();
        for bundle in bundles.sound() {
            for entry in &bundle.packs {
                packs.push(Self::Installed(Box::new(Installed {
                    scope: bundle.scope,
                    entry: entry.clone(),
                    path: bundle.pack_path(&entry.sha256),
                    voucher: Voucher::Bundle,
                })));
            }
        }
        packs
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Bundled(pack) => pack.name,
            Self::Installed(pack) => &pack.entry.name,
        }
    }

    pub fn sha256(&self) -> &str {
        match self {
            Self::Bundled(pack) => pack.sha256,
            Self::Installed(pack) => &pack.entry.sha256,
        }
    }

    pub fn selectors(&self) -> &str {
        match self {
            Self::Bundled(pack) => pack.selectors,
            Self::Installed(pack) => &pack.entry.selectors,
        }
    }

    /// The names of its catalogue entries. A bundled pack has none, since guard's own catalogue serves it.
    pub(crate) fn added_names(&self) -> Option<&AddedNames> {
        match self {
            Self::Bundled(_) => None,
            Self::Installed(pack) => Some(&pack.entry.added),
        }
    }

    /// Where an installed pack lies.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Bundled(_) => None,
            Self::Installed(pack) => Some(&pack.path),
        }
    }

    /// The check of every call: the key is still trusted, and the files are as they were verified.
    pub fn check_standing(&self) -> anyhow::Result<()> {
        let Self::Installed(pack) = self else {
            return Ok(());
        };
        // A bundle's pack is read only when it is needed, and then held against its digest.
        let Voucher::Keys(signers) = &pack.voucher else {
            return Ok(());
        };
        let is_unchanged = index::stats(&pack.path).is_ok_and(|stats| stats == pack.entry.stats);
        if !is_unchanged || !pack.is_signed_by_one_of(signers) {
            self.verify()?;
        }
        Ok(())
    }

    /// Checks the signature afresh, and that this is the pack whose digest, selectors and names were recorded.
    pub fn verify(&self) -> anyhow::Result<Verified> {
        let verified = match self {
            Self::Bundled(pack) => {
                let key = signature::key_text(
                    &PublicKey::from_openssh(pack.key).context("its key is damaged")?,
                )?;
                let files = Signed {
                    wasm: pack.wasm.into(),
                    signature: pack.signature.into(),
                };
                files.verify(&[Signer {
                    publisher: "guard".to_owned(),
                    key,
                }])?
            }
            Self::Installed(pack) => pack.verify()?,
        };
        ensure!(
            verified.sha256 == self.sha256()
                && verified.manifest.name == self.name()
                && selectors::table(&verified.manifest) == self.selectors()
                && AddedNames::of(&verified.additions)
                    == self.added_names().cloned().unwrap_or_default(),
            "altered: it is not the pack that was installed"
        );
        Ok(verified)
    }

    pub fn manifest(&self) -> anyhow::Result<Manifest> {
        match self {
            // These bytes are part of the running program, so they cannot have changed.
            Self::Bundled(pack) => Manifest::of(pack.wasm),
            Self::Installed(_) => Ok(self.verify()?.manifest),
        }
    }

    /// The pack's bytes, which for an installed pack are verified afresh.
    pub(crate) fn wasm(&self) -> anyhow::Result<Cow<'static, [u8]>> {
        match self {
            Self::Bundled(pack) => Ok(pack.wasm.into()),
            Self::Installed(_) => Ok(self.verify()?.files.wasm),
        }
    }
}

impl Installed {
    pub(crate) fn is_signed_by(&self, publisher: &str) -> bool {
        match &self.voucher {
            Voucher::Keys(signers) => signers
                .iter()
                .any(|signer| signer.key == self.entry.key && signer.publisher == publisher),
            // The bundle's name outlasts any of its keys.
            Voucher::Bundle => self.entry.publisher == publisher,
        }
    }

    pub fn is_from_bundle(&self) -> bool {
        matches!(self.voucher, Voucher::Bundle)
    }

    fn is_signed_by_one_of(&self, signers: &[Signer]) -> bool {
        signers.iter().any(|signer| signer.key == self.entry.key)
    }

    fn verify(&self) -> anyhow::Result<Verified> {
        let Voucher::Keys(signers) = &self.voucher else {
            let signer = Signer {
                publisher: self.entry.publisher.clone(),
                key: self.entry.key.clone(),
            };
            let wasm = bundle::read_pack(&self.path, &self.entry.sha256)?;
            return Signed::from_bundle(wasm, signer);
        };
        ensure!(
            self.is_signed_by_one_of(signers) || self.entry.is_unverified(),
            "untrusted: the key of {publisher} was removed (`guard key add{} {publisher} FILE.pub` trusts it again)",
            self.scope.flag(),
            publisher = self.entry.publisher,
        );
        Signed::read(&self.path)?.verify(signers)
    }
}
