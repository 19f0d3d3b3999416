//! What a hook hands back.

use std::io::{self, Write};
use std::process::ExitCode;

use nix::libc::{STDERR_FILENO, STDOUT_FILENO};
use serde_json::Value;

use crate::failsafe::LastWords;

/// The exit code with which a hook blocks a call.
pub const BLOCKED: u8 = 2;

/// The fields that an agent shows to its user, and never to its model.
const READ_BY_PERSON: [&str; 2] = ["systemMessage", "user_message"];

/// A verdict with its message.
#[derive(Clone, Copy, Debug)]
pub enum Answer<'a> {
    Allow,
    Warn(&'a str),
    Ask(&'a str),
    Deny(&'a str),
}

#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Reply {
    /// Exit 0 and no output. An explicit allow would skip the user's own permission prompts.
    Silence,
    /// Exit 0, with this on standard output.
    Json(Value),
    /// Exit 2, with this on standard error.
    Blocked(String),
}

impl Reply {
    /// One reply in two dialects. Where both have a field, this one's counts.
    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Json(Value::Object(mut fields)), Self::Json(Value::Object(more))) => {
                for (key, value) in more {
                    fields.entry(key).or_insert(value);
                }
                Self::Json(fields.into())
            }
            (Self::Silence, other) => other,
            (own, _) => own,
        }
    }

    /// Puts this text, in place of the model's, wherever a person is the reader.
    pub(super) fn telling_person(mut self, text: &str) -> Self {
        let Self::Json(reply) = &mut self else {
            return self;
        };
        for name in READ_BY_PERSON {
            if let Some(field) = reply.get_mut(name) {
                *field = text.into();
            }
        }
        // Copilot has the decision at the top, and Claude Code one level down.
        put_question(reply, text);
        if let Some(output) = reply.get_mut("hookSpecificOutput") {
            put_question(output, text);
        }
        self
    }

    /// For an agent whose hook can only block a call or let it pass.
    pub(super) fn by_exit_code(answer: Answer) -> Self {
        match answer {
            Answer::Allow | Answer::Warn(_) => Self::Silence,
            Answer::Ask(message) | Answer::Deny(message) => Self::Blocked(message.to_owned()),
        }
    }

    pub fn send(&self) -> ExitCode {
        let sent = match self {
            Self::Silence => true,
            Self::Json(value) => io::stdout()
                .write_all(format!("{value}\n").as_bytes())
                .is_ok(),
            Self::Blocked(message) => {
                let _ = writeln!(io::stderr(), "{message}");
                false
            }
        };
        if sent {
            ExitCode::SUCCESS
        } else {
            ExitCode::from(BLOCKED)
        }
    }

    /// This reply as the failsafe sends it, with the cause in place of `placeholder`.
    pub fn as_last_words(&self, placeholder: &str) -> LastWords {
        let (stream, text, exit_code) = match self {
            Self::Json(value) => (STDOUT_FILENO, format!("{value}\n"), 0),
            Self::Blocked(message) => (STDERR_FILENO, format!("{message}\n"), BLOCKED),
            Self::Silence => (STDERR_FILENO, String::new(), BLOCKED),
        };
        let (before, after) = text.split_once(placeholder).unwrap_or((&text, ""));
        LastWords {
            stream,
            before: before.to_owned(),
            // A reply in two dialects has room for the cause only in the first.
            after: after.replace(placeholder, "it crashed or ran out of time"),
            exit_code,
        }
    }
}

/// The reason of an ask is shown in the agent's dialog, so the model's words move to its context.
fn put_question(decision: &mut Value, question: &str) {
    if decision["permissionDecision"] == "ask" {
        decision["additionalContext"] = decision["permissionDecisionReason"].take();
        decision["permissionDecisionReason"] = question.into();
    }
}
