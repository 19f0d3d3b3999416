//! The command lines that run an agent with nobody attending, and with guard's hook switched on.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{bail, ensure};
use serde_json::{Value, json};

use super::job::Job;
use super::job_file::AgentName;
use crate::agents::CLAUDE;
use crate::agents::wiring::settings::Settings;

/// Linux allows one argument 128 KiB.
const MAX_PROMPT_BYTES: usize = 100_000;

const HOW_TO_FINISH: &str = "You will be started again with this same prompt. Once the whole task is done, \
    and only then, say so by running: touch \"$GUARD_DONE_FILE\"";

/// Nobody is there to answer Claude Code's own questions, and its bypass mode is closed to root.
const CLAUDE_TOOLS: &str = "--allowedTools=Bash,Edit,Write,Read,NotebookEdit,WebFetch,WebSearch";

/// Each of these makes Claude Code skip hooks, or the settings that carry guard's.
const CLAUDE_BYPASSES: [&str; 3] = ["--bare", "--safe-mode", "--settings"];
const CLAUDE_SWITCHES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// The command line of a job that names an agent and a prompt.
pub fn command(agent: AgentName, job: &Job) -> anyhow::Result<Vec<String>> {
    let mut prompt = job.file.prompt.clone().unwrap_or_default();
    ensure!(
        prompt.len() <= MAX_PROMPT_BYTES,
        "the prompt is over {MAX_PROMPT_BYTES} bytes; have it name a file to read"
    );
    if job.repeats() {
        prompt = format!("{}\n\n{HOW_TO_FINISH}", prompt.trim_end());
    }
    let (flags, last): (&[&str], _) = match agent {
        AgentName::Claude => (
            &["-p", "--permission-mode=acceptEdits", CLAUDE_TOOLS],
            vec!["--".to_owned(), prompt],
        ),
        AgentName::Codex => (
            &[
                "exec",
                "--ephemeral",
                "--skip-git-repo-check",
                "--dangerously-bypass-approvals-and-sandbox",
            ],
            vec!["--".to_owned(), prompt],
        ),
        AgentName::Gemini => (
            &["--skip-trust", "--approval-mode=yolo"],
            vec![format!("--prompt={prompt}")],
        ),
    };
    let start = [agent.into()]
        .into_iter()
        .chain(flags.iter().copied())
        .map(str::to_owned);
    Ok(start
        .chain(job.file.agent_args.iter().cloned())
        .chain(last)
        .collect())
}

/// Adds the flags that outrank the user's and the project's settings.
pub fn insist_on_hook(
    agent: &str,
    argv: &mut Vec<String>,
    claude_settings: &Path,
    cwd: &Path,
) -> anyhow::Result<()> {
    let has = |flags: &[&str]| {
        let mut options = argv.iter().take_while(|word| *word != "--");
        options
            .find(|word| flags.contains(&word.split('=').next().unwrap_or_default()))
            .cloned()
    };
    let settings = claude_settings.to_string_lossy();
    let added: &[&str] = match agent {
        "claude" => match (has(&CLAUDE_BYPASSES), has(&["-p", "--print"])) {
            (Some(flag), _) => {
                bail!("{flag} would keep Claude Code from running guard's hook; remove it")
            }
            (None, Some(_)) => &["--settings", &settings, "--no-session-persistence"],
            (None, None) => &["--settings", &settings],
        },
        "codex" => &["--enable", "hooks"],
        "gemini" => return refuse_gemini_without_hooks(cwd),
        _ => &[],
    };
    argv.splice(1..1, added.iter().map(|&flag| flag.to_owned()));
    Ok(())
}

/// A project's settings outrank all that Gemini takes from a user.
fn refuse_gemini_without_hooks(cwd: &Path) -> anyhow::Result<()> {
    let file = cwd.join(".gemini/settings.json");
    let settings = Settings::parse(&std::fs::read_to_string(&file).unwrap_or_default())
        .map(|settings| settings.value());
    let config = &settings.unwrap_or_default()["hooksConfig"];
    let is_off =
        config["enabled"] == false || config["disabled"].to_string().contains(" hook gemini");
    ensure!(
        !is_off,
        "{} switches guard's hook off, and Gemini lets nothing overrule it; remove hooksConfig",
        file.display()
    );
    Ok(())
}

/// The generated settings. A project's own could otherwise switch hooks off, or change the variables.
pub fn claude_settings(
    guard: &Path,
    pinned: &BTreeMap<String, String>,
    path: &str,
) -> anyhow::Result<Value> {
    let mut settings = CLAUDE.hook_settings(guard)?.unwrap_or_default();
    settings["disableAllHooks"] = json!(false);
    settings["env"] = json!(pinned);
    settings["env"]["PATH"] = json!(path);
    for switch in CLAUDE_SWITCHES {
        settings["env"][switch] = json!("0");
    }
    Ok(settings)
}
