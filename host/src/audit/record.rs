use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::call_text;
use crate::facts::secrets::redact;
use crate::model::{Decision, Finding, Invocation, Verdict};
use crate::system::Machine;

const VERSION: u32 = 1;
const MAX_CALL_BYTES: usize = 4096;
const MAX_FIELD_BYTES: usize = 1024;
/// Redacted beyond a limit too, so that a secret which straddles the limit is still recognised.
const REDACTION_MARGIN: usize = 4096;

/// One line of the log. Later versions only add fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub time: Timestamp,
    pub agent: String,
    pub conversation: Option<String>,
    pub cwd: String,
    pub project: String,
    pub tool: String,
    /// With secrets redacted.
    pub call: String,
    /// `call` is not the whole call: something was redacted, left out or cut off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub abridged: bool,
    pub class: String,
    pub verdict: Verdict,
    /// Strictest first.
    pub rules: Vec<String>,
    /// The reason of the first rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lifted: Vec<Lifted>,
    pub duration_us: u64,
    pub unattended: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// Such as `%3`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tmux_pane: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tmux_socket: Option<String>,
}

/// An objection that did not count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lifted {
    pub rule: String,
    /// `approval`, `allowance`, `budget` or `grant`.
    pub by: String,
}

impl Lifted {
    pub(crate) const BY_ALLOWANCE: &str = "allowance";
}

impl Record {
    /// The rules that an allowance lifted, unless the call was stopped all the same.
    pub fn let_through_by_allowance(&self) -> impl Iterator<Item = &str> {
        self.lifted
            .iter()
            .filter(|lifted| self.verdict < Verdict::Ask && lifted.by == Lifted::BY_ALLOWANCE)
            .map(|lifted| lifted.rule.as_str())
    }

    pub fn new(
        invocation: &Invocation,
        project: &Path,
        decision: &Decision,
        machine: &Machine,
    ) -> Self {
        let (text, is_cut) = call_text::for_log(&invocation.call);
        let call = redacted(&text, MAX_CALL_BYTES);
        let mut rules: Vec<_> = Vec::new();
        for finding in &decision.findings {
            if !rules.contains(&finding.rule) {
                rules.push(finding.rule.clone());
            }
        }
        Self {
            version: VERSION,
            time: Timestamp::now(),
            agent: field(&invocation.agent),
            conversation: invocation.conversation.as_deref().map(identifier),
            cwd: field(&invocation.cwd.to_string_lossy()),
            project: field(&project.to_string_lossy()),
            tool: redacted(&invocation.tool, MAX_FIELD_BYTES),
            abridged: is_cut || call != text,
            call,
            class: decision.class.name().to_owned(),
            verdict: decision.verdict(),
            rules,
            reason: decision.findings.first().map(reason_of),
            lifted: Vec::new(),
            duration_us: 0,
            unattended: invocation.unattended,
            job: None,
            tmux_pane: machine.var("TMUX_PANE").map(field),
            // The variable is the socket's path, the server's process and the session, apart by commas.
            tmux_socket: machine
                .var("TMUX")
                .and_then(|value| value.rsplitn(3, ',').last())
                .map(field),
        }
    }
}

pub(super) fn field(text: &str) -> String {
    bounded(text, MAX_FIELD_BYTES)
}

/// An id that an agent chose, as guard stores it. One that had to be changed ends in a digest, so that it still
/// differs from all others.
pub(crate) fn identifier(id: &str) -> String {
    let shown = redacted(id, MAX_FIELD_BYTES);
    if shown == id {
        return shown;
    }
    format!("{shown}#{}", hex::encode(&Sha256::digest(id)[..4]))
}

pub(super) fn reason_of(finding: &Finding) -> String {
    redacted(&finding.reason, MAX_FIELD_BYTES)
}

fn start(text: &str, bytes: usize) -> &str {
    text.split_at(text.floor_char_boundary(bytes)).0
}

fn bounded(text: &str, limit: usize) -> String {
    [
        start(text, limit),
        if text.len() > limit { "…" } else { "" },
    ]
    .concat()
}

fn redacted(text: &str, limit: usize) -> String {
    bounded(&redact(start(text, limit + REDACTION_MARGIN)), limit)
}
