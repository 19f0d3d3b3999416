//! `cd`, `pushd` and `popd`, and their failure.

use std::mem;
use std::path::Path;

use guard_base::system::paths;

use super::fields::Reading;
use super::words::Expanded;
use crate::analysis::scope::{Dir, Outcome, Scope};
use crate::analysis::unknown::{is_known, is_unknown};
use crate::analysis::variables::union;
use crate::analysis::walker::Walker;

impl Walker<'_> {
    pub(super) fn change_directory(
        &mut self,
        builtin: &str,
        words: &[&Expanded],
        scope: Scope,
    ) -> Outcome {
        let mut moved = scope.clone();
        if builtin == "popd" {
            let Some(dirs) = moved.dir_stack.pop() else {
                return Outcome::either(scope);
            };
            moved.previous_dirs = mem::replace(&mut moved.dirs, dirs);
            return Outcome::success(moved);
        }

        let mut readings = vec![(Reading::Likely, None)];
        if let Some(assumption) = self.empty_assumption(words, &scope) {
            readings.push((Reading::Empty, Some(assumption)));
        }
        // Where the shell is if the change succeeds, and where if it fails.
        let (mut arrivals, mut stays) = (Vec::new(), Vec::new());
        for here in scope.each_dir() {
            for (reading, assuming) in readings.iter().cloned() {
                let argv = self.argv(words, reading, &here);
                let assuming = here.assumption().cloned().or(assuming);
                for path in self.destinations(&argv, &here) {
                    let is_there = here.remote.is_none()
                        && is_known(&path)
                        && self
                            .disk
                            .is_folder(&self.disk.resolve(Path::new(&path), true));
                    let dir = |path| Dir {
                        path,
                        assuming: assuming.clone(),
                    };
                    if !is_there {
                        union(&mut stays, [dir(here.dir().to_owned())]);
                    }
                    union(&mut arrivals, [dir(path)]);
                }
            }
        }
        if builtin == "pushd" {
            moved.dir_stack.push(scope.dirs.clone());
        }
        moved.previous_dirs = mem::replace(&mut moved.dirs, arrivals);
        // Commands are only recorded in a directory that needs no assumption.
        if stays.iter().all(|dir| dir.assuming.is_some()) {
            return Outcome::success(moved);
        }
        Outcome {
            ok: Some(moved),
            failed: Some(Scope {
                dirs: stays,
                ..scope
            }),
        }
    }

    fn destinations(&mut self, argv: &[String], scope: &Scope) -> Vec<String> {
        let operand = argv
            .iter()
            .find(|word| *word == "-" || !word.starts_with('-'));
        let words = match operand.map(String::as_str) {
            None => self.lookup_texts("HOME", scope),
            Some("-") => self.lookup_texts("OLDPWD", scope),
            Some(word) => vec![word.to_owned()],
        };
        let physical = argv.iter().any(|word| word == "-P");
        let destination = |word: String| {
            let stands_alone = word.starts_with('/')
                || word.starts_with(is_unknown)
                || (word.starts_with('~') && scope.remote.is_some());
            let path = if stands_alone {
                word
            } else {
                format!("{}/{word}", scope.dir())
            };
            if !path.starts_with('/') || !is_known(&path) {
                return path;
            }
            let path = Path::new(&path);
            let plain = if physical {
                self.disk.resolve(path, true)
            } else {
                paths::lexical(path)
            };
            plain.to_string_lossy().into_owned()
        };
        words.into_iter().map(destination).collect()
    }
}
