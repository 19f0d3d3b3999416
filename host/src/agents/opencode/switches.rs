//! The reasons for which opencode skips guard's plugin.

use serde_json::Value;

use crate::agents::switches::{Switches, load};

/// As the plugin declares it.
const PLUGIN_ID: &str = "guard";

pub fn check(switches: &mut Switches) {
    switches.forbid_variables(&["OPENCODE_PURE"]);
    // The managed list is read last, and loads its plugin whatever the user has listed.
    if switches.has_managed_hook {
        return;
    }
    check_plugin_lists(switches);
    let major = switches
        .version
        .and_then(|version| version.split('.').next());
    if major.is_some_and(|major| !["0", "1"].contains(&major))
        && let Some((file, text)) = switches.hook_file()
        && !text.contains("export default")
    {
        let cause = format!(
            "an older guard wrote {} for opencode 1, and later versions do not load it",
            file.display()
        );
        switches.report(cause, "Run `guard init opencode`.");
    }
}

/// In the `plugins` of opencode 2, `-NAME` switches a plugin off and `NAME` on again.
fn check_plugin_lists(switches: &mut Switches) {
    let files = switches.layers(
        &["opencode.json", "opencode.jsonc"],
        &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
        ],
    );
    let mut cause = None;
    for file in files {
        let settings = load(&file);
        let items = settings["plugins"].as_array().into_iter().flatten();
        for item in items.filter_map(Value::as_str) {
            match item.strip_prefix('-') {
                Some(PLUGIN_ID | "*") => {
                    cause = Some(format!("{} lists \"{item}\" in plugins", file.display()));
                }
                None if [PLUGIN_ID, "*"].contains(&item) => cause = None,
                _ => {}
            }
        }
    }
    if let Some(cause) = cause {
        switches.report(
            cause,
            format!("Add \"{PLUGIN_ID}\" to the end of that list."),
        );
    }
}
