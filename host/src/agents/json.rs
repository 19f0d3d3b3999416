//! The payload of `guard hook json`, with which any framework can put a call to guard.
//!
//! The comments on its fields are the descriptions in the JSON Schema.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Request, payload};
use crate::engine::Asking;
use crate::failsafe;
use crate::model::{Call, Content, Edit, FileUse};
use crate::system::Machine;

/// As in `guard hook json`. It stands for the agent in the log.
pub(crate) const NAME: &str = "json";

/// One tool call, as `guard hook json` reads it from standard input.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "guard hook json", deny_unknown_fields)]
pub(crate) struct Payload {
    #[serde(flatten)]
    tool: Tool,
    /// The folder in which the call will run. The default is the one in which guard was started.
    cwd: Option<String>,
    /// The absolute path of the folder that the agent was given to work in. The default is `cwd`.
    project: Option<PathBuf>,
    /// Groups calls for the log and for `guard undo --conversation`.
    conversation: Option<String>,
    /// Your own id for this call, which the reply repeats.
    pub call_id: Option<String>,
    /// Whether you can put a question to a person. If false, an ask becomes a denial with an approval code.
    /// The default is true.
    can_ask: Option<bool>,
}

// An unknown field is refused, since a misspelt `cwd` would have the call judged in the wrong folder.
#[derive(Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(tag = "tool", rename_all = "lowercase", deny_unknown_fields)]
#[strum(serialize_all = "lowercase")]
enum Tool {
    /// Runs text in a shell.
    Shell { command: String },
    /// Reads a file.
    Read { path: String },
    /// Creates a file, or replaces all of its content.
    Write { path: String, content: String },
    /// Replaces the text `old` in a file with `new`.
    Edit {
        path: String,
        old: String,
        new: String,
        /// Replaces every occurrence, and not only the first.
        replace_all: Option<bool>,
    },
    /// Deletes a file.
    Delete { path: String },
    /// Fetches a URL.
    Fetch { url: String },
    /// Calls the tool `name` of an MCP server.
    Mcp {
        server: String,
        name: String,
        arguments: Option<Map<String, Value>>,
    },
}

/// The JSON Schema of the payload.
pub fn schema() -> Value {
    schemars::schema_for!(Payload).to_value()
}

impl Payload {
    /// Reads the payload on standard input.
    pub fn receive() -> anyhow::Result<Self> {
        let bytes =
            failsafe::read_input(payload::MAX_BYTES).context("the payload could not be read")?;
        Self::parse(&bytes)
    }

    pub fn parse(bytes: &[u8]) -> anyhow::Result<Self> {
        let mut value = payload::parse(bytes)?;
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|_, field| !field.is_null());
            check_types(fields)?;
        }
        serde_json::from_value(value).context("the payload is not a call that guard knows")
    }

    /// Takes this folder in place of the one in which guard was started.
    pub fn start_from(&mut self, folder: &Path, machine: &Machine) {
        let cwd = folder.join(machine.expand_tilde(self.cwd.as_deref().unwrap_or(".")));
        self.cwd = Some(cwd.to_string_lossy().into_owned());
    }

    pub fn into_request(self, machine: &Machine) -> anyhow::Result<Request> {
        ensure!(
            self.project.as_ref().is_none_or(|path| path.is_absolute()),
            "the payload's \"project\" is not an absolute path"
        );
        let asking = if self.can_ask == Some(false) {
            Asking::Impossible
        } else {
            Asking::Possible
        };
        let tool: &'static str = (&self.tool).into();
        let conversation = Value::from(self.conversation);
        let mut request = Request::new(tool, self.tool.into_call(), &conversation, asking)
            .within(&[self.cwd.as_deref()], machine)?;
        NAME.clone_into(&mut request.invocation.agent);
        request.invocation.started_in = self.project;
        Ok(request)
    }
}

/// serde reports a wrong type without the name of its field.
fn check_types(fields: &Map<String, Value>) -> anyhow::Result<()> {
    for (key, value) in fields {
        let (fits, expected) = match key.as_str() {
            "tool" | "cwd" | "project" | "conversation" | "call_id" | "command" | "path"
            | "content" | "old" | "new" | "url" | "server" | "name" => (value.is_string(), "text"),
            "can_ask" | "replace_all" => (value.is_boolean(), "true or false"),
            "arguments" => (value.is_object(), "an object"),
            _ => continue,
        };
        ensure!(fits, "the payload's \"{key}\" is not {expected}");
    }
    Ok(())
}

impl Tool {
    fn into_call(self) -> Call {
        let file = |used| Call::Files(vec![used]);
        match self {
            Self::Shell { command } => Call::Shell(command),
            Self::Read { path } => file(FileUse::Read(path)),
            Self::Write { path, content } => {
                file(FileUse::Write(path, Content::Whole(content.into())))
            }
            Self::Edit {
                path,
                old,
                new,
                replace_all,
            } => {
                let edit = Edit {
                    old,
                    new,
                    everywhere: replace_all.unwrap_or(false),
                };
                file(FileUse::Write(path, Content::Edits(vec![edit])))
            }
            Self::Delete { path } => file(FileUse::Delete(path)),
            Self::Fetch { url } => Call::Fetch(vec![url]),
            Self::Mcp {
                server,
                name,
                arguments,
            } => payload::mcp(&server, &name, Value::Object(arguments.unwrap_or_default())),
        }
    }
}
