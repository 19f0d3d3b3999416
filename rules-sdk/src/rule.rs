use crate::{Command, Finding, Level};

pub(crate) type Check = fn(&Command) -> Option<Finding>;

/// One rule: its name, its words, the commands that concern it, its examples and its check.
///
/// A pack does not compile until each rule has a doc, a message, a safer way, a selector
/// and both kinds of example.
#[derive(Clone, Copy)]
#[must_use]
pub struct Rule {
    pub(crate) id: &'static str,
    pub(crate) level: Level,
    pub(crate) check: Check,
    pub(crate) doc: &'static str,
    pub(crate) message: &'static str,
    pub(crate) safer: &'static str,
    pub(crate) programs: &'static [&'static str],
    pub(crate) effects: &'static [&'static str],
    pub(crate) only_unattended: bool,
    pub(crate) only_if_set: &'static str,
    pub(crate) meter: &'static str,
    pub(crate) grant_lifts_rule: &'static str,
    pub(crate) grant_lifts_subjects: &'static [&'static str],
    pub(crate) fires: &'static [&'static str],
    pub(crate) passes: &'static [&'static str],
    pub(crate) example_settings: &'static str,
}

impl Rule {
    const fn new(id: &'static str, level: Level, check: Check) -> Self {
        Self {
            id,
            level,
            check,
            doc: "",
            message: "",
            safer: "",
            programs: &[],
            effects: &[],
            only_unattended: false,
            only_if_set: "",
            meter: "",
            grant_lifts_rule: "",
            grant_lifts_subjects: &[],
            fires: &[],
            passes: &[],
            example_settings: "",
        }
    }

    /// A rule whose findings are logged and let through. The id is lower case with hyphens.
    pub const fn warn(id: &'static str, check: Check) -> Self {
        Self::new(id, Level::Warn, check)
    }

    /// A rule whose findings need a person's consent.
    pub const fn ask(id: &'static str, check: Check) -> Self {
        Self::new(id, Level::Ask, check)
    }

    /// A rule whose findings refuse the call.
    pub const fn deny(id: &'static str, check: Check) -> Self {
        Self::new(id, Level::Deny, check)
    }

    /// What the rule stops and why, as `guard rules` shows it.
    pub const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    /// What the agent is told, such as `"would delete {loss}"`. guard fills in `{target}`,
    /// `{loss}`, `{subject}`, `{program}` and `{command}`; see [`Finding`].
    pub const fn message(self, message: &'static str) -> Self {
        Self { message, ..self }
    }

    /// What to do instead, as a sentence. It may use the message's placeholders.
    pub const fn safer(self, safer: &'static str) -> Self {
        Self { safer, ..self }
    }

    /// The programs that concern the rule. `"mkfs.*"` uses a wildcard, `"git push"` also needs
    /// the argument `push` somewhere, and `"tool:mcp"` picks calls to MCP tools.
    /// A program's [main name](Command::main_name) picks all its aliases, and `"fact:agent"` picks
    /// every command on which guard has noted that [fact](crate::Fact).
    pub const fn programs(self, programs: &'static [&'static str]) -> Self {
        Self { programs, ..self }
    }

    /// The effects that concern the rule: a [class](crate::Class) or `*`, then any
    /// [marks](crate::Mark) that it must carry, as in `"delete"` or `"read secret"`.
    /// `target=`, `method=` and `body=` narrow it by a pattern, as in `"write target=/etc/*"`.
    /// A command is checked if it matches any of the programs or any of the effects.
    pub const fn effects(self, effects: &'static [&'static str]) -> Self {
        Self { effects, ..self }
    }

    /// Applies the rule, and runs its examples, only with nobody attending.
    pub const fn only_unattended(self) -> Self {
        Self {
            only_unattended: true,
            ..self
        }
    }

    /// Applies the rule only when this [setting](Command::setting) is present and neither
    /// `false` nor empty, so that it costs nothing while it is off.
    pub const fn only_if_set(self, key: &'static str) -> Self {
        Self {
            only_if_set: key,
            ..self
        }
    }

    /// Counts the rule's findings on a meter, such as `"cloud-launches"`, which users can give a daily budget.
    pub const fn meter(self, meter: &'static str) -> Self {
        Self { meter, ..self }
    }

    /// Makes a job's grant of this rule lift a broader rule of the same pack too, but only for
    /// findings [about](Finding::about) one of these subjects.
    ///
    /// `.grant_also_lifts("unattended", &["push"])` on a rule about force pushes keeps a rule
    /// against all unattended pushes from making the grant worthless.
    pub const fn grant_also_lifts(
        self,
        rule: &'static str,
        subjects: &'static [&'static str],
    ) -> Self {
        Self {
            grant_lifts_rule: rule,
            grant_lifts_subjects: subjects,
            ..self
        }
    }

    /// Calls on which the rule must fire. Each is shell text, or `@`, a tool's name in Claude
    /// Code and its input: `@Read {"file_path": ".env"}`. Examples are judged, never run.
    pub const fn fires(self, fires: &'static [&'static str]) -> Self {
        Self { fires, ..self }
    }

    /// Near misses on which the rule must stay silent.
    pub const fn passes(self, passes: &'static [&'static str]) -> Self {
        Self { passes, ..self }
    }

    /// The pack's settings while this rule's examples run, as TOML.
    pub const fn example_settings(self, example_settings: &'static str) -> Self {
        Self {
            example_settings,
            ..self
        }
    }
}
