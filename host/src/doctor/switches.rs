//! The settings with which each agent ignores a hook that is correctly installed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Check;
use crate::agents::Agent;
use crate::agents::wiring::settings::Settings;
use crate::agents::wiring::{self, change, codex_trust};
use crate::system::Machine;

const CLAUDE_MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

type IsValid = fn(&Value) -> bool;

/// Claude Code drops a whole settings file, hooks included, over one value of the wrong type.
const CLAUDE_TYPES: [(&str, IsValid, &[&str]); 5] = [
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

/// Each reason for which this agent, started in `project`, would skip guard's hook.
pub fn examine(agent: &Agent, project: &Path, machine: &Machine) -> Vec<Check> {
    let switches = Switches {
        agent,
        machine,
        folder: (agent.folder)(machine),
    };
    let files = |user: &[&str], in_project: &[&str]| -> Vec<PathBuf> {
        let user = user.iter().map(|file| switches.folder.join(file));
        let mut files: Vec<_> = user
            .chain(in_project.iter().map(|file| project.join(file)))
            .collect();
        files.sort();
        files.dedup();
        files
    };
    match agent.name {
        "claude" => {
            let managed = CLAUDE_MANAGED.map(PathBuf::from);
            let all = files(
                &["settings.json"],
                &[".claude/settings.json", ".claude/settings.local.json"],
            );
            let mut checks =
                switches.set_to(true, "/disableAllHooks", &[&all[..], &managed].concat());
            checks.extend(switches.set_to(true, "/allowManagedHooksOnly", &managed));
            checks.extend(switches.variables(&["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"]));
            checks.extend(switches.mistyped());
            checks.extend(switches.not_plain_json());
            checks
        }
        "codex" => {
            let configs = files(&["config.toml"], &[".codex/config.toml"]);
            let mut checks = switches.set_to(false, "/features/hooks", &configs);
            checks.extend(switches.untrusted());
            checks.extend(switches.not_plain_json());
            checks
        }
        "gemini" => {
            let all = files(&["settings.json"], &[".gemini/settings.json"]);
            let mut checks = switches.set_to(false, "/hooksConfig/enabled", &all);
            checks.extend(
                all.iter()
                    .filter_map(|file| switches.listed_as_disabled(file)),
            );
            checks
        }
        "copilot" => {
            let all = files(
                &["config.json", "settings.json", "hooks/guard.json"],
                &[".github/copilot/settings.json"],
            );
            switches.set_to(true, "/disableAllHooks", &all)
        }
        "opencode" => switches.variables(&["OPENCODE_PURE"]),
        _ => Vec::new(),
    }
}

struct Switches<'a> {
    agent: &'a Agent,
    machine: &'a Machine,
    folder: PathBuf,
}

impl Switches<'_> {
    fn problem(&self, cause: String, cure: impl Into<String>) -> Check {
        Check::problem(
            self.agent.name,
            format!("{} skips guard's hook: {cause}", self.agent.title),
            cure,
        )
    }

    fn set_to(&self, value: bool, pointer: &str, files: &[PathBuf]) -> Vec<Check> {
        let setting = files
            .iter()
            .filter(|file| load(file).pointer(pointer) == Some(&Value::Bool(value)));
        let cause =
            |file: &PathBuf| format!("{} sets {} to {value}", file.display(), dotted(pointer));
        setting
            .map(|file| self.problem(cause(file), "Remove that setting."))
            .collect()
    }

    fn variables(&self, names: &[&str]) -> Vec<Check> {
        let set = names
            .iter()
            .filter(|name| matches!(self.machine.var(name), Some("1" | "true")));
        set.map(|name| self.problem(format!("{name} is set"), "Unset that variable."))
            .collect()
    }

    fn mistyped(&self) -> Vec<Check> {
        let file = self.folder.join("settings.json");
        let settings = load(&file);
        let mut checks = Vec::new();
        for (wanted, is_valid, pointers) in CLAUDE_TYPES {
            for pointer in pointers
                .iter()
                .filter(|pointer| settings.pointer(pointer).is_some_and(|it| !is_valid(it)))
            {
                let cause = format!(
                    "{} in {} has the wrong type",
                    dotted(pointer),
                    file.display()
                );
                checks.push(self.problem(cause, format!("Make it {wanted}.")));
            }
        }
        checks
    }

    fn not_plain_json(&self) -> Option<Check> {
        let file = self.agent.files(self.machine).pop()?;
        let text = change::read(&file).ok()??;
        Settings::parse(&text).ok()?;
        let text = if self.agent.name == "claude" {
            text.trim_start_matches('\u{feff}')
        } else {
            &text
        };
        let error = serde_json::from_str::<Value>(text).err()?;
        let cause = format!(
            "it reads {} as plain JSON, which fails on line {}",
            file.display(),
            error.line()
        );
        Some(self.problem(
            cause,
            "Remove the comment, trailing comma or byte order mark.",
        ))
    }

    fn untrusted(&self) -> Option<Check> {
        let file = self.agent.files(self.machine).pop()?;
        let record = wiring::trust_record(self.agent, &file, &change::read(&file).ok()?)?;
        let config_file = codex_trust::config_file(self.machine);
        let config = change::read(&config_file)
            .and_then(|text| codex_trust::parse(&text.unwrap_or_default()));
        let cause = format!(
            "{} records no trust in it as it now stands",
            config_file.display()
        );
        (!config.is_ok_and(|config| record.is_in(&config)))
            .then(|| self.problem(cause, codex_trust::CURE))
    }

    fn listed_as_disabled(&self, file: &Path) -> Option<Check> {
        let settings = load(file);
        let mut disabled = settings["hooksConfig"]["disabled"]
            .as_array()?
            .iter()
            .filter_map(Value::as_str);
        disabled.find_map(|line| wiring::line::recognise(self.agent, line))?;
        Some(self.problem(
            format!("{} lists it in hooksConfig.disabled", file.display()),
            "Take it off that list.",
        ))
    }
}

/// A JSON or TOML file's content. One that is missing or broken switches nothing off.
fn load(file: &Path) -> Value {
    let text = change::read(file).ok().flatten().unwrap_or_default();
    match file
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        true => toml::from_str(&text).unwrap_or_default(),
        false => Settings::parse(&text)
            .map(|settings| settings.value())
            .unwrap_or_default(),
    }
}

fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}
