use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use guard_base::model::{Analysis, Class, Command, Content, Effect};
use guard_base::system::{Machine, paths, store};

use super::reach::takes;
use super::{Breach, Rule, file_effects};

pub const RULE: Rule = Rule {
    id: "floor/guard-hook",
    doc: "Taking guard's entry out of an agent's settings, or switching all of that agent's hooks off. \
          Other edits of those settings are left to the packs.",
    safer: "Keep guard's hook as it is, and change only the setting that you need.",
    fires: &["echo '{\"disableAllHooks\": true}' > .claude/settings.local.json"],
    passes: &[
        "echo '{\"model\": \"opus\"}' > .claude/settings.local.json",
        "cat ~/.claude/settings.json",
    ],
    check,
};

/// Where hooks are set: a variable that may name the folder, the folder otherwise, and the file.
/// The floor uses no adapter, so a test holds the two together.
const SETTINGS: &[(&str, &str, &str)] = &[
    ("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
    ("CODEX_HOME", ".codex", "hooks.json"),
    ("CODEX_HOME", ".codex", "config.toml"),
    ("GEMINI_CLI_HOME", "", ".gemini/settings.json"),
    ("COPILOT_HOME", ".copilot", "hooks/guard.json"),
    ("", ".cursor", "hooks.json"),
    ("", ".codeium", "windsurf/hooks.json"),
    ("XDG_CONFIG_HOME", ".config", "opencode/plugins/guard.js"),
    ("", "Documents", "Cline/Hooks/PreToolUse"),
    ("", ".cline", "hooks/PreToolUse.sh"),
];

const MOST_EDITS: usize = 200;
const SETTINGS_BYTES: u64 = 8 << 20;

fn check(analysis: &Analysis, machine: &Machine) -> Option<Breach> {
    let users = LazyCell::new(|| users_settings(machine));
    let changes = file_effects(analysis).filter(|(_, effect, _)| {
        matches!(effect.class, Class::Write | Class::Delete | Class::Move)
    });
    let (_, effect, _) = changes.into_iter().find(|(command, effect, file)| {
        let is_settings = is_projects_settings(&file.path)
            || effect
                .noted("named-as")
                .is_some_and(|link| is_projects_settings(Path::new(link)))
            || users.iter().any(|path| paths::same(path, &file.path));
        match effect.class {
            Class::Write => is_settings && switches_off(command, effect, &read(&file.path)),
            _ => users
                .iter()
                .chain(is_settings.then_some(&file.path))
                .any(|path| takes(file, path) && has_entry(&read(path))),
        }
    })?;
    Some(Breach::of(
        effect,
        "change",
        "so that the agent no longer calls guard",
    ))
}

fn users_settings(machine: &Machine) -> Vec<PathBuf> {
    let path = |&(variable, folder, file): &(&str, &str, &str)| {
        machine
            .var(variable)
            .map_or_else(|| machine.home.join(folder), PathBuf::from)
            .join(file)
    };
    SETTINGS
        .iter()
        .map(path)
        .filter(|path| path.exists())
        .flat_map(|path| [paths::real_but_last(&path), paths::real(&path)])
        .collect()
}

fn is_projects_settings(path: &Path) -> bool {
    paths::ends_with(path, Path::new(".claude/settings.local.json"))
        || SETTINGS
            .iter()
            .any(|(_, folder, file)| paths::ends_with(path, &Path::new(folder).join(file)))
}

fn switches_off(command: &Command, effect: &Effect, old: &str) -> bool {
    let new = match &effect.content {
        Some(Content::Whole(text)) => text.to_string(),
        Some(Content::Appended(text)) => format!("{old}{text}"),
        Some(Content::CopiedFrom(source) | Content::MovedFrom(source)) if source.exists() => {
            read(source)
        }
        // Each edit passes over the whole text.
        Some(Content::Edits(edits)) if edits.len() > MOST_EDITS => return has_entry(old),
        Some(Content::Edits(edits)) => edits.iter().fold(old.to_owned(), |text, edit| {
            text.replacen(
                &edit.old,
                &edit.new,
                if edit.everywhere && text.len() < SETTINGS_BYTES as usize {
                    1000
                } else {
                    1
                },
            )
        }),
        // We cannot tell the result, but we can tell what the edit is aimed at.
        _ => {
            return has_entry(old)
                && command
                    .args
                    .iter()
                    .any(|arg| arg.text.contains("guard") && !arg.text.contains(".json"));
        }
    };
    (has_entry(old) && !has_entry(&new)) || (disables_hooks(&new) && !disables_hooks(old))
}

fn has_entry(settings: &str) -> bool {
    settings.split("guard").skip(1).any(|after| {
        after
            .lines()
            .next()
            .is_some_and(|line| line.contains(" hook ") || line.contains("\"hook\""))
    })
}

fn disables_hooks(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    let json = jsonc_parser::parse_to_serde_value(text, &Default::default()).ok();
    let settings: serde_json::Value = json
        .or_else(|| toml::from_str(text).ok())
        .unwrap_or_default();
    settings["disableAllHooks"] == true
        || settings["hooksConfig"]["enabled"] == false
        || settings["features"]["hooks"] == false
}

fn read(path: &Path) -> String {
    let bytes =
        store::open_regular(path).and_then(|file| store::read_at_most(file, SETTINGS_BYTES));
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}
