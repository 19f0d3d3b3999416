//! Whose packs and keys: one user's or the whole machine's.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use guard_base::system::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    System,
    User,
}

impl Scope {
    pub const ALL: [Self; 2] = [Self::System, Self::User];

    pub fn packs_folder(self, machine: &Machine) -> PathBuf {
        match self {
            Self::System => machine.folders.system.join("packs"),
            Self::User => machine.folders.data.join("packs"),
        }
    }

    pub fn trust_store(self, machine: &Machine) -> PathBuf {
        match self {
            Self::System => machine.folders.system.join("allowed_signers"),
            Self::User => machine.folders.config.join("allowed_signers"),
        }
    }

    /// The scopes whose keys count here. A user's key cannot vouch for the machine's packs.
    pub fn trusts(self) -> &'static [Self] {
        match self {
            Self::System => &[Self::System],
            Self::User => &Self::ALL,
        }
    }

    /// What a command needs to act on this scope.
    pub fn flag(self) -> &'static str {
        match self {
            Self::System => " --system",
            Self::User => "",
        }
    }

    pub fn cannot_write(self, path: &Path) -> String {
        match self {
            Self::System => format!("cannot write {}, which takes root", path.display()),
            Self::User => format!("cannot write {}", path.display()),
        }
    }

    pub fn file_mode(self) -> u32 {
        match self {
            Self::System => 0o644,
            Self::User => 0o600,
        }
    }

    /// Creates a folder and its missing parents. Every user can read the machine's, whatever root's umask.
    pub fn create_folder(self, folder: &Path) -> io::Result<()> {
        let mode = if self == Self::System { 0o755 } else { 0o700 };
        let missing: Vec<_> = folder
            .ancestors()
            .take_while(|ancestor| !ancestor.exists())
            .collect();
        DirBuilder::new()
            .recursive(true)
            .mode(mode)
            .create(folder)?;
        for created in missing {
            std::fs::set_permissions(created, PermissionsExt::from_mode(mode))?;
        }
        Ok(())
    }
}
