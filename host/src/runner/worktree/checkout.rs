//! Has git write a worktree's files, where it can find no program to run.
//!
//! Hooks, filters, monitors and remotes are all named by a git folder or by the user's config. This git gets an
//! empty git folder and no config, and is lent only the objects and the index of the real one.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use gix::ObjectId;

use crate::facts::git::Location;
use crate::policy::agent_binary;
use crate::runner::environment;
use crate::system::Machine;

/// Moves the files and the index from one commit to another. git refuses to overwrite a change.
pub fn switch(
    worktree: &Location,
    from: Option<ObjectId>,
    to: ObjectId,
    machine: &Machine,
) -> anyhow::Result<()> {
    if from == Some(to) {
        return Ok(());
    }
    let program = agent_binary::locate("git", &environment::search_path(machine), Path::new("/"))
        .context("`worktree` needs git, which is not on the PATH")?;
    let empty = tempfile::tempdir()?;
    let git = || {
        let mut git = Command::new(&program);
        git.env_clear()
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_DIR", empty.path())
            .current_dir(&worktree.root)
            .stdin(Stdio::null());
        git
    };
    let format = format!("--object-format={}", to.kind());
    finish(git().args(["init", "--template=", &format]))?;

    let in_worktree = || {
        let mut git = git();
        git.env("GIT_WORK_TREE", &worktree.root)
            .env("GIT_INDEX_FILE", worktree.git_dir.join("index"))
            .env("GIT_OBJECT_DIRECTORY", worktree.common_dir.join("objects"));
        git
    };
    finish(in_worktree().args(["update-index", "-q", "--refresh"]))?;
    let commits = from.iter().chain([&to]).map(ObjectId::to_string);
    finish(in_worktree().args(["read-tree", "-m", "-u"]).args(commits))
        .with_context(|| format!("cannot check out {}", worktree.root.display()))
}

fn finish(git: &mut Command) -> anyhow::Result<()> {
    let output = git.output().context("cannot run git")?;
    ensure!(
        output.status.success(),
        "git says: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}
