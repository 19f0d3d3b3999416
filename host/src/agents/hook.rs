//! One hook call, from payload to reply.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::Value;

use super::{Agent, Answer, Reply, Request, after, message, payload, vouch};
use crate::engine::consent::Consent;
use crate::model::{Call, Class, Decision, Finding, Verdict};
use crate::system::Machine;
use crate::{engine, failsafe};

/// Stands for the cause in the failsafe's reply, which is prepared before anything can go wrong.
const CAUSE: &str = "<cause>";

enum Event {
    Before(Box<Request>),
    /// The call has been judged, logged and charged already.
    After(Value),
}

/// Judges the call on standard input. Whatever happens, the agent gets a reply that it honours.
///
/// `shim_folders` gives the folders that the floor must protect, or `None` where shims have never been used.
pub fn serve(agent: &Agent, shim_folders: fn(&Machine) -> Option<Vec<PathBuf>>) -> ExitCode {
    let mut failsafe =
        failsafe::arm_with(agent.failure(&message::fault(CAUSE)).as_last_words(CAUSE));
    failsafe.refuse_on_termination();
    let mut machine = Machine::current();
    let reply = match receive(agent, &machine) {
        Ok(Event::After(payload)) => after::reply(agent, payload, &machine),
        Ok(Event::Before(request)) => {
            let folders = shim_folders(&machine);
            let has_shims = folders.is_some();
            machine.own_files.extend(folders.unwrap_or_default());
            decide(agent, *request, has_shims, &machine)
        }
        Err(error) => refuse(agent, &error, &machine),
    };
    failsafe.stop_clock();
    reply.send()
}

/// Understands a payload of this agent.
pub fn read(agent: &Agent, bytes: &[u8], machine: &Machine) -> anyhow::Result<Request> {
    understand(agent, payload::parse(bytes)?, machine)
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

fn receive(agent: &Agent, machine: &Machine) -> anyhow::Result<Event> {
    let bytes =
        failsafe::read_input(payload::MAX_BYTES).context("the payload could not be read")?;
    let payload = match payload::parse(&bytes) {
        Ok(payload) => payload,
        // The fault may lie in a tool's output, which guard does not need.
        Err(error) => after::parse(&bytes)
            .filter(|payload| after::is_event(agent, payload))
            .ok_or(error)?,
    };
    if after::is_event(agent, &payload) {
        return Ok(Event::After(payload));
    }
    Ok(Event::Before(Box::new(understand(
        agent, payload, machine,
    )?)))
}

fn refuse(agent: &Agent, error: &anyhow::Error, machine: &Machine) -> Reply {
    let cause = message::clean(&format!("{error:#}"));
    let finding = Finding::new(message::FAULT, Verdict::Deny, &cause, "Run `guard doctor`.");
    engine::record_failure(
        agent.name,
        &Decision::new(Class::Unknown, vec![finding]),
        machine,
    );
    agent.failure(&message::fault(&cause))
}

fn decide(agent: &Agent, request: Request, has_shims: bool, machine: &Machine) -> Reply {
    let Request {
        invocation, asking, ..
    } = request;
    // File and fetch tools start no program, so they leave the note of a command that is under way alone.
    let is_for_shims = has_shims && !matches!(invocation.call, Call::Files(_) | Call::Fetch(_));
    let text = match &invocation.call {
        Call::Shell(text) if is_for_shims => Some(text.clone()),
        _ => None,
    };
    let (decision, consent) =
        engine::decide_with_consent(invocation, machine, asking, Consent::default);
    if is_for_shims {
        vouch::note_hook_call(agent, text.as_deref(), consent, machine);
    }
    let message = message::explain(&decision);
    (agent.reply)(match decision.verdict() {
        Verdict::Allow => Answer::Allow,
        Verdict::Warn => Answer::Warn(&message),
        Verdict::Ask => Answer::Ask(&message),
        Verdict::Deny => Answer::Deny(&message),
    })
}
