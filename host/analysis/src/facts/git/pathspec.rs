//! Git's way of naming paths: a folder or file, a wildcard, and magic such as `:/`, `:!` and `:(icase)`.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gix::glob::wildmatch::Mode;
use gix_pathspec::{Defaults, MagicSignature, SearchMode};
use guard_base::model::Effect;
use guard_base::system::paths;

const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];
const EXCEPT: &str = "git-except";

/// One pathspec, made absolute.
#[derive(Clone, Debug)]
pub struct Pathspec {
    /// Read as a plain pathspec, this names all that an including pathspec does, and perhaps more.
    pub path: PathBuf,
    /// It takes paths away from what the others name.
    pub excludes: bool,
    /// The deepest path that holds all that it names.
    start: PathBuf,
    syntax: SearchMode,
    ignores_case: bool,
    /// It names only some of the paths that match, as `:(attr:text)` does.
    is_partial: bool,
}

impl Pathspec {
    /// Reads an argument given in `folder` of the worktree at `root`.
    pub fn parse(text: &str, folder: &Path, root: &Path) -> Self {
        Self::parse_with(text, folder, root, Defaults::default())
    }

    /// The defaults come from options such as `--icase-pathspecs`.
    pub fn parse_with(text: &str, folder: &Path, root: &Path, defaults: Defaults) -> Self {
        let Ok(parsed) = gix_pathspec::parse(text.as_bytes(), defaults) else {
            // Magic that only git knows may name anything.
            return Self {
                is_partial: true,
                ..Self::new(root.to_owned(), false)
            };
        };
        let base = if parsed.signature.contains(MagicSignature::TOP) {
            root
        } else {
            folder
        };
        let mut path = paths::lexical(&base.join(parsed.path().to_string()));
        let excludes = parsed.is_excluded();
        let mut syntax = parsed.search_mode;
        let ignores_case = parsed.signature.contains(MagicSignature::ICASE);
        if ignores_case && !excludes {
            path = in_any_case(&path, base, syntax);
            if syntax == SearchMode::Literal {
                syntax = SearchMode::ShellGlob;
            }
        }
        Self {
            syntax,
            ignores_case,
            is_partial: !parsed.attributes.is_empty(),
            ..Self::new(path, excludes)
        }
    }

    pub(in crate::facts) fn new(path: PathBuf, excludes: bool) -> Self {
        let is_plain = |path: &&Path| {
            let text = path.to_string_lossy();
            !text.contains(WILDCARDS) || (!text.contains(['*', '?']) && path.exists())
        };
        let start = path.ancestors().find(is_plain).unwrap_or(&path).to_owned();
        Self {
            path,
            excludes,
            start,
            syntax: SearchMode::ShellGlob,
            ignores_case: false,
            is_partial: false,
        }
    }

    /// The deepest path that holds all that this names.
    pub fn start(&self) -> &Path {
        &self.start
    }

    /// Whether it surely names all that lies at or below its path, so that a save of it covers all that.
    pub fn is_exact(&self) -> bool {
        !self.is_partial
    }

    /// In doubt an including pathspec matches and an excluding one does not, so that more counts as named.
    pub fn matches(&self, path: &Path) -> bool {
        if self.excludes && self.is_partial {
            return false;
        }
        if path.starts_with(&self.path) {
            return true;
        }
        if self.ignores_case && lower_case(path).starts_with(lower_case(&self.path)) {
            return true;
        }
        if self.syntax == SearchMode::Literal || self.start == self.path {
            return false;
        }
        // The folders that lead to the wildcard are names, even one such as `[id]`.
        match (
            self.path.strip_prefix(&self.start),
            path.strip_prefix(&self.start),
        ) {
            (Ok(pattern), Ok(rest)) => self.wildcard_matches(pattern, rest),
            _ => false,
        }
    }

    fn wildcard_matches(&self, pattern: &Path, path: &Path) -> bool {
        let mut mode = Mode::empty();
        mode.set(Mode::IGNORE_CASE, self.ignores_case);
        let fits = |pattern: &str, path: &Path, mode| {
            gix::glob::wildmatch(pattern.into(), path.as_os_str().as_bytes().into(), mode)
        };
        let pattern = pattern.to_string_lossy();
        if self.excludes {
            mode.set(
                Mode::NO_MATCH_SLASH_LITERAL,
                self.syntax == SearchMode::PathAwareGlob,
            );
            return fits(&pattern, path, mode);
        }
        // `*` crosses folders anyway, and `**/` may stand for none.
        let pattern = pattern.replace("**/", "*");
        path.ancestors().any(|path| fits(&pattern, path, mode))
    }

    /// Whether these pathspecs, taken together, name the path. None at all name everything.
    pub fn select(pathspecs: &[Self], path: &Path) -> bool {
        let mut including = pathspecs
            .iter()
            .filter(|pathspec| !pathspec.excludes)
            .peekable();
        (including.peek().is_none() || including.any(|pathspec| pathspec.matches(path)))
            && !pathspecs
                .iter()
                .any(|pathspec| pathspec.excludes && pathspec.matches(path))
    }

    /// Takes what this pathspec surely names out of an effect's reach.
    pub fn exclude_from(&self, effect: &mut Effect) {
        if self.is_partial {
            return;
        }
        let case = if self.ignores_case { ",icase" } else { "" };
        let syntax = match self.syntax {
            SearchMode::ShellGlob => "",
            SearchMode::Literal => ",literal",
            SearchMode::PathAwareGlob => ",glob",
        };
        effect.note(
            EXCEPT,
            format!(":(exclude{case}{syntax}){}", self.path.display()),
        );
    }

    pub fn excluded_from(effect: &Effect) -> impl Iterator<Item = Self> {
        let root = Path::new("/");
        effect
            .facts
            .iter()
            .filter(|(name, _)| *name == EXCEPT)
            .map(|(_, text)| Self::parse(text, root, root))
    }
}

fn lower_case(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}

/// A wildcard for the path in any letter case, as `[sS][rR][cC]`. What it shares with `base` stays as it is.
fn in_any_case(path: &Path, base: &Path, syntax: SearchMode) -> PathBuf {
    let shared = base
        .ancestors()
        .find(|folder| path.starts_with(folder))
        .unwrap_or(base);
    let rest = path.strip_prefix(shared).unwrap_or(path).to_string_lossy();
    let mut pattern = String::new();
    for character in rest.chars() {
        match character {
            letter if letter.is_ascii_alphabetic() => {
                pattern.extend([
                    '[',
                    letter.to_ascii_lowercase(),
                    letter.to_ascii_uppercase(),
                    ']',
                ]);
            }
            wildcard if syntax == SearchMode::Literal && WILDCARDS.contains(&wildcard) => {
                pattern.push('?')
            }
            // A set or an escape cannot be respelled letter by letter, so anything may follow.
            '[' | '\\' => {
                pattern.push('*');
                break;
            }
            other => pattern.push(other),
        }
    }
    paths::lexical(&shared.join(pattern))
}
