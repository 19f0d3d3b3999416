//! The command lines that run an agent with nobody attending, and with guard's hook switched on.

use anyhow::{Context, ensure};
use serde::de::{Deserialize, Deserializer, Error as _};

use super::job::Job;
use crate::agents::PROFILES;

use crate::agents::profile::{Headless, Profile};

/// Linux allows one argument 128 KiB.
const MAX_PROMPT_BYTES: usize = 100_000;

const HOW_TO_FINISH: &str = "You will be started again with this same prompt. Once the whole task is done, \
    and only then, say so by running: touch \"$GUARD_DONE_FILE\"";

/// The name of an agent that guard can start from a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgentName(&'static str);

impl<'de> Deserialize<'de> for AgentName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = String::deserialize(deserializer)?;
        let mut known = Vec::new();
        for profile in PROFILES.iter().filter(|profile| profile.headless.is_some()) {
            let name = profile.agent.name;
            if name == written {
                return Ok(Self(name));
            }
            known.push(format!("`{name}`"));
        }
        Err(D::Error::custom(format!(
            "unknown variant `{written}`, expected one of {}",
            known.join(", ")
        )))
    }
}

impl From<AgentName> for &'static str {
    fn from(AgentName(name): AgentName) -> Self {
        name
    }
}

/// How this agent runs with nobody attending, if guard knows.
pub fn of(agent: &str) -> Option<&'static Headless> {
    Profile::named(agent)?.headless.as_ref()
}

/// The command line of a job that names an agent and a prompt.
pub fn command(agent: &str, job: &Job) -> anyhow::Result<Vec<String>> {
    let headless =
        of(agent).with_context(|| format!("guard cannot start {agent}; give the job a command"))?;
    let mut prompt = job.file.prompt.clone().unwrap_or_default();
    ensure!(
        prompt.len() <= MAX_PROMPT_BYTES,
        "the prompt is over {MAX_PROMPT_BYTES} bytes; have it name a file to read"
    );
    if job.repeats() {
        prompt = format!("{}\n\n{HOW_TO_FINISH}", prompt.trim_end());
    }
    let mut argv = vec![agent.to_owned()];
    argv.extend(headless.flags.iter().map(|&flag| flag.to_owned()));
    argv.extend(job.file.agent_args.iter().cloned());
    argv.extend((headless.prompt_args)(prompt));
    Ok(argv)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_can_name_only_an_agent_that_starts_unattended() {
        let read = |name: &str| serde_json::from_value::<AgentName>(name.into());
        assert_eq!(read("codex").unwrap(), AgentName("codex"));
        assert_eq!(
            read("cursor").unwrap_err().to_string(),
            "unknown variant `cursor`, expected one of `claude`, `codex`, `gemini`"
        );
    }
}
