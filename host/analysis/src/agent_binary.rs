//! Whether an agent's binary lies where agents are installed.

use std::path::{Path, PathBuf};

use guard_base::catalogue::agents;
use guard_base::model::{Analysis, Command, Fact, Mark};
use guard_base::system::{Machine, paths, search_path};

const TRUSTED_FOLDERS: [&str; 7] = [
    "/usr/local/bin",
    "/usr/bin",
    "/opt/homebrew",
    "~/.local/bin",
    "~/.nvm",
    "~/.cargo/bin",
    "~/.grok/bin",
];

/// Anyone can put a file in these.
const SHARED_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Trusted,
    /// Outside the trusted folders.
    Untrusted,
    /// In a shared temporary folder, or at a relative path.
    Unsafe,
}

/// The folders that are trusted besides the usual ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct FurtherFolders<'a> {
    /// Real paths, from the config.
    pub configured: &'a [PathBuf],
    /// Folders apart by colons, from a variable.
    pub listed: Option<&'a str>,
}

/// Notes on each command that starts an agent which one it is, and whether its binary is out of place.
pub fn note_agents(
    analysis: &mut Analysis,
    machine: &Machine,
    project: &Path,
    further: FurtherFolders,
) {
    for command in &mut analysis.commands {
        let Some(agent) = agents::started_by(&command.program) else {
            continue;
        };
        let mut facts = vec![Fact::Agent];
        match binary_of(command, machine, project).map(|binary| standing(&binary, further, machine))
        {
            Some(Standing::Unsafe) => facts.push(Fact::UnsafeAgent),
            Some(Standing::Untrusted) => facts.push(Fact::UntrustedAgent),
            Some(Standing::Trusted) | None => {}
        }
        for fact in facts {
            if !command.has_fact(fact) {
                command
                    .facts
                    .push((fact.into(), String::new(), agent.to_owned()));
            }
        }
    }
}

/// Nothing, where the command names no agent's binary on this machine.
fn binary_of(command: &Command, machine: &Machine, project: &Path) -> Option<PathBuf> {
    // An editor can start an agent too, but is installed anywhere.
    if command.marks.has(Mark::Remote) || agents::named(&command.program).is_none() {
        return None;
    }
    let spelled = command.spelled_path.as_ref().unwrap_or(&command.program);
    let cwd = command.cwd.as_deref().unwrap_or(project);
    // `npx @openai/codex` names a package.
    if spelled.starts_with('@') && !cwd.join(spelled).exists() {
        return None;
    }
    let own_path = command.noted(Fact::Env, "PATH").last();
    let search_path = own_path.or(machine.var("PATH")).unwrap_or_default();
    Some(machine.expand_tilde(locate(spelled, search_path, cwd)?))
}

/// The file that a program's name stands for: itself if it names a folder, else the first match on `search_path`.
pub fn locate(program: &str, search_path: &str, cwd: &Path) -> Option<PathBuf> {
    if program.contains('/') {
        return Some(program.into());
    }

    let is_shim = |file: &PathBuf| {
        paths::own_binary().is_ok_and(|guard| paths::real(&cwd.join(file)) == guard)
    };
    search_path::find(program, search_path, Some(cwd)).find(|file| !is_shim(file))
}

/// Folders are compared by whole components. Installers link from a trusted folder into their own,
/// so either end of a link earns trust, while neither may lie in a shared folder.
pub fn standing(binary: &Path, further: FurtherFolders, machine: &Machine) -> Standing {
    if binary.is_relative() {
        return Standing::Unsafe;
    }
    let ends = [
        paths::resolve(binary, false, &|link| link.read_link().ok()),
        paths::real(binary),
    ];
    let real = |folder: &Path| paths::real(&machine.expand_tilde(folder));
    // A home that lies under /tmp is still a home.
    let home = paths::real(&machine.home);
    let is_shared = |file: &PathBuf| {
        let below = |shared: PathBuf| {
            file.starts_with(&shared)
                && !(home != shared && home.starts_with(&shared) && file.starts_with(&home))
        };
        SHARED_FOLDERS
            .iter()
            .map(|folder| real(folder.as_ref()))
            .any(below)
    };
    if ends.iter().any(is_shared) {
        return Standing::Unsafe;
    }
    let mut named = TRUSTED_FOLDERS.to_vec();
    if let Some(list) = further.listed {
        named.extend(list.split(':'));
    }
    let mut trusted = further.configured.to_vec();
    for folder in named {
        let folder = machine.expand_tilde(folder.trim());
        if folder.is_absolute() {
            trusted.push(real(&folder));
        }
    }
    if trusted
        .iter()
        .any(|folder| ends.iter().any(|file| file.starts_with(folder)))
    {
        Standing::Trusted
    } else {
        Standing::Untrusted
    }
}
