//! Recording that git throws work away.

use guard_base::model::{Class, Effect, Extent, GitScope, Mark, Marks, Target};
use rules_sdk::Args;

use super::context::{Git, word_for};
use crate::analysis::target::Reach;
use crate::facts::notes;

/// One discard: of what, and whether it reaches into submodules and nested repositories.
#[derive(Clone)]
pub struct Discard {
    scope: GitScope,
    recurses: bool,
}

impl Discard {
    pub fn new(scope: GitScope, recurses: bool) -> Self {
        Self { scope, recurses }
    }

    /// The discard recurses if the arguments say so.
    pub fn of(scope: GitScope, args: &Args) -> Self {
        Self {
            scope,
            recurses: args.has("--recurse-submodules")
                && args.value("--recurse-submodules") != Some("no"),
        }
    }

    pub fn everywhere(&self, git: &mut Git) {
        let root = git.root();
        self.at(git, &root);
    }

    /// Discards at these pathspecs, or at those in the file that the arguments name.
    pub fn at_pathspecs(&self, git: &mut Git, args: &Args, words: &[&str]) {
        if args.has("--pathspec-from-file") {
            return self.everywhere(git);
        }
        // Git refuses an empty pathspec.
        if words.contains(&"") {
            return;
        }
        let mut included = Vec::new();
        let mut excluded = Vec::new();
        for (pathspec, word) in git.pathspecs(words).into_iter().zip(words) {
            match pathspec {
                Some(pathspec) if pathspec.excludes => excluded.push(pathspec),
                Some(pathspec) => included.push(word_for(&pathspec.path)),
                None => included.push((*word).to_owned()),
            }
        }
        // Exclusions alone mean everything else.
        if included.is_empty() && !excluded.is_empty() {
            included.push(git.root());
        }
        for word in included {
            let effect = self.at(git, &word);
            for pathspec in &excluded {
                pathspec.exclude_from(effect);
            }
        }
    }

    pub fn at<'g>(&self, git: &'g mut Git, word: &str) -> &'g mut Effect {
        // The root is needed only for a path that cannot be known.
        let root = if git.run.path(word).is_none() {
            git.worktree_root()
        } else {
            None
        };
        let is_on =
            |value: String| matches!(value.to_lowercase().as_str(), "true" | "yes" | "on" | "1");
        let heeds_setting = matches!(
            git.subcommand,
            "reset" | "checkout" | "switch" | "restore" | "read-tree"
        );
        let recurses =
            self.recurses || (heeds_setting && git.setting("submodule.recurse").is_some_and(is_on));
        // Asked for as a write, since the path is still there afterwards.
        let effect = git.run.file(Class::Write, word, Reach::Name);
        effect.class = Class::Delete;
        effect.marks = Marks::from(Mark::Discard) | Mark::Sweeping;
        if let Target::File(file) = &mut effect.target {
            match (&file.extent, root) {
                (Extent::Selected(_), _) | (Extent::Unknown(_), None) => {}
                // Whatever the name is, git touches nothing outside the worktree.
                (Extent::Unknown(_), Some(root)) if !file.path.starts_with(&root) => {
                    file.path = root;
                    file.extent = Extent::Git(self.scope.clone());
                }
                _ => file.extent = Extent::Git(self.scope.clone()),
            }
        }
        if recurses {
            effect.note(notes::RECURSES, "true");
        }
        effect
    }
}

/// Makes the index and the whole worktree match a revision, whatever stands in the way.
pub fn reset_hard(git: &mut Git, args: &Args, revision: &str) {
    git.run.note(GitScope::SOURCE, "", revision);
    git.note(GitScope::HEEDS_SKIP_WORKTREE);
    Discard::of(GitScope::Uncommitted, args).everywhere(git);
}

/// Throws away what is staged or has a conflict, and keeps other changes.
pub fn reset_merge(git: &mut Git, args: &Args) {
    git.note(GitScope::KEEPS_UNSTAGED);
    git.note(GitScope::INCIDENTAL);
    Discard::of(GitScope::Uncommitted, args).everywhere(git);
}

/// Removes a whole checkout, with its changes and the files that git does not track.
pub fn whole_checkout(git: &mut Git, word: &str) {
    for scope in [GitScope::Uncommitted, ignored_files(true)] {
        Discard::new(scope, true).at(git, word);
    }
}

pub fn ignored_files(and_untracked: bool) -> GitScope {
    GitScope::Clean {
        untracked: and_untracked,
        ignored: true,
        directories: true,
        excludes: Vec::new(),
    }
}
