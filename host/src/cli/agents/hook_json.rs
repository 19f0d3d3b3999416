//! `guard hook json`: the hook for any framework. It answers as `guard check --json` does.

use std::io::{self, Write};
use std::process::ExitCode;

use nix::libc::STDERR_FILENO;
use serde_json::{Value, json};

use crate::agents::json::{NAME, Payload};
use crate::agents::{Reply, message};
use crate::cli::ERROR;
use crate::cli::check::{decision_as_json, exit_code};
use crate::cli::json::write_json;
use crate::failsafe::{self, LastWords};
use crate::model::{Class, Decision, Finding, Verdict};
use crate::shim::folder;
use crate::system::Machine;
use crate::{engine, undo};

/// Stands for the cause in the failsafe's reply, which is prepared before anything can go wrong.
const CAUSE: &str = "<cause>";

const AFTER_FAULT: &str = "guard: could not tell what this call changed, because ";

/// Judges the call on standard input. Whatever goes wrong, it prints a denial.
pub fn before_call() -> ExitCode {
    let crash = fault(
        CAUSE,
        "Send it once more, smaller or simpler. If that fails too, run `guard doctor`.",
    );
    let mut failsafe = failsafe::arm_with(LastWords {
        exit_code: ERROR,
        ..Reply::Json(decision_as_json(&crash)).as_last_words(CAUSE)
    });
    failsafe.refuse_on_termination();
    let mut machine = Machine::current();
    let shim_folders = folder::chosen(&machine).unwrap_or_default();
    machine.own_files.extend(shim_folders);

    let (report, code) = decide(&machine).unwrap_or_else(|error| refuse(&error, &machine));
    failsafe.stop_clock();
    send(&report, code)
}

/// Reports unsaved work that the finished call on standard input destroyed.
pub fn after_call() -> ExitCode {
    let mut failsafe = failsafe::arm_with(LastWords {
        stream: STDERR_FILENO,
        before: AFTER_FAULT.to_owned(),
        after: ".\n".to_owned(),
        exit_code: ERROR,
    });
    failsafe.refuse_on_termination();
    let machine = Machine::current();
    match Payload::receive().and_then(|payload| payload.into_request(&machine)) {
        Ok(request) => {
            let notice = undo::after_call(&request.invocation, &machine);
            failsafe.stop_clock();
            send(&json!({"notice": notice}), ExitCode::SUCCESS)
        }
        Err(error) => {
            let cause = message::clean(&format!("{error:#}"));
            let _ = writeln!(io::stderr(), "{AFTER_FAULT}{cause}.");
            ExitCode::from(ERROR)
        }
    }
}

fn decide(machine: &Machine) -> anyhow::Result<(Value, ExitCode)> {
    let mut payload = Payload::receive()?;
    let call_id = payload.call_id.take();
    let request = payload.into_request(machine)?;
    let decision = engine::decide_with_id(
        request.invocation,
        machine,
        request.asking,
        call_id.as_deref(),
    );

    let mut report = decision_as_json(&decision);
    if let Some(code) = &decision.approval_code {
        report["approval_code"] = json!(code);
    }
    if let Some(id) = call_id {
        report["call_id"] = json!(id);
    }
    Ok((report, exit_code(decision.verdict())))
}

fn refuse(error: &anyhow::Error, machine: &Machine) -> (Value, ExitCode) {
    let decision = fault(
        &message::clean(&format!("{error:#}")),
        "Send one call in the form that guard's docs/frameworks.md describes.",
    );
    engine::record_failure(NAME, &decision, machine);
    (decision_as_json(&decision), ExitCode::from(ERROR))
}

fn fault(cause: &str, cure: &str) -> Decision {
    let reason = format!("could not be judged, because {cause}");
    let finding = Finding::new(message::FAULT, Verdict::Deny, reason, cure);
    Decision::new(Class::Unknown, vec![finding])
}

fn send(report: &Value, code: ExitCode) -> ExitCode {
    match write_json(&mut io::stdout(), report) {
        Ok(()) => code,
        Err(_) => ExitCode::from(ERROR),
    }
}
