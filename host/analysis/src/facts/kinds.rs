//! What a name says about a file or folder: that a tool makes it again, or that nothing can.
//! The names are in `catalogue/disposable.toml`.

mod data;

use std::io::Read;
use std::path::{Path, PathBuf};

use guard_base::catalogue::{databases, names};
use guard_base::system::store;
use rules_sdk::matches_any;

pub(super) use self::data::{holds_training_run, is_kept_data, is_remade_data};
use super::names::name_of;
use super::secrets;

/// How ELF, Mach-O and `ar` files begin.
const COMPILED: [&[u8; 4]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<ar"];

/// When a folder's name marks it as something that can be made again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Remade {
    Always,
    /// Where things are built.
    InProjects,
    IfIgnored,
}

pub(super) fn remade_folder(name: &str) -> Option<Remade> {
    if names::TOOL_FOLDERS.matches(name) {
        Some(Remade::Always)
    } else if names::OUTPUT_FOLDERS.matches(name) {
        Some(Remade::InProjects)
    } else if names::VENDORED_FOLDERS.matches(name) {
        Some(Remade::IfIgnored)
    } else {
        None
    }
}

/// Whether a path ends in a folder that only tools make, wherever it starts.
pub(super) fn is_tool_folder(spelled: &str) -> bool {
    spelled
        .trim_end_matches('/')
        .rsplit_once('/')
        .is_some_and(|(_, name)| names::TOOL_FOLDERS.matches(name))
}

/// Whether only tools make a file of this name, such as `main.o`.
pub fn is_tool_file(name: &str) -> bool {
    names::TOOL_FILES.matches(name)
}

/// Whether an untracked file of this name in a project is left over from working, such as `debug.log`.
pub fn is_leftover(name: &str) -> bool {
    is_tool_file(name) || names::LEFTOVER_FILES.matches(name) || names::LOCK_FILES.matches(name)
}

/// Whether a file that lies in build output looks like the build's. One with no ending is a program or a stamp.
pub fn looks_built(path: &Path) -> bool {
    let name = name_of(path);
    let has_such_a_name =
        path.extension().is_none() || is_leftover(&name) || names::BUILT_FILES.matches(&name);
    has_such_a_name && !is_irreplaceable(path)
}

/// Whether a file matters although git ignores it: a secret, a database, weights or infrastructure state.
/// This knows the built-in names only. [`Facts::is_secret_file`](super::Facts::is_secret_file) also knows added ones.
pub fn is_irreplaceable(path: &Path) -> bool {
    secrets::is_secret_file(path) || is_data(&name_of(path))
}

pub(super) fn is_source(name: &str) -> bool {
    names::SOURCE_FILES.matches(name) && !name.ends_with(".d.ts")
}

/// Whether a compiler made this file. A program's name does not tell.
pub(super) fn is_compiled(path: &Path) -> bool {
    let Ok(mut file) = store::open_regular(path) else {
        return false;
    };
    let mut start = [0; 4];
    file.read_exact(&mut start).is_ok() && COMPILED.contains(&&start)
}

/// A name for each kind of thing that only tools make.
pub(super) fn tool_made_names() -> impl Iterator<Item = &'static str> {
    names::TOOL_FOLDERS.iter().chain(names::TOOL_FILES.iter())
}

/// A database, a dump, trained weights or infrastructure state, unless its name says that it is a throwaway.
pub(super) fn is_data(name: &str) -> bool {
    let lists = [
        names::DATABASE_FILES,
        names::DATA_FILES,
        names::TRAINING_FILES,
    ];
    lists.iter().any(|list| list.matches(name)) && !databases::is_throwaway(name)
}

/// Whether a path, given from a home, is a cache or an agent's working state.
pub(super) fn is_cache_in_home(path: &Path) -> bool {
    // What an agent notes about one project is its own; all of them together are the user's record.
    let is_agent_note = path
        .strip_prefix(".claude/projects")
        .is_ok_and(|rest| rest.iter().count() > 1);
    is_agent_note || names::CACHES_IN_HOME.covers(path) || names::AGENT_STATE_IN_HOME.covers(path)
}

/// What a path inside a `.git` or `.jj` folder is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GitPart {
    History,
    Settings,
    Transient,
}

pub(super) fn git_part(path: &Path) -> Option<GitPart> {
    let mut inside = path
        .iter()
        .skip_while(|part| *part != ".git" && *part != ".jj");
    if inside.next()? == ".jj" {
        return Some(jujutsu_part(&inside.collect::<PathBuf>()));
    }
    let Some(first) = inside.next().map(|first| first.to_string_lossy()) else {
        return Some(GitPart::History);
    };
    // `refs/original` is the backup that filter-branch leaves.
    let is_backup = first == "refs" && inside.next().is_some_and(|second| second == "original");
    let transient = names::TRANSIENT_IN_GIT;
    if is_backup || transient.matches(&first) || transient.matches(&name_of(path)) {
        Some(GitPart::Transient)
    } else if names::HISTORY_IN_GIT.matches(&first) {
        Some(GitPart::History)
    } else {
        Some(GitPart::Settings)
    }
}

/// Jujutsu keeps its log of operations, and with it every earlier state of the files, in `.jj/repo`.
fn jujutsu_part(inside: &Path) -> GitPart {
    if inside.starts_with("repo/index")
        || matches_any(&["lock", "*.lock", ".DS_Store"], &name_of(inside))
    {
        GitPart::Transient
    } else if inside.starts_with("repo") || inside == Path::new("") {
        GitPart::History
    } else {
        GitPart::Settings
    }
}

/// Whether a path that cannot be looked at is, by its name, build output or a cache.
pub fn is_disposable_by_name(path: &Path) -> bool {
    let is_made = |folder: &Path, when| remade_folder(&name_of(folder)) == Some(when);
    // Anything may lie deep inside a folder that is merely called `build`.
    let whole = match path.parent() {
        Some(folder) if name_of(path) == "*" => folder,
        _ => path,
    };
    below_any_home(path).is_some_and(is_cache_in_home)
        || names::SYSTEM_CACHES.covers(path)
        || is_tool_file(&name_of(path))
        || is_made(whole, Remade::InProjects)
        || path
            .ancestors()
            .any(|folder| is_made(folder, Remade::Always))
}

/// Whether a path on another machine is, by its name, scratch, build output or a cache.
pub(super) fn is_disposable_elsewhere(path: &Path) -> bool {
    if path.iter().any(|part| part == "..") {
        return false;
    }
    for scratch in ["/tmp", "/var/tmp", "/dev/shm"] {
        if let Ok(rest) = path.strip_prefix(scratch) {
            return rest != "" && rest != "*";
        }
    }
    is_disposable_by_name(path)
}

/// The rest of a path that is spelled as lying in somebody's home.
fn below_any_home(path: &Path) -> Option<&Path> {
    for homes in ["/home", "/Users"] {
        if let Ok(rest) = path.strip_prefix(homes) {
            let user = rest.iter().next()?;
            return rest.strip_prefix(user).ok();
        }
    }
    ["~", "$HOME", "/root"]
        .iter()
        .find_map(|home| path.strip_prefix(home).ok())
}
