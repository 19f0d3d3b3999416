//! `cd`, `pushd` and `popd`, and their failure.

use std::mem;
use std::path::Path;

use guard_base::system::paths;

use super::fields::Reading;
use super::words::Expanded;
use crate::analysis::scope::{Dir, Outcome, Scope, union};
use crate::analysis::unknown::{is_known, is_unknown};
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

        let if_empty = self
            .empty_assumption(words, &scope)
            .map(|assumption| (Reading::Empty, Some(assumption)));
        let (mut arrivals, mut stays) = (Vec::new(), Vec::new());
        for here in scope.each_dir() {
            for (reading, assuming) in [(Reading::Likely, None)]
                .into_iter()
                .chain(if_empty.clone())
            {
                let argv = self.argv(words, reading, &here);
                let assuming = here.assumption().cloned().or(assuming);
                for path in self.destinations(&argv, &here) {
                    let is_there = here.remote.is_none()
                        && is_known(&path)
                        && self
                            .disk
                            .is_folder(&self.disk.resolve(Path::new(&path), true));
                    union(
                        &mut stays,
                        (!is_there).then(|| Dir {
                            path: here.dir().to_owned(),
                            assuming: assuming.clone(),
                        }),
                    );
                    union(
                        &mut arrivals,
                        [Dir {
                            path,
                            assuming: assuming.clone(),
                        }],
                    );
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
            None => self
                .lookup("HOME", scope)
                .iter()
                .map(|value| value.concat())
                .collect(),
            Some("-") => self
                .lookup("OLDPWD", scope)
                .iter()
                .map(|value| value.concat())
                .collect(),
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
            match path.starts_with('/') && is_known(&path) {
                true if physical => self
                    .disk
                    .resolve(Path::new(&path), true)
                    .to_string_lossy()
                    .into_owned(),
                true => paths::lexical(Path::new(&path))
                    .to_string_lossy()
                    .into_owned(),
                false => path,
            }
        };
        words.into_iter().map(destination).collect()
    }
}
