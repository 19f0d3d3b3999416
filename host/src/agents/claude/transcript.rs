//! Claude Code's transcripts: a call is a `tool_use` block in an assistant's message.

use serde_json::Value;

use super::hook::CLAUDE;
use crate::agents::payload::Fields;
use crate::agents::transcript::{Conversation, ToolUse, take_items, text, time_of};

/// Each release adds types of lines, but every line has one of these fields.
const OWN_FIELDS: [&str; 5] = ["message", "sessionId", "uuid", "leafUuid", "messageId"];

pub fn read_line(line: &mut Value, conversation: &mut Conversation) -> Option<Vec<ToolUse>> {
    if !line["type"].is_string() || OWN_FIELDS.iter().all(|field| line[field].is_null()) {
        return None;
    }
    if conversation.started_in.is_none() {
        *conversation.started_in = text(&line["cwd"]);
    }
    let mut calls = Vec::new();
    if line["type"] != "assistant" {
        return Some(calls);
    }
    for mut block in take_items(line.take_field("message").take_field("content")) {
        if block["type"] == "tool_use" {
            calls.push(ToolUse {
                agent: CLAUDE.name.to_owned(),
                id: text(&block["id"]),
                time: time_of(line),
                tool: text(&block["name"])?,
                input: block.take_field("input"),
                cwd: text(&line["cwd"]).or_else(|| conversation.started_in.clone()),
                started_in: conversation.started_in.clone(),
            });
        }
    }
    Some(calls)
}
