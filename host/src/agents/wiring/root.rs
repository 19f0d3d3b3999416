//! The tree into which `guard init --system` writes: this machine's, or an image that is being built.

use std::cell::RefCell;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use nix::unistd::geteuid;

use crate::system::{Machine, paths, store};

pub struct Root {
    folder: PathBuf,
    /// Whose files count as root's. An image is often built by an ordinary user.
    builder: u32,
}

impl Root {
    pub fn of_this_machine() -> Self {
        Self {
            folder: "/".into(),
            builder: 0,
        }
    }

    pub fn at(folder: &Path) -> anyhow::Result<Self> {
        let real = fs::canonicalize(folder).ok().filter(|real| real.is_dir());
        let real =
            real.with_context(|| format!("{} is not a folder; create it first", folder.display()))?;
        ensure!(
            real.parent().is_some(),
            "{} is this machine's own root; to wire this machine, leave out --root",
            folder.display()
        );
        Ok(Self {
            folder: real,
            builder: geteuid().as_raw(),
        })
    }

    /// A machine with no user's settings, whose receipts lie in the tree.
    pub fn machine(&self) -> Machine {
        let mut machine =
            Machine::with_env([("HOME".to_owned(), "/nonexistent".to_owned())].into());
        machine.folders.system = self.locate(Path::new("/etc")).join("guard");
        machine.folders.state = self.locate(Path::new("/etc/guard"));
        machine
    }

    /// The path by which a file of the tree is known inside it.
    pub fn inner(&self, path: &Path) -> PathBuf {
        Path::new("/").join(path.strip_prefix(&self.folder).unwrap_or(path))
    }

    /// Where a path of the tree lies. Links are followed as they would be inside it, so none leads out.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let read_link = |step: &Path| fs::read_link(self.join(step)).ok();
        self.join(&paths::resolve(path, true, &read_link))
    }

    /// Fails unless every user can get at the path, and only root can change what it leads to.
    pub fn ensure_sound(&self, path: &Path) -> anyhow::Result<()> {
        for step in self.steps_to(path) {
            let shown = step.display();
            let found = store::if_present(fs::symlink_metadata(&step))
                .with_context(|| format!("cannot look at {shown}"))?;
            // Whoever can write to a link's folder can replace it. Its own mode means nothing.
            let Some(found) = found.filter(|found| !found.is_symlink()) else {
                continue;
            };
            ensure!(
                [0, self.builder].contains(&found.uid()),
                "{shown} does not belong to root"
            );
            ensure!(
                found.mode() & 0o022 == 0,
                "others than root can write to {shown}"
            );
            let needed = if found.is_dir() { 0o005 } else { 0o004 };
            ensure!(
                found.mode() & needed == needed,
                "not every user can read {shown}"
            );
        }
        Ok(())
    }

    /// Each folder, link and file that is passed on the way to a path.
    fn steps_to(&self, path: &Path) -> Vec<PathBuf> {
        let steps = RefCell::new(Vec::new());
        paths::resolve(path, true, &|step| {
            steps.borrow_mut().push(self.join(step));
            fs::read_link(self.join(step)).ok()
        });
        steps.into_inner()
    }

    fn join(&self, path: &Path) -> PathBuf {
        self.folder.join(path.strip_prefix("/").unwrap_or(path))
    }
}
