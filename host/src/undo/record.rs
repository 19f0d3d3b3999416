//! The record of one call: who made it, and its targets before and after.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::store::{self, Store};
use super::targets::Target;
use crate::system::store::if_present;
use crate::system::{paths, versioned};

const VERSION: u32 = 1;
const ID_LENGTH: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub id: String,
    pub time: Timestamp,
    pub agent: String,
    pub conversation: Option<String>,
    pub job: Option<String>,
    #[serde(with = "escaped_path")]
    pub project: PathBuf,
    /// As in the log, with secrets redacted.
    pub call: String,
    pub action: Action,
    /// The agent said when the call ended. Otherwise some of the changes may be later work.
    pub saw_end: bool,
    /// It stands for a whole job or sandboxed agent, and not for one tool call.
    pub is_whole_run: bool,
    pub lost: Vec<Lost>,
    /// The git folders whose refs and index an undo takes back.
    pub(super) repositories: Vec<GitFolder>,
    pub(super) roots: Vec<Root>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Call,
    /// With the ids of the calls that it took back whole.
    Undo(Vec<String>),
    /// With the id of the undo that it reversed.
    Redo(String),
}

/// One target, as it was before and after the call. There is no entry where nothing stood.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Root {
    #[serde(flatten)]
    pub target: Target,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct GitFolder(#[serde(with = "escaped_path")] pub PathBuf);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lost {
    #[serde(with = "escaped_path")]
    pub path: PathBuf,
    /// Such as "deleted", or for a repository "branch topic deleted".
    pub change: String,
    /// Where its bytes are: a file of the store, or the id of a blob of git's.
    pub saved: Option<String>,
}

impl Record {
    pub(super) fn new(project: &Path, agent: &str, call: &str, action: Action) -> Self {
        let time = Timestamp::now();
        let unique = format!("{} {} {call}", time.as_nanosecond(), std::process::id());
        Self {
            version: VERSION,
            id: store::key_of(unique)[..ID_LENGTH].to_owned(),
            time,
            agent: agent.to_owned(),
            conversation: None,
            job: None,
            project: project.to_owned(),
            call: call.to_owned(),
            action,
            saw_end: false,
            is_whole_run: false,
            lost: Vec::new(),
            repositories: Vec::new(),
            roots: Vec::new(),
        }
    }

    /// With no word of its end, as after an ask that was declined, a call cannot be told from the work after it.
    pub fn may_include_later_work(&self) -> bool {
        self.action == Action::Call && !self.saw_end
    }

    pub(super) fn file(&self, store: &Store) -> PathBuf {
        store
            .root
            .join(store::CALLS)
            .join(format!("{}.json", self.id))
    }

    /// The file has two lines of JSON: the record, and its SHA-256, which shows damage.
    pub(super) fn write(&self, store: &Store, file: &Path) -> io::Result<()> {
        let json = serde_json::to_string(self)?;
        let digest = hex::encode(store::digest_of(json.as_bytes()));
        store.write(
            file,
            format!("{json}\n{{\"sha256\":\"{digest}\"}}\n").as_bytes(),
        )
    }

    /// Nothing if the file is gone, as when another process has just dealt with it.
    pub(super) fn read(file: &Path) -> anyhow::Result<Option<Self>> {
        let Some(bytes) = if_present(store::read(file))? else {
            return Ok(None);
        };
        let text = String::from_utf8_lossy(&bytes);
        let (json, checksum) = text
            .split_once('\n')
            .with_context(|| store::damaged(file))?;
        let digest = hex::encode(store::digest_of(json.as_bytes()));
        ensure!(checksum.contains(&digest), store::damaged(file));
        let record: Self = versioned::parse(json.as_bytes(), VERSION)?;
        ensure!(record.has_plain_paths(), store::damaged(file));
        Ok(Some(record))
    }

    /// A scan saves only what has a whole path without `..`. Any other could lead a copy out of its folder.
    fn has_plain_paths(&self) -> bool {
        let is_plain = |path: &Path| paths::lexical(path) == path;
        let mut saved = self
            .roots
            .iter()
            .filter(|root| root.before.is_some() || root.after.is_some());
        // The id becomes part of the names of files.
        !self.id.contains('/')
            && saved.all(|root| is_plain(&root.target.path))
            && self.repositories.iter().all(|folder| is_plain(&folder.0))
    }
}

/// Every record of a loss or an undo.
pub struct History {
    /// Newest first.
    pub records: Vec<Record>,
    /// The files that could not be read, with the time of each.
    pub damaged: Vec<(PathBuf, Timestamp)>,
}

impl History {
    pub fn read(store: &Store) -> io::Result<Self> {
        let mut history = Self {
            records: Vec::new(),
            damaged: Vec::new(),
        };
        for file in store.files_in(store::CALLS)? {
            match Record::read(&file) {
                Ok(record) => history.records.extend(record),
                Err(_) => history.add_damaged(file),
            }
        }
        history.records.sort_by_key(|record| Reverse(record.time));
        Ok(history)
    }

    /// Notes a record that cannot be used. One whose time is not known counts as the newest.
    pub fn add_damaged(&mut self, file: PathBuf) {
        let written = fs::metadata(&file).and_then(|found| found.modified()).ok();
        let time = written.and_then(|written| Timestamp::try_from(written).ok());
        self.damaged.push((file, time.unwrap_or(Timestamp::MAX)));
    }

    /// The agents' calls, without the undos.
    pub fn calls(&self) -> impl Iterator<Item = &Record> {
        self.records
            .iter()
            .filter(|record| record.action == Action::Call)
    }

    /// The undos that have not been reversed.
    pub(super) fn standing_undos(&self) -> impl Iterator<Item = &Record> {
        self.records
            .iter()
            .filter(|record| matches!(record.action, Action::Undo(_)) && !self.is_reversed(record))
    }

    fn is_reversed(&self, undo: &Record) -> bool {
        self.records
            .iter()
            .any(|record| matches!(&record.action, Action::Redo(id) if *id == undo.id))
    }

    /// The ids of the calls that stand undone.
    pub fn undone(&self) -> Vec<&String> {
        let mut ids = Vec::new();
        for undo in self.standing_undos() {
            if let Action::Undo(calls) = &undo.action {
                ids.extend(calls);
            }
        }
        ids
    }
}

/// A path in JSON, whether or not it is UTF-8.
pub(super) mod escaped_path {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    use crate::undo::entry;

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&entry::escape(path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(entry::unescape(&String::deserialize(deserializer)?).into())
    }
}
