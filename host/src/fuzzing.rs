//! The private readers that the targets in `fuzz/` call. This is no part of the library's API, and may change.

use std::io;
use std::path::{Path, PathBuf};

use clap::Parser;

use crate::agents::dialog::ScreenSize;
use crate::agents::{PROFILES, transcript};
use crate::model::Invocation;
use crate::system::Machine;
use crate::undo::{History, Request, Store};

/// The calls in a transcript with this content.
pub fn calls_in_transcript(file: &Path, content: &[u8], machine: &Machine) -> Vec<Invocation> {
    let mut conversation = transcript::Conversation {
        file,
        started_in: &mut None,
    };
    let mut calls = Vec::new();
    let lines = content.split(|&byte| byte == b'\n');
    for mut line in lines.filter_map(transcript::parse_line) {
        for call in transcript::read_line(&mut line, &mut conversation).unwrap_or_default() {
            calls.extend(call.into_invocation(machine));
        }
    }
    calls
}

/// The keys that would answer each agent's dialog on a screen with these rows.
pub fn keys_for_dialogs(rows: &[&str], width: usize) -> Vec<String> {
    let size = ScreenSize {
        width,
        height: rows.len(),
    };
    let mut keys = Vec::new();
    for dialog in PROFILES.iter().flat_map(|profile| &profile.dialog) {
        if let Some(prompt) = (dialog.read)(rows, size) {
            keys.extend(prompt.keys);
        }
        if let Some(has_once_selected) = dialog.has_once_selected {
            has_once_selected(&rows.join("\n"));
        }
    }
    keys
}

/// The paths that `guard undo` with these arguments would write. Their saved content is read, and nothing is written.
pub fn plan_undo(args: &[&str], cwd: &Path, machine: &Machine) -> anyhow::Result<Vec<PathBuf>> {
    let request = Request::try_parse_from(["undo"].iter().chain(args))?;
    let store = Store::new(machine);
    let plan = request.plan(&store, &History::read(&store)?, cwd, machine)?;
    plan.effects(&store, None);
    for (path, step) in &plan.steps {
        // A restore goes on past a file that is damaged.
        let _ = step.write_content(&store, path, &mut io::sink());
    }
    Ok(plan.steps.into_keys().collect())
}
