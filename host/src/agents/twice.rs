//! A call that reaches guard through two hook files must use one approval, and be charged once.
//!
//! The first hook leaves what it settled for the second. Both still judge the call, since either may be switched off.

use std::fs::File;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::sender::Sender;
use crate::audit::call_text;
use crate::engine::consent::{Consent, digest};
use crate::model::Invocation;
use crate::policy::Ledger;
use crate::system::{Machine, store};

const FILE: &str = "two-hooks.json";
const LOCKS: &str = "two-hooks";
const LIFETIME: Duration = Duration::from_secs(30);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Note {
    /// A digest of the sender, the conversation and the call.
    call: String,
    /// The agent whose hook left the note.
    host: String,
    /// If that agent has a second hook of its own, the call's [`id_of`]. Otherwise it cannot use the note.
    #[serde(default)]
    id: Option<String>,
    expires: Timestamp,
    consent: Consent,
}

/// One arrival of a call.
pub struct Arrival<'a> {
    call: String,
    host: &'a str,
    id: Option<String>,
    ledger: Ledger<Note>,
    /// Some agents start both hooks at once. The second waits here for the first one's note.
    _turn: Option<File>,
}

/// What tells a call from a later one with the same text. It is empty if the agent sends nothing of the kind.
pub fn id_of(payload: &Value) -> String {
    let ids = [
        &payload["tool_use_id"],
        &payload["input"]["callID"],
        &payload["timestamp"],
    ];
    ids.into_iter()
        .find_map(Value::as_str)
        .unwrap_or_default()
        .to_owned()
}

impl<'a> Arrival<'a> {
    /// `None` if the sender's calls reach guard through one hook only.
    pub fn new(
        sender: Sender<'a>,
        id: &str,
        invocation: &Invocation,
        machine: &Machine,
    ) -> Option<Self> {
        let is_wired_twice = sender.host.is_wired_twice(machine);
        if !is_wired_twice && !sender.has_two_hooks() {
            return None;
        }
        let conversation = invocation.conversation.as_deref().unwrap_or_default();
        let text = call_text::for_approval(&invocation.call);
        let call = digest(&format!("{}\0{conversation}\0{text}", sender.agent.name));
        // Calls share 256 locks, so that they seldom wait for each other and the files do not pile up.
        let lock = machine.folders.state.join(LOCKS).join(&call[..2]);
        Some(Self {
            call,
            host: sender.host.name,
            id: is_wired_twice.then(|| digest(id)),
            ledger: Ledger::new(machine, FILE),
            _turn: store::lock(&lock).ok(),
        })
    }

    fn may_use(&self, note: &Note) -> bool {
        let is_from_twin = self.id.is_some() && note.id == self.id;
        note.call == self.call && (note.host != self.host || is_from_twin)
    }

    /// Uses up what the other hook settled. A note that cannot be read only means that guard asks again.
    pub fn take_settled(&self) -> Option<Consent> {
        let now = Timestamp::now();
        let taken = self.ledger.update(|notes| {
            notes.retain(|note| note.expires > now);
            let index = notes.iter().position(|note| self.may_use(note))?;
            // Only a call that was let through leaves a note, so any ask in it was approved.
            Some(notes.remove(index).consent.approved())
        });
        taken.ok().flatten()
    }

    pub fn leave(&self, consent: Consent) {
        let note = Note {
            call: self.call.clone(),
            host: self.host.to_owned(),
            id: self.id.clone(),
            expires: Timestamp::now() + LIFETIME,
            consent,
        };
        let _ = self.ledger.update(|notes| notes.push(note));
    }
}
