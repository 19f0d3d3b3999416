//! Who really sent a call. Some agents also run the hooks in another agent's settings.

use serde_json::Value;

use super::devin::hook::{self as devin, DEVIN};
use super::vscode::{self, VSCODE};
use super::{Agent, Answer, CLAUDE, COPILOT, CURSOR, Reply};
use crate::system::Machine;

/// An agent that runs the hook of another, its host. Every guest sends Claude Code's envelope.
struct Guest {
    agent: &'static Agent,
    host: &'static Agent,
    has_sent: fn(payload: &Value, &Machine) -> bool,
}

/// The first that fits is the sender.
static GUESTS: [Guest; 5] = [
    Guest {
        agent: &CURSOR,
        host: &CLAUDE,
        has_sent: |payload, _| payload["cursor_version"].is_string(),
    },
    Guest {
        agent: &VSCODE,
        host: &CLAUDE,
        has_sent: vscode::has_sent,
    },
    Guest {
        agent: &DEVIN,
        host: &CLAUDE,
        has_sent: devin::has_sent,
    },
    Guest {
        agent: &COPILOT,
        host: &CLAUDE,
        has_sent: |payload, _| {
            payload["timestamp"].is_string()
                && payload["tool_use_id"].is_null()
                && payload["permission_mode"].is_null()
        },
    },
    Guest {
        agent: &VSCODE,
        host: &COPILOT,
        has_sent: |payload, _| payload["toolName"].is_null() && !payload["tool_name"].is_null(),
    },
];

/// The agent that sent a call, and the one whose hook it came through.
#[derive(Clone, Copy)]
pub struct Sender<'a> {
    pub agent: &'a Agent,
    pub host: &'a Agent,
}

impl<'a> Sender<'a> {
    pub fn of(host: &'a Agent, payload: &Value, machine: &Machine) -> Self {
        let guest = guests_of(host).find(|guest| (guest.has_sent)(payload, machine));
        let agent = guest.map_or(host, |guest| guest.agent);
        Self { agent, host }
    }

    pub fn is_guest(self) -> bool {
        self.agent.name != self.host.name
    }

    /// Whether one call of this agent may reach guard through two hooks.
    pub fn has_two_hooks(self) -> bool {
        GUESTS
            .iter()
            .any(|guest| guest.agent.name == self.agent.name)
    }

    /// The agent in whose form the event after the call comes, and is answered.
    pub fn after_dialect(self) -> &'a Agent {
        if self.is_guest() { &CLAUDE } else { self.host }
    }

    /// A guest is answered in its host's dialect too, so that a wrong guess lets nothing through.
    pub fn reply(self, answer: Answer) -> Reply {
        let own = (self.agent.reply)(answer);
        if self.is_guest() {
            own.and((self.host.reply)(answer))
        } else {
            own
        }
    }

    /// The surest way to block the call when guard itself has failed.
    pub fn failure(self, message: &str) -> Reply {
        if self.agent.heeds_exit_two && self.host.heeds_exit_two {
            Reply::Blocked(message.to_owned())
        } else {
            self.reply(Answer::Deny(message))
        }
    }
}

/// A denial that each agent which runs this hook understands, for when the sender is not known.
pub fn denial_for_all(host: &Agent, message: &str) -> Reply {
    let mut denial = (host.reply)(Answer::Deny(message));
    for guest in guests_of(host) {
        denial = denial.and((guest.agent.reply)(Answer::Deny(message)));
    }
    denial
}

fn guests_of(host: &Agent) -> impl Iterator<Item = &'static Guest> {
    GUESTS
        .iter()
        .filter(move |guest| guest.host.name == host.name)
}
