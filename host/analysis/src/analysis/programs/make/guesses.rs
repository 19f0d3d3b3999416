//! Conditions that depend on a value that cannot be known, such as `ifeq ($(shell uname -m),arm64)`.
//!
//! The first reading takes the first possible branch of each, the second reading the second, and so on.
//! So every branch is seen, though not every combination of branches.

use std::collections::HashSet;

/// Past this many branches of one conditional, only the last is taken.
const MAX_READINGS: usize = 8;

#[derive(Default)]
pub struct Guesses {
    reading: usize,
    /// The most branches that any conditional has offered.
    widest: usize,
    /// How many guessed branches the reading is inside.
    pub depth: usize,
    /// The variables that are assigned in a branch that was guessed not to be taken.
    pub passed_over: HashSet<String>,
}

impl Guesses {
    pub fn reading(&self) -> usize {
        self.reading
    }

    /// Which of so many possible branches this reading takes.
    pub fn choose(&mut self, branches: usize) -> usize {
        self.widest = self.widest.max(branches);
        let last = branches.saturating_sub(1);
        if self.reading + 1 == MAX_READINGS {
            last
        } else {
            self.reading.min(last)
        }
    }

    pub fn has_guessed(&self) -> bool {
        self.widest > 1
    }

    /// Nothing, once every branch has had its turn.
    pub fn next_reading(self) -> Option<Self> {
        let reading = self.reading + 1;
        if reading >= self.widest.min(MAX_READINGS) {
            return None;
        }
        Some(Self {
            reading,
            widest: self.widest,
            ..Self::default()
        })
    }
}
