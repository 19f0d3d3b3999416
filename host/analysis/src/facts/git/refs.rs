//! Reading refs, from files or from a reftable.

use std::fs;
use std::path::Path;

use gix::ObjectId;
use guard_base::system::store;

use super::location::read_first_line;
use super::{Location, Ref, Unreadable, reftable};

/// A reftable repository has this in its `HEAD` file, and the real `HEAD` in its tables.
const REFTABLE_HEAD: &str = "refs/heads/.invalid";

/// Each worktree has its own refs of these kinds, and its own of those outside `refs/`.
const WORKTREE_REFS: [&str; 3] = ["refs/bisect/", "refs/worktree/", "refs/rewritten/"];

/// Git follows no more symbolic refs in a row than this.
const LONGEST_CHAIN: usize = 5;

impl Location {
    /// The branch that is checked out, if it can be read.
    pub fn branch(&self) -> Option<String> {
        self.try_branch().ok().flatten()
    }

    /// The branch that is checked out. A detached `HEAD` has none.
    pub fn try_branch(&self) -> Result<Option<String>, Unreadable> {
        let head = if self.has_reftable() {
            self.table_ref("HEAD")?
        } else {
            file_ref(&self.git_dir.join("HEAD"))?
        };
        Ok(match head {
            Some(Ref::Symbolic(name)) => name.strip_prefix("refs/heads/").map(str::to_owned),
            _ => None,
        })
    }

    /// The branches that the remotes name as their default, if they can be read.
    pub fn default_branches(&self) -> Vec<String> {
        self.try_default_branches().unwrap_or_default()
    }

    pub fn try_default_branches(&self) -> Result<Vec<String>, Unreadable> {
        let mut branches = Vec::new();
        for head in self.remote_heads()? {
            if let Ref::Symbolic(name) = head
                && let Some((_remote, branch)) =
                    name.trim_start_matches("refs/remotes/").split_once('/')
            {
                branches.push(branch.to_owned());
            }
        }
        Ok(branches)
    }

    fn remote_heads(&self) -> Result<Vec<Ref>, Unreadable> {
        if self.has_reftable() {
            let heads =
                reftable::find(&self.common_dir.join("reftable"), "refs/remotes/", "/HEAD")?;
            return Ok(heads.into_iter().map(|(_, head)| head).collect());
        }
        let mut heads = Vec::new();
        let Some(remotes) = store::if_present(fs::read_dir(self.common_dir.join("refs/remotes")))?
        else {
            return Ok(heads);
        };
        for remote in remotes {
            heads.extend(file_ref(&remote?.path().join("HEAD"))?);
        }
        Ok(heads)
    }

    pub(super) fn has_reftable(&self) -> bool {
        matches!(file_ref(&self.git_dir.join("HEAD")), Ok(Some(Ref::Symbolic(name))) if name == REFTABLE_HEAD)
    }

    /// The object that a name such as `main` or `HEAD` leads to in a reftable, tried in git's order.
    pub(super) fn object_in_reftable(&self, name: &str) -> Result<Option<ObjectId>, Unreadable> {
        let folders = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
        let full_names = folders.iter().map(|folder| format!("{folder}{name}"));
        for full_name in full_names.chain([format!("refs/remotes/{name}/HEAD")]) {
            if let Some(found) = self.table_ref(&full_name)? {
                return self.follow(found);
            }
        }
        Ok(None)
    }

    fn follow(&self, mut current: Ref) -> Result<Option<ObjectId>, Unreadable> {
        for _ in 0..LONGEST_CHAIN {
            let name = match current {
                Ref::Object(id) => return Ok(Some(id)),
                Ref::Symbolic(name) => name,
            };
            let Some(next) = self.table_ref(&name)? else {
                return Ok(None);
            };
            current = next;
        }
        Err(Unreadable)
    }

    fn table_ref(&self, name: &str) -> Result<Option<Ref>, Unreadable> {
        let is_shared =
            name.starts_with("refs/") && !WORKTREE_REFS.iter().any(|kind| name.starts_with(kind));
        let folder = if is_shared {
            &self.common_dir
        } else {
            &self.git_dir
        };
        let similar = reftable::find(&folder.join("reftable"), name, name)?;
        match similar.into_iter().find(|(found, _)| found == name) {
            None if name == "HEAD" => Err(Unreadable),
            found => Ok(found.map(|(_, value)| value)),
        }
    }
}

fn file_ref(path: &Path) -> Result<Option<Ref>, Unreadable> {
    // With `core.preferSymlinkRefs`, a symbolic ref is a link.
    if let Ok(target) = fs::read_link(path)
        && target.starts_with("refs")
    {
        return Ok(Some(Ref::Symbolic(target.to_string_lossy().into_owned())));
    }
    let Some(line) = store::if_present(read_first_line(path))? else {
        return Ok(None);
    };
    Ok(Some(match line.strip_prefix("ref:") {
        Some(name) => Ref::Symbolic(name.trim().to_owned()),
        None => Ref::Object(ObjectId::from_hex(line.trim().as_bytes()).map_err(|_| Unreadable)?),
    }))
}
