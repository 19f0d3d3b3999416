//! What the disk and git say about a path. Nothing is looked up until someone asks, and looking runs no program.

mod advice;
pub mod aim;
mod answers;
mod disposable;
mod earlier;
pub mod git;
mod gravest;
mod inventory;
mod kinds;
mod names;
mod places;
pub mod secrets;
pub(crate) mod sql;
mod survey;
mod tally;
pub mod written;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use advice::Keeping;
pub use disposable::Disposable;
pub use earlier::{Files, notes};
use git::{Location, Repository};
use guard_base::model::{
    Analysis, Command, Effect, Extent, Fact, FileTarget, Invocation, Loss, Place, State, Target,
};
use guard_base::system::{Machine, store};
pub use inventory::Inventory;
use jiff::Timestamp;
pub use kinds::{is_disposable_by_name, is_irreplaceable, is_leftover, is_tool_file, looks_built};
use places::Places;
pub(crate) use places::top_level_folders;
use survey::Survey;
use tally::Reason;

/// How long one call may spend looking at the disk. The rest of its five seconds is for the packs.
const BUDGET: Duration = Duration::from_secs(3);

/// 2000-01-01T00:00:00Z
const EXAMPLE_SECOND: i64 = 946_684_800;

/// Paths that the user's config adds. The floor never sees them.
#[derive(Clone, Debug, Default)]
pub struct ExtraPaths {
    pub scratch: Vec<PathBuf>,
    pub protected: Vec<PathBuf>,
}

/// What destroying a target would lose.
#[derive(Clone, Debug)]
pub struct Stake {
    pub loss: Loss,
    /// Such as "changes to src/main.py and 2 more".
    pub description: String,
}

impl Stake {
    fn nothing() -> Self {
        Self {
            loss: Loss::Nothing,
            description: "nothing that would be missed".to_owned(),
        }
    }
}

/// What is at stake in one effect, and how to keep it.
#[derive(Clone)]
struct Assessment {
    stake: Stake,
    keeping: Keeping,
}

impl Assessment {
    fn nothing() -> Self {
        Self {
            stake: Stake::nothing(),
            keeping: Keeping::NothingToKeep,
        }
    }

    fn unknown(target: &Target) -> Self {
        let stake = Stake {
            loss: Loss::Unknown,
            description: format!("{target}, which guard could not check"),
        };
        Self {
            stake,
            keeping: Keeping::LeaveUnchecked,
        }
    }
}

/// The root of the repository that the agent was started in, or without one the nearest folder with a
/// `.guard`, or the starting folder itself.
/// A repository of dotfiles does not make the whole home a project.
pub fn project_root(invocation: &Invocation, machine: &Machine) -> PathBuf {
    let start = invocation.started_in.as_ref().unwrap_or(&invocation.cwd);
    let folders = || {
        start
            .ancestors()
            .take_while(|folder| *folder != machine.home)
    };
    if let Some(root) = folders().find(|folder| Location::is_root(folder)) {
        return root.to_owned();
    }
    let configured = folders().find(|folder| folder.join(".guard").symlink_metadata().is_ok());
    configured.unwrap_or(start).to_owned()
}

/// The facts of one call, each looked up at most once.
pub struct Facts {
    pub machine: Machine,
    pub project: PathBuf,
    extra: ExtraPaths,
    secret_names: Vec<String>,
    disposable_names: Vec<String>,
    aims: aim::Aims,
    /// The SQL that has been read, by the position of its command.
    statements: RefCell<HashMap<usize, Rc<[sql::Statement]>>>,
    places: OnceCell<Places>,
    /// The repository around each folder that has been asked about.
    repositories: RefCell<HashMap<PathBuf, Option<Rc<Repository>>>>,
    /// Whether each folder that has been asked about holds a training run.
    training_runs: RefCell<HashMap<PathBuf, bool>>,
    /// By the positions of the command and of its effect.
    stakes: RefCell<HashMap<(usize, usize), Assessment>>,
    time_left: Cell<Duration>,
    now: Timestamp,
}

impl Facts {
    pub fn new(machine: &Machine, project: PathBuf, extra: ExtraPaths) -> Self {
        Self {
            machine: machine.clone(),
            project,
            extra,
            secret_names: Vec::new(),
            disposable_names: Vec::new(),
            aims: aim::Aims::default(),
            statements: RefCell::default(),
            places: OnceCell::new(),
            repositories: RefCell::default(),
            training_runs: RefCell::default(),
            stakes: RefCell::default(),
            time_left: Cell::new(BUDGET),
            now: Timestamp::now(),
        }
    }

    /// Takes the call to be made at the start of the year 2000, so that an example gives the same result on any day.
    #[must_use]
    pub fn at_example_time(self) -> Self {
        Self {
            now: Timestamp::from_second(EXAMPLE_SECOND).unwrap_or_default(),
            ..self
        }
    }

    /// When the call is made.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Allows another length of time for looking at the disk.
    #[must_use]
    pub fn with_budget(self, budget: Duration) -> Self {
        Self {
            time_left: Cell::new(budget),
            ..self
        }
    }

    /// Counts files of these names as secrets too. A name may use `*`, and with a `/` it is the end of a path.
    #[must_use]
    pub fn with_secret_names(self, secret_names: Vec<String>) -> Self {
        Self {
            secret_names,
            ..self
        }
    }

    /// Counts folders of these names among those that only tools make. A name may use `*`.
    /// This makes losses smaller, so the names must come from trusted config.
    #[must_use]
    pub fn with_disposable_names(self, disposable_names: Vec<String>) -> Self {
        Self {
            disposable_names,
            ..self
        }
    }

    /// Whether a built-in or an added name marks this file as a secret.
    pub fn is_secret_file(&self, path: &Path) -> bool {
        secrets::is_secret_file(path) || secrets::is_added_secret(&self.secret_names, path)
    }

    pub fn place(&self, path: &Path) -> Place {
        self.places().locate(path).0
    }

    /// What destroying the effect's target would lose, given what ran earlier in the call.
    pub fn stake(&self, analysis: &Analysis, command: &Command, effect: &Effect) -> Stake {
        self.assess(analysis, command, effect).stake
    }

    fn assess(&self, analysis: &Analysis, command: &Command, effect: &Effect) -> Assessment {
        let key = analysis
            .commands
            .element_offset(command)
            .zip(command.effects.element_offset(effect));
        if let Some(key) = key
            && let Some(known) = self.stakes.borrow().get(&key)
        {
            return known.clone();
        }
        let assessment = match &effect.target {
            Target::File(file) => self.assess_file(analysis, command, effect, file),
            Target::RemoteFile { path, .. } if kinds::is_disposable_elsewhere(Path::new(path)) => {
                Assessment::nothing()
            }
            target => Assessment::unknown(target),
        };
        if let Some(key) = key {
            self.stakes.borrow_mut().insert(key, assessment.clone());
        }
        assessment
    }

    fn assess_file(
        &self,
        analysis: &Analysis,
        command: &Command,
        effect: &Effect,
        file: &FileTarget,
    ) -> Assessment {
        if let Extent::Unknown(spelling) = &file.extent
            && kinds::is_tool_folder(spelling)
        {
            return Assessment::nothing();
        }
        let tally = self.survey(|mut survey| {
            survey.effect(analysis, command, effect, file);
            survey.tally
        });
        let stake = tally.stake(self.places());
        if matches!(file.extent, Extent::Unknown(_)) && stake.loss != Loss::Nothing {
            return Assessment::unknown(&effect.target);
        }
        Assessment {
            stake,
            keeping: tally.keeping,
        }
    }

    /// Why a file matters although git ignores it, if it does.
    fn why_irreplaceable(&self, path: &Path) -> Option<Reason> {
        if self.is_secret_file(path) {
            Some(Reason::Secret)
        } else if kinds::is_data(&names::name_of(path)) {
            Some(Reason::Data)
        } else {
            None
        }
    }

    fn state(&self, file: &FileTarget) -> State {
        let found = store::if_present(fs::symlink_metadata(&file.path));
        if matches!(found, Ok(None)) {
            return State::Missing;
        }
        if self.place(&file.path) == Place::Scratch {
            return State::Scratch;
        }
        match found {
            Ok(Some(found)) if !matches!(file.extent, Extent::Unknown(_)) => self
                .survey(|mut survey| survey.state(&file.path, found.is_dir()))
                .unwrap_or(State::Unknown),
            _ => State::Unknown,
        }
    }

    /// Looks at the disk, and takes the time from the call's budget.
    fn survey<'a, Answer>(&'a self, look: impl FnOnce(Survey<'a>) -> Answer) -> Answer {
        let deadline = Instant::now() + self.time_left.get();
        let answer = look(Survey::new(self, deadline));
        self.time_left
            .set(deadline.saturating_duration_since(Instant::now()));
        answer
    }

    fn places(&self) -> &Places {
        self.places
            .get_or_init(|| Places::new(&self.machine, &self.project, &self.extra))
    }

    fn repository_around(&self, path: &Path) -> Option<Rc<Repository>> {
        if let Some(known) = self.repositories.borrow().get(path) {
            return known.clone();
        }
        let found = match Location::at(path) {
            Some(location) => Some(Rc::new(Repository::new(location, &self.machine))),
            None => path
                .parent()
                .and_then(|parent| self.repository_around(parent)),
        };
        self.repositories
            .borrow_mut()
            .insert(path.to_owned(), found.clone());
        found
    }

    /// The repository of the folder that a git command works in.
    fn repository_used_by(&self, command: &Command) -> Option<Rc<Repository>> {
        let folder = command.noted(Fact::GitFolder, "").next()?;
        self.repository_of(command, Path::new(folder))
    }

    /// The repository that a git command works on at this path, which `--git-dir` may put anywhere.
    fn repository_of(&self, command: &Command, path: &Path) -> Option<Rc<Repository>> {
        let noted = |name| command.noted(name, "").next().map(PathBuf::from);
        let (Some(root), Some(git_dir)) = (noted(notes::WORK_TREE), noted(notes::GIT_DIR)) else {
            return self.repository_around(path);
        };
        Some(Rc::new(Repository::new(
            Location::new(root, git_dir),
            &self.machine,
        )))
    }
}
