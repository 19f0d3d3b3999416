//! A `[[rule]]` as it is written. The comments on its fields are the descriptions in the JSON Schema.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::CustomRule;
use super::values::{Name, Objection, Programs};
use super::{HostPattern, TextPattern};

/// Objects to a command that meets all of its conditions, whatever wraps it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleTable {
    /// Findings are reported as "config/ID".
    #[serde(alias = "name")]
    pub id: Name,
    /// The program's name without its folder, a glob, or a list of them. With `connects_to` or `writes`
    /// it may be left out.
    pub program: Option<Programs>,
    /// Globs, each of which must match some argument.
    #[serde(default)]
    pub args: Vec<String>,
    /// Globs, none of which may match an argument.
    #[serde(default)]
    pub unless: Vec<String>,
    /// The rule applies only within one of these spans of time.
    pub during: Option<Vec<Window>>,
    /// Hosts, one of which the command must connect to. "*.example.com" stands for every subdomain.
    pub connects_to: Option<Vec<HostPattern>>,
    /// A regular expression, a match of which the command must write into a file.
    #[schemars(with = "Option<String>")]
    pub writes: Option<TextPattern>,
    /// "deny" if left out.
    #[serde(default)]
    pub verdict: Objection,
    /// What the agent is told: why, and what to do instead.
    #[serde(alias = "reason")]
    pub message: Option<String>,
    /// Counts the rule's calls on this meter, for [budgets].
    pub meter: Option<Name>,
}

/// A span of time. Each end has its offset from UTC, as in 2030-12-20T17:00:00+01:00.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Window {
    /// Its first moment.
    #[schemars(with = "String")]
    pub from: Moment,
    /// The first moment after it.
    #[schemars(with = "String")]
    pub until: Moment,
}

/// It needs an offset, so that a laptop's time zone cannot move it.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Moment(pub Timestamp);

impl TryFrom<toml::Value> for Moment {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = match value {
            toml::Value::Datetime(time) => time.to_string(),
            toml::Value::String(text) => text,
            _ => String::new(),
        };
        text.parse().map(Self).map_err(|_| {
            "expected a date and a time with its offset from UTC, as in 2030-12-20T17:00:00+01:00"
        })
    }
}

impl Window {
    pub fn holds(&self, time: Timestamp) -> bool {
        (self.from.0..self.until.0).contains(&time)
    }
}

impl RuleTable {
    /// Whether it needs more than a command's words.
    pub fn has_conditions(&self) -> bool {
        self.during.is_some() || self.connects_to.is_some() || self.writes.is_some()
    }

    /// The rule without its conditions, for these programs.
    pub fn for_programs(&self, program: Programs) -> CustomRule {
        CustomRule {
            id: self.id.clone(),
            program,
            args: self.args.clone(),
            unless: self.unless.clone(),
            verdict: self.verdict,
            message: self.message.clone(),
            meter: self.meter.clone(),
        }
    }
}

/// `CustomRule` cannot gain the conditions, since all its fields are public. A rule that has any keeps its
/// id, verdict and meter there, but no program, so that it never fires without them.
impl TryFrom<RuleTable> for CustomRule {
    type Error = &'static str;

    fn try_from(table: RuleTable) -> Result<Self, Self::Error> {
        if table.program.is_none() && table.connects_to.is_none() && table.writes.is_none() {
            return Err("missing field `program`; a rule needs that, `connects_to` or `writes`");
        }
        let mut windows = table.during.iter().flatten();
        if windows.any(|window| window.until.0 <= window.from.0) {
            return Err("a span in `during` would never hold; `until` must be later than `from`");
        }
        let programs = match &table.program {
            Some(programs) if !table.has_conditions() => programs.clone(),
            _ => Programs(Vec::new()),
        };
        Ok(table.for_programs(programs))
    }
}
