use rules_sdk::{Class, Command, Effect, Fact, Finding, Mark, Place, Rule, State};

use crate::paths::{self, Paths};

pub const RULE: Rule = Rule::ask("agent-settings", check)
    .doc("Changing the settings in which an agent or editor keeps its hooks and permissions. An agent could lift its own limits there.")
    .message("would change {target}, which holds an agent's hooks and permissions")
    .safer("Show the user the change, and let them make it.")
    .effects(paths::CHANGES)
    .fires(&[
        r#"@Write {"file_path": ".claude/settings.json", "content": "{}"}"#,
        "sed -i 's/a/b/' ~/.codex/config.toml",
        "rm ~/.cursor/hooks.json",
        r#"@Write {"file_path": ".vscode/settings.json", "content": "{\"chat.tools.autoApprove\": true}"}"#,
    ])
    .passes(&[
        "cat .claude/settings.json",
        r##"@Write {"file_path": ".claude/commands/review.md", "content": "# Review"}"##,
        r#"@Write {"file_path": ".vscode/settings.json", "content": "{\"editor.tabSize\": 2}"}"#,
    ]);

const SETTINGS: &[&str] = &[
    "*/.claude/settings.json",
    "*/.claude/settings.local.json",
    "*/managed-settings.json",
    "*/.claude.json",
    "*/.codex/config.toml",
    "*/.codex/hooks.json",
    "*/.codex/rules/*",
    "/etc/codex/*",
    "*/.gemini/settings.json",
    "*/.gemini/policies/*",
    "/etc/gemini-cli/*",
    "*/.copilot/hooks/*",
    "*/.copilot/config.json",
    "*/.copilot/settings.json",
    "*/.github/hooks/*.json",
    "*/.cursor/hooks.json",
    "*/.cursor/cli*.json",
    "*/windsurf/hooks.json",
    "*/.windsurf/hooks.json",
    "*/.devin/hooks.json",
    "*/.clinerules/hooks/*",
    "*/.cline/hooks/*",
    "*/cline/hooks/*",
    "*/opencode/plugin*/*",
    "*/.opencode/plugin*/*",
    "*/opencode/opencode.json*",
    "*/.amp/plugins/*",
    "*/.qwen/settings.json",
    "/etc/qwen-code/*",
    "*/.factory/settings*.json",
    "*/.factory/hooks.json",
    "*/.factory/hooks/hooks.json",
    "/etc/factory/*",
    "*/crush/crush.json",
    "*/.config/goose/config.yaml",
    "*/.config/goose/settings*.json",
    "*/.agents/plugins/guard",
    "*/.agents/plugins/guard/*",
    "*/.agents/plugins/*/hooks/hooks.json",
];

const FOLDERS: &[&str] = &[
    "*/.claude",
    "*/.codex",
    "*/.gemini",
    "*/.copilot",
    "*/.cursor",
    "*/.windsurf",
    "*/.cline",
    "*/.qwen",
    "*/.factory",
];

/// An editor's settings matter only where they let its agent act unasked.
const EDITOR_SETTINGS: &[&str] = &[
    "*/.vscode/settings.json",
    "*/user/settings.json",
    "*.code-workspace",
];
const EDITOR_SWITCHES: &[&str] = &[
    "autoApprove",
    "useHooks",
    "hookFilesLocations",
    "allowDangerouslySkipPermissions",
];

fn check(command: &Command) -> Option<Finding> {
    let changes_settings = |effect: &Effect| {
        if effect.path().is_none() || effect.has(Mark::IfEmpty) || effect.has(Mark::Discard) {
            return false;
        }
        let paths = Paths::of(effect);
        let is_settings = match effect.class() {
            Class::Write if paths.is_among(EDITOR_SETTINGS) => EDITOR_SWITCHES
                .iter()
                .any(|switch| !effect.fact(Fact::Writes, switch).is_empty()),
            Class::Write | Class::Permissions => paths.is_among(SETTINGS),
            Class::Delete | Class::Move => {
                paths.is_among(SETTINGS)
                    || (paths.is_among(FOLDERS) && effect.state() != State::Missing)
            }
            _ => false,
        };
        is_settings && effect.place() != Some(Place::Scratch)
    };
    command.effects().find(changes_settings).map(Finding::on)
}
