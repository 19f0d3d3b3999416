//! opencode.

mod dialog;
pub mod hook;
mod switches;

use super::dialog::Dialog;
use super::profile::Profile;

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    check_switches: switches::check,
    dialog: Some(Dialog {
        read: dialog::read,
        has_once_selected: Some(dialog::has_once_selected),
    }),
    ..Profile::hook_only(&hook::OPENCODE)
};
