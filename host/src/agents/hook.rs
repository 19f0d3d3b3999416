//! One hook call, from payload to reply.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::Value;

use super::cline::turn::Turn;
use super::sender::Sender;
use super::twice::{self, Arrival};
use super::{Agent, Answer, Reply, Request, after, message, payload, prompt, vouch};
use crate::engine::consent::Consent;
use crate::engine::{Asking, Briefing};
use crate::model::{Call, Class, Decision, Finding, Invocation, Verdict};
use crate::system::Machine;
use crate::{engine, failsafe};

/// Stands for the cause in the failsafe's reply, which is prepared before anything can go wrong.
const CAUSE: &str = "<cause>";

/// Judges the call on standard input. Whatever happens, the agent gets a reply that it honours.
///
/// `shim_folders` gives the folders that the floor must protect, or `None` where shims have never been used.
pub fn serve(agent: &Agent, shim_folders: fn(&Machine) -> Option<Vec<PathBuf>>) -> ExitCode {
    let mut failsafe =
        failsafe::arm_with(agent.failure(&message::fault(CAUSE)).as_last_words(CAUSE));
    failsafe.refuse_on_termination();
    let mut machine = Machine::current();
    let reply = match receive(agent, &machine) {
        Ok(payload) => match Turn::of(agent, &payload, &machine) {
            Some(turn) => turn.reply(|| answer(agent, payload, shim_folders, &mut machine)),
            None => answer(agent, payload, shim_folders, &mut machine),
        },
        Err(error) => agent.failure(&record_fault(agent, &error, &machine)),
    };
    failsafe.stop_clock();
    reply.send()
}

/// Understands a payload of this agent.
pub fn read(agent: &Agent, bytes: &[u8], machine: &Machine) -> anyhow::Result<Request> {
    let payload = payload::parse(bytes)?;
    understand(Sender::of(agent, &payload, machine).agent, payload, machine)
}

pub(super) fn understand(
    agent: &Agent,
    payload: Value,
    machine: &Machine,
) -> anyhow::Result<Request> {
    let mut request = (agent.read)(payload, machine)?;
    agent.name.clone_into(&mut request.invocation.agent);
    Ok(request)
}

fn receive(agent: &Agent, machine: &Machine) -> anyhow::Result<Value> {
    let bytes =
        failsafe::read_input(payload::MAX_BYTES).context("the payload could not be read")?;
    payload::parse(&bytes).or_else(|error| {
        // The fault may lie in a tool's output, which guard does not need.
        after::parse(&bytes)
            .filter(|payload| after::is_event(Sender::of(agent, payload, machine), payload))
            .ok_or(error)
    })
}

fn answer(
    host: &Agent,
    payload: Value,
    shim_folders: fn(&Machine) -> Option<Vec<PathBuf>>,
    machine: &mut Machine,
) -> Reply {
    let sender = Sender::of(host, &payload, machine);
    if after::is_event(sender, &payload) {
        // The call has been judged, logged and charged already.
        return after::reply(sender, payload, machine);
    }
    let id = twice::id_of(&payload);
    match understand(sender.agent, payload, machine) {
        Ok(request) => {
            let folders = shim_folders(machine);
            let has_shims = folders.is_some();
            machine.own_files.extend(folders.unwrap_or_default());
            decide(sender, &id, request, has_shims, machine)
        }
        Err(error) => sender.failure(&record_fault(sender.agent, &error, machine)),
    }
}

/// Logs a refusal, and gives its message.
fn record_fault(agent: &Agent, error: &anyhow::Error, machine: &Machine) -> String {
    let cause = message::clean(&format!("{error:#}"));
    let finding = Finding::new(message::FAULT, Verdict::Deny, &cause, "Run `guard doctor`.");
    engine::record_failure(
        agent.name,
        &Decision::new(Class::Unknown, vec![finding]),
        machine,
    );
    message::fault(&cause)
}

fn decide(sender: Sender, id: &str, request: Request, has_shims: bool, machine: &Machine) -> Reply {
    let Request {
        invocation, asking, ..
    } = request;
    // File and fetch tools start no program, so they leave the note of a command that is under way alone.
    let is_for_shims = has_shims && !matches!(invocation.call, Call::Files(_) | Call::Fetch(_));
    let text = match &invocation.call {
        Call::Shell(text) if is_for_shims => Some(text.clone()),
        _ => None,
    };
    let (decision, consent, briefing) = decide_once(sender, id, invocation, asking, machine);
    if is_for_shims {
        vouch::note_hook_call(sender.host, text.as_deref(), consent, machine);
    }
    let message = message::for_model(&decision, &briefing);
    let (answer, for_person) = match decision.verdict() {
        Verdict::Allow => return sender.reply(Answer::Allow),
        Verdict::Warn => (Answer::Warn(&message), prompt::notice(&decision)),
        Verdict::Ask => (Answer::Ask(&message), prompt::question(&briefing)),
        Verdict::Deny => (Answer::Deny(&message), prompt::notice(&decision)),
    };
    sender.reply(answer).telling_person(&for_person)
}

/// Decides so that a call which comes through two hooks uses one approval, and is charged once.
/// Both judge it, since either may be switched off.
fn decide_once(
    sender: Sender,
    id: &str,
    invocation: Invocation,
    asking: Asking,
    machine: &Machine,
) -> (Decision, Consent, Briefing) {
    let (mut arrival, mut earlier) = (None, None);
    // The engine calls this only for an ask or a budget, so an ordinary call pays nothing.
    let settled = |invocation: &Invocation| {
        arrival = Arrival::of(sender, id, invocation, machine);
        let left = arrival.as_ref().and_then(Arrival::take);
        // Only a call that was let through leaves a note, so any ask in it was approved.
        earlier = left.map(Consent::approved);
        earlier.clone().unwrap_or_default()
    };
    let (decision, mut consent, briefing) =
        engine::decide_with_consent(invocation, machine, asking, settled);
    // An open question settles nothing: anybody can run a hook, and ignore what it asks.
    if matches!(decision.verdict(), Verdict::Allow | Verdict::Warn) {
        if let Some(earlier) = earlier {
            // This hook's note for the shims replaces that of the first.
            consent.extend(earlier);
        } else if let Some(arrival) = arrival {
            let _ = arrival.leave(&consent);
        }
    }
    (decision, consent, briefing)
}
