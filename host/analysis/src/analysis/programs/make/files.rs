//! The files that make looks at: makefiles, and those that its functions name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use guard_base::model::Class;
use guard_base::system::{paths, store};

use super::Make;
use crate::analysis::limits;
use crate::analysis::run::Run;
use crate::analysis::script_files::{decode, open};
use crate::analysis::unknown::{Shape, import, is_known, is_unknown};

/// How many of the call's latest commands are searched for files that they have written.
const RECENT_COMMANDS: usize = 64;

pub fn is_input(file: &str) -> bool {
    ["-", "/dev/stdin"].contains(&file)
}

pub fn written_so_far(run: &Run) -> HashSet<PathBuf> {
    let commands = run.walker.analysis.commands.iter().rev();
    commands
        .take(RECENT_COMMANDS)
        .flat_map(|command| &command.effects)
        .filter(|effect| effect.class == Class::Write)
        .filter_map(|effect| Some(effect.file()?.path.clone()))
        .collect()
}

impl Make<'_, '_, '_> {
    /// A makefile's text, as the call has left it so far.
    pub(super) fn text_of(&mut self, file: &str) -> Option<String> {
        if is_input(file) {
            let input = self.memory.standard_input.clone();
            return Some(self.with_copied_files(&input));
        }
        let path = self.run.path(file)?;
        let Some(written) = self.run.written(file) else {
            return self.text_on_disk(&path);
        };
        let text = self.with_copied_files(&written);
        // What a program such as `sed` has just made of the file most likely has the rules that it had before.
        if !is_known(&text) && text.trim().chars().all(is_unknown) {
            return self.text_on_disk(&path);
        }
        Some(text)
    }

    /// Puts in the text of the files that this one was made from, as by `cp` or `>>`.
    fn with_copied_files(&mut self, text: &str) -> String {
        let mut whole = String::new();
        for character in text.chars() {
            let unknown = self.run.walker.unknowns.get(character);
            if let Some(Shape::FileText(path)) = unknown.map(|unknown| unknown.shape.clone())
                && let Some(copied) = self.text_on_disk(&path)
            {
                whole.push_str(&copied);
            } else {
                whole.push(character);
            }
        }
        whole
    }

    /// One that is there and cannot be read makes the call an ask.
    fn text_on_disk(&mut self, path: &Path) -> Option<String> {
        if path == Path::new("/dev/null") {
            return Some(String::new());
        }
        let read = open(path).and_then(|file| store::read_at_most(file, limits::TEXT_BYTES as u64));
        match store::if_present(read) {
            Ok(bytes) => {
                let text = decode(&bytes?);
                self.spend(text.len());
                Some(text)
            }
            Err(error) => {
                let name = import(&path.to_string_lossy());
                self.run
                    .cannot_check(&format!("the makefile {name}: {error}"));
                None
            }
        }
    }

    /// When a file was last changed. Nothing if it is missing, or if the call itself has changed it.
    pub(super) fn modified(&self, name: &str) -> Option<SystemTime> {
        let path = self.run.path(name)?;
        if self.memory.touched.contains(&path) || !self.run.walker.disk.exists(&path) {
            return None;
        }
        path.metadata().ok()?.modified().ok()
    }

    /// `$(wildcard PATTERN)`.
    pub(super) fn wildcard(&mut self, pattern: &str) -> String {
        if !is_known(pattern) {
            return self.run.unknown("$(wildcard …)", pattern);
        }
        let pattern = self.without_tilde(pattern);
        let mut names = self.run.glob(&pattern);
        names.retain(|name| !is_known(name) || self.run.exists(name));
        names.join(" ")
    }

    pub(super) fn without_tilde(&self, name: &str) -> String {
        if name.starts_with('~') && is_known(name) {
            import(&self.run.machine().expand_tilde(name).to_string_lossy())
        } else {
            name.to_owned()
        }
    }

    /// `$(abspath NAME)`.
    pub(super) fn absolute(&self, name: &str) -> String {
        if name.starts_with(is_unknown) {
            return name.to_owned();
        }
        let folder = self.run.path(".").unwrap_or_default();
        let path = paths::lexical(&folder.join(name));
        path.to_string_lossy().into_owned()
    }

    /// `$(realpath NAME)`, which is empty for a missing file.
    pub(super) fn real_path(&self, name: &str) -> String {
        match self.run.path(name) {
            Some(path) if self.run.exists(name) => import(&path.to_string_lossy()),
            Some(_) => String::new(),
            None => self.absolute(name),
        }
    }

    /// `$(file >NAME,TEXT)`, `$(file >>NAME,TEXT)` or `$(file <NAME)`.
    pub(super) fn use_file(&mut self, operation: &str, text: &str) -> String {
        let name = operation.trim_start_matches(['<', '>']).trim();
        if operation.starts_with('<') {
            return self.run.read(name);
        }
        self.run.store(name, text, !operation.starts_with(">>"));
        String::new()
    }
}
