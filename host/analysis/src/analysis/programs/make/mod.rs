//! GNU `make`, and the recipes that it runs.
//!
//! Like make, this first reads the makefiles (`reading`), and then brings each goal up to date (`goals`).
//! Where a condition cannot be decided, all that is done once more for each branch (`guesses`).

mod built_names;
mod expansion;
mod files;
mod generated;
mod goals;
mod guesses;
mod options;
mod products;
mod reading;
mod recipes;
mod rules;
mod variables;
mod words;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

pub use built_names::built_names;
use guard_base::model::Class;
use guesses::Guesses;
use makefile_lossless::{Makefile, MakefileVariant};
use options::Options;
use rules::Rules;
use variables::Variables;

use super::Handlers;
use crate::analysis::limits::cost;
use crate::analysis::run::Run;

pub const HANDLERS: Handlers = &[("make", make)];

/// What make looks for without `-f`, in order.
pub const FILE_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

const GNU: MakefileVariant = MakefileVariant::GNUMake;

/// How deeply variables, functions, includes and prerequisites may lie within each other.
const MAX_DEPTH: usize = 200;
/// The text that one make may read and expand.
const MAX_BYTES: usize = 48 << 20;

/// One reading of the makefiles, with one guess at the conditions that cannot be decided.
struct Make<'r, 'a, 'm> {
    run: &'r mut Run<'a, 'm>,
    options: &'r Options,
    memory: &'r mut Memory,
    variables: Variables,
    rules: Rules,
    guesses: Guesses,
    /// Each target that has been considered, and whether it was made.
    considered: HashMap<String, bool>,
    /// How often each kind of recipe has turned one file into another.
    compilations: HashMap<Option<usize>, usize>,
    missing_includes: Vec<String>,
    depth: usize,
    /// make has surely ended with an error, or is past a limit.
    has_stopped: bool,
}

/// What all readings share, so that nothing is parsed or walked twice.
#[derive(Default)]
struct Memory {
    parsed: HashMap<PathBuf, Makefile>,
    standard_input: String,
    /// What each `$(shell …)` has printed.
    outputs: HashMap<String, String>,
    /// For each line, by its environment and text: the first reading that has walked it, and whether it stops make.
    walked: HashMap<(recipes::Environment, String), (usize, bool)>,
    /// The files that the call has written before make starts.
    touched: HashSet<PathBuf>,
    bytes: usize,
}

fn make(run: &mut Run) {
    // Recipes start compilers and tests, whatever else can be seen in them.
    run.named(Class::Unknown, run.program);
    let args = run.arguments();
    if args.has("--version --help") {
        return;
    }
    let options = Options::of(run);
    for folder in args.values("--directory") {
        run.change_dir(folder);
    }
    if run.path(".").is_none() {
        return;
    }
    // make calls itself on conditions that the shell's walk does not see, so that is no fork bomb.
    run.walker.control.count_forks(1);
    let frame = format!("make {} in {}", run.args.join(" "), run.dir());
    if !run.walker.enter(&frame, &run.scope) {
        return;
    }
    let mut memory = Memory {
        touched: files::written_so_far(run),
        ..Memory::default()
    };
    if options.files.iter().any(|file| files::is_input(file)) {
        memory.standard_input = run.input().to_string();
    }
    run.scope.submitted = false;
    run.scope.followed = true;

    let (follows, secrets_loaded) = (run.scope.follows, run.scope.secrets_loaded);
    let mut next = Some(Guesses::default());
    while let Some(guesses) = next {
        run.scope.follows = follows;
        run.scope.secrets_loaded = secrets_loaded;
        let mut make = Make {
            run: &mut *run,
            options: &options,
            memory: &mut memory,
            variables: Variables::default(),
            rules: Rules::default(),
            guesses,
            considered: HashMap::new(),
            compilations: HashMap::new(),
            missing_includes: Vec::new(),
            depth: 0,
            has_stopped: false,
        };
        make.follow();
        // What only one branch has run has not surely run.
        let has_guessed = make.guesses.has_guessed();
        next = make.guesses.next_reading();
        if has_guessed {
            run.scope.follows = follows;
        }
    }
    run.walker.close_frame();
}

impl Make<'_, '_, '_> {
    fn follow(&mut self) {
        let options = self.options;
        let mut files: Vec<&str> = options.files.iter().map(String::as_str).collect();
        if files.is_empty() {
            files.extend(FILE_NAMES.iter().find(|name| self.run.exists(name)));
        }
        let mut goals = options.goals.clone();
        if let [file] = files[..]
            && let Some(own_goals) = self.goals_in_generated(file)
        {
            if own_goals.is_empty() {
                return;
            }
            goals = own_goals;
        }

        self.define_built_in_variables();
        for text in options.assignments.iter() {
            self.assign_from_command_line(text);
        }
        for text in &options.evaluated {
            self.read_text(text);
        }
        for file in files {
            self.read_file(file);
        }
        self.make_missing_includes();
        if goals.is_empty() {
            goals.push(self.value_of(".DEFAULT_GOAL").trim().to_owned());
        }
        for goal in &goals {
            self.update(goal);
        }
    }

    /// Counts work, and says whether to go on.
    fn spend(&mut self, bytes: usize) -> bool {
        let bytes = bytes + cost::NESTING;
        self.memory.bytes += bytes;
        if self.memory.bytes > MAX_BYTES {
            self.give_up("it expands to too much text");
        }
        self.has_stopped |= !self.run.walker.spend(0, bytes);
        !self.has_stopped
    }

    /// Every recursion passes through here.
    fn nest<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            self.give_up("its variables, includes or prerequisites nest too deeply");
        }
        if !self.spend(0) {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn give_up(&mut self, cause: &str) {
        if !self.has_stopped {
            self.run
                .cannot_check(&format!("all of a makefile: {cause}"));
        }
        self.has_stopped = true;
    }
}
