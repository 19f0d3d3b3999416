//! Factory's Droid.

pub mod hook;

use self::hook::DROID;
use super::profile::Profile;
use super::switches::{Switches, last_to_set, load};
use super::wiring::overriding;

pub static PROFILE: Profile = Profile {
    after_tool: Some(super::claude::hook::POST_TOOL_USE),
    check_switches,
    ..Profile::hook_only(&DROID)
};

fn check_switches(switches: &mut Switches) {
    let managed = switches.managed.clone();
    let is_kept_on = matches!(
        last_to_set("/hooks/hooksDisabled", &managed),
        Some((_, false))
    );
    if switches.has_managed_hook && is_kept_on {
        return;
    }
    let settings = switches.layers(&["settings.json"], &[".factory/settings.json"]);
    switches.forbid_setting("/hooks/hooksDisabled", true, &settings);
    let hook_files = switches.files(&["hooks.json"], &[".factory/hooks.json"]);
    switches.forbid_setting("/hooksDisabled", true, &hook_files);

    if switches.has_managed_hook {
        return;
    }
    switches.forbid_outcome("/allowManagedHooksOnly", true, &managed);

    // Droid reads only the first of these that exists.
    if let Some(file) = overriding::files(&DROID, switches.machine).first()
        && overriding::hides_hook(&DROID, &load(file))
    {
        let cause = format!(
            "{} has PreToolUse hooks, which take the place of those in settings.json",
            file.display()
        );
        switches.report(cause, "Run `guard init droid` to add guard there too.");
    }
}
