//! The event that follows a tool call. It judges nothing, and only reports unsaved work that the call destroyed.

use std::fmt;
use std::io;
use std::process::ExitCode;

use nix::libc::STDERR_FILENO;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::profile::{AfterTool, Profile};
use super::sender::Sender;
use super::{Agent, Reply, hook, payload};
use crate::failsafe::{self, LastWords};
use crate::system::Machine;
use crate::undo;

/// The fields in which agents send a tool's output.
const OUTPUT_FIELDS: [&str; 4] = ["tool_response", "tool_output", "toolResult", "error"];

/// Serves the event on standard input. The call has already run, so whatever goes wrong, the exit code is 0.
pub(crate) fn serve(agent: &Agent) -> ExitCode {
    let mut failsafe = failsafe::arm_with(LastWords {
        stream: STDERR_FILENO,
        before: "guard: could not tell what this call changed, because ".to_owned(),
        after: ".\n".to_owned(),
        exit_code: 0,
    });
    failsafe.refuse_on_termination();
    match failsafe::read_input(payload::MAX_BYTES) {
        Ok(bytes) => {
            if let Some(payload) = parse(&bytes) {
                let machine = Machine::current();
                let sender = Sender::of(agent, &payload, &machine);
                let _ = reply(sender, payload, &machine).send();
            }
        }
        Err(error) if error.kind() == io::ErrorKind::TimedOut => {}
        // An agent reports a hook that leaves part of its input unread.
        Err(_) => {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
        }
    }
    ExitCode::SUCCESS
}

/// Whether this payload comes after a call, and not before one.
pub(super) fn is_event(sender: Sender, payload: &Value) -> bool {
    of(sender.after_dialect()).is_some_and(|after| (after.is_event)(payload))
}

/// How this agent reports a finished call, if it does.
pub(crate) fn of(agent: &Agent) -> Option<&'static AfterTool> {
    Profile::named(agent.name)?.after_tool.as_ref()
}

/// The notice in the agent's dialect, or silence.
pub(super) fn reply(sender: Sender, payload: Value, machine: &Machine) -> Reply {
    let Some(after) = of(sender.after_dialect()) else {
        return Reply::Silence;
    };
    let event = payload["hook_event_name"].clone();
    let Ok(request) = hook::understand(sender.agent, payload, machine) else {
        return Reply::Silence;
    };
    match undo::after_call(&request.invocation, machine) {
        Some(notice) => Reply::Json((after.notice)(&notice, &event)),
        None => Reply::Silence,
    }
}

/// The payload, with `true` in place of the tool's output. That may be huge, or cut in the middle of a character.
pub(super) fn parse(bytes: &[u8]) -> Option<Value> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if payload::has_too_many_values(bytes) {
        return None;
    }
    let mut json = serde_json::Deserializer::from_slice(bytes);
    json.deserialize_map(WithoutOutput).ok()
}

struct WithoutOutput;

impl<'de> Visitor<'de> for WithoutOutput {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<Fields: MapAccess<'de>>(self, mut fields: Fields) -> Result<Value, Fields::Error> {
        let mut payload = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            let value = if OUTPUT_FIELDS.contains(&key.as_str()) {
                match fields.next_value::<Option<IgnoredAny>>()? {
                    Some(IgnoredAny) => Value::Bool(true),
                    None => Value::Null,
                }
            } else {
                fields.next_value()?
            };
            payload.insert(key, value);
        }
        Ok(Value::Object(payload))
    }
}
