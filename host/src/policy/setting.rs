//! A value together with where it came from.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Default,
    System,
    User,
    Project,
    /// `~/.agentsentinel.yaml`, which only the watcher reads.
    AgentSentinel,
    Variable(&'static str),
    StrictMode,
}

#[derive(Clone, Debug)]
pub struct Setting<T> {
    pub value: T,
    pub origin: Origin,
    /// The system's file has locked it, so later files can only tighten it.
    pub locked: bool,
}

/// Something that a file says and that has no effect.
#[derive(Clone, Debug)]
pub struct Ignored {
    pub key: String,
    pub origin: Origin,
    pub why: &'static str,
}

impl Origin {
    // Programs match on this enum in full, so it cannot gain cases. The one that carries a name stands in.
    pub const SYSTEM_BUNDLE: Self = Self::Variable("system bundle");
    pub const USER_BUNDLE: Self = Self::Variable("user bundle");

    pub fn is_bundle(self) -> bool {
        self == Self::SYSTEM_BUNDLE || self == Self::USER_BUNDLE
    }

    pub fn may_lock(self) -> bool {
        self == Self::System || self.is_bundle()
    }
}

impl<T> Setting<T> {
    pub(super) fn by_default(value: T) -> Self {
        Self {
            value,
            origin: Origin::Default,
            locked: false,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Default => "default",
            Self::System => "system",
            Self::User => "user",
            Self::Project => "project",
            Self::AgentSentinel => "agentsentinel",
            Self::Variable(name) => name,
            Self::StrictMode => "strict mode",
        })
    }
}
