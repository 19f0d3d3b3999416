//! The settings with which Gemini CLI skips hooks.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::PROJECT_SETTINGS;
use super::hook::GEMINI;
use crate::agents::switches::{Switches, last_to_set, load};
use crate::agents::wiring::line;
use crate::agents::wiring::settings::fields;
use crate::system::paths;

pub fn check(switches: &mut Switches) {
    let files = switches.layers(&["settings.json"], &[PROJECT_SETTINGS]);
    switches.forbid_outcome("/hooksConfig/enabled", false, &files);
    // These lists are united, so no file overrules another.
    for file in &files {
        let settings = load(file);
        let Some(disabled) = settings["hooksConfig"]["disabled"].as_array() else {
            continue;
        };
        let mut hooks = disabled.iter().filter_map(Value::as_str);
        if hooks.any(|hook| line::recognise(&GEMINI, hook).is_some() && !line::is_after(hook)) {
            let cause = format!("{} lists it in hooksConfig.disabled", file.display());
            switches.report(cause, "Take it off that list.");
        }
    }

    // A project has no say in whether it is trusted.
    let files = switches.layers(&["settings.json"], &[]);
    let trusts_everything = switches.machine.var("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
        || last_to_set("/security/folderTrust/enabled", &files).is_some_and(|(_, is_on)| !is_on);
    if !trusts_everything {
        check_folder_trust(switches);
    }
}

/// In a folder that is marked as untrusted, it loads no hook at all. Of the marks above a folder, the longest counts.
fn check_folder_trust(switches: &mut Switches) {
    let file = match switches.machine.var("GEMINI_CLI_TRUSTED_FOLDERS_PATH") {
        Some(moved) => moved.into(),
        None => (GEMINI.folder)(switches.machine).join("trustedFolders.json"),
    };
    let marks = load(&file);
    let project = paths::real(switches.project);
    let deciding = fields(&marks)
        .filter(|(folder, mark)| project.starts_with(reach(folder, mark)))
        .max_by_key(|(folder, _)| folder.len());
    if let Some((folder, mark)) = deciding
        && mark == "DO_NOT_TRUST"
    {
        switches.report(
            format!("{} marks {folder} as DO_NOT_TRUST", file.display()),
            "If you trust that folder, say so with /permissions in Gemini. \
             Otherwise start it with `guard exec -- gemini`.",
        );
    }
}

/// The folder to which a mark applies.
fn reach(folder: &str, mark: &Value) -> PathBuf {
    let folder = Path::new(folder);
    match folder.parent() {
        Some(parent) if mark == "TRUST_PARENT" => paths::real(parent),
        _ => paths::real(folder),
    }
}
