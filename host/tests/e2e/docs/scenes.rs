//! What happens between a page's examples, from the file in `scenes` that has the page's name.

use std::fs;

use serde::Deserialize;

use super::markdown::{Page, root};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenes {
    scene: Vec<Scene>,
    not_run: Vec<NotRun>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scene {
    /// A command of a `console` block, or the start of a `text` block that quotes the last step's reply.
    before: String,
    steps: Vec<Step>,
}

/// A command of a `console` block that no test can run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NotRun {
    command: String,
    why: String,
}

/// Paths start at the project.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Writes a file. One that starts with `#!` can be run, and `../bin` is first on the PATH.
    Write { path: String, text: String },
    /// Writes the nearest `toml` block above to this path.
    Save(String),
    /// Runs guard with these arguments.
    Guard(String),
    /// The same as a person at a terminal, who answers yes.
    Person(String),
    /// Writes a transcript of Claude Code with these shell commands.
    Transcript(Vec<String>),
    /// Sends a shell command to an agent's hook. It is never run: the test removes what it `deletes`.
    Call {
        agent: String,
        command: String,
        #[serde(default)]
        deletes: Vec<String>,
    },
}

impl Scenes {
    pub fn of(page: &Page) -> Self {
        let name = page.name.trim_start_matches("docs/").replace('/', "-");
        let file = root().join("host/tests/e2e/docs/scenes").join(name);
        let file = file.with_extension("toml");
        if !file.exists() {
            return Self::default();
        }
        toml::from_str(&fs::read_to_string(&file).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    }

    /// Each scene is played once, at the first example that fits it.
    pub fn take_before_command(&mut self, command: &str) -> Option<Vec<Step>> {
        self.take(|before| before == command)
    }

    pub fn take_before_quote(&mut self, quote: &str) -> Option<Vec<Step>> {
        self.take(|before| quote.starts_with(before))
    }

    fn take(&mut self, fits: impl Fn(&str) -> bool) -> Option<Vec<Step>> {
        let place = self.scene.iter().position(|scene| fits(&scene.before))?;
        Some(self.scene.remove(place).steps)
    }

    /// The reason why this command is not run, if there is one.
    pub fn take_excuse(&mut self, command: &str) -> Option<String> {
        let place = self.not_run.iter().position(|it| it.command == command)?;
        Some(self.not_run.remove(place).why)
    }

    pub fn unused(&self) -> Vec<&str> {
        let scenes = self.scene.iter().map(|scene| scene.before.as_str());
        let excused = self.not_run.iter().map(|it| it.command.as_str());
        scenes.chain(excused).collect()
    }
}
