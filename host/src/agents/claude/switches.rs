//! The settings with which Claude Code skips hooks.

use std::path::Path;

use serde_json::Value;

use crate::agents::switches::{Switches, dotted, load};

/// With either of these set, it runs no hooks.
pub const VARIABLES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

type IsValid = fn(&Value) -> bool;

/// Claude Code drops a whole settings file, hooks included, over one value of the wrong type.
const TYPES: [(&str, IsValid, &[&str]); 5] = [
    (
        "an object",
        Value::is_object,
        &[
            "/permissions",
            "/env",
            "/statusLine",
            "/sandbox",
            "/enabledPlugins",
        ],
    ),
    (
        "a list",
        Value::is_array,
        &[
            "/permissions/allow",
            "/permissions/ask",
            "/permissions/deny",
        ],
    ),
    (
        "text",
        Value::is_string,
        &[
            "/model",
            "/apiKeyHelper",
            "/outputStyle",
            "/permissions/defaultMode",
        ],
    ),
    (
        "true or false",
        Value::is_boolean,
        &[
            "/includeCoAuthoredBy",
            "/disableAllHooks",
            "/alwaysThinkingEnabled",
        ],
    ),
    ("a number", Value::is_number, &["/cleanupPeriodDays"]),
];

pub fn check(switches: &mut Switches) {
    let managed = switches.managed.clone();
    // Only the administrator can switch a managed hook off.
    if switches.has_managed_hook {
        switches.forbid_outcome("/disableAllHooks", true, &managed);
        return;
    }
    switches.forbid_variables(&VARIABLES);
    let files = switches.layers(
        &["settings.json"],
        &[".claude/settings.json", ".claude/settings.local.json"],
    );
    switches.forbid_outcome("/disableAllHooks", true, &files);
    switches.forbid_users_hooks(&managed);
    if let Some((file, text)) = switches.hook_file() {
        check_types(switches, &file);
        switches.require_plain_json(&file, text.trim_start_matches('\u{feff}'));
    }
}

fn check_types(switches: &mut Switches, file: &Path) {
    let settings = load(file);
    for (wanted, is_valid, pointers) in TYPES {
        for pointer in pointers {
            if let Some(value) = settings.pointer(pointer)
                && !is_valid(value)
            {
                let cause = format!(
                    "{} in {} has the wrong type",
                    dotted(pointer),
                    file.display()
                );
                switches.report(cause, format!("Make it {wanted}."));
            }
        }
    }
}
