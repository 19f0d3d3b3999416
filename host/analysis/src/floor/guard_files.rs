use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use guard_base::failsafe;
use guard_base::model::{Analysis, Class, Content, Effect, Extent, FileTarget};
use guard_base::system::{Machine, paths};

use super::reach::{brings, takes, with_link_targets};
use super::{Breach, Rule, file_effects};
use crate::facts::secrets::undo_store;

pub const RULE: Rule = Rule {
    id: "floor/guard-files",
    doc: "Changing guard's binary, user or system config, keys, packs, bundles, compiled cache, approvals, log, saves or shims. \
          Deleting the cache is harmless; writing into it is not, because it holds native code.",
    safer: "Tell the user what you would like changed in guard, and let them do it.",
    fires: &[
        "echo 'strict = false' >> ~/.config/guard/config.toml",
        "rm -rf ~/.local/state/guard",
        "chmod -x \"$(command -v guard)\"",
    ],
    passes: &[
        "cat ~/.config/guard/config.toml",
        "rm -rf ~/.cache/guard",
        "rm -f build/guard.o",
    ],
    check,
};

fn check(analysis: &Analysis, machine: &Machine) -> Option<Breach> {
    let own = LazyCell::new(|| own_paths(machine));
    let cache = LazyCell::new(|| paths::real(&machine.folders.cache));
    for (_, effect, file) in file_effects(analysis) {
        let writes_cache = match effect.class {
            Class::Write | Class::Permissions => touches(effect, file, &cache),
            Class::Delete | Class::Move => false,
            _ => continue,
        };
        if writes_cache
            || is_guard_on_path(&file.path, machine)
            || own.iter().any(|own| touches(effect, file, own))
        {
            return Some(Breach::of(
                effect,
                "change",
                "which guard needs in order to work",
            ));
        }
    }
    None
}

fn own_paths(machine: &Machine) -> Vec<PathBuf> {
    let folders = &machine.folders;
    let mut named = vec![
        folders.config.clone(),
        folders.data.clone(),
        folders.state.clone(),
        folders.system.clone(),
        folders.config.join("config.toml"),
        folders.config.join("allowed_signers"),
        undo_store(machine),
        machine.home.join(".agentsentinel.yaml"),
    ];
    named.extend(machine.own_files.iter().cloned());
    named.extend(std::env::current_exe());
    // The hook's line may name a link to the binary, in a folder that is not on the hook's PATH.
    let executed = failsafe::executed_path();
    let link = executed.filter(|path| path.is_absolute() && !named.contains(path));
    named.extend(link);
    with_link_targets(&named)
}

fn touches(effect: &Effect, file: &FileTarget, own: &Path) -> bool {
    if paths::is_within(&file.path, own) {
        return true;
    }
    match (effect.class, &effect.content) {
        (Class::Delete | Class::Move, _) => takes(file, own),
        _ if matches!(file.extent, Extent::Unknown(_)) => false,
        (Class::Write, Some(Content::Patched)) => takes(file, own),
        _ => brings(effect, own),
    }
}

/// The hook may reach the binary through a link of this name, and a new one could stand in for it.
fn is_guard_on_path(path: &Path, machine: &Machine) -> bool {
    let folders = || std::env::split_paths(machine.var("PATH").unwrap_or_default());
    paths::ends_with(path, Path::new("guard"))
        && !path.is_dir()
        && folders().any(|folder| {
            folder.is_absolute() && paths::same(&paths::real(&folder).join("guard"), path)
        })
}
