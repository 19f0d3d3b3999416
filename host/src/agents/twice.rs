//! A call that reaches guard through two hook files must use one approval, and be charged once.
//!
//! The first hook leaves what it settled for the second. Both still judge the call, since either may be switched off.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sender::Sender;
use crate::audit::call_text;
use crate::engine::consent::{Consent, digest};
use crate::model::Invocation;
use crate::policy::Ledger;
use crate::system::Machine;

const FILE: &str = "two-hooks.json";
const LIFETIME: Duration = Duration::from_secs(30);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Note {
    /// A digest of the sender, the conversation and the call.
    call: String,
    /// The agent whose hook left the note, and which therefore cannot use it.
    host: String,
    expires: Timestamp,
    consent: Consent,
}

/// One arrival of a call.
pub struct Arrival<'a> {
    call: String,
    host: &'a str,
    ledger: Ledger<Note>,
}

impl<'a> Arrival<'a> {
    pub fn new(sender: Sender<'a>, invocation: &Invocation, machine: &Machine) -> Self {
        let conversation = invocation.conversation.as_deref().unwrap_or_default();
        let text = call_text::for_approval(&invocation.call);
        Self {
            call: digest(&format!("{}\0{conversation}\0{text}", sender.agent.name)),
            host: sender.host.name,
            ledger: Ledger::new(machine, FILE),
        }
    }

    /// Uses up what the other hook settled. A note that cannot be read only means that guard asks again.
    pub fn take_settled(&self) -> Option<Consent> {
        let now = Timestamp::now();
        let taken = self.ledger.update(|notes| {
            notes.retain(|note| note.expires > now);
            let is_for_this = |note: &Note| note.call == self.call && note.host != self.host;
            let index = notes.iter().position(is_for_this)?;
            Some(notes.remove(index).consent)
        });
        taken.ok().flatten()
    }

    pub fn leave(&self, consent: Consent) {
        let note = Note {
            call: self.call.clone(),
            host: self.host.to_owned(),
            expires: Timestamp::now() + LIFETIME,
            consent,
        };
        let _ = self.ledger.update(|notes| notes.push(note));
    }
}
