//! The tool calls in an agent's own record of a conversation. Each agent's folder reads its format.

use std::io::Read;
use std::path::Path;

use anyhow::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Agent, PROFILES, payload};
use crate::model::Invocation;
use crate::system::{Machine, store};

const MAX_PATH_BYTES: u64 = 4096;

/// Gives the calls in one line, of which most lines have none. `None` if the line is not in this agent's format.
pub type ReadLine = fn(line: &mut Value, &mut Conversation) -> Option<Vec<ToolUse>>;

/// What the earlier lines of one file have said.
pub struct Conversation<'a> {
    pub file: &'a Path,
    pub started_in: &'a mut Option<String>,
}

/// A call as the agent's hook would have been told of it.
#[derive(Serialize, Deserialize)]
pub struct ToolUse {
    pub agent: String,
    pub id: Option<String>,
    pub time: Option<Timestamp>,
    pub tool: String,
    pub input: Value,
    pub cwd: Option<String>,
    pub started_in: Option<String>,
}

/// The agents whose transcripts can be read.
pub fn agents() -> impl Iterator<Item = &'static Agent> {
    let readable = PROFILES
        .iter()
        .filter(|profile| profile.transcript.is_some());
    readable.map(|profile| profile.agent)
}

pub fn parse_line(bytes: &[u8]) -> Option<Value> {
    payload::parse(bytes).ok()
}

/// The calls in a line of any agent's. No two formats have lines of the same shape.
pub fn read_line(line: &mut Value, conversation: &mut Conversation) -> Option<Vec<ToolUse>> {
    let mut readers = PROFILES.iter().filter_map(|profile| profile.transcript);
    readers.find_map(|read| read(line, conversation))
}

pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(super) fn time_of(line: &Value) -> Option<Timestamp> {
    line["timestamp"].as_str()?.parse().ok()
}

/// The items of a list, moved out of it.
pub(super) fn take_items(list: Value) -> Vec<Value> {
    match list {
        Value::Array(items) => items,
        _ => Vec::new(),
    }
}

/// The path that is the whole content of a file.
pub(super) fn path_in(file: &Path) -> Option<String> {
    let mut path = String::new();
    let mut file = store::open_regular(file).ok()?.take(MAX_PATH_BYTES);
    file.read_to_string(&mut path).ok()?;
    Some(path.trim_end().to_owned())
}

impl ToolUse {
    /// Reads the call as the agent's hook does.
    pub fn into_invocation(self, machine: &Machine) -> anyhow::Result<Invocation> {
        let agent = Agent::named(&self.agent).context("an unknown agent")?;
        // The folder in which guard happens to run must not stand in for one that is not recorded.
        let cwd = self.cwd.as_deref().unwrap_or("/nonexistent");
        let mut payload = json!({"tool_name": self.tool, "cwd": cwd});
        payload["tool_input"] = self.input;
        let request = (agent.read)(payload, machine)?.started_in(self.started_in.as_deref());
        Ok(Invocation {
            agent: self.agent,
            ..request.invocation
        })
    }
}
