//! Which files the words of a git command name.

use std::path::PathBuf;

use gix_pathspec::{Defaults, MagicSignature, SearchMode};

use super::{Git, word_for};
use crate::analysis::unknown::is_known;
use crate::facts::git::{Pathspec, is_true};

impl Git<'_, '_, '_> {
    /// Git takes a word for a revision if it can, and else for a path.
    pub fn is_path(&mut self, word: &str) -> bool {
        if !is_known(word) {
            // It may stand for the names of some files, as `$(git diff --name-only)` does.
            return self.run.walker.listing(word).is_some();
        }
        // No branch may be named like this.
        if word.starts_with(['.', ':', '/'])
            || word.ends_with('/')
            || word.contains(['*', '?', '['])
        {
            return true;
        }
        self.run.exists(word)
            && self
                .repository()
                .is_none_or(|repository| repository.commit(word).is_none())
    }

    /// The pathspec of each word, or `None` where it cannot be known.
    pub fn pathspecs(&mut self, words: &[&str]) -> Vec<Option<Pathspec>> {
        let defaults = self.pathspec_defaults();
        let root = self.worktree_root();
        let Some(mut folder) = self.run.path(".") else {
            return words.iter().map(|_| None).collect();
        };
        let root = root.unwrap_or_else(|| folder.clone());
        // Git reads pathspecs from the root when it is run from outside the worktree.
        if !folder.starts_with(&root) {
            folder.clone_from(&root);
        }
        let parse = |word: &&str| {
            if !is_known(word) {
                return None;
            }
            let mut resolved = (*word).to_owned();
            if word.starts_with('/')
                && let Some(path) = self.run.path(word)
            {
                resolved = word_for(&path);
            }
            Some(Pathspec::parse_with(&resolved, &folder, &root, defaults))
        };
        words.iter().map(parse).collect()
    }

    /// The pathspecs, or none at all if any of them cannot be known.
    pub fn known_pathspecs(&mut self, words: &[&str]) -> Vec<Pathspec> {
        let pathspecs: Option<Vec<_>> = self.pathspecs(words).into_iter().collect();
        pathspecs.unwrap_or_default()
    }

    /// The pathspecs of a subcommand that takes the whole worktree when it is given none.
    pub fn pathspecs_or_all(&mut self, words: &[&str]) -> Vec<Option<Pathspec>> {
        self.pathspecs(if words.is_empty() { &[":/"] } else { words })
    }

    /// Paths that hold all that these pathspecs may name.
    pub fn starts(&mut self, words: &[&str]) -> Vec<PathBuf> {
        // Without a worktree this is the empty path, with which every path starts.
        let root = self.worktree_root().unwrap_or_default();
        let mut starts = Vec::new();
        for pathspec in self.pathspecs_or_all(words) {
            match pathspec {
                Some(pathspec) if pathspec.excludes => {}
                Some(pathspec) => starts.push(pathspec.start().to_owned()),
                None => starts.push(root.clone()),
            }
        }
        if starts.is_empty() {
            starts.push(root);
        }
        starts
    }

    /// Each of these is an option, and a variable such as `GIT_ICASE_PATHSPECS`.
    fn pathspec_defaults(&mut self) -> Defaults {
        let mut is_on = |name: &str| {
            let variable = self
                .run
                .var(&format!("GIT_{}_PATHSPECS", name.to_uppercase()));
            self.args.has(&format!("--{name}-pathspecs"))
                || variable.is_some_and(|value| is_true(&value))
        };
        let mut defaults = Defaults {
            literal: is_on("literal"),
            ..Defaults::default()
        };
        defaults
            .signature
            .set(MagicSignature::ICASE, is_on("icase"));
        if is_on("glob") {
            defaults.search_mode = SearchMode::PathAwareGlob;
        } else if is_on("noglob") {
            defaults.search_mode = SearchMode::Literal;
        }
        defaults
    }
}
