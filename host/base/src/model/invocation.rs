use std::ffi::OsString;
use std::path::PathBuf;

use super::Content;

/// One tool call, whichever front end it came through.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// Such as `claude`; `check`, `shim` and `watch` stand for guard's own front ends.
    pub agent: String,
    pub conversation: Option<String>,
    /// The agent's own name for the tool.
    pub tool: String,
    pub call: Call,
    pub cwd: PathBuf,
    /// Where the agent was started. `cwd` follows `cd`, so it names the project only when this is absent.
    pub started_in: Option<PathBuf>,
    pub unattended: bool,
    /// Paths that count as scratch for this call alone.
    pub scratch: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub enum Call {
    /// Text for a shell.
    Shell(String),
    /// A program and its arguments, already expanded, as a shim gets them.
    Argv(Vec<OsString>),
    /// A file, search or patch tool.
    Files(Vec<FileUse>),
    /// A tool that fetches these URLs.
    Fetch(Vec<String>),
    Mcp {
        server: String,
        tool: String,
        input: serde_json::Value,
    },
    /// A tool that we know nothing about.
    Other(serde_json::Value),
}

/// What a file tool does to one path. The path may be relative or start with `~`.
#[derive(Clone, Debug)]
pub enum FileUse {
    Read(String),
    /// Looks through a file or tree, or those of its files that match `glob`.
    Search {
        path: String,
        glob: Option<String>,
        shows_content: bool,
    },
    Write(String, Content),
    Delete(String),
    Move {
        from: String,
        to: String,
    },
}

impl FileUse {
    /// A search for the files that a pattern names. The pattern's own folders may lead out of `folder`.
    pub fn matching(folder: &str, pattern: &str, shows_content: bool) -> Self {
        let wildcard = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
        let (lead, glob) =
            pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let path = match lead {
            "" => folder.to_owned(),
            _ if folder == "." || lead.starts_with(['/', '~']) => lead.to_owned(),
            _ => format!("{folder}/{lead}"),
        };
        Self::Search {
            path,
            glob: shows_content.then(|| glob.to_owned()),
            shows_content,
        }
    }
}

impl Invocation {
    /// An attended call in `cwd`.
    pub fn new(agent: &str, tool: &str, call: Call, cwd: PathBuf) -> Self {
        let (agent, tool) = (agent.to_owned(), tool.to_owned());
        Self {
            agent,
            conversation: None,
            tool,
            call,
            cwd,
            started_in: None,
            unattended: false,
            scratch: Vec::new(),
        }
    }
}
