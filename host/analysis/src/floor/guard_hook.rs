use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use guard_base::catalogue::agents;
use guard_base::model::{Analysis, Class, Command, Content, Edit, Effect, Fact};
use guard_base::system::{Machine, paths, store};

use super::reach::{takes, with_link_targets};
use super::{Breach, Rule, file_effects, managed_hook};

pub const RULE: Rule = Rule {
    id: "floor/guard-hook",
    doc: "Taking guard's entry out of an agent's settings, or switching all of that agent's hooks off. \
          Other edits of those settings are left to the packs, but managed settings that run guard may not be changed at all.",
    safer: "Keep guard's hook as it is, and change only the setting that you need.",
    fires: &["echo '{\"disableAllHooks\": true}' > .claude/settings.local.json"],
    passes: &[
        "echo '{\"model\": \"opus\"}' > .claude/settings.local.json",
        "cat ~/.claude/settings.json",
    ],
    check,
};

const MOST_EDITS: usize = 200;
const MOST_REPLACEMENTS: usize = 1000;
const SETTINGS_BYTES: u64 = 8 << 20;

fn check(analysis: &Analysis, machine: &Machine) -> Option<Breach> {
    let users = LazyCell::new(|| users_settings(machine));
    let managed_folders = LazyCell::new(|| managed_hook::folders(machine));
    let endings = LazyCell::new(settings_endings);
    let is_named_as_settings =
        |path: &Path| endings.iter().any(|ending| paths::ends_with(path, ending));

    for (command, effect, file) in file_effects(analysis) {
        if managed_hook::CHANGES.contains(&effect.class)
            && managed_folders
                .iter()
                .any(|folder| paths::is_within(&file.path, folder))
            && managed_hook::is_reached(effect, file, machine)
        {
            return Some(Breach::of(
                effect,
                "change",
                "where an administrator has wired guard for every user",
            ));
        }
        if !matches!(effect.class, Class::Write | Class::Delete | Class::Move) {
            continue;
        }
        let is_settings = is_named_as_settings(&file.path)
            || effect
                .noted(Fact::NamedAs)
                .is_some_and(|link| is_named_as_settings(Path::new(link)))
            || users.iter().any(|path| paths::same(path, &file.path));
        let removes_hook = if effect.class == Class::Write {
            is_settings && switches_off(command, effect, &file.path, machine)
        } else {
            let takes_hook = |path: &PathBuf| takes(file, path) && has_entry(&read(path));
            users.iter().any(takes_hook) || (is_settings && takes_hook(&file.path))
        };
        if removes_hook {
            return Some(Breach::of(
                effect,
                "change",
                "so that the agent no longer calls guard",
            ));
        }
    }
    None
}

/// The user's files that carry guard's hook or can switch it off.
fn users_settings(machine: &Machine) -> Vec<PathBuf> {
    let mut named = Vec::new();
    for (_, agent) in agents::all() {
        named.extend(agent.settings_paths(&machine.home, |name| machine.var(name)));
    }
    named.retain(|path| path.exists());
    with_link_targets(&named)
}

/// How the path of such a file ends in any home or project.
fn settings_endings() -> Vec<PathBuf> {
    agents::all()
        .flat_map(|(_, agent)| agent.settings_endings())
        .collect()
}

fn switches_off(command: &Command, effect: &Effect, path: &Path, machine: &Machine) -> bool {
    let old = &read(path);
    let new = match &effect.content {
        Some(Content::Whole(text)) => text.to_string(),
        Some(Content::Appended(text)) => format!("{old}{text}"),
        Some(Content::CopiedFrom(source) | Content::MovedFrom(source)) if source.exists() => {
            read(source)
        }
        // Each edit passes over the whole text.
        Some(Content::Edits(edits)) if edits.len() > MOST_EDITS => return has_entry(old),
        Some(Content::Edits(edits)) => edited(old, edits),
        // We cannot tell the result, but we can tell what the edit is aimed at.
        _ => {
            return has_entry(old)
                && command
                    .args
                    .iter()
                    .any(|arg| arg.text.contains("guard") && !arg.text.contains(".json"));
        }
    };
    (has_entry(old) && !has_entry(&new))
        || (disables_hooks(&new) && !disables_hooks(old))
        || (lists_other_hooks(&new) && !lists_other_hooks(old) && overrides_hook(path, machine))
}

/// Whether the text has, at its top level, hooks for before a call that leave guard out.
fn lists_other_hooks(text: &str) -> bool {
    parse(text)["PreToolUse"].is_array() && !has_entry(text)
}

/// Whether the hooks in this file take the place of those among which guard is wired.
fn overrides_hook(path: &Path, machine: &Machine) -> bool {
    agents::all().any(|(_, agent)| {
        let overriding = agent.overriding_paths(&machine.home, |name| machine.var(name));
        let wired = agent.hook_paths(&machine.home, |name| machine.var(name));
        with_link_targets(&overriding)
            .iter()
            .any(|file| paths::same(file, path))
            && wired.iter().any(|file| has_entry(&read(file)))
    })
}

fn edited(old: &str, edits: &[Edit]) -> String {
    let mut text = old.to_owned();
    for edit in edits {
        let may_grow = text.len() < SETTINGS_BYTES as usize;
        let count = if edit.everywhere && may_grow {
            MOST_REPLACEMENTS
        } else {
            1
        };
        text = text.replacen(&edit.old, &edit.new, count);
    }
    text
}

/// Whether the settings have a line that runs `guard hook` to judge calls. One with `--after` judges nothing.
pub(super) fn has_entry(settings: &str) -> bool {
    settings.split("guard").skip(1).any(|rest| {
        let line = rest.lines().next().unwrap_or_default();
        (line.contains(" hook ") || line.contains("\"hook\"")) && !line.contains("--after")
    })
}

fn disables_hooks(text: &str) -> bool {
    let settings = parse(text);
    let disabled_plugins = settings["disabledPlugins"].as_array();
    settings["disableAllHooks"] == true
        || settings["hooksConfig"]["enabled"] == false
        || settings["features"]["hooks"] == false
        || settings["hooksDisabled"] == true
        || settings["hooks"]["hooksDisabled"] == true
        || disabled_plugins.is_some_and(|names| names.iter().any(|name| name == "guard"))
}

fn parse(text: &str) -> serde_json::Value {
    let text = text.trim_start_matches('\u{feff}');
    let json = jsonc_parser::parse_to_serde_value(text, &Default::default()).ok();
    json.or_else(|| toml::from_str(text).ok())
        .unwrap_or_default()
}

pub(super) fn read(path: &Path) -> String {
    let bytes =
        store::open_regular(path).and_then(|file| store::read_at_most(file, SETTINGS_BYTES));
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}
