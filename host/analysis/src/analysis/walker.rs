//! What the walk through one call keeps, apart from the shell's own state.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use guard_base::catalogue::Catalogue;
use guard_base::model::{Analysis, Mark, Problem};
use guard_base::system::Machine;

use super::disk::Disk;
use super::limits;
use super::programs::git::EarlierSettings;
use super::scope::{Assumption, Dir, Outcome, Scope, Value, Variable};
use super::target::Origin;
use super::unknown::{self, ABRIDGED, Empty, Unknown, Unknowns};

pub struct Walker<'m> {
    pub machine: &'m Machine,
    pub catalogue: Catalogue<'m>,
    pub find_project: &'m dyn Fn() -> PathBuf,
    pub analysis: Analysis,
    pub unknowns: Unknowns,
    pub disk: Disk,
    /// How each expanded word was last spelled.
    pub origins: HashMap<String, Origin>,
    /// The unknown that stands for each unseen variable, so that a test of it holds for later uses.
    pub unseen: HashMap<(String, Empty), String>,
    /// What `git config` and its like have set earlier in the call.
    pub git_settings: EarlierSettings,
    /// Standard input and output of the command being walked.
    pub input: Rc<str>,
    pub output: String,
    /// Set while a command is walked a second time, with its unknown values empty.
    pub assuming: Option<Assumption>,
    pub jumps: Jumps,
    pub calls: Vec<Frame>,
    pub recursive_calls: usize,
    /// How often the walk has taken a branch that may not be taken.
    pub forks: usize,
    /// How many pipelines and background jobs the walk is inside.
    pub concurrency: usize,
    /// Inside a condition, where `set -e` does not apply.
    pub testing: bool,
    /// How many files the walk has taken code from.
    pub files_followed: usize,
    in_script: bool,
    /// Why a script on disk could not be followed to its end. No further one is followed after that.
    script_overrun: Option<Problem>,
    steps: usize,
    expanded_bytes: usize,
    depth: usize,
    exhausted: bool,
}

/// The states that have left the straight path, until the construct that they return to takes them.
#[derive(Default)]
pub struct Jumps {
    pub exited: Option<Scope>,
    pub returned: Outcome,
    pub continued: Option<Scope>,
    pub broke: Option<Scope>,
    /// Elsewhere the shell complains of `return`, `break` or `continue`, and carries on.
    pub in_function: bool,
    pub in_loop: bool,
}

/// A function or script that is being walked.
pub struct Frame {
    pub name: String,
    pub arguments: Value,
    pub forks: usize,
    pub concurrency: usize,
    /// What its `local` variables hide.
    pub hidden: BTreeMap<String, Option<Variable>>,
}

impl<'m> Walker<'m> {
    pub fn new(
        machine: &'m Machine,
        catalogue: Catalogue<'m>,
        find_project: &'m dyn Fn() -> PathBuf,
    ) -> Self {
        Self {
            machine,
            catalogue,
            find_project,
            analysis: Analysis::default(),
            unknowns: Unknowns::new(),
            disk: Disk::default(),
            origins: HashMap::new(),
            unseen: HashMap::new(),
            git_settings: EarlierSettings::default(),
            input: "".into(),
            output: String::new(),
            assuming: None,
            jumps: Jumps::default(),
            calls: Vec::new(),
            recursive_calls: 0,
            forks: 0,
            concurrency: 0,
            testing: false,
            files_followed: 0,
            in_script: false,
            script_overrun: None,
            steps: 0,
            expanded_bytes: 0,
            depth: 0,
            exhausted: false,
        }
    }

    pub fn report(&mut self, problem: Problem) {
        // Each kind has its own room, since syntax errors may be forgiven later.
        let is_alike = |other: &&Problem| mem::discriminant(*other) == mem::discriminant(&problem);
        let has_room = self.analysis.problems.iter().filter(is_alike).count() < 8;
        if !self.exhausted && has_room && !self.analysis.problems.contains(&problem) {
            self.analysis.problems.push(problem);
        }
    }

    /// Closes the frame that [`Self::enter`] has opened.
    pub fn close_frame(&mut self) {
        self.calls.pop();
    }

    /// Notes that the walk has taken code from a file.
    pub fn count_followed_file(&mut self) {
        self.files_followed += 1;
    }

    /// Ends the walk.
    pub fn give_up(&mut self, cause: String) {
        if !mem::replace(&mut self.exhausted, true) {
            self.analysis.problems.push(Problem::Limit(cause));
        }
    }

    /// Walks a script that was on disk before the call, and returns nothing if it is past a limit.
    /// The agent cannot split such a script, so that is an ask, and the walk goes on with the rest of the call.
    pub fn follow_script<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.in_script || self.exhausted {
            return Some(walk(self));
        }
        if let Some(problem) = self.script_overrun.clone() {
            self.report(problem);
            return None;
        }
        let (earlier, steps, expanded_bytes) = (
            self.analysis.problems.len(),
            self.steps,
            self.expanded_bytes,
        );
        self.in_script = true;
        let result = walk(self);
        self.in_script = false;

        let is_limit = |problem: &mut Problem| matches!(problem, Problem::Limit(_));
        let limits: Vec<_> = self
            .analysis
            .problems
            .extract_if(earlier.., is_limit)
            .collect();
        let Some(Problem::Limit(cause)) = limits.first() else {
            return Some(result);
        };
        let problem = Problem::Unreadable(format!("all of a script on disk: {cause}"));
        if mem::take(&mut self.exhausted) {
            (self.steps, self.expanded_bytes) = (steps, expanded_bytes);
            self.script_overrun = Some(problem.clone());
        }
        self.report(problem);
        None
    }

    /// Makes the call an ask if part of the text was left out, so that padding hides nothing.
    /// A script on disk is spared that, since it could as well be a program that guard cannot read at all.
    pub fn require_whole(&mut self, text: &str) {
        if text.contains(ABRIDGED) {
            self.report(Problem::Unreadable(
                "a value that is too long or has too many alternatives".to_owned(),
            ));
        }
    }

    /// Scripts such as `libtool` have more ways through them than could ever be walked.
    pub fn must_skim(&self, scope: &Scope) -> bool {
        (self.steps > limits::THOROUGH_STEPS || self.expanded_bytes > limits::THOROUGH_BYTES)
            && scope.is_from_disk()
    }

    /// Counts work, and says whether the walk may go on.
    pub fn spend(&mut self, steps: usize, bytes: usize) -> bool {
        self.steps += steps;
        self.expanded_bytes += bytes;
        if self.steps > limits::STEPS {
            self.give_up(format!("it would run over {} commands", limits::STEPS));
        } else if self.expanded_bytes > limits::EXPANDED_BYTES {
            self.give_up(format!(
                "it expands to over {} MiB of text",
                limits::EXPANDED_BYTES >> 20
            ));
        }
        !self.exhausted
    }

    /// Counts a command, and walks it.
    pub fn descend<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(1, 0);
        self.nest(walk)
    }

    /// Every recursion of the walk passes through here.
    pub fn nest<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == limits::DEPTH {
            self.give_up(format!(
                "its blocks, wrappers and scripts nest over {} deep",
                limits::DEPTH
            ));
        }
        if !self.spend(0, 64) {
            return T::default();
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    pub fn unknown(&mut self, unknown: Unknown) -> String {
        let character = self.unknowns.add(unknown);
        if character.is_none() {
            self.give_up("it has too many unknown values".to_owned());
        }
        character.map(String::from).unwrap_or_default()
    }

    /// An unknown value that was computed from the text.
    pub fn derived(&mut self, spelling: &str, empty: Empty, text: &str) -> String {
        let made_from = unknown::parts(text).collect();
        self.unknown(Unknown {
            made_from,
            ..Unknown::new(self.unknowns.show(spelling), empty)
        })
    }

    /// Marks whatever produced the text with where it goes.
    pub fn flow(&mut self, text: &str, mark: Mark) {
        if self.assuming.is_some() {
            return;
        }
        for source in self.unknowns.newly_flowing(text, mark) {
            if let Some(command) = self.analysis.commands.get_mut(source.command) {
                match source
                    .effect
                    .and_then(|effect| command.effects.get_mut(effect))
                {
                    Some(effect) => effect.marks |= mark,
                    None => command.marks |= mark,
                }
            }
        }
    }

    /// Walks something, and returns what it prints.
    pub fn capture<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (T, String) {
        let outer = mem::take(&mut self.output);
        let result = walk(self);
        (result, mem::replace(&mut self.output, outer))
    }

    /// Walks something with this text on its standard input.
    pub fn feed<T>(&mut self, input: &str, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(0, input.len());
        let outer = mem::replace(&mut self.input, input.into());
        let result = walk(self);
        self.input = outer;
        result
    }

    /// The state that covers both.
    pub fn join(&mut self, first: Option<Scope>, second: Option<Scope>) -> Option<Scope> {
        let (mut first, second) = match (first, second) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return first.or(second),
        };
        first.follows = self.latest_before_both(first.follows, second.follows);
        if self.must_skim(&first) {
            return Some(first);
        }
        let dirs = first.dirs.len();
        let work = first.absorb(second);
        self.spend(0, 16 * work);
        if first.dirs.len() > dirs.max(limits::DIRECTORIES) {
            self.thin_out(&mut first.dirs);
        }
        Some(first)
    }

    /// Keeps the directories that exist, and the likeliest: where the shell is if every `cd` failed, or none did.
    fn thin_out(&mut self, dirs: &mut Vec<Dir>) {
        let is_fiction = |dir: &mut Dir| !self.disk.is_folder(Path::new(&dir.path));
        if dirs.extract_if(3..dirs.len() - 3, is_fiction).count() > 0 {
            dirs.insert(
                3,
                Dir {
                    path: self.unknown(Unknown::new("$PWD", Empty::Never)),
                    assuming: None,
                },
            );
        }
        if dirs.len() > limits::ALTERNATIVES {
            dirs.splice(
                4..dirs.len() - 3,
                [Dir {
                    path: ABRIDGED.into(),
                    assuming: None,
                }],
            );
        }
    }

    pub fn join_outcomes(&mut self, first: Outcome, second: Outcome) -> Outcome {
        Outcome {
            ok: self.join(first.ok, second.ok),
            failed: self.join(first.failed, second.failed),
        }
    }

    /// The state after a command, however it ended.
    pub fn afterwards(&mut self, outcome: Outcome) -> Option<Scope> {
        self.join(outcome.ok, outcome.failed)
    }

    /// Gives up on a long way back, after which no command counts as sure to have run.
    fn latest_before_both(
        &self,
        mut first: Option<usize>,
        mut second: Option<usize>,
    ) -> Option<usize> {
        let mut steps = 0..limits::VALUES;
        while first != second {
            steps.next()?;
            let later = if first > second {
                &mut first
            } else {
                &mut second
            };
            *later = self.analysis.commands.get((*later)?)?.follows;
        }
        first
    }
}
