//! The lines of shell that an agent runs as its hooks.

use std::path::Path;

use anyhow::Context;

use crate::agents::profile::Profile;
use crate::agents::reply::BLOCKED;
use crate::agents::{Agent, Answer, Reply};

const NO_VERDICT: &str = "guard is missing or crashed, so this call is blocked. Try no other way: \
    ask your user to reinstall guard, then run guard init and guard doctor.";

pub(super) const SHARED: &str =
    "a hook in it runs other commands beside guard; take guard out of that line by hand";

/// Marks the line that runs after a call.
pub(crate) const AFTER_FLAG: &str = "--after";

/// The line in an agent's managed settings sets this, if nothing else tells that hook from the user's.
pub(crate) const MANAGED_VARIABLE: &str = "GUARD_MANAGED_HOOK";

/// Some agents hide a tool's output from the model when the hook after it fails.
const NEVER_FAIL: &str = " 2>/dev/null || true";

/// Runs guard at `program`, and blocks the call if guard cannot run, is killed or is an empty file.
pub fn write(agent: &Agent, program: &Path) -> anyhow::Result<String> {
    let program = as_text(program)?;
    Ok(format!(
        "{} hook {}{}{}",
        shlex::try_quote(program)?,
        agent.name,
        size_test(program)?,
        fallback(agent)
    ))
}

/// The same for the managed settings.
pub(super) fn write_managed(agent: &Agent, program: &Path) -> anyhow::Result<String> {
    let line = write(agent, program)?;
    // With an id the lines stay alike, since several agents then run only one of them.
    if Profile::named(agent.name).is_some_and(|profile| profile.sends_call_ids) {
        return Ok(line);
    }
    Ok(format!("{MANAGED_VARIABLE}=1 {line}"))
}

/// The line without what [`write_managed`] puts in front.
pub(crate) fn unmarked(line: &str) -> &str {
    let rest = line.strip_prefix(MANAGED_VARIABLE);
    rest.and_then(|rest| rest.strip_prefix("=1 "))
        .unwrap_or(line)
}

/// Runs guard at `program` after a call, and succeeds whatever becomes of guard.
pub(crate) fn write_after(agent: &Agent, program: &Path) -> anyhow::Result<String> {
    let program = shlex::try_quote(as_text(program)?)?;
    Ok(format!(
        "{program} hook {} {AFTER_FLAG}{NEVER_FAIL}",
        agent.name
    ))
}

/// Whether a line of guard's is one that runs after a call, and so judges nothing.
pub(crate) fn is_after(line: &str) -> bool {
    shlex::Shlex::new(line).any(|word| word.trim_end_matches(';') == AFTER_FLAG)
}

fn as_text(program: &Path) -> anyhow::Result<&str> {
    program
        .to_str()
        .context("the path of the guard binary is not UTF-8; install it elsewhere")
}

/// A copy onto a full disk leaves an empty file, which a shell runs as a script that succeeds.
fn size_test(program: &str) -> anyhow::Result<String> {
    Ok(format!(" && [ -s {} ]", shlex::try_quote(program)?))
}

fn fallback(agent: &Agent) -> String {
    match agent.failure(NO_VERDICT) {
        Reply::Json(denial) => format!(" || echo '{denial}'"),
        _ => format!(" || {{ [ $? = {BLOCKED} ] || echo '{NO_VERDICT}' >&2; exit {BLOCKED}; }}"),
    }
}

/// The line with today's fallback. Earlier releases denied in the dialect of this agent alone.
fn with_todays_fallback(agent: &Agent, line: &str) -> String {
    if let Reply::Json(denial) = (agent.reply)(Answer::Deny(NO_VERDICT))
        && !agent.heeds_exit_two
        && let Some(start) = line.strip_suffix(&format!(" || echo '{denial}'"))
    {
        return format!("{start}{}", fallback(agent));
    }
    line.to_owned()
}

/// Who made a line that runs guard's hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It is exactly what `guard init` writes for some path, to run before a call or after it.
    Standard,
    /// It is `guard hook AGENT`, or what an older guard wrote.
    Plain,
    /// The user put something in front, such as a variable, which must not be lost.
    Customised,
    /// It runs other commands of the user's too.
    Shared,
}

/// `None` for a line that does not run guard's hook for this agent.
pub fn recognise(agent: &Agent, line: &str) -> Option<Form> {
    let line = with_todays_fallback(agent, unmarked(line));
    let line = line.as_str();
    let words: Vec<_> = shlex::Shlex::new(line).collect();
    let program = Path::new(words.first()?);
    if write(agent, program).is_ok_and(|standard| standard == line)
        || write_after(agent, program).is_ok_and(|standard| standard == line)
    {
        return Some(Form::Standard);
    }
    let runs_hook = |call: &[String]| {
        Path::new(&call[0]).ends_with("guard")
            && call[1] == "hook"
            && call[2].trim_end_matches(';') == agent.name
    };
    let start = words.windows(3).position(runs_hook)?;
    let own = line
        .strip_suffix(&fallback(agent))
        .or(line.strip_suffix(" || exit 2"))
        .or(line.strip_suffix(NEVER_FAIL))
        .unwrap_or(line);
    let own = own
        .strip_suffix(&size_test(&words[start]).ok()?)
        .unwrap_or(own);
    // guard's own path may hold any character, so only the rest of the line is searched for operators.
    let own = own.replace(&*shlex::try_quote(&words[start]).ok()?, "");
    if own
        .trim_end()
        .trim_end_matches(';')
        .contains([';', '&', '|', '\n'])
    {
        Some(Form::Shared)
    } else if start == 0 {
        Some(Form::Plain)
    } else {
        Some(Form::Customised)
    }
}

/// A plugin's text, with this line in place of the plain `guard hook AGENT` that it has as a string.
pub(crate) fn into_plugin(agent: &Agent, plugin: &str, line: &str) -> String {
    let plain = format!("\"guard hook {}\"", agent.name);
    plugin.replacen(&plain, &serde_json::Value::from(line).to_string(), 1)
}

/// The hook line in a script or plugin.
pub fn in_script(agent: &Agent, text: &str) -> Option<String> {
    let in_javascript =
        |row: &str| serde_json::from_str(row.split_once(" = ")?.1.strip_suffix(';')?).ok();
    let mut rows = text
        .lines()
        .map(|row| in_javascript(row).unwrap_or_else(|| row.to_owned()));
    rows.find(|row| recognise(agent, row).is_some())
}
