//! `guard exec --sandbox`

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::audit::call_text;
use crate::confine::agent_folder::{self, AgentFolder};
use crate::confine::{self, Confinement, Needs};
use crate::model::Call;
use crate::shim::folder::digest;
use crate::system::text::printable;
use crate::system::{Machine, store};
use crate::{catalogue, policy, undo};

#[derive(clap::Args)]
#[group(skip)]
pub struct Sandbox {
    /// Have the kernel keep it from writing outside the project, and from reading your credentials
    /// (Linux only)
    #[arg(long)]
    sandbox: bool,
    /// Let the sandbox read and write this file or folder too
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    write: Vec<PathBuf>,
    /// Let the sandbox read this file or folder, though it holds credentials
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    read: Vec<PathBuf>,
}

type Variables = Vec<(String, String)>;

impl Sandbox {
    /// The sandbox if one is asked for, and the variables that lead the program to the folders it may write.
    /// This also saves the project.
    pub fn prepare(
        &self,
        argv: &[OsString],
        machine: &Machine,
    ) -> anyhow::Result<(Option<Confinement>, Variables)> {
        if !self.sandbox {
            return Ok((None, Vec::new()));
        }
        confine::ensure_available()?;
        let project = super::project(machine);
        let mut needs = Needs {
            project: &project,
            writable: existing(&self.write)?,
            readable: existing(&self.read)?,
        };
        Confinement::check(&needs, machine)?;

        // guard becomes the program, so nobody would be left to remove a fresh folder.
        let id = digest(project.as_os_str().as_bytes());
        let temporary = agent_folder::workspace(&id, machine).join("tmp");
        store::create_private_folder(&temporary)
            .with_context(|| format!("cannot create {}", temporary.display()))?;
        let folder = temporary.to_string_lossy().into_owned();
        let mut variables = vec![
            ("TMPDIR".to_owned(), folder.clone()),
            (undo::IN_SANDBOX.to_owned(), "1".to_owned()),
        ];
        // The program may be a script that starts any agent.
        for (_, entry) in catalogue::agents::all() {
            if let Some(name) = &entry.temp_variable {
                variables.push((name.clone(), folder.clone()));
            }
        }
        needs.writable.push(temporary);

        let agent = Path::new(&argv[0])
            .file_stem()
            .and_then(|name| catalogue::agents::named(name.to_str()?));
        if let Some(own) = agent.and_then(|agent| AgentFolder::new(agent, &id, machine)) {
            own.fill(machine)?;
            needs.writable.extend(own.writable());
            variables.extend(own.variables());
        }
        let confinement = Confinement::prepare(&needs, machine)?;
        if let Some(warning) = confinement.exposes_guard() {
            warn(&warning);
        }
        save(&project, agent.unwrap_or("exec"), argv, machine);
        Ok((Some(confinement), variables))
    }
}

/// Nothing inside the sandbox can reach the store. The next save or undo finds out what has changed since.
fn save(project: &Path, agent: &str, argv: &[OsString], machine: &Machine) {
    let text = call_text::whole(&Call::Argv(argv.to_vec()));
    let job = machine.var(policy::Job::VARIABLE);
    match undo::Run::save(project, agent, &text, job, machine) {
        Ok(saved) => {
            if let Some(shortfall) = saved.as_ref().and_then(undo::Run::shortfall) {
                warn(&shortfall);
            }
        }
        Err(cause) => warn(&format!(
            "the project was not saved, so this run cannot be undone: {cause:#}"
        )),
    }
}

fn warn(warning: &str) {
    eprintln!("guard: warning: {}", printable(warning, 1000));
}

fn existing(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    paths
        .iter()
        .map(|path| {
            path.canonicalize()
                .with_context(|| format!("cannot grant {}", path.display()))
        })
        .collect()
}
