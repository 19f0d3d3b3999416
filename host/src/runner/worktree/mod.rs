//! The worktree of a job that works on a branch of its own.
//!
//! A job has one worktree, which guard never removes. Each pass gets a new branch there, from the commit
//! that the person has checked out, unless the worktree holds work that is on no branch. Between passes
//! it is parked on no branch, so that the person can check the job's branches out.
//!
//! `git worktree add` would run the repository's hooks and filters. So this writes the few files that make a
//! worktree (see gitrepository-layout), and leaves the rest to [`checkout`].

mod checkout;

use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gix::ObjectId;
use jiff::ZonedDateTime;
use walkdir::WalkDir;

use super::custody::id_stem;
use super::job::Job;
use super::repository::{differing_files, tips, uncommitted_files, unreadable};
use crate::facts::git::{Location, Repository};
use crate::policy::{MAX_CONFIG_BYTES, PROJECT_FILE};
use crate::system::{Machine, dangling, paths, store};

pub const BRANCH_FOLDER: &str = "guard-jobs";

pub struct Worktree<'a> {
    job: &'a Job,
    machine: &'a Machine,
    /// Worked out from the job, since the job can rewrite the files that point to these folders.
    pub location: Location,
    /// The commit that the person has checked out.
    start: ObjectId,
}

impl<'a> Worktree<'a> {
    /// Nothing for a job that works in place. This changes nothing.
    pub fn of(job: &'a Job, machine: &'a Machine) -> anyhow::Result<Option<Self>> {
        if !job.file.worktree {
            return Ok(None);
        }
        let project = job.project.display();
        let checkout = Location::at(&job.project)
            .with_context(|| format!("`worktree` needs a git repository, and {project} is none"))?;
        let common_dir = paths::real(&checkout.common_dir);
        ensure!(
            !common_dir.join("reftable").exists(),
            "`worktree` cannot be used with reftable; give the job a clone of its own"
        );
        let start = Repository::new(checkout, machine)
            .commit("HEAD")
            .with_context(|| {
                format!("`worktree` needs a commit to start from, and {project} has none")
            })?;
        let folders = machine.folders.state.with_file_name("guard-worktrees");
        let location = Location {
            root: paths::real(&folders).join(&job.custody.id),
            git_dir: common_dir.join("worktrees").join(&job.custody.id),
            common_dir,
        };
        Ok(Some(Self {
            job,
            machine,
            location,
            start,
        }))
    }

    /// Makes the worktree ready for a pass. Says so, if the pass has to go on with earlier work.
    pub fn enter(&self) -> anyhow::Result<Option<String>> {
        self.refuse_links()?;
        let root = &self.location.root;
        if fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_some()) {
            self.refuse_stranger()?;
        } else {
            self.create()?;
        }
        let repository = self.repository();
        let head = repository.commit("HEAD").with_context(|| {
            format!(
                "the worktree {} has no commit checked out; move it away to start afresh",
                root.display()
            )
        })?;
        let leftover = self.leftover(&repository, head)?;
        if leftover.is_none() {
            checkout::switch(&self.location, Some(head), self.start, self.machine)?;
            self.park_at(self.start)?;
        }
        self.refuse_laxer_config()?;
        match leftover {
            None => self.start_branch(self.start)?,
            Some(_) if self.location.branch().is_none() => self.start_branch(head)?,
            Some(_) => {}
        }
        Ok(leftover.map(|what| {
            format!(
                "this pass goes on where the last one ended, since {} holds {what}",
                root.display()
            )
        }))
    }

    /// Lets go of the pass's branch, and drops it if it has no commit of its own. Uncommitted work stays on it.
    pub fn leave(&self) -> anyhow::Result<()> {
        self.refuse_links()?;
        self.refuse_stranger()?;
        let repository = self.repository();
        let (Some(branch), Some(head)) = (self.location.branch(), repository.commit("HEAD")) else {
            return Ok(());
        };
        if !uncommitted_files(&repository)?.is_empty() {
            return Ok(());
        }
        self.park_at(head)?;
        if head == self.start && branch.starts_with(&branch_prefix(self.job)) {
            let objects = repository.objects().map_err(unreadable)?;
            objects
                .find_reference(format!("refs/heads/{branch}").as_str())?
                .delete()?;
        }
        Ok(())
    }

    fn repository(&self) -> Repository {
        Repository::new(self.location.clone(), self.machine)
    }

    /// The folder is empty or missing. The person may have deleted it, and left git's record of it.
    fn create(&self) -> anyhow::Result<()> {
        let Location { root, git_dir, .. } = &self.location;
        store::create_private_folder(root)?;
        fs::create_dir_all(git_dir)?;
        store::if_present(fs::remove_file(git_dir.join("index")))?;
        let line = |start: &str, path: &Path| {
            [start.as_bytes(), path.as_os_str().as_bytes(), b"\n"].concat()
        };
        write(&git_dir.join("commondir"), b"../..\n")?;
        write(&git_dir.join("gitdir"), &line("", &root.join(".git")))?;
        self.park_at(self.start)?;
        checkout::switch(&self.location, None, self.start, self.machine)?;
        write(&root.join(".git"), &line("gitdir: ", git_dir))
    }

    /// What would be lost by moving from `head` to the person's commit.
    fn leftover(
        &self,
        repository: &Repository,
        head: ObjectId,
    ) -> anyhow::Result<Option<&'static str>> {
        if !uncommitted_files(repository)?.is_empty() {
            return Ok(Some("uncommitted work"));
        }
        let head_id = head.to_string();
        let is_parked = fs::read_to_string(self.parked_file()).is_ok_and(|id| id == head_id);
        if !is_parked && repository.head_on_no_ref().is_some() {
            return Ok(Some("commits that are on no branch"));
        }
        let objects = repository.objects().map_err(unreadable)?;
        for file in differing_files(objects, Some(head), self.start)? {
            if self.has_untracked_at(&file, repository) {
                return Ok(Some("an ignored file where your commit has another"));
            }
        }
        Ok(None)
    }

    /// git overwrites ignored files in silence, also to make room for a folder or in place of one.
    fn has_untracked_at(&self, file: &Path, repository: &Repository) -> bool {
        let path = self.location.root.join(file);
        let is_in_the_way = |step: &&Path| {
            step.symlink_metadata()
                .is_ok_and(|found| *step == path || !found.is_dir())
        };
        let Some(obstacle) = path.ancestors().find(is_in_the_way) else {
            return false;
        };
        let walk = WalkDir::new(obstacle).follow_root_links(false).into_iter();
        walk.flatten().any(|found| {
            !found.file_type().is_dir()
                && !repository
                    .tracked(found.path())
                    .is_ok_and(|entries| !entries.is_empty())
        })
    }

    fn start_branch(&self, commit: ObjectId) -> anyhow::Result<()> {
        let repository = self.repository();
        let taken = tips(repository.objects().map_err(unreadable)?, "refs/heads/")?;
        let dated = format!(
            "{}{}",
            branch_prefix(self.job),
            ZonedDateTime::now().strftime("%Y%m%d-%H%M")
        );
        let mut name = dated.clone();
        let mut number = 1;
        while taken.contains_key(&name) {
            number += 1;
            name = format!("{dated}-{number}");
        }
        let heads = self.location.common_dir.join("refs/heads");
        fs::create_dir_all(heads.join(BRANCH_FOLDER))?;
        write(&heads.join(&name), format!("{commit}\n").as_bytes())?;
        write(
            &self.location.git_dir.join("HEAD"),
            format!("ref: refs/heads/{name}\n").as_bytes(),
        )
    }

    fn park_at(&self, commit: ObjectId) -> anyhow::Result<()> {
        write(&self.parked_file(), commit.to_string().as_bytes())?;
        write(
            &self.location.git_dir.join("HEAD"),
            format!("{commit}\n").as_bytes(),
        )
    }

    /// Holds the commit at which guard left the worktree. If no branch has it now, the person has dropped it.
    fn parked_file(&self) -> PathBuf {
        self.job.custody.folder.join("parked")
    }

    /// The runner is outside the sandbox, and must not be led to write elsewhere by a link that the job made.
    fn refuse_links(&self) -> anyhow::Result<()> {
        let Location {
            root,
            git_dir,
            common_dir,
        } = &self.location;
        for path in [
            root.clone(),
            git_dir.join("index"),
            common_dir.join("refs/heads").join(BRANCH_FOLDER),
        ] {
            ensure!(
                paths::real(&path) == path,
                "{} leads through a link; remove the link",
                path.display()
            );
        }
        Ok(())
    }

    fn refuse_stranger(&self) -> anyhow::Result<()> {
        let Location {
            root,
            git_dir,
            common_dir,
        } = &self.location;
        let is_ours = Location::at(root)
            .is_some_and(|found| found.git_dir == *git_dir && found.common_dir == *common_dir);
        ensure!(
            is_ours,
            "{} is no longer a worktree of {}; move it away to start afresh",
            root.display(),
            self.job.project.display()
        );
        Ok(())
    }

    /// A project's config tightens the rules, so a job must not escape it by working elsewhere.
    fn refuse_laxer_config(&self) -> anyhow::Result<()> {
        let read = |root: &Path| {
            let path = root.join(PROJECT_FILE);
            let bytes = store::open_regular(&path)
                .and_then(|file| store::read_at_most(file, MAX_CONFIG_BYTES));
            dangling::if_present(&path, bytes)
                .with_context(|| format!("cannot read {}", path.display()))
        };
        let root = &self.location.root;
        let own = read(&self.job.project)?;
        ensure!(
            own.is_none() || own == read(root)?,
            "the project's {PROJECT_FILE} differs from the one in {}; commit it, or copy it there",
            root.display()
        );
        Ok(())
    }
}

/// How the names of the branches that guard makes for this job start.
pub fn branch_prefix(job: &Job) -> String {
    format!("{BRANCH_FOLDER}/{}-", id_stem(&job.name))
}

/// In one step, and in place of a link rather than through it.
fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let replace = || -> anyhow::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
