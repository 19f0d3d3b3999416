//! oh-my-claudecode's `security` settings.

use std::path::Path;

use serde_json::Value;

use super::{Becomes, Imported};
use crate::policy::resolve::ITERATIONS;
use crate::policy::{Fault, Origin, layer};
use crate::system::Machine;

const SWITCHES: [(&str, &str); 5] = [
    ("restrictToolPaths", "restrict_tool_paths"),
    ("pythonSandbox", "python_sandbox"),
    ("disableRemoteMcp", "disable_remote_mcp"),
    ("disableExternalLLM", "disable_external_llm"),
    ("disableAutoUpdate", "disable_auto_update"),
];

/// Where both files set a key, the stricter value is kept.
pub(super) fn read(machine: &Machine, project: &Path) -> Result<Vec<Imported>, Fault> {
    let mut imported = read_file(
        Origin::User,
        &machine
            .folders
            .config
            .with_file_name("claude-omc/config.jsonc"),
    )?;
    for mut later in read_file(Origin::Project, &project.join(".claude/omc.jsonc"))? {
        let earlier = imported.iter_mut().find(|earlier| earlier.key == later.key);
        if let Some(earlier) = earlier
            && let (Becomes::Setting(_, old), Becomes::Setting(_, new)) =
                (&earlier.becomes, &later.becomes)
        {
            let is_stricter = new.as_bool() > old.as_bool() || new.as_integer() < old.as_integer();
            let loser = if is_stricter { earlier } else { &mut later };
            loser.becomes = Becomes::Nothing("the other file's value is at least as strict");
        }
        imported.push(later);
    }
    Ok(imported)
}

fn read_file(origin: Origin, path: &Path) -> Result<Vec<Imported>, Fault> {
    let Some(text) = layer::read_text(origin, path)? else {
        return Ok(Vec::new());
    };
    let config: Value = jsonc_parser::parse_to_serde_value(
        text.trim_start_matches('\u{feff}'),
        &Default::default(),
    )
    .map_err(|error| Fault::new(path, None, error))?;
    let security = match &config["security"] {
        Value::Null => return Ok(Vec::new()),
        other => other
            .as_object()
            .ok_or_else(|| Fault::new(path, None, "`security` must be an object"))?,
    };
    let import = |(key, value): (&String, &Value)| {
        let becomes = convert(key, value, origin)
            .map_err(|kind| Fault::new(path, None, format!("`{key}` must be {kind}")))?;
        Ok(Imported {
            file: path.to_owned(),
            key: format!("security.{key}"),
            becomes,
        })
    };
    security.iter().map(import).collect()
}

/// Fails with the kind of value that was expected.
fn convert(key: &str, value: &Value, origin: Origin) -> Result<Becomes, &'static str> {
    if let Some((_, switch)) = SWITCHES.iter().find(|(theirs, _)| *theirs == key) {
        return Ok(match value.as_bool().ok_or("true or false")? {
            false if origin == Origin::Project => {
                Becomes::Nothing("a project may not turn a switch off")
            }
            on => Becomes::Setting(format!("security.{switch}"), on.into()),
        });
    }
    Ok(match key {
        "hardMaxIterations" => match value
            .as_u64()
            .and_then(|cap| u32::try_from(cap).ok())
            .ok_or("a whole number")?
        {
            0 => Becomes::Nothing("guard's loops always have a cap"),
            cap if cap > ITERATIONS && origin == Origin::Project => {
                Becomes::Nothing("a project may not raise the cap")
            }
            cap => Becomes::Setting("security.hard_max_iterations".to_owned(), cap.into()),
        },
        "disableProjectSkills" => {
            Becomes::Nothing("guard loads no code from a project, and does not govern skills")
        }
        _ => Becomes::Nothing("oh-my-claudecode has no such setting"),
    })
}
