//! opencode.

mod dialog;
pub mod hook;
mod switches;

use super::dialog::Dialog;
use super::profile::{OwnFolder, Profile};

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    sends_call_ids: true,
    check_switches: switches::check,
    earlier_scripts: hook::EARLIER_PLUGINS,
    own_folder: Some(OwnFolder {
        switch_on: |_| {},
        switch_file: None,
    }),
    dialog: Some(Dialog {
        read: dialog::read,
        has_once_selected: Some(dialog::has_once_selected),
    }),
    ..Profile::hook_only(&hook::OPENCODE)
};
