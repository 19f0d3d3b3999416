//! Works out what a pass would run, and refuses a job that cannot be run safely. This changes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::job::Job;
use super::{environment, headless};
use crate::agents::profile::Start;
use crate::confine::agent_folder::AgentFolder;
use crate::confine::{Confinement, Needs};
use crate::policy::agent_binary::{self, Standing};
use crate::policy::{Grants, Policy};
use crate::system::search_path::is_executable;
use crate::system::{Machine, paths, store};
use crate::{catalogue, packs};

pub struct Plan {
    pub argv: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub agent: Option<&'static str>,
    pub agent_folder: Option<AgentFolder>,
    /// The file of an agent that takes its hook from a flag. The field was released under the name of the first.
    pub claude_settings: PathBuf,
    /// With real paths.
    pub grants: Grants,
    pub max_iterations: u32,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(job: &Job, machine: &Machine) -> anyhow::Result<Self> {
        refuse_tampering(job, machine)?;
        ensure!(
            job.cwd.is_dir(),
            "its cwd, {}, is not a folder",
            job.cwd.display()
        );
        let env = environment::of(job, machine);
        let inside = Machine::with_env(env.clone());
        let policy = Policy::load(&inside, &job.project, true);
        if let Some(fault) = policy.faults.first() {
            bail!("every call would be denied, since the config is broken: {fault}");
        }

        let mut argv = match job.file.agent {
            Some(agent) => headless::command(agent.into(), job)?,
            None => job.command(machine).unwrap_or_default(),
        };
        let program = locate(&argv[0], &inside)?;
        let agent = program
            .file_stem()
            .and_then(|name| catalogue::agents::named(name.to_str()?));
        argv[0] = environment::text(&program);
        let settings_file = job
            .custody
            .folder
            .join(format!("{}-settings.json", agent.unwrap_or("agent")));
        let headless = agent.and_then(headless::of);
        if let Some(headless) = headless {
            let flags = (headless.hook_flags)(&Start {
                argv: &argv,
                cwd: &job.cwd,
                settings_file: &settings_file,
            })?;
            argv.splice(1..1, flags);
        }

        let ignored = job
            .file
            .env
            .keys()
            .filter(|name| environment::is_reserved(&name.0, machine));
        let mut warnings: Vec<_> = ignored
            .map(|name| format!("env.{} is ignored, since the runner sets it", name.0))
            .collect();
        let mut agent_folder = None;
        if let Some(agent) = agent {
            warnings.extend(vet_agent(&program, &policy, machine)?);
            // Outside the sandbox, the folder serves only to give the hook to an agent with no flag for it.
            let takes_hook_from_folder =
                headless.is_some_and(|headless| headless.settings.is_none());
            if job.file.sandbox || takes_hook_from_folder {
                agent_folder = AgentFolder::new(agent, &job.custody.id, &inside);
            }
        }
        let asked = job.file.max_iterations.map_or(u32::MAX, u32::from);
        let max_iterations = if job.repeats() {
            asked.min(policy.hard_max_iterations.value)
        } else {
            1
        };
        let grants = grants(job, &policy, machine)?;
        let plan = Self {
            argv,
            env,
            agent,
            agent_folder,
            claude_settings: settings_file,
            grants,
            max_iterations,
            warnings,
        };
        if job.file.sandbox {
            Confinement::check(&plan.needs(job), machine)?;
        }
        Ok(plan)
    }

    /// The variable besides `TMPDIR` that must name the job's temporary folder.
    pub fn temp_variable(&self) -> Option<&'static str> {
        let (_, entry) = catalogue::agents::find(self.agent?)?;
        entry.temp_variable.as_deref()
    }

    /// Stores the settings that the command line names, if it names any.
    pub fn write_settings(
        &self,
        guard: &Path,
        pinned: &BTreeMap<String, String>,
        search_path: &str,
    ) -> anyhow::Result<()> {
        let Some(settings) = self.agent.and_then(|agent| headless::of(agent)?.settings) else {
            return Ok(());
        };
        let mut variables = pinned.clone();
        variables.insert("PATH".to_owned(), search_path.to_owned());
        let json = serde_json::to_vec_pretty(&settings(guard, &variables)?)?;
        Ok(store::write_atomically(
            &self.claude_settings,
            &json,
            0o600,
        )?)
    }

    pub fn needs<'a>(&self, job: &'a Job) -> Needs<'a> {
        let agents = self.agent_folder.iter().flat_map(AgentFolder::writable);
        let writable = self.grants.paths.iter().cloned().chain(agents).collect();
        Needs {
            project: &job.project,
            writable,
            readable: self.grants.read.clone(),
        }
    }
}

/// Only the job's author can grant.
fn refuse_tampering(job: &Job, machine: &Machine) -> anyhow::Result<()> {
    if let Some(path) = changed_by_job(job, machine) {
        bail!(
            "{} changed while the job was running, so the job may have done it; look it over, and `touch -h` it to accept it",
            path.display()
        );
    }
    Ok(())
}

/// A file that decides what the job may do, and that the job itself may have changed.
fn changed_by_job(job: &Job, machine: &Machine) -> Option<PathBuf> {
    if job.is_suspect {
        return Some(job.path.clone());
    }
    if !job.file.sandbox {
        return None;
    }
    let Grants { paths, read, .. } = job.grants(machine);
    for path in paths.iter().chain(&read).chain([&job.cwd]) {
        if job.custody.may_have_redirected(path) {
            return Some(path.clone());
        }
    }
    let program = job.ping_program()?;
    if job.custody.may_have_changed(program) {
        return Some(program.to_owned());
    }
    None
}

/// The job's own program is the operator's choice, so no shim stands in for it.
fn locate(name: &str, inside: &Machine) -> anyhow::Result<PathBuf> {
    let search_path = inside.var("PATH").unwrap_or_default();
    let program = agent_binary::locate(name, search_path, Path::new("/")).with_context(|| {
        format!("{name} is not on the PATH ({search_path}); give its full path, or set env.PATH")
    })?;
    ensure!(
        program.exists(),
        "there is no {}; relative paths start at the job file",
        program.display()
    );
    ensure!(
        is_executable(&program),
        "{} is not an executable file; run chmod +x on it",
        program.display()
    );
    Ok(program)
}

/// Gives a warning, or refuses.
fn vet_agent(binary: &Path, policy: &Policy, machine: &Machine) -> anyhow::Result<Option<String>> {
    let outside = format!(
        "{} lies outside the trusted folders; if it is yours, add its folder to security.trusted_cli_dirs",
        binary.display()
    );
    match agent_binary::standing(binary, policy, machine) {
        Standing::Trusted => Ok(None),
        Standing::Untrusted if !policy.strict.value => Ok(Some(outside)),
        Standing::Untrusted => bail!(outside),
        Standing::Unsafe => {
            bail!(
                "{} lies where anyone could have put it; install it in a trusted folder, such as ~/.local/bin",
                binary.display()
            )
        }
    }
}

fn grants(job: &Job, policy: &Policy, machine: &Machine) -> anyhow::Result<Grants> {
    let mut grants = job.grants(machine);
    for path in grants.paths.iter_mut().chain(&mut grants.read) {
        *path = paths::real(path);
        let is_narrow = !paths::real(&machine.home).starts_with(&*path);
        ensure!(
            is_narrow,
            "a grant of {} is too wide; name the folders that the job needs",
            path.display()
        );
        ensure!(
            !job.file.sandbox || path.exists(),
            "the sandbox can grant only what exists; create {}",
            path.display()
        );
    }
    if !grants.rules.is_empty()
        && let Some(cause) = grants.futile_rule(policy, &packs::rule_ids(machine)?)
    {
        bail!("grants.rules: {cause}");
    }
    Ok(grants)
}
