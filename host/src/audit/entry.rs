//! A whole line of the log. [`Record`] is public and cannot gain fields, so newer ones stand beside it.

use serde::{Deserialize, Serialize};

use super::record::reason_of;
use super::{Record, Stamp};
use crate::model::{Finding, Verdict};
use crate::policy::Permit;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    #[serde(flatten)]
    pub record: Record,
    #[serde(flatten)]
    pub stamp: Stamp,
    /// What the rules in shadow would have done, each rule once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shadow: Vec<Shadowed>,
    /// guard did not know the tool, and judged it by the shape of its input.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unknown_tool: bool,
    /// The denial stands for an ask: it gave a code, with which a person can let the call through.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub waits: bool,
    /// Of a call that a job was refused: what would let it through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permit: Option<Permit>,
}

/// An objection of a rule in shadow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shadowed {
    pub rule: String,
    pub verdict: Verdict,
    pub reason: String,
}

impl Shadowed {
    pub(crate) fn new(finding: &Finding) -> Self {
        Self {
            rule: finding.rule.clone(),
            verdict: finding.verdict,
            reason: reason_of(finding),
        }
    }
}

impl Entry {
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let line = str::from_utf8(line).ok()?;
        Some(Self {
            record: serde_json::from_str(line).ok()?,
            stamp: stamp_in(line).unwrap_or_default(),
            shadow: shadow_in(line).unwrap_or_default(),
            // A flattened struct is slow to parse. No text can pose as a field, since its quotes are escaped.
            unknown_tool: line.contains(r#""unknown_tool":true"#),
            waits: line.contains(r#""waits":true"#),
            permit: permit_in(line),
        })
    }
}

/// The stamp follows the record, so the record need not be read again.
fn stamp_in(line: &str) -> Option<Stamp> {
    let (_, rest) = line.split_once(r#","id":"#)?;
    serde_json::from_str(&format!(r#"{{"id":{rest}"#)).ok()
}

fn shadow_in(line: &str) -> Option<Vec<Shadowed>> {
    #[derive(Deserialize)]
    struct Field {
        shadow: Vec<Shadowed>,
    }
    if !line.contains(r#""shadow":"#) {
        return None;
    }
    Some(serde_json::from_str::<Field>(line).ok()?.shadow)
}

fn permit_in(line: &str) -> Option<Permit> {
    #[derive(Deserialize)]
    struct Field {
        permit: Permit,
    }
    if !line.contains(r#""permit":"#) {
        return None;
    }
    Some(serde_json::from_str::<Field>(line).ok()?.permit)
}
