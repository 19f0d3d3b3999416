//! A whole line of the log. [`Record`] is public and cannot gain fields, so newer ones stand beside it.

use serde::{Deserialize, Serialize};

use super::Record;
use crate::policy::Permit;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    #[serde(flatten)]
    pub record: Record,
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

impl Entry {
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let line = str::from_utf8(line).ok()?;
        Some(Self {
            record: serde_json::from_str(line).ok()?,
            // A flattened struct is slow to parse. No text can pose as a field, since its quotes are escaped.
            unknown_tool: line.contains(r#""unknown_tool":true"#),
            waits: line.contains(r#""waits":true"#),
            permit: permit_in(line),
        })
    }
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
