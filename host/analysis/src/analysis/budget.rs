//! Counts the work of one walk against the limits.

use std::mem;

use guard_base::model::Problem;

use super::limits;

#[derive(Default)]
pub struct Budget {
    spent: Spent,
    depth: usize,
    exhausted: bool,
    /// What had been spent when the walk entered the script on disk that it is now in.
    before_script: Option<Spent>,
    /// Why a script on disk could not be followed to its end. No further one is followed after that.
    script_overrun: Option<Problem>,
    files_followed: usize,
}

#[derive(Clone, Copy, Default)]
struct Spent {
    steps: usize,
    bytes: usize,
}

impl Budget {
    /// Counts work. The error says which limit it has passed.
    pub fn spend(&mut self, steps: usize, bytes: usize) -> Result<(), String> {
        self.spent.steps += steps;
        self.spent.bytes += bytes;
        if self.spent.steps > limits::STEPS {
            return Err(format!("it would run over {} commands", limits::STEPS));
        }
        if self.spent.bytes > limits::EXPANDED_BYTES {
            let mebibytes = limits::EXPANDED_BYTES >> 20;
            return Err(format!("it expands to over {mebibytes} MiB of text"));
        }
        Ok(())
    }

    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    pub fn exhaust(&mut self) {
        self.exhausted = true;
    }

    /// Whether there is too little left to follow every value in a script on disk.
    pub fn is_running_low(&self) -> bool {
        self.spent.steps > limits::THOROUGH_STEPS || self.spent.bytes > limits::THOROUGH_BYTES
    }

    pub fn is_at_greatest_depth(&self) -> bool {
        self.depth == limits::DEPTH
    }

    pub fn go_deeper(&mut self) {
        self.depth += 1;
    }

    pub fn come_back(&mut self) {
        self.depth -= 1;
    }

    pub fn files_followed(&self) -> usize {
        self.files_followed
    }

    pub fn count_followed_file(&mut self) {
        self.files_followed += 1;
    }

    pub fn is_in_script(&self) -> bool {
        self.before_script.is_some()
    }

    /// Starts on a script on disk, unless an earlier one has used up the budget.
    pub fn start_script(&mut self) -> Result<(), Problem> {
        if let Some(problem) = &self.script_overrun {
            return Err(problem.clone());
        }
        self.before_script = Some(self.spent);
        Ok(())
    }

    /// If the script has used up the budget, its work is given back for the rest of the call.
    pub fn end_script(&mut self, overrun: Option<&Problem>) {
        if let Some(before) = self.before_script.take()
            && let Some(problem) = overrun
            && mem::take(&mut self.exhausted)
        {
            self.spent = before;
            self.script_overrun = Some(problem.clone());
        }
    }
}
