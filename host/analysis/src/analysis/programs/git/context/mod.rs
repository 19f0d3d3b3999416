//! What git's global options and variables say: which subcommand runs, in which repository, with which settings.

mod config;
mod pathspecs;

use std::path::{Path, PathBuf};

use guard_base::model::Fact;
use rules_sdk::{Args, Syntax};

use crate::analysis::run::Run;
use crate::analysis::unknown::import;
use crate::facts::git::{Config, Location, Repository};

pub struct Git<'r, 'a, 'm> {
    pub run: &'r mut Run<'a, 'm>,
    pub subcommand: &'r str,
    /// What follows the subcommand.
    pub words: Vec<&'r str>,
    /// The settings given with this command or made earlier in the call, with their keys in lower case.
    pub settings: Vec<(String, String)>,
    args: Args<'r>,
    config: Option<Config>,
}

impl<'r, 'a, 'm> Git<'r, 'a, 'm> {
    /// Nothing, if no subcommand would run.
    pub fn new(run: &'r mut Run<'a, 'm>, words: &'r [String]) -> Option<Self> {
        let args = run.entry.syntax().parse(words);
        let (&subcommand, words) = args.operands().split_first()?;
        if args.has("--help -h --version") || matches!(words.first(), Some(&"--help" | &"-h")) {
            return None;
        }
        for folder in args.values("-C") {
            if !folder.is_empty() {
                run.change_dir(folder);
            }
        }
        for (option, variable) in [("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")] {
            if let Some(folder) = args.value(option) {
                run.set_var(variable, folder);
            }
        }
        for word in args.operands() {
            run.note(Fact::GitArguments, "", word);
        }
        let mut git = Self {
            run,
            subcommand,
            words: words.to_vec(),
            settings: Vec::new(),
            args,
            config: None,
        };
        git.gather_settings();
        Some(git)
    }

    /// The subcommand's arguments, read by its options in the catalogue.
    pub fn arguments(&self) -> Args<'r> {
        self.arguments_like(self.subcommand)
    }

    /// The subcommand's arguments, read by the options of another subcommand.
    pub fn arguments_like(&self, subcommand: &str) -> Args<'r> {
        self.parse(&self.run.syntax_of(subcommand))
    }

    /// The subcommand's arguments, unless it would only print what it would do.
    pub fn acts(&self) -> Option<Args<'r>> {
        let args = self.arguments();
        if args.asks_for_help() || args.has("--dry-run") {
            return None;
        }
        Some(args)
    }

    pub fn parse(&self, syntax: &Syntax) -> Args<'r> {
        self.args.subcommand("*", syntax).unwrap_or_default()
    }

    /// Notes a fact that has no value but being true.
    pub fn note(&mut self, fact: impl Into<&'static str>) {
        self.run.note(fact, "", "true");
    }

    /// Tells the facts which repository is meant.
    pub fn note_repository(&mut self) {
        let Some(folder) = self.run.path(".") else {
            return;
        };
        self.note_path(Fact::GitFolder, "", &folder);
        if let Some(location) = self.given_location() {
            self.note_path("git-dir", "", &location.git_dir);
            self.note_path("git-work-tree", "", &location.root);
        }
        if matches!(
            self.subcommand,
            "push" | "send-pack" | "branch" | "update-ref"
        ) {
            self.require_readable_refs();
        }
    }

    /// What these commands may do depends on which branch is the current one, and which the default.
    fn require_readable_refs(&mut self) {
        if let Some(location) = self.repository_location()
            && (location.try_branch().is_err() || location.try_default_branches().is_err())
        {
            self.run
                .cannot_check(&format!("the refs in {}", word_for(&location.git_dir)));
        }
    }

    pub fn note_path(&mut self, name: impl Into<&'static str>, key: &str, path: &Path) {
        self.run.note(name, key, &word_for(path));
    }

    /// The worktree, which may be one that the call has only just made.
    pub fn location(&mut self) -> Option<Location> {
        self.given_location()
            .or_else(|| self.location_around_folder())
    }

    pub fn worktree_root(&mut self) -> Option<PathBuf> {
        Some(self.location()?.root)
    }

    pub fn repository(&mut self) -> Option<Repository> {
        Some(Repository::new(self.location()?, self.run.machine()))
    }

    /// The worktree, or a repository that has none.
    fn repository_location(&mut self) -> Option<Location> {
        self.given_location()
            .or_else(|| Location::bare_around(&self.run.path(".")?))
            .or_else(|| self.location_around_folder())
    }

    fn location_around_folder(&self) -> Option<Location> {
        let folder = self.run.path(".")?;
        let root = folder
            .ancestors()
            .find(|root| self.run.exists(&word_for(&root.join(".git"))))?;
        Location::at(root).or_else(|| Some(Location::new(root.to_owned(), root.join(".git"))))
    }

    fn given_location(&mut self) -> Option<Location> {
        let mut given = |name| self.run.var(name).and_then(|word| self.run.path(&word));
        match (given("GIT_DIR"), given("GIT_WORK_TREE")) {
            (None, None) => None,
            (Some(git_dir), root) => {
                Some(Location::new(root.or_else(|| self.run.path("."))?, git_dir))
            }
            (None, Some(root)) => Some(Location {
                root,
                ..self.location_around_folder()?
            }),
        }
    }

    /// The root of the worktree as a word, or the current folder if no root can be found.
    pub fn root(&mut self) -> String {
        word_for(&self.worktree_root().unwrap_or_else(|| ".".into()))
    }

    /// The branch that is checked out, after any switch earlier in the call.
    pub fn branch(&mut self) -> Option<String> {
        let location = self.repository_location()?;
        match self.run.written(&word_for(&location.git_dir.join("HEAD"))) {
            Some(head) => Some(head.strip_prefix("ref: refs/heads/")?.trim_end().to_owned()),
            None => location.branch().map(|branch| import(&branch)),
        }
    }

    pub fn switch_to(&mut self, branch: &str) {
        if let Some(location) = self.location() {
            self.run.remember(
                &word_for(&location.git_dir.join("HEAD")),
                &format!("ref: refs/heads/{branch}\n"),
                true,
            );
        }
    }
}

/// The path as a word of a command.
pub fn word_for(path: &Path) -> String {
    import(&path.to_string_lossy())
}
