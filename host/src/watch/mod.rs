//! `guard watch`: answers agents' permission prompts in tmux.
//!
//! A `prompt` is read off a pane's screen, gets a `ruling`, and is then answered or left for a person.
//! `watcher` makes the rounds, `answer` deals with one prompt, and `report` tells of it.

mod answer;
mod child;
mod claim;
mod named;
mod occupants;
mod prompt;
mod report;
mod ruling;
mod tmux;
mod watched;
mod watcher;

use std::sync::mpsc::{self, RecvTimeoutError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

pub use self::report::Level;
pub use self::ruling::judge;
use self::watcher::Watcher;
use crate::policy::Policy;
use crate::system::Machine;

pub struct Settings {
    /// The config, with the command line's flags laid over it.
    pub policy: Policy,
    /// Panes to answer whatever they run.
    pub panes: Vec<String>,
    pub dry_run: bool,
    pub level: Level,
}

/// Watches until SIGINT or SIGTERM.
pub fn run(settings: &Settings, machine: &Machine) -> anyhow::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let (stop, stopped) = mpsc::channel();
    std::thread::spawn(move || stop.send(signals.forever().next()));

    let mut watcher = Watcher::new(settings, machine)?;
    while stopped.recv_timeout(watcher.make_round()) == Err(RecvTimeoutError::Timeout) {}
    watcher.finish();
    Ok(())
}
