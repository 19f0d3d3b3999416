//! Turns a record of guard's log back into a call. The log keeps a call's text, and never a file's content.

use serde_json::Value;

use crate::audit::Record;
use crate::model::{Call, Content, FileUse, Invocation};

/// A tool with one of these in its name takes shell text, even text that starts with `read`.
const SHELL_WORDS: [&str; 6] = ["bash", "shell", "exec", "command", "terminal", "monitor"];

/// `None` if the log holds too little of the call to judge it.
pub fn into_invocation(record: Record) -> Option<Invocation> {
    let is_cut_off = record.abridged && record.call.ends_with('…');
    if record.call.is_empty() || is_cut_off {
        return None;
    }
    let call = call(&record.tool, &record.call);
    Some(Invocation {
        started_in: Some(record.project.into()),
        unattended: record.unattended,
        ..Invocation::new(&record.agent, &record.tool, call, record.cwd.into())
    })
}

/// The reverse of `call_text::whole`.
fn call(tool: &str, text: &str) -> Call {
    if let Some(input) = object(text) {
        return Call::Other(input);
    }
    if let Some(call) = mcp_call(text) {
        return call;
    }
    let tool = tool.to_lowercase();
    if !SHELL_WORDS.iter().any(|word| tool.contains(word))
        && let Some(uses) = text.lines().map(file_use).collect::<Option<Vec<_>>>()
    {
        return Call::Files(uses);
    }
    if text.split(' ').all(|word| word.contains("://")) {
        return Call::Fetch(text.split(' ').map(str::to_owned).collect());
    }
    Call::Shell(text.to_owned())
}

fn object(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(Value::is_object)
}

fn mcp_call(text: &str) -> Option<Call> {
    let (name, input) = text.split_once(' ')?;
    let (server, tool) = name.split_once('/')?;
    Some(Call::Mcp {
        server: server.to_owned(),
        tool: tool.to_owned(),
        input: object(input)?,
    })
}

fn file_use(line: &str) -> Option<FileUse> {
    let (verb, path) = line.split_once(' ')?;
    let path = path.to_owned();
    Some(match verb {
        "read" => FileUse::Read(path),
        "write" => FileUse::Write(path, Content::Patched),
        "delete" => FileUse::Delete(path),
        // The log does not say whether it showed any content, and most searches only list names.
        "search" => FileUse::Search {
            path,
            glob: None,
            shows_content: false,
        },
        "move" => {
            let (from, to) = path.split_once(" to ")?;
            FileUse::Move {
                from: from.to_owned(),
                to: to.to_owned(),
            }
        }
        _ => return None,
    })
}
