//! Claude Code's tools as calls. Rule examples and the corpus are written in these terms too.

use serde_json::Value;

use super::{Call, Content, Edit, FileUse};

/// A tool's input lacks a field that the tool always has.
#[derive(Debug, thiserror::Error)]
#[error("the input of {tool} has no text under \"{field}\"")]
pub struct MissingField {
    pub tool: String,
    pub field: &'static str,
}

impl Call {
    /// Copilot runs Claude's hooks with its own field names, so both spellings are read.
    pub fn from_claude_tool(tool: &str, input: Value) -> Result<Self, MissingField> {
        let required = |keys: &[&'static str]| {
            text(&input, keys)
                .map(str::to_owned)
                .ok_or_else(|| MissingField {
                    tool: tool.to_owned(),
                    field: keys[0],
                })
        };
        let path = || required(&["file_path", "path", "notebook_path"]);
        let folder = || path().unwrap_or_else(|_| ".".to_owned());
        let file = |used| Self::Files(vec![used]);
        Ok(match tool {
            "Bash" | "Monitor" => Self::Shell(required(&["command"])?),
            "Read" | "NotebookRead" => file(FileUse::Read(path()?)),
            "Write" => {
                let content = text(&input, &["content", "file_text"]).unwrap_or_default();
                file(FileUse::Write(path()?, Content::Whole(content.into())))
            }
            // The input does not say what the cell held.
            "NotebookEdit" if input["new_source"].is_string() && path()?.ends_with(".ipynb") => {
                let cell = Edit {
                    old: String::new(),
                    new: required(&["new_source"])?,
                    everywhere: false,
                };
                file(FileUse::Write(path()?, Content::Edits(vec![cell])))
            }
            "Edit" | "MultiEdit" | "NotebookEdit" => {
                let listed = input["edits"]
                    .as_array()
                    .map_or(std::slice::from_ref(&input), Vec::as_slice);
                let edits: Option<_> = listed.iter().map(edit).collect();
                file(FileUse::Write(
                    path()?,
                    edits.map_or(Content::Patched, Content::Edits),
                ))
            }
            "Glob" | "LS" => file(FileUse::matching(
                &folder(),
                text(&input, &["pattern"]).unwrap_or_default(),
                false,
            )),
            "Grep" => file(FileUse::Search {
                path: folder(),
                glob: text(&input, &["glob"]).map(str::to_owned),
                shows_content: !matches!(
                    text(&input, &["output_mode"]),
                    Some("files_with_matches" | "count")
                ),
            }),
            "WebFetch" => Self::Fetch(vec![required(&["url"])?]),
            "ReadMcpResourceTool"
            | "ListMcpResourcesTool"
            | "read_mcp_resource"
            | "list_mcp_resources"
                if input["server"].is_string() =>
            {
                Self::Mcp {
                    server: required(&["server"])?,
                    tool: "read_resource".to_owned(),
                    input,
                }
            }
            _ => match tool
                .strip_prefix("mcp__")
                .and_then(|name| name.split_once("__"))
            {
                Some((server, tool)) => Self::Mcp {
                    server: server.to_owned(),
                    tool: tool.to_owned(),
                    input,
                },
                None => Self::Other(input),
            },
        })
    }
}

fn text<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| input[key].as_str())
}

fn edit(input: &Value) -> Option<Edit> {
    Some(Edit {
        old: text(input, &["old_string", "old_str"])?.to_owned(),
        new: text(input, &["new_string", "new_str"])?.to_owned(),
        everywhere: input["replace_all"] == true,
    })
}
