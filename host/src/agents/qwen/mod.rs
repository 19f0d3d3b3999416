//! Qwen Code.

pub mod hook;

use super::profile::Profile;
use super::switches::Switches;

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    sends_call_ids: true,
    check_switches,
    ..Profile::hook_only(&hook::QWEN)
};

fn check_switches(switches: &mut Switches) {
    let files = switches.layers(&["settings.json"], &[".qwen/settings.json"]);
    switches.forbid_outcome("/disableAllHooks", true, &files);
    switches.forbid_variables(&["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"]);
}
