use crate::Effect;

/// How firmly a finding objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Let the call through, and log it.
    Warn,
    /// Ask a person first.
    Ask,
    /// Refuse the call.
    Deny,
}

/// A rule's objection. Its words come from the rule's [message](crate::Rule::message).
#[derive(Default)]
#[must_use]
pub struct Finding {
    pub(crate) level: Option<Level>,
    pub(crate) effect: Option<Effect>,
    pub(crate) subject: Option<String>,
}

impl Finding {
    /// Objects to the command as a whole.
    pub fn new() -> Self {
        Self::default()
    }

    /// Objects to the command as a whole if the condition holds, as the last line of a check.
    pub fn when(condition: bool) -> Option<Self> {
        if condition { Some(Self::new()) } else { None }
    }

    /// Objects to one effect, which fills the message's `{target}` and `{loss}`.
    pub fn on(effect: Effect) -> Self {
        Self {
            effect: Some(effect),
            ..Self::default()
        }
    }

    /// Objects to one thing that the command names. See [`Finding::naming`].
    pub fn about(subject: &str) -> Self {
        Self::default().naming(subject)
    }

    /// Fills the message's `{subject}`, and `{target}` if there is no effect.
    /// guard shows it only if it is part of an argument, the input or a fact.
    pub fn naming(self, subject: &str) -> Self {
        Self {
            subject: Some(subject.to_owned()),
            ..self
        }
    }

    /// Objects at this level instead of the rule's own.
    pub fn at(self, level: Level) -> Self {
        Self {
            level: Some(level),
            ..self
        }
    }
}
