//! What a Makefile builds, as far as its text shows. `make` itself is never asked, since that runs code.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::analysis::programs::make::{FILE_NAMES, built_names};
use crate::facts::git::{Location, Repository};
use crate::system::{Machine, store};

const MAX_BYTES: u64 = 4 << 20;

pub struct Makefile {
    created: BTreeSet<String>,
    folder: PathBuf,
    repository: Repository,
}

impl Makefile {
    pub fn in_folder(folder: &Path, machine: &Machine) -> Option<Self> {
        let file = FILE_NAMES
            .iter()
            .find_map(|name| store::open_regular(&folder.join(name)).ok())?;
        let text =
            String::from_utf8_lossy(&store::read_at_most(file, MAX_BYTES).ok()?).into_owned();
        Some(Self {
            created: built_names(&text),
            folder: folder.to_owned(),
            repository: Repository::new(Location::around(folder)?, machine),
        })
    }

    /// Whether the path lies in something that the Makefile creates, and git tracks nothing there.
    pub fn builds(&self, path: &Path) -> bool {
        let mut parts = path.components().filter(|part| *part != Component::CurDir);
        let Some(Component::Normal(top)) = parts.next() else {
            return false;
        };
        // A rule may create `.env`, but a person fills it in.
        top.to_str()
            .is_some_and(|top| !top.starts_with('.') && self.created.contains(top))
            && parts.all(|part| part != Component::ParentDir)
            && self
                .repository
                .tracked(&self.folder.join(path))
                .is_ok_and(<[_]>::is_empty)
    }
}
