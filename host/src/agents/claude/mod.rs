//! Claude Code.

mod dialog;
mod headless;
pub mod hook;
mod skill_files;
mod skills;
mod switches;
mod transcript;

use serde_json::json;

use super::dialog::Dialog;
use super::profile::{OwnFolder, Profile};

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    sends_call_ids: true,
    check_switches: switches::check,
    dialog: Some(Dialog::new(dialog::read)),
    headless: Some(headless::HEADLESS),
    own_folder: Some(OwnFolder {
        switch_on: |settings| settings["disableAllHooks"] = json!(false),
        switch_file: None,
    }),
    transcript: Some(transcript::read_line),
    ..Profile::hook_only(&hook::CLAUDE)
};
