use crate::{Class, Fact, Loss, Mark, Place, State, sys};

/// One thing that a command would do to one target.
pub struct Effect(pub(crate) sys::Effect);

impl Effect {
    /// What is done. A class newer than this SDK reads as [`Class::Unknown`].
    pub fn class(&self) -> Class {
        Class::from_name(&self.0.class()).unwrap_or(Class::Unknown)
    }

    /// The resolved path, URL or name.
    pub fn target(&self) -> String {
        self.0.target()
    }

    /// Whether the effect or its command carries this mark.
    pub fn has(&self, mark: Mark) -> bool {
        self.0.has(mark.name())
    }

    /// The real, absolute path, if the target is a file on this machine.
    pub fn path(&self) -> Option<String> {
        self.target_of_kind("file")
    }

    /// The path, if the target is a file on another machine or in a container.
    pub fn remote_path(&self) -> Option<String> {
        self.target_of_kind("remote-file")
    }

    /// The path from the project's root, such as `src/main.rs`, if the target lies inside it.
    pub fn project_path(&self) -> Option<String> {
        self.one(Fact::ProjectPath)
    }

    /// The path from the user's home, such as `.ssh/config`, if the target lies inside it.
    pub fn home_path(&self) -> Option<String> {
        self.one(Fact::HomePath)
    }

    /// Where a local file lies.
    pub fn place(&self) -> Option<Place> {
        Place::from_name(&self.one(Fact::Place)?)
    }

    /// What git and the disk say about the target. This may read a repository, so ask it last.
    pub fn state(&self) -> State {
        self.one(Fact::State)
            .and_then(|name| State::from_name(&name))
            .unwrap_or(State::Unknown)
    }

    /// What destroying the target would lose. This may read a repository, so ask it last.
    pub fn loss(&self) -> Loss {
        self.one(Fact::Loss)
            .and_then(|name| Loss::from_name(&name))
            .unwrap_or(Loss::Unknown)
    }

    /// The host of a URL or remote file: lower case, with no port, user or trailing dot.
    pub fn host(&self) -> Option<String> {
        self.one(Fact::Host)
    }

    /// The path of a URL, such as `/v1/charges`.
    pub fn url_path(&self) -> Option<String> {
        self.one(Fact::UrlPath)
    }

    /// The method of an HTTP request, in upper case.
    pub fn method(&self) -> Option<String> {
        self.one(Fact::Method)
    }

    /// The values of any fact that guard offers about an effect; `docs/packs.md` lists them.
    pub fn fact(&self, name: impl AsRef<str>, key: &str) -> Vec<String> {
        self.0.fact(name.as_ref(), key)
    }

    /// Whether the fact has any value for this effect.
    pub fn has_fact(&self, fact: Fact) -> bool {
        self.one(fact).is_some()
    }

    fn target_of_kind(&self, kind: &str) -> Option<String> {
        if self.0.kind() != kind {
            return None;
        }
        Some(self.target())
    }

    fn one(&self, fact: Fact) -> Option<String> {
        self.fact(fact, "").pop()
    }
}
