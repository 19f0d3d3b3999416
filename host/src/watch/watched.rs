//! What is remembered of one pane.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::claim::Claim;
use super::prompt::Prompt;
use super::tmux::Pane;

/// After a key, the pane gets no other for this long.
const HOLD: Duration = Duration::from_secs(5);

pub struct Watched {
    pub pane: Pane,
    /// The second in which its screen was last read, unless it has changed since.
    looked: Option<i64>,
    pub prompt: Option<Prompt>,
    /// When to deal with the prompt, unless that is done.
    due: Option<Instant>,
    held_until: Instant,
    /// What has been said of the prompt, so that nothing is said twice.
    said: Vec<&'static str>,
    pub claim: Option<Claim>,
    /// The hook's records whose prompts have been dealt with.
    pub settled: Vec<Timestamp>,
    /// The lines down to its last plain prompt that is over, and down to the present one.
    pub earlier_lines: Vec<String>,
    pub present_lines: Vec<String>,
}

impl Watched {
    pub fn new(pane: Pane) -> Self {
        Self {
            pane,
            looked: None,
            prompt: None,
            due: None,
            held_until: Instant::now(),
            said: Vec::new(),
            claim: None,
            settled: Vec::new(),
            earlier_lines: Vec::new(),
            present_lines: Vec::new(),
        }
    }

    pub fn update(&mut self, pane: Pane) {
        if pane.activity != self.pane.activity || pane.is_reachable != self.pane.is_reachable {
            self.looked = None;
        }
        self.pane = pane;
    }

    /// tmux notes output only to the second, so more may have come in the second of the last look.
    pub fn is_stale(&self) -> bool {
        self.pane.is_reachable
            && self
                .looked
                .is_none_or(|second| second <= self.pane.activity)
    }

    pub fn see(&mut self, prompt: Option<Prompt>, second: i64) {
        if prompt.as_ref().map(Prompt::identity) != self.prompt.as_ref().map(Prompt::identity) {
            if let Some(claim) = &self.claim {
                claim.note_cleared();
            }
            self.said.clear();
            self.due = if prompt.is_some() {
                Some(Instant::now())
            } else {
                None
            };
            if !self.present_lines.is_empty() {
                self.earlier_lines = std::mem::take(&mut self.present_lines);
            }
        }
        self.prompt = prompt;
        self.looked = Some(second);
    }

    pub fn is_due(&self, now: Instant) -> bool {
        self.pane.is_reachable && self.due.is_some_and(|due| due.max(self.held_until) <= now)
    }

    /// Whether this is the first time that this is said of the prompt.
    pub fn is_news(&mut self, topic: &'static str) -> bool {
        if self.said.contains(&topic) {
            return false;
        }
        self.said.push(topic);
        true
    }

    pub fn come_back_in(&mut self, wait: Duration) {
        self.due = Some(Instant::now() + wait);
    }

    pub fn look_again(&mut self) {
        self.looked = None;
    }

    pub fn leave(&mut self) {
        self.due = None;
    }

    pub fn hold(&mut self) {
        self.due = None;
        self.held_until = Instant::now() + HOLD;
    }
}
