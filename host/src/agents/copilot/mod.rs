//! GitHub Copilot CLI.

mod dialog;
pub mod hook;

use super::dialog::Dialog;
use super::profile::Profile;
use super::switches::Switches;

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    check_switches,
    dialog: Some(Dialog::new(dialog::read)),
    ..Profile::hook_only(&hook::COPILOT)
};

fn check_switches(switches: &mut Switches) {
    let files = switches.files(
        &["config.json", "settings.json", "hooks/guard.json"],
        &[".github/copilot/settings.json"],
    );
    switches.forbid_setting("/disableAllHooks", true, &files);
}
