//! The agents: reading their hook payloads, answering in their dialects, and wiring guard into their settings.
//!
//! All code that is special to one agent lies in the folder of its name. To add an agent, give it an
//! entry in `host/base/catalogue/agents.toml` and a folder like `windsurf`, and list it in `PROFILES`.

mod amp;
mod claude;
mod cline;
mod codex;
mod copilot;
mod crush;
mod cursor;
mod devin;
mod droid;
mod gemini;
mod goose;
mod opencode;
mod qwen;
mod vscode;
mod windsurf;

pub(crate) mod after;
mod agent;
pub(crate) mod dialog;
pub mod hook;
pub(crate) mod installation;
pub mod json;
mod locations;
pub mod message;
pub(crate) mod payload;
pub(crate) mod profile;
pub mod programs;
pub(crate) mod prompt;
mod reply;
mod sender;
pub(crate) mod switches;
pub(crate) mod transcript;
mod twice;
pub mod vouch;
pub mod wiring;

pub use agent::{Agent, Wiring};
pub use claude::hook::CLAUDE;
pub use cline::hook::CLINE;
pub use codex::hook::CODEX;
pub use copilot::hook::COPILOT;
pub use cursor::hook::CURSOR;
pub use devin::hook::DEVIN;
pub use gemini::hook::GEMINI;
pub use opencode::hook::OPENCODE;
pub use payload::Request;
pub use reply::{Answer, Reply};
pub use windsurf::hook::WINDSURF;

use self::profile::Profile;
use crate::model::patch;

/// The registry. Agents are listed, and their dialogs tried, in this order.
pub(crate) const PROFILES: &[&Profile] = &[
    &claude::PROFILE,
    &codex::PROFILE,
    &gemini::PROFILE,
    &copilot::PROFILE,
    &opencode::PROFILE,
    &cursor::PROFILE,
    &windsurf::PROFILE,
    &cline::PROFILE,
    &devin::PROFILE,
    &qwen::PROFILE,
    &droid::PROFILE,
    &crush::PROFILE,
    &goose::PROFILE,
    &amp::PROFILE,
];

/// The agent of each profile.
pub static ALL: [&Agent; PROFILES.len()] = {
    let mut agents = [PROFILES[0].agent; PROFILES.len()];
    let mut index = 0;
    while index < PROFILES.len() {
        agents[index] = PROFILES[index].agent;
        index += 1;
    }
    agents
};

impl Agent {
    pub fn named(name: &str) -> Option<&'static Self> {
        Some(Profile::named(name)?.agent)
    }
}

impl Profile {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROFILES
            .iter()
            .copied()
            .find(|profile| profile.agent.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue;
    use crate::system::Machine;

    #[test]
    fn the_catalogue_names_the_files_that_each_hook_is_wired_into() {
        let machine = Machine::with_env([("HOME".to_owned(), "/nonexistent".to_owned())].into());
        for agent in ALL {
            assert_eq!(agent.files(&machine), agent.catalogued_hook_files(&machine));
        }
        for (name, entry) in catalogue::agents::all() {
            assert_eq!(
                Agent::named(name).is_none(),
                entry.hook_files.is_empty(),
                "{name}"
            );
        }
    }

    #[test]
    fn an_agent_with_its_own_folder_has_the_files_and_the_variable_for_it() {
        for profile in PROFILES {
            let Some(own) = &profile.own_folder else {
                continue;
            };
            let entry = profile.agent.entry();
            assert!(entry.variable.is_some());
            assert_eq!(entry.hook_files.len(), 1);
            assert_eq!(
                entry.switch_files.len(),
                usize::from(own.switch_file.is_some())
            );
        }
    }
}
