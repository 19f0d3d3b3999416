//! The coding agents that guard knows, from `catalogue/agents.toml`.

mod entry;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use entry::{Entry, OtherFolder};

use super::table::Table;

include!(concat!(env!("OUT_DIR"), "/agents.rs"));

/// The entry that has this name or alias, with its main name.
pub fn find(name: &str) -> Option<(&'static str, &'static Entry)> {
    AGENTS.find(name)
}

/// Every entry, with its main name.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Entry)> {
    AGENTS.all()
}

/// The agent that a program or package of this name is, such as `gemini` for `gemini-cli`.
/// An editor is not an agent.
pub fn named(program: &str) -> Option<&'static str> {
    let (name, entry) = find(program)?;
    if (entry.editor || entry.shares_name) && program == name {
        return None;
    }
    Some(name)
}

/// The agent that running this program can set to work. Unlike [`named`], this counts an editor that does so.
pub fn started_by(program: &str) -> Option<&'static str> {
    match find(program)? {
        (name, entry) if entry.editor_starts_agent => Some(name),
        _ => named(program),
    }
}

/// Each variable that moves an agent's folder, with the folder below the home that it replaces.
pub fn folder_variables() -> impl Iterator<Item = (&'static str, &'static str)> {
    all().filter_map(|(_, entry)| Some((entry.variable.as_deref()?, entry.base.as_str())))
}

impl Entry {
    /// Where it keeps the user's settings. `var` reads the environment.
    pub fn folder<'a>(&self, home: &Path, var: impl Fn(&str) -> Option<&'a str>) -> PathBuf {
        let base = self.variable.as_deref().and_then(var).unwrap_or(&self.base);
        let mut folder = resolve(base, home, home);
        if !self.subfolder.is_empty() {
            folder.push(&self.subfolder);
        }
        folder
    }

    /// The user's files that carry guard's hook.
    pub fn hook_paths<'a>(
        &self,
        home: &Path,
        var: impl Fn(&str) -> Option<&'a str>,
    ) -> Vec<PathBuf> {
        let folder = self.folder(home, var);
        let files = self.hook_files.iter();
        files.map(|file| resolve(file, &folder, home)).collect()
    }

    /// The user's files whose hooks take the place of those in [`Self::hook_paths`].
    pub fn overriding_paths<'a>(
        &self,
        home: &Path,
        var: impl Fn(&str) -> Option<&'a str>,
    ) -> Vec<PathBuf> {
        let folder = self.folder(home, var);
        let files = self.overriding_files.iter();
        files.map(|file| resolve(file, &folder, home)).collect()
    }

    /// The user's files that carry guard's hook or can switch it off.
    pub fn settings_paths<'a>(
        &self,
        home: &Path,
        var: impl Fn(&str) -> Option<&'a str>,
    ) -> Vec<PathBuf> {
        let folder = self.folder(home, var);
        let files = self.settings_files();
        files.map(|file| resolve(file, &folder, home)).collect()
    }

    /// How the path of such a file ends in any home or project, such as `.claude/settings.local.json`.
    pub fn settings_endings(&self) -> Vec<PathBuf> {
        let folder = Path::new(&self.base).join(&self.subfolder);
        self.settings_files()
            .chain(&self.project_only_files)
            .map(|file| resolve(file, &folder, Path::new("")))
            .collect()
    }

    fn settings_files(&self) -> impl Iterator<Item = &String> {
        let with_hooks = self.hook_files.iter().chain(&self.overriding_files);
        with_hooks.chain(&self.switch_files)
    }
}

/// Starts a path at the home if it begins with `~`, and otherwise at the folder.
fn resolve(path: &str, folder: &Path, home: &Path) -> PathBuf {
    match Path::new(path).strip_prefix("~") {
        Ok(below_home) => home.join(below_home),
        Err(_) => folder.join(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(name: &str) -> &'static Entry {
        find(name).unwrap().1
    }

    #[test]
    fn an_editor_is_not_its_agent() {
        assert_eq!(named("aider-chat"), Some("aider"));
        assert_eq!(named("cursor-agent"), Some("cursor"));
        assert_eq!(named("cursor"), None);
        assert_eq!(started_by("cursor"), None);
        assert_eq!(named("antigravity"), None);
        assert_eq!(started_by("antigravity"), Some("antigravity"));
    }

    #[test]
    fn a_variable_moves_the_folder() {
        let home = Path::new("/home/dev");
        let folder = |name, moved| entry(name).folder(home, |_| moved);
        assert_eq!(folder("codex", None), home.join(".codex"));
        assert_eq!(folder("codex", Some("~/other")), home.join("other"));
        assert_eq!(folder("gemini", None), home.join(".gemini"));
        assert_eq!(folder("gemini", Some("/srv")), Path::new("/srv/.gemini"));
        assert_eq!(folder("cursor", Some("/srv")), home.join(".cursor"));
    }

    #[test]
    fn a_hook_file_may_lie_outside_the_folder() {
        let files = [
            "Documents/Cline/Hooks/PreToolUse",
            ".cline/hooks/PreToolUse.sh",
        ];
        let home = Path::new("/home/dev");
        assert_eq!(entry("cline").settings_endings(), files.map(PathBuf::from));
        assert_eq!(
            entry("cline").hook_paths(home, |_| None),
            files.map(|file| home.join(file))
        );
    }
}
