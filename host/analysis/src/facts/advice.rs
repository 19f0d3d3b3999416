//! What to do instead of destroying or showing something, chosen by what is at stake.
//!
//! No sentence here may lead to the same loss by a way that guard does not ask about.

use std::path::Path;

use guard_base::model::{Analysis, Class, Command, Effect, GitScope, Mark, Target};

use super::{Facts, notes, secrets};

/// How many of a command's arguments are tried as the names of refs.
const MOST_REF_NAMES: usize = 100;

/// How to keep what a command would destroy. Each way also keeps all that the ways before it keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Keeping {
    #[default]
    NothingToKeep,
    Stash,
    StashWithUntracked,
    CopyAside,
    MoveAside,
    LeaveUnchecked,
    LeaveOutside,
    LeaveProtected,
    LeaveSecret,
    LeaveRepository,
}

impl Keeping {
    fn advice(self) -> &'static str {
        match self {
            Self::NothingToKeep => "Leave it in place.",
            Self::Stash => {
                "Save the changes first with `git stash`, in the repository that holds them, and go on only if that \
                 succeeds."
            }
            Self::StashWithUntracked => {
                "Save the work first with `git stash -u`, in the repository that holds it, and go on only if that \
                 succeeds."
            }
            Self::CopyAside => {
                "A stash may not save these changes. Copy each file with `cp -n NAME kept-NAME`, and tell your user \
                 where the copies are."
            }
            // A prefix leaves the name's ending alone, by which guard knows a database.
            Self::MoveAside => {
                "git has no copy of some of this, and a stash will not take one. Leave it in place, or if it is in \
                 the way, rename it with `mv -n NAME kept-NAME` and keep it out of commits."
            }
            Self::LeaveUnchecked => {
                "guard could not check all of it, so nothing is sure to save it. Leave it in place."
            }
            Self::LeaveOutside => "Leave what lies outside the project in place.",
            Self::LeaveProtected => "Your user has protected this path. Leave it in place.",
            Self::LeaveSecret => {
                "git has no copy of the secrets, and they belong in no commit or stash. Leave them in place, and \
                 remove only build output."
            }
            Self::LeaveRepository => {
                "A commit or a stash would be deleted with the repository. Leave it in place, and for a fresh start \
                 use `git clone` into a new folder."
            }
        }
    }
}

impl Facts {
    /// What to do instead of this effect. For a loss, the advice holds for every target that the command destroys.
    pub fn advice(&self, analysis: &Analysis, command: &Command, effect: &Effect) -> &'static str {
        if effect.class == Class::Read {
            return instead_of_reading(&effect.target);
        }
        let mut keeping = self.assess(analysis, command, effect).keeping;
        for other in &command.effects {
            let destroys = other.class == Class::Delete || other.marks.has(Mark::Replaces);
            if destroys && !other.marks.has(Mark::IfEmpty) {
                keeping = keeping.max(self.assess(analysis, command, other).keeping);
            }
        }
        if is_beyond_a_stash(command) {
            keeping = keeping.max(Keeping::CopyAside);
        }
        keeping.advice()
    }

    /// The git commands that bring back these commits, each under the name that the command gives it.
    pub fn way_back(&self, command: &Command, commits: &str) -> String {
        let mut steps = Vec::new();
        let mut nameless: Vec<&str> = commits.split(", ").collect();
        for arg in command.args.iter().take(MOST_REF_NAMES) {
            let (verb, full_name) = if arg.text.starts_with("refs/") {
                ("update-ref", arg.text.clone())
            } else {
                ("branch", format!("refs/heads/{}", arg.text))
            };
            if let Some(repository) = self.repository_used_by(command)
                && let Some(id) = repository.commit(&full_name)
                && let Some(position) = nameless
                    .iter()
                    .position(|short| id.to_string().starts_with(*short))
                && let Ok(name) = shlex::try_quote(&arg.text)
            {
                steps.push(format!("git {verb} {name} {}", nameless.remove(position)));
            }
        }
        for commit in nameless {
            steps.push(format!("git branch recovered-{commit} {commit}"));
        }
        steps.join(" && ")
    }
}

/// git refuses to stash during a conflict, and passes over a file that is marked as unchanged.
fn is_beyond_a_stash(command: &Command) -> bool {
    matches!(
        notes::git_subcommand(command),
        Some("merge" | "rebase" | "cherry-pick" | "revert" | "am")
    ) || notes::has(command, GitScope::KEEPS_NOTICED)
        || notes::has(command, GitScope::KEEPS_UNSTAGED)
}

fn instead_of_reading(target: &Target) -> &'static str {
    let path = match target {
        Target::File(file) => file.path.as_path(),
        Target::RemoteFile { path, .. } => Path::new(path),
        _ => Path::new(""),
    };
    if secrets::is_private_key_file(path) {
        "Use the key's public half, such as its `.pub` file, or give its path to the program that needs it."
    } else if secrets::is_env_file(path) {
        // Unlike `cut`, this prints nothing of a comment, or of a value that runs over several lines.
        "Let the program load the file itself, read its template, or list only the names with \
         `grep -oE '^(export )?[A-Z][A-Z0-9_]*=' FILE`."
    } else {
        "Let the program that needs the file load it itself."
    }
}
