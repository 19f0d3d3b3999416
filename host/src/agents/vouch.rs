//! Notes what a person was asked about in each call, so that the shims below it do not ask the same again.
//!
//! A note names one live process and lies in guard's state folder. No variable can stand in for it.
//! A hook never learns the answer, but an agent runs a call only after a yes. So a shim has to make
//! sure that it is part of that very call, and not of one that came before or after it.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Agent;
use super::wiring::line::{self, Form};
use crate::engine::consent::{Consent, digest};
use crate::policy::Ledger;
use crate::system::Machine;
use crate::system::process::{self, Process};

const FOLDER: &str = "vouched-v1";
const LIFETIME: Duration = Duration::from_secs(60 * 60);
/// How many calls of one agent may be under way at once and still be recognised.
const MAX_CALLS: usize = 16;

/// One call of the process that a note names.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct NotedCall {
    /// A digest of the call's shell text.
    text: Option<String>,
    /// When the process that judged it started, as [`Process::started`] gives it.
    judge_started: String,
    /// No other command has been judged since.
    is_latest: bool,
    expires: Timestamp,
    consent: Consent,
}

/// Notes a call of the agent that runs this hook. Only the line that `guard init` writes counts:
/// an agent without a hook gains nothing by running `guard hook` as one of its commands.
pub(crate) fn note_hook_call(
    agent: &Agent,
    text: Option<&str>,
    consent: Consent,
    machine: &Machine,
) {
    let is_hook_line = |arg: &String| line::recognise(agent, arg) == Some(Form::Standard);
    let mut above = process::ancestors();
    if !above
        .next()
        .is_some_and(|shell| shell.argv.last().is_some_and(is_hook_line))
    {
        return;
    }
    // A shell prefix puts a second shell around the first.
    let mention = format!(" hook {} ", agent.name);
    let mentions_hook = |process: &Process| {
        process
            .argv
            .last()
            .is_some_and(|arg| arg.contains(&mention))
    };
    if let Some(caller) = above.find(|process| !mentions_hook(process)) {
        note(&caller, text, consent, machine);
    }
}

/// Notes what was settled for the program that this shim is about to become.
pub(crate) fn note_this_process(consent: Consent, machine: &Machine) {
    if let Some(this) = Process::with_id(std::process::id()) {
        note(&this, None, consent, machine);
    }
}

/// What was settled for the calls that this process is part of.
///
/// `unwrap` takes the agent's wrapper off the text that a shell was given.
pub(crate) fn consent_for_this_process(machine: &Machine, unwrap: fn(&str) -> String) -> Consent {
    let mut consent = Consent::default();
    let fresh: Vec<_> = notes(machine).filter(is_fresh).collect();
    if fresh.is_empty() {
        return consent;
    }
    let mut below = Vec::new();
    for process in Process::with_id(std::process::id())
        .into_iter()
        .chain(process::ancestors())
    {
        if fresh.contains(&file(&process, machine)) {
            // A note that cannot be read only means that the shim asks.
            for call in ledger(&process, machine).read().unwrap_or_default() {
                if call.expires > Timestamp::now() && call.has_started(&below, unwrap) {
                    consent.extend(call.consent);
                }
            }
        }
        below.push(process);
    }
    consent
}

impl NotedCall {
    /// Whether these processes, a shim and those above it up to the agent, run for this call.
    fn has_started(&self, processes: &[Process], unwrap: fn(&str) -> String) -> bool {
        if processes
            .iter()
            .any(|process| self.came_after(process) && !is_lasting_shell(process))
        {
            return false;
        }
        let mut last_args = processes.iter().filter_map(|process| process.argv.last());
        self.is_latest || last_args.any(|text| self.text == Some(digest(&unwrap(text))))
    }

    fn came_after(&self, process: &Process) -> bool {
        // Linux counts ticks since boot, which are more exact than the times made from them.
        if let (Ok(judge), Ok(other)) = (
            self.judge_started.parse::<u64>(),
            process.started.parse::<u64>(),
        ) {
            return judge > other;
        }
        let judge = Process {
            started: self.judge_started.clone(),
            ..process.clone()
        };
        judge
            .start_time()
            .zip(process.start_time())
            .is_none_or(|(judge, other)| judge > other)
    }
}

/// Some agents keep one shell open, and type each call into it.
fn is_lasting_shell(process: &Process) -> bool {
    let gives_text =
        |arg: &String| arg.starts_with('-') && !arg.starts_with("--") && arg.contains('c');
    process.program().is_none() && !process.argv.iter().any(gives_text)
}

fn note(process: &Process, text: Option<&str>, consent: Consent, machine: &Machine) {
    let file = file(process, machine);
    if !file.exists() {
        if consent.is_empty() {
            return;
        }
        for stale in notes(machine).filter(|note| !is_fresh(note)) {
            let _ = fs::remove_file(stale);
        }
    }
    let now = Timestamp::now();
    let text = text.map(digest);
    let judge_started = Process::with_id(std::process::id())
        .map(|this| this.started)
        .unwrap_or_default();
    let noted = ledger(process, machine).update(|calls| {
        calls.retain(|call| call.expires > now && call.text.is_some() && call.text != text);
        for call in calls.iter_mut() {
            call.is_latest = false;
        }
        if !consent.is_empty() {
            calls.drain(..calls.len().saturating_sub(MAX_CALLS - 1));
            calls.push(NotedCall {
                text,
                judge_started,
                is_latest: true,
                expires: now + LIFETIME,
                consent,
            });
        }
    });
    if noted.is_err() {
        // Left as it is, the note would take this call for the one before it.
        let _ = fs::remove_file(file);
    }
}

fn notes(machine: &Machine) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder(machine))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

fn is_fresh(note: &PathBuf) -> bool {
    fs::metadata(note)
        .and_then(|note| note.modified())
        .is_ok_and(|time| time.elapsed().unwrap_or_default() < LIFETIME)
}

pub fn folder(machine: &Machine) -> PathBuf {
    machine.folders.state.join(FOLDER)
}

fn name(process: &Process) -> String {
    format!("{FOLDER}/{}-{}.json", process.id, process.started)
}

fn file(process: &Process, machine: &Machine) -> PathBuf {
    machine.folders.state.join(name(process))
}

fn ledger(process: &Process, machine: &Machine) -> Ledger<NotedCall> {
    Ledger::new(machine, &name(process))
}

/// Notes a call of the agent that runs this hook, in which nobody was asked anything.
#[deprecated(note = "a hook notes each call itself, with what was asked")]
pub fn for_hook_caller(agent: &Agent, machine: &Machine) {
    note_hook_call(agent, None, Consent::default(), machine);
}

/// Notes that nobody was asked anything about this process.
#[deprecated(note = "a shim notes each call itself, with what was asked")]
pub fn for_this_process(machine: &Machine) {
    note_this_process(Consent::default(), machine);
}

/// Whether anything was settled for a call that this process is part of.
#[deprecated(note = "that something was settled does not mean that everything was")]
pub fn covers_this_process(machine: &Machine) -> bool {
    !consent_for_this_process(machine, str::to_owned).is_empty()
}
