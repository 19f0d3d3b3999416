//! The keeper's list of the job's processes, by which the next pass finds them if runner and keeper are both killed.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::tree::{Identity, Tree};
use crate::system::store;
use crate::system::versioned::{self, Unreadable};

/// The file's name, beside the keeper's lock.
pub const FILE: &str = "processes.json";

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
pub struct Roster {
    version: u32,
    /// Linux counts a process's start from the boot, so after another boot the list would name unrelated processes.
    boot: String,
    /// A `NAME=VALUE` that only this pass's processes inherit. It finds those that started after the last look.
    mark: Option<String>,
    processes: BTreeSet<Identity>,
}

impl Roster {
    pub fn new(mark: Option<String>) -> Self {
        Self {
            version: VERSION,
            boot: this_boot(),
            mark,
            processes: BTreeSet::new(),
        }
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        store::write_atomically(path, &serde_json::to_vec(self)?, 0o600)
    }

    /// Writes only if the processes have changed.
    pub fn update(&mut self, processes: &BTreeSet<Identity>, path: &Path) -> io::Result<()> {
        if self.processes == *processes {
            return Ok(());
        }
        self.processes.clone_from(processes);
        self.write(path)
    }

    fn read(path: &Path) -> anyhow::Result<Option<Self>> {
        let Some(file) = store::if_present(store::open_trusted(path))? else {
            return Ok(None);
        };
        match versioned::parse(&store::read_at_most(file, MAX_BYTES)?, VERSION) {
            Ok(roster) => Ok(Some(roster)),
            Err(Unreadable::Damaged(cause)) => Err(cause).context(
                "it is damaged; see that none of the job's processes is left, and delete it",
            ),
            Err(newer) => Err(newer.into()),
        }
    }
}

/// The processes that the last keeper left behind. Ask only while no keeper runs.
pub fn survivors(path: &Path) -> anyhow::Result<Tree> {
    let roster = Roster::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(match roster {
        Some(roster) if roster.boot == this_boot() => {
            Tree::left_behind(roster.processes, roster.mark)
        }
        _ => Tree::default(),
    })
}

/// Ends what the last keeper left behind, and gives the number of processes.
pub fn end_survivors(path: &Path) -> anyhow::Result<usize> {
    let mut tree = survivors(path)?;
    let count = tree.members().len();
    if count > 0 && !tree.end() {
        let ids: Vec<_> = tree
            .members()
            .iter()
            .map(|(id, _)| id.to_string())
            .collect();
        anyhow::bail!(
            "the last pass left processes that guard cannot end; end them yourself: {}",
            ids.join(" ")
        );
    }
    store::if_present(fs::remove_file(path))
        .with_context(|| format!("cannot delete {}", path.display()))?;
    Ok(count)
}

/// Empty on other systems, which give a process's start by the calendar.
fn this_boot() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id")
        .unwrap_or_default()
        .trim()
        .to_owned()
}
