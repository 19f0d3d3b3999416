//! One of an agent's folders, moved by a variable to where the agent may write.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::system::store;

pub(super) struct MovedFolder {
    /// Names `root` to the agent.
    pub variable: &'static str,
    pub root: PathBuf,
    /// The agent's folder within `root`. If it is empty, all of `root` is the agent's.
    pub subfolder: &'static str,
    /// The folder that the agent would use otherwise.
    pub users: PathBuf,
    pub logins: &'static [String],
}

impl MovedFolder {
    pub fn variable(&self) -> (String, String) {
        (
            self.variable.to_owned(),
            self.root.to_string_lossy().into_owned(),
        )
    }

    pub fn path(&self) -> PathBuf {
        self.root.join(self.subfolder).components().collect()
    }

    pub fn writable(&self) -> Vec<PathBuf> {
        let logins = self.logins.iter().map(|name| self.users.join(name));
        logins.chain([self.path()]).collect()
    }

    /// Whether other programs, guard among them, find their folders by the same variable.
    pub fn is_shared(&self) -> bool {
        self.variable.starts_with("XDG_")
    }

    pub fn create(&self) -> io::Result<()> {
        store::create_private_folder(&self.path())?;
        // A login is linked and not copied, since renewing a copy's token could sign the user out.
        self.link(self.logins)?;
        if self.is_shared() {
            self.link_neighbours()?;
        }
        Ok(())
    }

    /// Links those of the user's files that exist.
    pub fn link(&self, names: &[String]) -> io::Result<()> {
        for name in names {
            let (original, link) = (self.users.join(name), self.path().join(name));
            if original.exists() && link.symlink_metadata().is_err() {
                symlink(original, link)?;
            }
        }
        Ok(())
    }

    /// Leads every other program back to its usual folder. The links lie outside what the agent may write.
    fn link_neighbours(&self) -> io::Result<()> {
        let usual = self.users.parent().unwrap_or(Path::new("/"));
        // guard may need its folder only later, and takes a link that leads nowhere for a fault.
        store::create_private_folder(&usual.join("guard"))?;
        for entry in fs::read_dir(usual)? {
            let name = entry?.file_name();
            let (original, link) = (usual.join(&name), self.root.join(&name));
            if name == self.subfolder || fs::read_link(&link).is_ok_and(|target| target == original)
            {
                continue;
            }
            store::if_present(fs::remove_file(&link))?;
            symlink(original, link)?;
        }
        Ok(())
    }
}
