//! GitHub Copilot CLI.

mod dialog;
pub mod hook;

use super::dialog::Dialog;
use super::profile::{OwnFolder, Profile};
use super::switches::Switches;

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    check_switches,
    own_folder: Some(OwnFolder {
        switch_on: |settings| settings["disableAllHooks"] = false.into(),
        switch_file: None,
    }),
    dialog: Some(Dialog::new(dialog::read)),
    ..Profile::hook_only(&hook::COPILOT)
};

fn check_switches(switches: &mut Switches) {
    // Nothing switches a policy's hook off.
    if switches.has_managed_hook {
        return;
    }
    // Of its managed files, the strictest wins.
    for file in switches.managed.clone() {
        switches.forbid_users_hooks(std::slice::from_ref(&file));
        switches.forbid_setting("/disableAllHooks", true, &[file]);
    }
    let files = switches.files(
        &["config.json", "settings.json", "hooks/guard.json"],
        &[
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
        ],
    );
    switches.forbid_setting("/disableAllHooks", true, &files);
}
