//! Cline's CLI runs both of guard's scripts for each call, one after the other, with the same payload.
//!
//! Judged twice, a call would be logged and charged twice, and the first script would use up its approval.
//! So the first leaves its reply for the second. If that fails, the second judges the call itself.

use std::fs::OpenOptions;
use std::io::{self, Write};

use serde_json::Value;

use crate::agents::twice::Arrival;
use crate::agents::{Agent, CLINE, Reply};
use crate::system::Machine;

/// Each script sets this to its own path.
pub const SCRIPT_VARIABLE: &str = "GUARD_CLINE_SCRIPT";

/// One script's turn at a call of the CLI.
pub struct Turn(Option<Arrival>);

impl Turn {
    /// `None` unless the CLI sent the payload to one of guard's scripts.
    pub fn of(agent: &Agent, payload: &Value, machine: &Machine) -> Option<Self> {
        if agent.name != CLINE.name || payload["tool_call"].is_null() {
            return None;
        }
        let script = machine.var(SCRIPT_VARIABLE)?;
        // The payload holds the call's id and the time.
        Some(Self(Arrival::at(script, &payload.to_string(), machine)))
    }

    /// The other script's reply to this call, or else that of `judge`.
    pub fn reply(self, judge: impl FnOnce() -> Reply) -> Reply {
        if let Some(reply) = self.0.as_ref().and_then(Arrival::take) {
            return Reply::Json(reply);
        }
        let reply = judge();
        if let Reply::Json(json) = &reply {
            if let Some(arrival) = &self.0 {
                let _ = arrival.leave(json);
            }
            if let Some(reason) = json["errorMessage"].as_str() {
                let _ = show_on_terminal(reason);
            }
        }
        reply
    }
}

/// On a denial the CLI ends the run, and passes the reason on to nobody.
fn show_on_terminal(reason: &str) -> io::Result<()> {
    let mut terminal = OpenOptions::new().write(true).open("/dev/tty")?;
    // The terminal may be in raw mode.
    write!(terminal, "\r\n{}\r\n", reason.replace('\n', "\r\n"))
}
