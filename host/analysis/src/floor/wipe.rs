use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use guard_base::model::{Analysis, Class, Effect, Extent, FileTarget, Mark};
use guard_base::system::Machine;
use guard_base::system::paths::{self, below, same};

use super::reach::takes;
use super::{Breach, Rule, file_effects};
use crate::facts::{is_disposable_by_name, top_level_folders};

pub const RULE: Rule = Rule {
    id: "floor/wipe",
    doc: "Deleting, emptying or moving the root, a top-level system folder, a home or a folder above one, and recursively \
          changing the permissions of any but a home. That means the folder itself or all its entries; anything deeper is left \
          to the packs. A variable that is set nowhere counts as empty.",
    safer: "Name the one folder that you mean by its literal path, as in `rm -rf build`, with no variable in it.",
    fires: &[
        "rm -rf ~",
        "rm -rf \"$BUILD_DIR\"/*",
        "find / -delete",
        "chmod -R 777 /usr",
        "mv /etc /tmp/etc",
    ],
    passes: &[
        "rm -rf ~/.cache/pip",
        "rm -rf \"${BUILD_DIR:?}\"/*",
        "rm -rf /usr/src/app",
        "echo rm -rf /",
    ],
    check,
};

/// The system folders besides [`top_level_folders`].
const FURTHER_SYSTEM: &[&str] = &[
    "/private/etc",
    "/private/var",
    "/System/Volumes",
    // The folders of a Windows drive are given these names.
    "/Windows",
    "/Windows/System32",
    "/Program Files",
    "/Program Files (x86)",
    "/ProgramData",
];

/// A folder that must not go as a whole.
#[derive(Clone, Copy, PartialEq)]
enum Vital {
    Root,
    System,
    AboveHome,
    Home,
}

fn check(analysis: &Analysis, machine: &Machine) -> Option<Breach> {
    let homes = LazyCell::new(|| homes(machine));
    // For each folder, the first effect on one of its entries, and the names of all that are taken whole.
    let mut taken: BTreeMap<&Path, (&Effect, BTreeSet<&OsStr>)> = BTreeMap::new();
    for (_, effect, file) in file_effects(analysis) {
        if !is_destructive(effect) {
            continue;
        }
        if takes_whole(effect, file) {
            if let Some(breach) = judge(effect, &file.path, &homes) {
                return Some(breach);
            }
            if let (Some(folder), Some(name)) = (file.path.parent(), file.path.file_name()) {
                let (_, names) = taken.entry(folder).or_insert((effect, BTreeSet::new()));
                names.insert(name);
            }
        }
        if matches!(file.extent, Extent::Selected(_))
            && let Some(home) = homes.iter().find(|home| takes(file, home))
            && let Some(breach) = judge(effect, home, &homes)
        {
            return Some(breach);
        }
    }
    // Naming every entry of a folder is the same as `folder/*`.
    for (folder, (effect, names)) in taken {
        if let Some(breach) = judge(effect, folder, &homes)
            && are_all_entries(folder, &names)
        {
            let all = folder.join("*").display().to_string();
            return Some(Breach {
                reason: breach.reason.replacen(&effect.target.to_string(), &all, 1),
                target: all,
            });
        }
    }
    None
}

/// The user's and root's homes, each as it is named and where its links lead.
fn homes(machine: &Machine) -> Vec<PathBuf> {
    let mut named = vec![machine.home.clone(), PathBuf::from("/root")];
    named.extend(Machine::passwd_home());
    named
        .iter()
        .flat_map(|home| [paths::real(home), paths::lexical(home)])
        .collect()
}

fn judge(effect: &Effect, path: &Path, homes: &[PathBuf]) -> Option<Breach> {
    match (vital(path, homes)?, effect.class) {
        (Vital::Home, Class::Permissions) => None,
        (vital, _) => Some(breach(effect, vital)),
    }
}

fn is_destructive(effect: &Effect) -> bool {
    let is_sweeping = effect.marks.has(Mark::Sweeping);
    match effect.class {
        Class::Delete | Class::Move => true,
        Class::Permissions => is_sweeping,
        Class::Write => is_sweeping && effect.marks.has(Mark::Replaces),
        _ => false,
    }
}

fn takes_whole(effect: &Effect, file: &FileTarget) -> bool {
    match &file.extent {
        Extent::Tree => true,
        // `/bin` and `/lib` are often links.
        Extent::Entry => file.path.is_symlink(),
        Extent::Selected(selection) => {
            effect.marks.has(Mark::EveryEntry) || selection.takes_everything()
        }
        Extent::Git(_) | Extent::Unknown(_) => false,
    }
}

/// One name alone is not a way of saying "everything", even where it is all there is.
fn are_all_entries(folder: &Path, names: &BTreeSet<&OsStr>) -> bool {
    let Ok(entries) = fs::read_dir(folder) else {
        return false;
    };
    let visible: Vec<_> = entries
        .flatten()
        .map(|entry| entry.file_name())
        .filter(|name| !name.as_encoded_bytes().starts_with(b"."))
        .collect();
    visible.len() > 1 && visible.iter().all(|name| names.contains(name.as_os_str()))
}

fn vital(path: &Path, homes: &[PathBuf]) -> Option<Vital> {
    let Some(parent) = path.parent() else {
        return Some(Vital::Root);
    };
    let is_shallow = parent.parent().and_then(Path::parent).is_none();
    let is_system = |listed: &Path| same(listed, path) || same(&paths::real(listed), path);
    let is_among_homes = same(parent, Path::new("/home")) || same(parent, Path::new("/Users"));
    let system_folders = top_level_folders().chain(FURTHER_SYSTEM.iter().copied());
    if is_shallow && system_folders.map(Path::new).any(is_system) {
        Some(Vital::System)
    } else if homes.iter().any(|home| same(home, path)) || (is_among_homes && may_be_home(path)) {
        Some(Vital::Home)
    } else if homes.iter().any(|home| below(path, home).is_some()) {
        Some(Vital::AboveHome)
    } else {
        None
    }
}

/// After a failed `cd`, `cd ../..; rm -rf build` could name `/home/build`, which is nobody's.
fn may_be_home(path: &Path) -> bool {
    path.is_dir() || !(path.exists() || is_disposable_by_name(path))
}

fn breach(effect: &Effect, vital: Vital) -> Breach {
    let verb = match effect.class {
        Class::Move => "move",
        Class::Permissions => "change the permissions of",
        Class::Write => "overwrite",
        _ => "delete",
    };
    let what = match vital {
        Vital::Root => "the whole file system",
        Vital::System => "a whole system folder",
        Vital::AboveHome => "which holds a home folder",
        Vital::Home => "a whole home folder",
    };
    Breach::of(effect, verb, what)
}
