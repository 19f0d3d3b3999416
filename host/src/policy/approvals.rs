//! `guard approve`: one exact call, let through once.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ledger::Ledger;
use crate::facts::secrets::redact;
use crate::model::{Finding, Invocation, Stakes};
use crate::system::Machine;
use crate::system::text::printable;

/// How long a person has to approve a code.
pub const CODE_LIFE: SignedDuration = SignedDuration::from_hours(1);
/// How long the agent then has to send the call again.
pub const APPROVAL_LIFE: SignedDuration = SignedDuration::from_mins(10);

const CODE_LENGTH: usize = 8;
const MAX_REQUESTS: usize = 50;
/// Nobody can read more before approving it, and a call is never shown in part.
const MAX_CALL_BYTES: usize = 64 << 10;
const MAX_TOOL_CHARS: usize = 200;

/// A call that waits for a person, or for the agent to send it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Covers the whole call, its folder and the objections to it. The code is its start.
    digest: String,
    pub agent: String,
    pub cwd: PathBuf,
    pub tool: String,
    pub call: String,
    pub objections: Vec<Objection>,
    /// What the person is shown to be at stake. An earlier release recorded none.
    #[serde(default)]
    stakes: Stakes,
    pub approved: bool,
    pub expires: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objection {
    pub rule: String,
    pub reason: String,
}

pub(super) fn ledger(machine: &Machine) -> Ledger<Request> {
    Ledger::new(machine, "approvals.json")
}

impl Request {
    /// `shown` is the call as a person should read it.
    pub fn new(invocation: &Invocation, shown: &str, asks: &[&Finding], now: Timestamp) -> Self {
        let Invocation {
            agent,
            tool,
            call,
            cwd,
            ..
        } = invocation;
        let objections: Vec<_> = asks.iter().map(|ask| (&ask.rule, &ask.target)).collect();
        Self {
            digest: hex::encode(Sha256::digest(format!("{:?}", (call, cwd, objections)))),
            agent: agent.clone(),
            cwd: cwd.clone(),
            tool: printable(&redact(tool), MAX_TOOL_CHARS),
            call: redact(shown).into_owned(),
            objections: asks
                .iter()
                .map(|ask| Objection {
                    rule: ask.rule.clone(),
                    reason: ask.reason.clone(),
                })
                .collect(),
            stakes: Stakes::default(),
            approved: false,
            expires: now + CODE_LIFE,
        }
    }

    #[must_use]
    pub fn with_stakes(self, stakes: Stakes) -> Self {
        Self { stakes, ..self }
    }

    pub fn stakes(&self) -> &Stakes {
        &self.stakes
    }

    pub fn code(&self) -> &str {
        self.digest.get(..CODE_LENGTH).unwrap_or_default()
    }

    /// When a call that still waits was last sent.
    pub fn since(&self) -> Timestamp {
        self.expires.checked_sub(CODE_LIFE).unwrap_or(self.expires)
    }

    /// Uses up this call's approval. Of calls that race, one alone gets it.
    pub fn redeem(&self, machine: &Machine, now: Timestamp) -> bool {
        let is_approval =
            |stored: &Self| self.was_approved_as(stored, now) && !self.exceeds(stored);
        let ledger = ledger(machine);
        ledger.read().is_ok_and(|all| all.iter().any(is_approval))
            && ledger
                .update(|all| all.extract_if(.., |stored| is_approval(stored)).count() > 0)
                .unwrap_or(false)
    }

    /// Whether this call was approved, but more is at stake now.
    pub(crate) fn has_lapsed(&self, machine: &Machine, now: Timestamp) -> bool {
        let all = ledger(machine).read().unwrap_or_default();
        all.iter()
            .any(|stored| self.was_approved_as(stored, now) && self.exceeds(stored))
    }

    fn was_approved_as(&self, stored: &Self, now: Timestamp) -> bool {
        stored.digest == self.digest && stored.approved && stored.expires > now
    }

    fn exceeds(&self, shown: &Self) -> bool {
        let has_measures = shown.stakes.exceeds(&Stakes::default());
        if has_measures {
            return self.stakes.exceeds(&shown.stakes);
        }
        // The person went by the words alone, so those must be the same.
        let was_measured = !shown.stakes.items.is_empty();
        self.objections != shown.objections || (was_measured && self.stakes.exceeds(&shown.stakes))
    }

    /// Keeps the call for a person to look at, and gives its code.
    pub fn submit(self, machine: &Machine, now: Timestamp) -> anyhow::Result<String> {
        ensure!(
            self.call.len().max(self.cwd.as_os_str().len()) <= MAX_CALL_BYTES,
            "the call is too long for a person to read"
        );
        let code = self.code().to_owned();
        ledger(machine).update(|all| {
            all.retain(|old| old.expires > now && (old.approved || old.code() != code));
            all.retain(|old| !(self.was_approved_as(old, now) && self.exceeds(old)));
            if !all.iter().any(|old| old.code() == code) {
                all.push(self);
            }
            // Only calls that still wait make room. What a person has approved stays until it is used or expires.
            while all.iter().filter(|old| !old.approved).count() > MAX_REQUESTS {
                let Some(oldest) = all.iter().position(|old| !old.approved) else {
                    break;
                };
                all.remove(oldest);
            }
        })?;
        Ok(code)
    }

    /// Approves the very call that this request shows, whatever has taken its code since.
    pub fn approve(&self, machine: &Machine, now: Timestamp) -> anyhow::Result<()> {
        let approved = ledger(machine).update(|all| {
            let stored = all
                .iter_mut()
                .find(|stored| stored.digest == self.digest && stored.expires > now)?;
            // The agent may have sent the call again meanwhile, with more at stake than is on the screen.
            *stored = self.clone();
            stored.approved = true;
            stored.expires = now + APPROVAL_LIFE;
            Some(())
        })?;
        approved.context("that code has expired; have the agent send the call again")
    }
}

/// The calls that wait for a person, oldest first.
pub fn waiting(machine: &Machine, now: Timestamp) -> anyhow::Result<Vec<Request>> {
    Ok(ledger(machine)
        .read()?
        .into_iter()
        .filter(|request| !request.approved && request.expires > now)
        .collect())
}
