//! Processes on systems with no `/proc`.

use std::process::Command;
use std::time::{Duration, SystemTime};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Process;

impl Process {
    pub fn with_id(id: u32) -> Option<Self> {
        if id == 0 {
            return None;
        }
        listed(ProcessesToUpdate::Some(&[Pid::from_u32(id)])).pop()
    }

    pub fn all() -> Vec<Self> {
        listed(ProcessesToUpdate::All)
    }

    /// Whether it runs in the process group that gets its terminal's keys, which only `ps` tells.
    pub fn is_in_foreground(&self) -> bool {
        let state = Command::new("/bin/ps")
            .args(["-o", "stat=", "-p", &self.id.to_string()])
            .output();
        state.is_ok_and(|state| state.stdout.contains(&b'+') && !state.stdout.contains(&b'T'))
    }

    /// Here init collects every orphan at once.
    pub fn has_exited(&self) -> bool {
        false
    }

    /// Here another process's environment cannot be read reliably.
    pub fn was_started_with(&self, _variable: &str) -> bool {
        false
    }

    /// Rounded down to the second.
    pub fn start_time(&self) -> Option<SystemTime> {
        Some(SystemTime::UNIX_EPOCH + Duration::from_secs(self.started.parse().ok()?))
    }
}

fn listed(wanted: ProcessesToUpdate) -> Vec<Process> {
    let Ok(mut system) = System::new() else {
        return Vec::new();
    };
    let details = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(wanted, true, details);

    let mut processes = Vec::new();
    for (id, process) in system.processes() {
        processes.push(Process {
            id: id.as_u32(),
            parent: process.parent().map_or(0, Pid::as_u32),
            started: process.start_time().to_string(),
            argv: process
                .cmd()
                .iter()
                .map(|word| word.to_string_lossy().into_owned())
                .collect(),
        });
    }
    processes
}
