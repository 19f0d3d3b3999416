//! A job with every default filled in and every path made absolute.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::custody::Custody;
use super::job_file::{self, Argv, JobFile, Span};
use crate::facts;
use crate::model::{Call, Invocation};
use crate::policy::{ConfigPath, Fault, Grants};
use crate::system::text::printable;
use crate::system::{Machine, paths};

const TIMEOUT: Duration = Duration::from_secs(30 * 60);
const IDLE_AFTER: Duration = Duration::from_secs(15 * 60);
const DAILY_CAP: u32 = 24;

#[derive(Debug)]
pub struct Job {
    pub name: String,
    /// The real path of its file.
    pub path: PathBuf,
    pub text: String,
    pub file: JobFile,
    /// The file changed while the job was running, so all of this is from the runner's copy.
    pub is_suspect: bool,
    pub custody: Custody,
    pub cwd: PathBuf,
    pub project: PathBuf,
    pub timeout: Duration,
    pub daily_cap: u32,
    pub idle_after: Duration,
    pub stop_file: PathBuf,
    pub disable_file: PathBuf,
    pub ownership_file: PathBuf,
    pub on_failure: Option<Vec<String>>,
}

impl Job {
    pub fn load(typed: &Path, machine: &Machine) -> anyhow::Result<Self> {
        let typed = paths::lexical(&std::path::absolute(typed)?);
        let real = paths::real(&typed);
        let text = job_file::read(&real)?;
        // A job could also have put a link where its file was.
        for path in [&typed, &real] {
            if let Some(copy) = Custody::of(path, machine).overruling_copy(&typed, &text) {
                return Ok(Self {
                    is_suspect: true,
                    ..Self::resolve(path, copy, machine)?
                });
            }
        }
        Ok(Self::resolve(&real, text, machine)?)
    }

    /// Enough of a job that does not load to tell its operator: from what can be read of it, or else from its last pass.
    pub fn salvage(typed: &Path, machine: &Machine) -> Option<Self> {
        let path = paths::real(&std::path::absolute(typed).ok()?);
        let custody = Custody::of(&path, machine);
        let mut texts = Vec::new();
        if let Ok(written) = job_file::read(&path)
            && !custody.may_have_changed(&path)
        {
            texts.extend(job_file::only_the_ping(&written));
        }
        texts.extend(custody.copy());
        texts
            .into_iter()
            .find_map(|text| Self::resolve(&path, text, machine).ok())
    }

    fn resolve(path: &Path, text: String, machine: &Machine) -> Result<Self, Fault> {
        let file = JobFile::parse(path, &text)?;
        let folder = folder_of(path);
        let path_or = |written: &Option<ConfigPath>, default: PathBuf| {
            written
                .as_ref()
                .map_or(default, |written| written.below(folder, machine))
        };
        let span_or = |written: Option<Span>, default| written.map_or(default, |written| written.0);
        let cwd = path_or(&file.cwd, folder.to_owned());
        let start = Invocation::new("run", "", Call::Fetch(Vec::new()), paths::real(&cwd));
        let project = facts::project_root(&start, machine);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            name: printable(file.name.as_deref().unwrap_or(&stem), 64),
            timeout: span_or(file.timeout, TIMEOUT),
            daily_cap: file.daily_cap.unwrap_or(DAILY_CAP),
            idle_after: span_or(file.idle_after, IDLE_AFTER),
            stop_file: path_or(&file.stop_file, path.with_extension("stop")),
            disable_file: path_or(
                &file.disable_file,
                machine.folders.config.join("jobs.disabled"),
            ),
            ownership_file: path_or(&file.ownership_file, project.join(".guard/owner")),
            on_failure: file
                .on_failure
                .as_ref()
                .map(|argv| anchored(argv, folder, machine)),
            custody: Custody::of(path, machine),
            path: path.to_owned(),
            is_suspect: false,
            cwd,
            project,
            text,
            file,
        })
    }

    /// The same job, at work in another checkout of its project.
    pub(super) fn moved_to(&self, root: &Path, machine: &Machine) -> anyhow::Result<Self> {
        let below = paths::real(&self.cwd)
            .strip_prefix(&self.project)?
            .to_owned();
        Ok(Self {
            cwd: root.join(below).components().collect(),
            project: root.to_owned(),
            ..Self::resolve(&self.path, self.text.clone(), machine)?
        })
    }

    /// Relative paths start here.
    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    pub fn command(&self, machine: &Machine) -> Option<Vec<String>> {
        self.file
            .command
            .as_ref()
            .map(|argv| anchored(argv, self.folder(), machine))
    }

    pub fn repeats(&self) -> bool {
        self.file
            .repeat
            .unwrap_or(self.file.max_iterations.is_some())
    }

    /// With their links still in the paths.
    pub fn grants(&self, machine: &Machine) -> Grants {
        let written = &self.file.grants;
        let absolute = |list: &[ConfigPath]| {
            list.iter()
                .map(|path| path.below(self.folder(), machine))
                .collect()
        };
        let (rules, hosts) = (written.rules.clone(), written.hosts.clone());
        Grants {
            rules,
            hosts,
            paths: absolute(&written.paths),
            read: absolute(&written.read),
        }
    }

    /// The program of `on_failure`, where the job names it by its path.
    pub fn ping_program(&self) -> Option<&Path> {
        self.on_failure
            .as_ref()?
            .first()
            .map(Path::new)
            .filter(|program| program.is_absolute())
    }

    /// What the floor keeps the job from changing, besides guard's own folders.
    pub fn protected_files(&self) -> Vec<PathBuf> {
        let switches = [
            &self.path,
            &self.stop_file,
            &self.disable_file,
            &self.ownership_file,
        ]
        .map(PathBuf::as_path);
        switches
            .into_iter()
            .chain(self.ping_program())
            .map(Path::to_owned)
            .collect()
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A program that is named by a relative path is found from the job file, like every other path.
fn anchored(Argv(argv): &Argv, folder: &Path, machine: &Machine) -> Vec<String> {
    let mut argv = argv.clone();
    if let Some(program) = argv.first_mut().filter(|program| program.contains('/')) {
        let path: PathBuf = folder
            .join(machine.expand_tilde(&*program))
            .components()
            .collect();
        *program = path.to_string_lossy().into_owned();
    }
    argv
}
