//! The store that `guard undo` restores from. Its faults are warnings, since calls are judged all the same.

use std::path::Path;

use super::{Check, first_few};
use crate::policy::{FullPolicy, Size};
use crate::system::Machine;
use crate::undo;

pub const SUBJECT: &str = "undo";

pub fn examine(project: &Path, machine: &Machine) -> Vec<Check> {
    let policy = FullPolicy::load(machine, project, false);
    let settings = policy.undo();
    let status = undo::status(machine);
    let folder = undo::folder(machine);
    let usage = format!(
        "{} holds {} of at most {}",
        folder.display(),
        Size(status.bytes),
        Size(settings.max_size)
    );
    if !settings.enabled {
        let detail = format!("saving is off, by `enabled = false` under [undo]; {usage}");
        return vec![Check::ok(SUBJECT, detail)];
    }

    let mut checks = Vec::new();
    if status.bytes > settings.max_size {
        let cure =
            "Raise max_size under [undo] to keep it all. Otherwise guard drops the oldest saves.";
        checks.push(Check::warning(SUBJECT, usage, cure));
    } else {
        let detail = match status.calls {
            1 => format!("{usage}, with 1 call to undo"),
            calls => format!("{usage}, with {calls} calls to undo"),
        };
        checks.push(Check::ok(SUBJECT, detail));
    }
    if let Some(failure) = &status.failure {
        let cure = format!(
            "Make {} writable and free some disk space, or change the bounds under [undo].",
            folder.display()
        );
        let detail = format!("a save failed: {failure}");
        checks.push(Check::warning(SUBJECT, detail, cure));
    }
    if !status.left_out.is_empty() {
        let paths = status
            .left_out
            .iter()
            .map(|(path, why)| format!("{} ({why})", path.display()));
        let detail = format!("saves leave out {}", first_few(paths));
        let cure = "Commit these or back them up yourself, or raise the bound under [undo] that they exceed.";
        checks.push(Check::warning(SUBJECT, detail, cure));
    }
    if !status.damaged.is_empty() {
        let paths = status.damaged.iter().map(|path| path.display().to_string());
        let detail = format!("the store is damaged at {}", first_few(paths));
        let cure = "Nothing is restored from these. Put them back from a backup, or delete them.";
        checks.push(Check::warning(SUBJECT, detail, cure));
    }
    checks
}
