//! What the walk through one call keeps, apart from the shell's own state.

use std::collections::HashSet;
use std::mem;
use std::path::PathBuf;

use guard_base::catalogue::Catalogue;
use guard_base::model::{Analysis, Mark, Problem};
use guard_base::system::Machine;

use super::budget::Budget;
use super::control::Control;
use super::disk::Disk;
use super::limits::{self, cost};
use super::origins::Origins;
use super::programs::git::EarlierSettings;
use super::scope::Scope;
use super::streams::Streams;
use super::unknown::{self, ABRIDGED, Empty, Unknown, Unknowns};

pub struct Walker<'m> {
    pub machine: &'m Machine,
    pub catalogue: Catalogue<'m>,
    pub find_project: &'m dyn Fn() -> PathBuf,
    pub analysis: Analysis,
    pub unknowns: Unknowns,
    pub disk: Disk,
    pub origins: Origins,
    /// What `mktemp` has made in this call.
    pub temporaries: HashSet<PathBuf>,
    /// What `git config` and its like have set earlier in the call.
    pub git_settings: EarlierSettings,
    pub streams: Streams,
    pub control: Control,
    budget: Budget,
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
            origins: Origins::default(),
            temporaries: HashSet::new(),
            git_settings: EarlierSettings::default(),
            streams: Streams::default(),
            control: Control::default(),
            budget: Budget::default(),
        }
    }

    pub fn report(&mut self, problem: Problem) {
        // Each kind has its own room, since syntax errors may be forgiven later.
        let is_alike = |other: &&Problem| mem::discriminant(*other) == mem::discriminant(&problem);
        let has_room =
            self.analysis.problems.iter().filter(is_alike).count() < limits::PROBLEMS_OF_A_KIND;
        if !self.budget.is_exhausted() && has_room && !self.analysis.problems.contains(&problem) {
            self.analysis.problems.push(problem);
        }
    }

    /// Closes the frame that [`Self::enter`] has opened.
    pub fn close_frame(&mut self) {
        self.control.close_frame();
    }

    /// Notes that the walk has taken code from a file.
    pub fn count_followed_file(&mut self) {
        self.budget.count_followed_file();
    }

    pub fn files_followed(&self) -> usize {
        self.budget.files_followed()
    }

    /// Ends the walk.
    pub fn give_up(&mut self, cause: String) {
        if !self.budget.is_exhausted() {
            self.budget.exhaust();
            self.analysis.problems.push(Problem::Limit(cause));
        }
    }

    /// Walks a script that was on disk before the call, and returns nothing if it is past a limit.
    /// The agent cannot split such a script, so that is an ask, and the walk goes on with the rest of the call.
    pub fn follow_script<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.budget.is_in_script() || self.budget.is_exhausted() {
            return Some(walk(self));
        }
        if let Err(problem) = self.budget.start_script() {
            self.report(problem);
            return None;
        }
        let earlier = self.analysis.problems.len();
        let result = walk(self);

        let is_limit = |problem: &mut Problem| matches!(problem, Problem::Limit(_));
        let limits: Vec<_> = self
            .analysis
            .problems
            .extract_if(earlier.., is_limit)
            .collect();
        let Some(Problem::Limit(cause)) = limits.first() else {
            self.budget.end_script(None);
            return Some(result);
        };
        let problem = Problem::Unreadable(format!("all of a script on disk: {cause}"));
        self.budget.end_script(Some(&problem));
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

    /// Whether to follow only one value of each word.
    /// Scripts such as `libtool` have more ways through them than could ever be walked.
    pub fn must_skim(&self, scope: &Scope) -> bool {
        self.budget.is_running_low() && scope.is_from_disk()
    }

    /// Counts work, and says whether the walk may go on.
    pub fn spend(&mut self, steps: usize, bytes: usize) -> bool {
        if let Err(cause) = self.budget.spend(steps, bytes) {
            self.give_up(cause);
        }
        !self.budget.is_exhausted()
    }

    pub fn has_given_up(&self) -> bool {
        self.budget.is_exhausted()
    }

    /// Counts a command, and walks it.
    pub fn descend<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(1, 0);
        self.nest(walk)
    }

    /// Every recursion of the walk passes through here.
    pub fn nest<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.budget.is_at_greatest_depth() {
            self.give_up(format!(
                "its blocks, wrappers and scripts nest over {} deep",
                limits::DEPTH
            ));
        }
        if !self.spend(0, cost::NESTING) {
            return T::default();
        }
        self.budget.go_deeper();
        let result = walk(self);
        self.budget.come_back();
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
        if self.unknowns.assumption().is_some() {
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
        let outer = self.streams.replace_output(String::new());
        let result = walk(self);
        (result, self.streams.replace_output(outer))
    }

    /// Walks something with this text on its standard input.
    pub fn feed<T>(&mut self, input: &str, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(0, input.len());
        let outer = self.streams.replace_input(input.into());
        let result = walk(self);
        self.streams.replace_input(outer);
        result
    }
}
