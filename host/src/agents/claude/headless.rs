//! Starting Claude Code with nobody attending.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::bail;
use serde_json::{Value, json};

use super::hook::CLAUDE;
use super::switches;
use crate::agents::profile::{Headless, Start};

pub const HEADLESS: Headless = Headless {
    flags: &["-p", "--permission-mode=acceptEdits", ALLOWED_TOOLS],
    prompt_args: |prompt| vec!["--".to_owned(), prompt],
    hook_flags,
    settings: Some(settings),
};

/// Nobody is there to answer its own questions, and its bypass mode is closed to root.
const ALLOWED_TOOLS: &str = "--allowedTools=Bash,Edit,Write,Read,NotebookEdit,WebFetch,WebSearch";

/// Each of these makes it skip hooks, or the settings that carry guard's.
const BYPASSES: [&str; 3] = ["--bare", "--safe-mode", "--settings"];

fn hook_flags(start: &Start) -> anyhow::Result<Vec<String>> {
    if let Some(flag) = start.flag_among(&BYPASSES) {
        bail!("{flag} would keep Claude Code from running guard's hook; remove it");
    }
    let settings_file = start.settings_file.to_string_lossy().into_owned();
    let mut flags = vec!["--settings".to_owned(), settings_file];
    if start.flag_among(&["-p", "--print"]).is_some() {
        flags.push("--no-session-persistence".to_owned());
    }
    Ok(flags)
}

/// A project's own settings could otherwise switch hooks off, or change the variables.
fn settings(guard: &Path, variables: &BTreeMap<String, String>) -> anyhow::Result<Value> {
    let mut settings = CLAUDE.hook_settings(guard)?.unwrap_or_default();
    settings["disableAllHooks"] = json!(false);
    settings["env"] = json!(variables);
    for variable in switches::VARIABLES {
        settings["env"][variable] = json!("0");
    }
    Ok(settings)
}
