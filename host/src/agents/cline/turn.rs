//! Cline's CLI runs both of guard's scripts for each call, one after the other, with the same payload.
//!
//! Judged twice, a call would be logged and charged twice, and the first script would use up its approval.
//! So the first leaves its reply for the second. If that fails, the second judges the call itself.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::agents::{Agent, CLINE, Reply};
use crate::system::{Machine, store, versioned};

/// Each script sets this to its own path.
pub const SCRIPT_VARIABLE: &str = "GUARD_CLINE_SCRIPT";
const VERSION: u32 = 1;

/// One script's turn at a call of the CLI.
pub struct Turn {
    script: String,
    /// The hash of the payload, which holds the call's id and the time.
    call: String,
    file: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    script: String,
    call: String,
    reply: Value,
}

impl Turn {
    /// `None` unless the CLI sent the payload to one of guard's scripts.
    pub fn of(agent: &Agent, payload: &Value, machine: &Machine) -> Option<Self> {
        if agent.name != CLINE.name || payload["tool_call"].is_null() {
            return None;
        }
        let script = machine.var(SCRIPT_VARIABLE)?.to_owned();
        let call = hex::encode(Sha256::digest(payload.to_string()));
        // Calls share 256 names, so notes that nobody takes cannot pile up.
        let file = machine.folders.state.join("cline").join(&call[..2]);
        Some(Self { script, call, file })
    }

    /// The other script's reply to this call, or else that of `judge`.
    pub fn reply(self, judge: impl FnOnce() -> Reply) -> Reply {
        if let Some(reply) = self.take_note() {
            return Reply::Json(reply);
        }
        let reply = judge();
        if let Reply::Json(json) = &reply {
            let _ = self.leave_note(json);
            if let Some(reason) = json["errorMessage"].as_str() {
                let _ = show_on_terminal(reason);
            }
        }
        reply
    }

    fn take_note(&self) -> Option<Value> {
        let note: Note = versioned::parse(&fs::read(&self.file).ok()?, VERSION).ok()?;
        if note.call != self.call || note.script == self.script {
            return None;
        }
        fs::remove_file(&self.file).ok()?;
        Some(note.reply)
    }

    fn leave_note(self, reply: &Value) -> io::Result<()> {
        let note = Note {
            version: VERSION,
            script: self.script,
            call: self.call,
            reply: reply.clone(),
        };
        store::create_private_folder(&self.file.with_file_name(""))?;
        fs::write(&self.file, serde_json::to_vec(&note)?)
    }
}

/// On a denial the CLI ends the run, and passes the reason on to nobody.
fn show_on_terminal(reason: &str) -> io::Result<()> {
    let mut terminal = OpenOptions::new().write(true).open("/dev/tty")?;
    // The terminal may be in raw mode.
    write!(terminal, "\r\n{}\r\n", reason.replace('\n', "\r\n"))
}
