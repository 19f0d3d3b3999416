//! Gemini CLI's transcripts: a message lists its `toolCalls`, and is written again as they progress.

use serde_json::Value;

use super::hook::GEMINI;
use crate::agents::payload::Fields;
use crate::agents::transcript::{Conversation, ToolUse, path_in, take_items, text, time_of};

pub fn read_line(line: &mut Value, conversation: &mut Conversation) -> Option<Vec<ToolUse>> {
    let mut calls = Vec::new();
    if line["type"] != "gemini" {
        let is_message =
            line["id"].is_string() && line["type"].is_string() && !line["content"].is_null();
        let is_bookkeeping = ["projectHash", "$set", "$rewindTo"]
            .iter()
            .any(|field| !line[field].is_null());
        return (is_message || is_bookkeeping).then_some(calls);
    }
    // No line names the project. A file beside the `chats` folder does.
    if conversation.started_in.is_none() {
        let chats = conversation
            .file
            .ancestors()
            .find(|folder| folder.ends_with("chats"));
        *conversation.started_in =
            chats.and_then(|chats| path_in(&chats.with_file_name(".project_root")));
    }
    for mut call in take_items(line.take_field("toolCalls")) {
        calls.push(ToolUse {
            agent: GEMINI.name.to_owned(),
            id: text(&call["id"]),
            time: time_of(line),
            tool: text(&call["name"])?,
            input: call.take_field("args"),
            cwd: conversation.started_in.clone(),
            started_in: conversation.started_in.clone(),
        });
    }
    Some(calls)
}
