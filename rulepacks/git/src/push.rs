//! What a `git push` does to the remote.

use rules_sdk::{Args, Fact, Syntax, wildcard_matches};

use crate::git::Git;

const PUSH: Syntax = Syntax::gnu(
    "-f|--force --force-with-lease=? --force-if-includes --mirror -d|--delete --prune --all|--branches --tags \
     --follow-tags -n|--dry-run -o|--push-option= --repo= --receive-pack|--exec= --recurse-submodules= --porcelain \
     --progress",
);

pub struct Push<'a> {
    git: &'a Git<'a>,
    args: Args<'a>,
}

impl<'a> Push<'a> {
    /// Nothing for an attended push to a repository that this same call has made.
    pub fn new(git: &'a Git<'a>) -> Option<Self> {
        let args = git
            .runs("push", &PUSH)
            .or_else(|| git.runs("send-pack", &PUSH))?;
        if !git.command.is_unattended() && git.command.has_fact(Fact::GitRemoteIsNew) {
            return None;
        }
        Some(Self { git, args })
    }

    /// Overwrites whatever the remote has.
    pub fn is_forced(&self) -> bool {
        self.args.has("--force")
            || self
                .refspecs()
                .iter()
                .any(|refspec| refspec.starts_with('+') && !deletes(refspec))
    }

    /// Overwrites only what was last fetched.
    pub fn is_leased(&self) -> bool {
        self.args.has("--force-with-lease")
    }

    pub fn mirrors(&self) -> bool {
        self.git.command.has_fact(Fact::GitPushMirrors)
    }

    pub fn deletes(&self) -> bool {
        self.args.has("--delete --prune") || self.refspecs().iter().any(|refspec| deletes(refspec))
    }

    /// The default branch, if the push writes to it.
    pub fn default_branch(&self) -> Option<String> {
        let destination = |refspec: &String| match refspec.trim_start_matches('+') {
            // This pushes every branch that both sides have.
            ":" => "*".to_owned(),
            refspec => self
                .git
                .branch_name(refspec.rsplit(':').next().unwrap_or_default()),
        };
        let destinations: Vec<_> = self.refspecs().iter().map(destination).collect();
        let is_written = |branch: &String| {
            destinations
                .iter()
                .any(|destination| wildcard_matches(destination, branch))
        };
        self.git.default_branches().into_iter().find(is_written)
    }

    /// Those that git would use, after its settings have had their say.
    fn refspecs(&self) -> Vec<String> {
        self.git.command.fact(Fact::GitPushRefspecs, "")
    }
}

/// A lone `:` pushes the matching branches instead.
fn deletes(refspec: &str) -> bool {
    refspec
        .trim_start_matches('+')
        .strip_prefix(':')
        .is_some_and(|destination| !destination.is_empty())
}
