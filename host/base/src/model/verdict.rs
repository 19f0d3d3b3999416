use serde::{Deserialize, Serialize};

use super::Class;

/// Ordered from the most lenient to the strictest.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[must_use]
pub enum Verdict {
    Allow,
    Warn,
    Ask,
    Deny,
}

/// One objection to a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// `pack/rule`. The floor's are `floor/…`, and guard's own failures `guard/…`.
    pub rule: String,
    pub verdict: Verdict,
    /// What would happen, such as "would discard changes to src/main.py and 2 more".
    pub reason: String,
    /// What to do instead, or how to mend the fault.
    pub safer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meter: Option<String>,
}

/// guard's answer to one call.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decision {
    pub class: Class,
    pub findings: Vec<Finding>,
    /// The code with which a person can let this call through once, if that is possible.
    pub approval_code: Option<String>,
    /// The rules among the findings that `guard allow` can lift.
    pub allowable_rules: Vec<String>,
}

impl Finding {
    pub fn new(
        rule: &str,
        verdict: Verdict,
        reason: impl Into<String>,
        safer: impl Into<String>,
    ) -> Self {
        Self {
            rule: rule.to_owned(),
            verdict,
            reason: reason.into(),
            safer: safer.into(),
            target: None,
            meter: None,
        }
    }

    pub fn is_floor(&self) -> bool {
        self.source() == Source::Floor
    }

    pub fn source(&self) -> Source {
        Source::of_rule(&self.rule)
    }
}

/// Which part of guard a rule belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Floor,
    /// guard's own failures and notices.
    Guard,
    /// A rule in a config file.
    Config,
    Pack,
}

impl Source {
    /// No pack may take the name of another source, so a rule's id tells where it is from.
    pub fn of_rule(id: &str) -> Self {
        match id.split_once('/') {
            Some(("floor", _)) => Self::Floor,
            Some(("guard", _)) => Self::Guard,
            Some(("config", _)) => Self::Config,
            _ => Self::Pack,
        }
    }
}

impl Decision {
    pub fn new(class: Class, findings: Vec<Finding>) -> Self {
        Self {
            class,
            findings,
            approval_code: None,
            allowable_rules: Vec::new(),
        }
    }

    /// The strictest finding wins.
    pub fn verdict(&self) -> Verdict {
        self.findings
            .iter()
            .map(|finding| finding.verdict)
            .max()
            .unwrap_or(Verdict::Allow)
    }
}
