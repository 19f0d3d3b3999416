//! A call that reaches guard through two hooks must use one approval, and be charged once.
//!
//! The first hook leaves a note for the second. A hook that finds none judges the call by itself, so a note that is
//! lost only means that guard asks again.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::sender::Sender;
use super::wiring::line::MANAGED_VARIABLE;
use crate::audit::call_text;
use crate::engine::consent::digest;
use crate::model::Invocation;
use crate::system::{Machine, store, versioned};

const FOLDER: &str = "two-hooks";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 32 << 20;
const LIFETIME: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
struct Notes {
    version: u32,
    notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    key: Key,
    expires: Timestamp,
    content: Value,
    /// The hooks that have used it. A call may pass more than two.
    used_by: Vec<String>,
}

/// Which call has arrived, and at which hook.
#[derive(Clone, Serialize, Deserialize)]
struct Key {
    /// A digest of the call.
    call: String,
    hook: String,
    /// If another hook goes by the same name, a digest of the call's [`id_of`].
    id: Option<String>,
}

impl Note {
    /// Whether the same call has arrived at another hook, and has not been sent again.
    fn is_for(&self, arrival: &Key) -> bool {
        let has_same_id = arrival.id.is_some() && self.key.id == arrival.id;
        self.key.call == arrival.call
            && (self.key.hook != arrival.hook || has_same_id)
            && !self.used_by.contains(&arrival.hook)
    }
}

/// One arrival of a call.
pub struct Arrival {
    key: Key,
    file: PathBuf,
    /// Some agents start both hooks at once. The second waits here for the first one's note.
    _lock: File,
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

impl Arrival {
    /// `call` is any text that both hooks work out alike. `None` if no note can be kept.
    pub fn at(hook: &str, call: &str, machine: &Machine) -> Option<Self> {
        let call = digest(call);
        // Calls share 256 files, so that they seldom wait for each other and the files do not pile up.
        let file = machine.folders.state.join(FOLDER).join(&call[..2]);
        Some(Self {
            key: Key {
                call,
                hook: hook.to_owned(),
                id: None,
            },
            _lock: store::lock(&file).ok()?,
            file,
        })
    }

    /// `None` if the sender's calls reach guard through one hook only.
    pub fn of(
        sender: Sender,
        id: &str,
        invocation: &Invocation,
        machine: &Machine,
    ) -> Option<Self> {
        let managed = sender.host.managed_text_if_wired_twice(machine);
        if managed.is_none() && !sender.has_two_hooks() {
            return None;
        }
        let hook = match machine.var(MANAGED_VARIABLE) {
            Some(_) => format!("{} (managed)", sender.host.name),
            None => sender.host.name.to_owned(),
        };
        let conversation = invocation.conversation.as_deref().unwrap_or_default();
        let text = call_text::for_approval(&invocation.call);
        let call = format!("{}\0{conversation}\0{text}", sender.agent.name);
        let mut arrival = Self::at(&hook, &call, machine)?;
        // An earlier release marked no line, so there an agent's own call with no id has to count as the same.
        let has_namesake = managed.is_some_and(|text| !text.contains(MANAGED_VARIABLE));
        if has_namesake && !(id.is_empty() && sender.is_guest()) {
            arrival.key.id = Some(digest(id));
        }
        Some(arrival)
    }

    /// What another hook has left. Each hook gets that once.
    pub fn take<Content: DeserializeOwned>(&self) -> Option<Content> {
        let mut notes = self.read();
        let note = notes.iter_mut().find(|note| note.is_for(&self.key))?;
        note.used_by.push(self.key.hook.clone());
        let content = Content::deserialize(&note.content).ok()?;
        self.write(notes).ok()?;
        Some(content)
    }

    pub fn leave(&self, content: &impl Serialize) -> anyhow::Result<()> {
        let mut notes = self.read();
        notes.push(Note {
            key: self.key.clone(),
            expires: Timestamp::now() + LIFETIME,
            content: serde_json::to_value(content)?,
            used_by: Vec::new(),
        });
        self.write(notes)
    }

    /// The notes that have not expired.
    fn read(&self) -> Vec<Note> {
        let bytes = store::open_trusted(&self.file)
            .and_then(|file| store::read_at_most(file, MAX_BYTES))
            .unwrap_or_default();
        let Ok(Notes { mut notes, .. }) = versioned::parse(&bytes, VERSION) else {
            return Vec::new();
        };
        notes.retain(|note| note.expires > Timestamp::now());
        notes
    }

    /// In place, since the file is its own lock.
    fn write(&self, notes: Vec<Note>) -> anyhow::Result<()> {
        let version = VERSION;
        let text = serde_json::to_vec(&Notes { version, notes })?;
        Ok(fs::write(&self.file, text)?)
    }
}
