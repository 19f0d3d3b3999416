//! What an agent's folder offers to the rest of guard, which then need not know the agent by name.
//!
//! [`Agent`] is public and cannot gain fields. So a new ability, such as reading a further kind of hook event,
//! becomes an optional field of [`Profile`].

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::Agent;
use super::dialog::Dialog;
use super::switches::Switches;
use super::transcript::ReadLine;
use super::wiring::change::Change;
use crate::system::Machine;

pub struct Profile {
    pub agent: &'static Agent,
    /// For the notice of lost work, if the agent tells a hook that a call has finished.
    pub after_tool: Option<AfterTool>,
    /// Its payloads tell a call from a later one with the same text.
    pub sends_call_ids: bool,
    /// For `guard init`, if the agent runs only the hooks that its user has trusted.
    pub trust: Option<Trust>,
    /// For `guard doctor`: looks for settings with which the agent would skip the hook.
    pub check_switches: fn(&mut Switches),
    /// For `guard init --undo` and `guard doctor`.
    pub earlier_scripts: &'static [EarlierScript],
    /// For `guard doctor`: the narrower matchers that earlier releases wrote.
    pub earlier_matchers: &'static [&'static str],
    /// For `guard watch`.
    pub dialog: Option<Dialog>,
    /// For `guard run`.
    pub headless: Option<Headless>,
    /// For jobs and the sandbox, if the agent can be moved to another folder.
    pub own_folder: Option<OwnFolder>,
    /// For `guard replay`.
    pub transcript: Option<ReadLine>,
}

impl Profile {
    pub(super) const fn hook_only(agent: &'static Agent) -> Self {
        Self {
            agent,
            after_tool: None,
            sends_call_ids: false,
            trust: None,
            check_switches: |_| {},
            earlier_scripts: &[],
            earlier_matchers: &[],
            dialog: None,
            headless: None,
            own_folder: None,
            transcript: None,
        }
    }
}

/// The event that follows a tool call. Its payload repeats the call, so [`Agent::read`] reads it too.
pub struct AfterTool {
    pub wiring: AfterWiring,
    /// Tells its payload from that of the event before a call.
    pub is_event: fn(payload: &Value) -> bool,
    /// The reply that shows a notice to the model and the person. `event` is the payload's `hook_event_name`.
    pub notice: fn(notice: &str, event: &Value) -> Value,
}

pub enum AfterWiring {
    /// Further entries for the agent's settings: the lists of hooks, by event.
    Hooks(fn(after_line: &str) -> Value),
    /// The agent's script sends both events.
    Script,
}

/// A script that an earlier release wrote, and that guard must still know for its own.
pub struct EarlierScript {
    pub text: fn(line: &str) -> String,
    /// What goes wrong until it is updated.
    pub fault: &'static str,
}

/// The further change that goes with a change to the hook's file.
pub struct Trust {
    pub on_connect: fn(&Change, is_asked_for: bool, &Machine) -> anyhow::Result<Option<Change>>,
    pub on_disconnect: fn(&Change, &Machine) -> Option<Change>,
    /// Whether the agent would run the after-tool entry in this hook file.
    pub covers_after_tool: fn(&Path, text: &str, &Machine) -> bool,
}

/// How to start an agent with nobody attending.
pub struct Headless {
    /// They follow the program's name.
    pub flags: &'static [&'static str],
    /// The last arguments, which hand over the prompt.
    pub prompt_args: fn(prompt: String) -> Vec<String>,
    /// The flags that keep the hook on whatever the settings say, or an error if none can.
    pub hook_flags: fn(&Start) -> anyhow::Result<Vec<String>>,
    /// What to store in [`Start::settings_file`], if the agent takes its hook from a file that a flag names.
    pub settings: Option<JobSettings>,
}

/// Takes guard's path, and the variables that the job's commands must have.
pub type JobSettings = fn(&Path, &BTreeMap<String, String>) -> anyhow::Result<Value>;

/// A start of the agent that is about to happen.
pub struct Start<'a> {
    pub argv: &'a [String],
    pub cwd: &'a Path,
    pub settings_file: &'a Path,
}

impl Start<'_> {
    /// The first of these flags on the command line, as it was typed.
    pub(super) fn flag_among(&self, flags: &[&str]) -> Option<&String> {
        let mut options = self.argv.iter().take_while(|word| *word != "--");
        options.find(|word| flags.contains(&word.split('=').next().unwrap_or_default()))
    }
}

/// How to make sure that hooks run under a copy of the user's settings.
pub struct OwnFolder {
    /// Changes the copy of the hook's file.
    pub switch_on: fn(settings: &mut Value),
    /// Gives the text of the copy of the agent's one file in the catalogue's `switch_files`.
    pub switch_file: Option<SwitchFile>,
}

pub type SwitchFile =
    fn(users_text: &str, hook_file: &Path, hook_text: &str) -> anyhow::Result<String>;
