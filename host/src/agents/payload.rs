//! What all agents share in reading a payload.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::{Map, Value};

use crate::engine::Asking;
use crate::model::{Call, Invocation};
use crate::system::{Machine, paths};

pub const MAX_BYTES: u64 = 64 << 20;

/// A parsed value takes some forty times the room of `0,`, so bytes alone do not bound memory.
const MAX_VALUES: usize = 1_000_000;

/// A call, and whether its agent could put a question about it to a person.
#[derive(Debug)]
pub struct Request {
    pub invocation: Invocation,
    pub asking: Asking,
}

pub fn parse(bytes: &[u8]) -> anyhow::Result<Value> {
    let text = str::from_utf8(bytes)
        .context("the payload is not valid UTF-8")?
        .trim_start_matches('\u{feff}');
    ensure!(!text.trim_start().is_empty(), "the payload is empty");
    let payload = parse_json(text).context("the payload is not valid JSON")?;
    ensure!(payload.is_object(), "the payload is not a JSON object");
    Ok(payload)
}

fn parse_json(text: &str) -> anyhow::Result<Value> {
    ensure!(
        !has_too_many_values(text.as_bytes()),
        "it is over the limit of {MAX_VALUES} values"
    );
    Ok(serde_json::from_str(text)?)
}

pub fn has_too_many_values(json: &[u8]) -> bool {
    json.len() > MAX_VALUES && count_values(json) > MAX_VALUES
}

fn count_values(json: &[u8]) -> usize {
    let (mut count, mut quoted) = (0, false);
    let mut bytes = json.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => quoted = !quoted,
            b',' | b'[' | b'{' if !quoted => count += 1,
            _ => {}
        }
    }
    count
}

/// Typed access to a JSON object, with errors that name the field.
pub trait Fields {
    fn text(&self, key: &str) -> anyhow::Result<&str>;
    fn optional_text(&self, key: &str) -> anyhow::Result<Option<&str>>;
    /// A list of texts, which may be left out. Anything else is an error, since the agent may still use it.
    fn texts(&self, key: &str) -> anyhow::Result<Vec<&str>>;
    /// Moves a field out, so that a large file's content is not copied.
    fn take_field(&mut self, key: &str) -> Value;
    /// As `take_field`, for arguments that may come as JSON inside a string.
    fn take_arguments(&mut self, key: &str) -> Value;
}

impl Fields for Value {
    fn text(&self, key: &str) -> anyhow::Result<&str> {
        self.optional_text(key)?
            .with_context(|| format!("the payload has no \"{key}\""))
    }

    fn optional_text(&self, key: &str) -> anyhow::Result<Option<&str>> {
        match &self[key] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text)),
            _ => bail!("the payload's \"{key}\" is not text"),
        }
    }

    fn texts(&self, key: &str) -> anyhow::Result<Vec<&str>> {
        let texts = match &self[key] {
            Value::Null => Some(Vec::new()),
            Value::Array(items) => items.iter().map(Value::as_str).collect(),
            _ => None,
        };
        texts.with_context(|| format!("the payload's \"{key}\" is not a list of texts"))
    }

    fn take_field(&mut self, key: &str) -> Value {
        self.get_mut(key).map(Value::take).unwrap_or_default()
    }

    fn take_arguments(&mut self, key: &str) -> Value {
        let arguments = self.take_field(key);
        arguments
            .as_str()
            .and_then(|text| parse_json(text).ok())
            .unwrap_or(arguments)
    }
}

/// Reads a tool's input as that of Claude Code's tool `like`. Each pair is Claude's name for a field and this
/// tool's; the first that is present counts, and no other field can stand in for it.
pub fn as_claude_tool(
    like: &str,
    mut input: Value,
    fields: &[(&str, &str)],
) -> anyhow::Result<Call> {
    let mut renamed = Map::new();
    for (claude_name, own_name) in fields {
        let value = input.take_field(own_name);
        if !value.is_null() {
            renamed.entry(*claude_name).or_insert(value);
        }
    }
    Call::from_claude_tool(like, renamed.into()).map_err(|missing| {
        let field = match fields
            .iter()
            .find(|(claude_name, _)| *claude_name == missing.field)
        {
            Some((_, own_name)) => *own_name,
            None => missing.field,
        };
        anyhow!("the tool's input has no text under \"{field}\"")
    })
}

pub fn shell(input: &Value, key: &str) -> anyhow::Result<Call> {
    Ok(Call::Shell(input.text(key)?.to_owned()))
}

/// One text for commands that each get a shell of their own, so an open quote or a `cd` in one must not reach the next.
pub(super) fn in_separate_shells(commands: &[String]) -> anyhow::Result<String> {
    if let [only] = commands {
        return Ok(only.clone());
    }
    let mut lines = Vec::new();
    for command in commands {
        lines.push(shlex::try_join(["bash", "-c", command.as_str()])?);
    }
    Ok(lines.join("\n"))
}

pub fn mcp(server: &str, tool: &str, input: Value) -> Call {
    Call::Mcp {
        server: server.to_owned(),
        tool: tool.to_owned(),
        input,
    }
}

/// The folder in which the hook's shell was started, for agents that run their hooks at the project's root.
pub fn hook_folder(machine: &Machine) -> Option<&str> {
    let folder = machine.var("PWD")?;
    if std::env::current_dir().ok()? != paths::real(Path::new(folder)) {
        return None;
    }
    Some(folder)
}

impl Request {
    /// A call in the hook's own working directory, which [`Self::within`] then refines.
    pub(super) fn new(tool: &str, call: Call, conversation: &Value, asking: Asking) -> Self {
        let mut invocation = Invocation::new("", tool, call, PathBuf::new());
        invocation.conversation = conversation.as_str().map(str::to_owned);
        Self { invocation, asking }
    }

    /// Places the call: each folder that is given is relative to the one before it.
    pub(super) fn within(
        mut self,
        folders: &[Option<&str>],
        machine: &Machine,
    ) -> anyhow::Result<Self> {
        let cwd: PathBuf = folders
            .iter()
            .flatten()
            .map(|folder| machine.expand_tilde(folder))
            .collect();
        let cwd = std::path::absolute(Path::new(".").join(cwd))
            .context("the payload names no working directory, and the hook's own is gone")?;
        self.invocation.cwd = paths::lexical(&cwd);
        Ok(self)
    }

    pub(super) fn started_in(mut self, folder: Option<&str>) -> Self {
        self.invocation.started_in = folder
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute());
        self
    }
}
