//! Which MCP servers the agents' own config reaches over the network.

use std::path::Path;

use serde_json::Value;

use crate::catalogue::agents;
use crate::model::{Content, Effect};
use crate::system::{Machine, store};

const MAX_FILE_BYTES: u64 = 64 << 20;

const SERVER_TABLES: [&str; 4] = ["mcpServers", "mcp_servers", "servers", "mcp"];
const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];

/// Whether some agent's config reaches this server by URL. A config that names it but cannot be parsed counts as yes.
pub(super) fn is_remote(server: &str, machine: &Machine, project: &Path) -> bool {
    let mut files = Vec::new();
    for (_, agent) in agents::all() {
        for file in &agent.mcp_files {
            files.push(project.join(machine.expand_tilde(file)));
        }
        if let Some(variable) = &agent.variable
            && let Some(folder) = machine.var(variable)
            && let Some(file) = &agent.moved_mcp_file
        {
            files.push(Path::new(folder).join(file));
        }
    }
    for file in files {
        let Some(text) = read(&file) else { continue };
        let is_listed = match parse(&file, &text) {
            Some(config) => lists_as_remote_for(project, &config, server),
            None => text.contains(server),
        };
        if is_listed {
            return true;
        }
    }
    false
}

/// Claude Code also keeps servers for single folders, under `projects`.
fn lists_as_remote_for(project: &Path, config: &Value, server: &str) -> bool {
    if let Some(projects) = config["projects"].as_object() {
        for (folder, scope) in projects {
            if Path::new(folder).starts_with(project) && lists_as_remote(scope, server) {
                return true;
            }
        }
    }
    lists_as_remote(config, server)
}

/// Whether a write would give an agent's config a remote server that it does not have now.
pub(super) fn adds_remote(effect: &Effect) -> bool {
    let (Some(file), Some(content)) = (effect.file(), &effect.content) else {
        return false;
    };
    let path = &file.path;
    let mut config_files = agents::all().flat_map(|(_, agent)| &agent.mcp_files);
    if !config_files.any(|known| path.ends_with(known.trim_start_matches("~/"))) {
        return false;
    }
    let before = read(path).unwrap_or_default();
    let after = match content {
        Content::Whole(text) => text.to_string(),
        Content::Appended(text) => format!("{before}{text}"),
        Content::Edits(edits) => {
            let mut text = before.clone();
            for edit in edits.iter() {
                let times = if edit.everywhere { usize::MAX } else { 1 };
                text = text.replacen(&edit.old, &edit.new, times);
            }
            text
        }
        Content::CopiedFrom(source) | Content::MovedFrom(source) => {
            read(source).unwrap_or_default()
        }
        Content::Patched => return false,
    };
    let remote = |text: &str| {
        let config = parse(path, text).unwrap_or_default();
        remote_servers(&config)
            .map(|(_, entry)| entry.clone())
            .collect::<Vec<_>>()
    };
    let known = remote(&before);
    remote(&after).iter().any(|server| !known.contains(server))
}

fn read(file: &Path) -> Option<String> {
    let bytes = store::read_at_most(store::open_regular(file).ok()?, MAX_FILE_BYTES).ok()?;
    Some(
        String::from_utf8_lossy(&bytes)
            .trim_start_matches('\u{feff}')
            .to_owned(),
    )
}

fn remote_servers(scope: &Value) -> impl Iterator<Item = (&String, &Value)> {
    SERVER_TABLES
        .iter()
        .filter_map(|table| scope[table].as_object())
        .flatten()
        .filter(|(_, entry)| reaches_url(entry))
}

fn parse(file: &Path, text: &str) -> Option<Value> {
    if file
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        toml::from_str(text).ok()
    } else {
        jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
    }
}

fn lists_as_remote(scope: &Value, server: &str) -> bool {
    // Agents put underscores for a name's other characters when they make a tool's name of it.
    let plain = |name: &str| {
        name.to_lowercase()
            .replace(|character: char| !character.is_ascii_alphanumeric(), "_")
    };
    remote_servers(scope).any(|(name, _)| plain(name) == plain(server))
}

/// By its own URL, or through a local bridge such as `mcp-remote URL`.
fn reaches_url(entry: &Value) -> bool {
    let words = ["args", "command"]
        .into_iter()
        .filter_map(|key| entry[key].as_array())
        .flatten();
    let words: Vec<_> = words
        .chain([&entry["command"]])
        .filter_map(Value::as_str)
        .collect();
    let is_bridge = words.iter().any(|word| {
        ["mcp-remote", "mcp-proxy", "supergateway"]
            .iter()
            .any(|bridge| word.contains(bridge))
    });
    URL_KEYS.iter().any(|key| entry[key].is_string())
        || (is_bridge && words.iter().any(|word| word.contains("://")))
}
