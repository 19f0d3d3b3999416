//! One git command, past its global options.

use rules_sdk::{Args, Command, Effect, Fact, Finding, Loss, Mark, Syntax};

pub struct Git<'a> {
    pub command: &'a Command<'a>,
    /// From the subcommand on. guard gives an alias's expansion as a command of its own.
    words: Vec<String>,
}

impl<'a> Git<'a> {
    pub fn new(command: &'a Command<'a>) -> Self {
        Self {
            command,
            words: command.fact(Fact::GitArguments, ""),
        }
    }

    pub fn subcommand(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// The arguments, if this is that subcommand and it would really act.
    pub fn runs(&self, subcommand: &str, syntax: &Syntax) -> Option<Args<'_>> {
        if self.subcommand() != subcommand {
            return None;
        }
        let args = syntax.parse(self.words.get(1..)?);
        if args.asks_for_help() || args.has("--dry-run") {
            return None;
        }
        Some(args)
    }

    pub fn fact(&self, fact: Fact, key: &str) -> Option<String> {
        self.command.fact(fact, key).pop()
    }

    /// Whether the repository is more than a throwaway in scratch space.
    pub fn is_kept(&self) -> bool {
        !self.command.has_fact(Fact::GitIsScratch)
    }

    /// The name of the branch that a ref stands for.
    pub fn branch_name(&self, reference: &str) -> String {
        if matches!(reference, "HEAD" | "@")
            && let Some(current) = self.fact(Fact::GitBranch, "")
        {
            return current;
        }
        reference
            .trim_start_matches("refs/")
            .trim_start_matches("heads/")
            .to_owned()
    }

    pub fn default_branches(&self) -> Vec<String> {
        self.command.fact(Fact::GitDefaultBranches, "")
    }

    pub fn discards(&self) -> impl Iterator<Item = Effect> {
        self.command
            .effects()
            .filter(|effect| effect.has(Mark::Discard))
    }

    /// Objects to the first discard that would lose something.
    pub fn lost_work(&self) -> Option<Finding> {
        // Any other target is a worktree that is not there, or lies in a container made for this command.
        let mut files = self
            .discards()
            .filter(|effect| effect.path().or_else(|| effect.remote_path()).is_some());
        files
            .find(|effect| effect.loss() != Loss::Nothing)
            .map(Finding::on)
    }
}
