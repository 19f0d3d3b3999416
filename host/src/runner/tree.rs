//! A job's processes, which are those below this one or those that a killed keeper left, and ending them. Nothing else is ever signalled.

use std::collections::BTreeSet;
use std::io;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use super::TICK;
use crate::system::process::Process;

/// How long processes have between TERM and KILL.
const GRACE: Duration = Duration::from_secs(5);
/// A process of another user, or one that is stuck in the kernel, may never go.
pub const LONGEST_END: Duration = Duration::from_secs(15);

/// An id alone may come to mean another process.
pub type Identity = (u32, String);

#[derive(Default)]
pub struct Tree {
    /// Children that this process had before it was guard, as after `server & exec guard run`.
    unrelated: BTreeSet<Identity>,
    members: BTreeSet<Identity>,
    /// A process with this `NAME=VALUE` in its environment is a member, whoever its parent is.
    mark: Option<String>,
}

impl Tree {
    /// From now on orphans are handed to this process and not to init, so that none can leave the tree.
    pub fn adopt() -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_child_subreaper(true)?;
        Ok(Self::empty())
    }

    /// Those of these processes that still run, those that bear the mark, and all below them.
    pub fn left_behind(members: BTreeSet<Identity>, mark: Option<String>) -> Self {
        let mut tree = Self {
            members,
            mark,
            ..Self::empty()
        };
        tree.survey();
        tree
    }

    fn empty() -> Self {
        let mut tree = Self::default();
        tree.survey();
        tree.unrelated = std::mem::take(&mut tree.members);
        tree
    }

    /// As of the last survey.
    pub fn members(&self) -> &BTreeSet<Identity> {
        &self.members
    }

    /// Looks for the members afresh. One that has been seen is still known after it loses its parent.
    pub fn survey(&mut self) {
        let mut running = Process::all();
        running.retain(|process| process.id != std::process::id());
        // Only a process with no command line can have exited, which spares the others a second look.
        running.retain(|process| !(process.argv.is_empty() && process.has_exited()));
        if let Some(mark) = &self.mark {
            self.members.extend(
                running
                    .iter()
                    .filter(|process| process.was_started_with(mark))
                    .map(identity),
            );
        }
        self.members = descendants(&running, std::process::id(), &self.members, &self.unrelated);
        // Where `ps` makes the list, it is on it as our child.
        self.members
            .retain(|member| send(member, None) != Err(Errno::ESRCH));
    }

    /// Sends TERM to every process, and KILL to all that are left after the grace. False if some outlive that.
    pub fn end(&mut self) -> bool {
        let since = Instant::now();
        let mut is_warned = false;
        loop {
            let has_children = reap(|_| {});
            if !has_children && self.members.is_empty() {
                return true;
            }
            self.survey();
            if self.members.is_empty() && !self.unrelated.is_empty() {
                return true;
            }
            // What a process starts in order to clean up is left alone until the grace is over.
            if since.elapsed() >= GRACE {
                self.signal(Signal::SIGKILL);
            } else if !is_warned {
                self.signal(Signal::SIGTERM);
                self.signal(Signal::SIGCONT);
                is_warned = true;
            }
            if since.elapsed() >= LONGEST_END {
                return false;
            }
            std::thread::sleep(TICK);
        }
    }

    fn signal(&self, signal: Signal) {
        for member in &self.members {
            // It may have exited since the survey.
            let _ = send(member, Some(signal));
        }
    }
}

fn identity(process: &Process) -> Identity {
    (process.id, process.started.clone())
}

fn send((id, _): &Identity, signal: Option<Signal>) -> nix::Result<()> {
    // An id of 0 or below would stand for a whole group.
    match i32::try_from(*id) {
        Ok(id) if id > 1 => kill(Pid::from_raw(id), signal),
        _ => Err(Errno::ESRCH),
    }
}

/// Collects the children that have exited, and says whether any are left.
pub fn reap(mut exited: impl FnMut(WaitStatus)) -> bool {
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::StillAlive) => return true,
            Ok(status) => exited(status),
            Err(error) => return error != Errno::ECHILD,
        }
    }
}

/// All that descends from `root` or is `known` to have, but not through an unrelated child.
fn descendants(
    all: &[Process],
    root: u32,
    known: &BTreeSet<Identity>,
    unrelated: &BTreeSet<Identity>,
) -> BTreeSet<Identity> {
    let mut found: BTreeSet<_> = all
        .iter()
        .map(identity)
        .filter(|process| known.contains(process))
        .collect();
    let mut parents: BTreeSet<_> = found.iter().map(|member| member.0).chain([root]).collect();
    while !parents.is_empty() {
        let children = all
            .iter()
            .filter(|process| parents.contains(&process.parent) && process.id != root)
            .map(identity);
        let new =
            children.filter(|child| !unrelated.contains(child) && found.insert(child.clone()));
        parents = new.map(|child| child.0).collect();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_descendants_are_found() {
        let table = [
            (1, 0),
            (10, 1),
            (11, 10),
            (12, 11),
            (13, 10),
            (14, 13),
            (20, 1),
            (21, 20),
            (30, 1),
            (31, 30),
        ];
        let all = table.map(|(id, parent)| Process {
            id,
            parent,
            started: "now".to_owned(),
            argv: Vec::new(),
        });
        let known = [(20, "now".to_owned()), (30, "earlier".to_owned())].into();
        let found = descendants(&all, 10, &known, &[(13, "now".to_owned())].into());
        assert_eq!(
            found.iter().map(|member| member.0).collect::<Vec<_>>(),
            [11, 12, 20, 21]
        );
    }
}
