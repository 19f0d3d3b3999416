use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use super::{Class, Marks, Selection};

/// One thing that a command would do to one target.
#[derive(Clone, Debug)]
pub struct Effect {
    pub class: Class,
    pub target: Target,
    pub marks: Marks,
    /// For a write: what would be written, where that is known.
    pub content: Option<Content>,
    /// Name and value of each fact that the analysis noted, such as `("method", "POST")`.
    pub facts: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug)]
pub enum Target {
    File(FileTarget),
    /// A path on another machine or in a container.
    RemoteFile {
        host: String,
        path: String,
    },
    /// Any endpoint: `ssh://host` and `tcp://host:port` too.
    Url(Url),
    /// A process, a user, a variable, a tool, or an endpoint that cannot be known.
    Named(String),
}

#[derive(Clone, Debug)]
pub struct FileTarget {
    /// Absolute, with `..` and symlinks resolved as the command would resolve them.
    pub path: PathBuf,
    pub extent: Extent,
}

/// How much at or below a path an effect reaches.
#[derive(Clone, Debug)]
pub enum Extent {
    /// Only the file, link or empty folder of that name.
    Entry,
    /// The path and everything below it.
    Tree,
    /// What a `find`, or something like one, picks below the path.
    Selected(Arc<Selection>),
    /// What git would throw away below the path.
    Git(GitScope),
    /// A name that cannot be known. The path is the folder that it starts in, or `/` if even
    /// that is unknown; the text is the whole target as it was spelled.
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GitScope {
    /// Changes that are not in the index.
    Unstaged,
    /// Changes that are not in `HEAD`, staged or not.
    Uncommitted,
    /// What `git clean` removes.
    Clean {
        untracked: bool,
        ignored: bool,
        directories: bool,
        excludes: Vec<String>,
    },
}

/// The facts that say more exactly what a git command discards. The analysis notes them on the command.
impl GitScope {
    /// The revision whose files are written. Without it they come from the index.
    pub const SOURCE: &str = "git-source";
    /// Files that the revision lacks are left alone, as by `git checkout REVISION -- PATH`.
    pub const OVERLAYS: &str = "git-overlays";
    /// Changes that are not staged are kept, as by `git reset --merge`.
    pub const KEEPS_UNSTAGED: &str = "git-keeps-unstaged";
    /// Git keeps every change that it notices, which leaves those to assume-unchanged files.
    pub const KEEPS_NOTICED: &str = "git-keeps-noticed";
    /// A file with a conflict is overwritten even so.
    pub const OVERWRITES_CONFLICTS: &str = "git-overwrites-conflicts";
    /// Git does nothing if any of the files has a conflict.
    pub const STOPS_AT_CONFLICT: &str = "git-stops-at-conflict";
    /// Files that are marked skip-worktree are left alone.
    pub const HEEDS_SKIP_WORKTREE: &str = "git-heeds-skip-worktree";
    /// Discarding is not what the command is for, so it matters only if it would lose something.
    pub const INCIDENTAL: &str = "git-discard-is-incidental";
}

/// What a write puts into a file.
#[derive(Clone, Debug)]
pub enum Content {
    Whole(Arc<str>),
    Appended(Arc<str>),
    Edits(Vec<Edit>),
    /// Changes part of the file in a way that is not spelled out, as a patch or `sed -i` does.
    Patched,
    CopiedFrom(PathBuf),
    /// What stood at that path, which no longer has it.
    MovedFrom(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl Content {
    /// Whether this text is among what is written, as far as that is spelled out.
    pub fn adds(&self, text: &str) -> bool {
        match self {
            Self::Whole(written) | Self::Appended(written) => written.contains(text),
            Self::Edits(edits) => edits.iter().any(|edit| edit.new.contains(text)),
            Self::Patched | Self::CopiedFrom(_) | Self::MovedFrom(_) => false,
        }
    }
}

impl Effect {
    pub fn new(class: Class, target: Target) -> Self {
        Self {
            class,
            target,
            marks: Marks::default(),
            content: None,
            facts: Vec::new(),
        }
    }

    pub fn file(&self) -> Option<&FileTarget> {
        match &self.target {
            Target::File(file) => Some(file),
            _ => None,
        }
    }

    pub fn noted(&self, name: impl AsRef<str>) -> Option<&str> {
        self.facts
            .iter()
            .find(|fact| fact.0 == name.as_ref())
            .map(|(_, value)| value.as_str())
    }

    pub fn mark(&mut self, marks: impl Into<Marks>) -> &mut Self {
        self.marks |= marks;
        self
    }

    pub fn note(&mut self, name: impl Into<&'static str>, value: impl Into<String>) -> &mut Self {
        self.facts.push((name.into(), value.into()));
        self
    }
}

impl Target {
    /// The name that packs know this kind of target by.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::File(_) => "file",
            Self::RemoteFile { .. } => "remote-file",
            Self::Url(_) => "url",
            Self::Named(_) => "named",
        }
    }

    /// Lower case, with no port, user or trailing dot.
    pub fn host(&self) -> Option<String> {
        let host = match self {
            Self::Url(url) => url.host_str()?,
            Self::RemoteFile { host, .. } => host,
            Self::File(_) | Self::Named(_) => return None,
        };
        // `Url` normalises the host only for the web's own schemes.
        let host = match url::Host::parse(host) {
            Ok(parsed) => parsed.to_string(),
            Err(_) => host.to_lowercase(),
        };
        Some(host.trim_end_matches('.').to_owned())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(FileTarget {
                extent: Extent::Unknown(spelling),
                ..
            }) => spelling.fmt(formatter),
            Self::File(FileTarget {
                path,
                extent: Extent::Selected(selection),
            }) if selection.min_depth > 0 => {
                let name = selection
                    .names()
                    .pop()
                    .filter(|name| *name != "[!.]*")
                    .unwrap_or("*");
                path.join(name).display().fmt(formatter)
            }
            Self::File(file) => file.path.display().fmt(formatter),
            Self::RemoteFile { path, .. } => path.fmt(formatter),
            Self::Url(url) => url.fmt(formatter),
            Self::Named(name) => name.fmt(formatter),
        }
    }
}
