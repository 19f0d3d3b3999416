//! Sets up what a pass runs in: its temporary folder, its shims, its hook and its sandbox.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use tempfile::TempDir;

use super::environment::text;
use super::job::Job;
use super::keeper::{DONE_FILE, Orders};
use super::plan::Plan;
use crate::agents::programs;
use crate::confine::Confinement;
use crate::confine::agent_folder::AgentFolder;
use crate::shim::{Mode, folder};
use crate::system::{Machine, job_mark, paths};
use crate::{policy, undo};

pub struct Stage {
    pub guard: PathBuf,
    pub orders: Orders,
    /// The variables that every hook and shim of the job judges by.
    pub pinned: BTreeMap<String, String>,
    /// A job that repeats creates this when it is done.
    pub done_file: PathBuf,
    _temporary: TempDir,
}

impl Stage {
    pub fn new(job: &Job, plan: &Plan, machine: &Machine) -> anyhow::Result<Self> {
        let temporary = private_folder().context("cannot create the job's temporary folder")?;
        let scratch = paths::real(temporary.path());
        let done_file = scratch.join("done");
        let mut protected = job.protected_files();
        protected.extend(
            plan.agent_folder
                .iter()
                .flat_map(AgentFolder::settings_files),
        );

        let mut env = plan.env.clone();
        env.extend(plan.agent_folder.iter().flat_map(AgentFolder::variables));
        env.insert("TMPDIR".to_owned(), text(&scratch));
        env.insert(DONE_FILE.to_owned(), text(&done_file));
        env.insert(
            job_mark::PROTECTED_FILES.to_owned(),
            serde_json::to_string(&protected)?,
        );
        if let Some(name) = plan.temp_variable() {
            env.insert(name.to_owned(), text(&scratch));
        }

        if job.file.sandbox {
            env.insert(undo::IN_SANDBOX.to_owned(), "1".to_owned());
        }

        policy::Job::new(&job.custody.id, plan.grants.clone()).store(machine, &job.custody.id)?;
        let inside = Machine::with_env(env.clone());
        let mut mode = Mode::of(&inside);
        mode.project = Some(job.project.clone());
        // This also warms the cache, which cannot be written from inside the sandbox.
        let shims = folder::for_job(&job.custody.id, &mode, &inside)?;
        let path = folder::first_on_path(&shims, &inside)?
            .to_string_lossy()
            .into_owned();

        let guard = programs::stable_guard(machine)?;
        let pinned = mode.variables().clone();
        if let Some(folder) = &plan.agent_folder {
            folder.fill(machine)?;
        }
        plan.write_settings(&guard, &pinned, &path)?;

        let mut needs = plan.needs(job);
        needs.writable.push(scratch);
        let confinement = if job.file.sandbox {
            Some(Confinement::prepare(&needs, &inside)?)
        } else {
            None
        };
        let cwd = paths::real(&job.cwd);
        env.extend([("PATH".to_owned(), path), ("PWD".to_owned(), text(&cwd))]);
        let orders = Orders {
            argv: plan.argv.clone(),
            cwd,
            env,
            confinement,
            lock: job.custody.keeper_lock(),
            time_left: job.timeout,
        };
        Ok(Self {
            guard,
            orders,
            pinned,
            done_file,
            _temporary: temporary,
        })
    }
}

fn private_folder() -> std::io::Result<TempDir> {
    use std::os::unix::fs::PermissionsExt;
    tempfile::Builder::new()
        .prefix("guard-job-")
        .permissions(PermissionsExt::from_mode(0o700))
        .tempdir()
}
