use std::fmt;
use std::path::PathBuf;

use super::{Class, Effect, Fact, Mark, Marks};

/// What a call would do.
#[derive(Debug, Default)]
pub struct Analysis {
    /// In the order in which they would start. A wrapper stands before the command that it wraps.
    pub commands: Vec<Command>,
    /// Why the list may be incomplete.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// Text that a shell would be given does not parse.
    Syntax(String),
    /// The call is past one of guard's stated limits.
    Limit(String),
    /// Something that would run cannot be read.
    Unreadable(String),
}

/// One program run, or one use of a tool that is not a shell.
#[derive(Clone, Debug, Default)]
pub struct Command {
    /// The name without its folder, or `tool:file`, `tool:fetch`, `tool:mcp` or `tool:other`.
    /// Empty for a redirection that stands alone.
    pub program: String,
    /// The program as it was spelled, if that named a folder too.
    pub spelled_path: Option<String>,
    pub args: Vec<Word>,
    /// Absent where it cannot be known, or is not on this machine.
    pub cwd: Option<PathBuf>,
    /// Standard input, where it is known.
    pub input: Option<String>,
    pub effects: Vec<Effect>,
    pub marks: Marks,
    /// Name, key and value of each fact that the analysis noted, such as `("env", "CI", "1")`.
    pub facts: Vec<(&'static str, String, String)>,
    /// The position of the latest command that is sure to have run before this one.
    /// A command that saves work, such as a commit or a move, is named only if it is sure to have succeeded.
    pub follows: Option<usize>,
}

/// An expanded argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// A part that cannot be known keeps its spelling, such as `$DIR`.
    pub text: String,
    pub known: bool,
}

impl Analysis {
    /// The tool-effect class: the gravest among all effects.
    pub fn class(&self) -> Class {
        self.effects()
            .map(|(_, effect)| effect.class)
            .max()
            .unwrap_or(Class::Read)
    }

    pub fn effects(&self) -> impl Iterator<Item = (&Command, &Effect)> {
        self.commands
            .iter()
            .flat_map(|command| command.effects.iter().map(move |effect| (command, effect)))
    }

    /// The commands that are sure to have run before this one, latest first.
    pub fn surely_before<'a>(&'a self, command: &'a Command) -> impl Iterator<Item = &'a Command> {
        std::iter::successors(Some(command), |command| self.commands.get(command.follows?)).skip(1)
    }
}

impl Command {
    /// An effect's marks with those of its command. Where the command's output goes says nothing
    /// about a file that it reads: `wc .env` shows no secret.
    pub fn marks_of(&self, effect: &Effect) -> Marks {
        let is_flow = |mark: &Mark| matches!(mark, Mark::Shown | Mark::Saved | Mark::Uploaded);
        let inherited = self
            .marks
            .iter()
            .filter(|mark| effect.class != Class::Read || !is_flow(mark));
        inherited.fold(effect.marks, |marks, mark| marks | mark)
    }

    pub fn has_fact(&self, fact: Fact) -> bool {
        self.noted(fact, "").next().is_some()
    }

    /// The catalogue's name for the program, whichever of its names was typed.
    pub fn main_name(&self) -> &str {
        self.noted(Fact::MainName, "")
            .next()
            .unwrap_or(&self.program)
    }

    /// The values noted under a name and key. An empty key gives all of that name.
    pub fn noted<'a>(
        &'a self,
        name: impl AsRef<str> + 'a,
        key: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        let wanted = self
            .facts
            .iter()
            .filter(move |fact| fact.0 == name.as_ref() && (key.is_empty() || fact.1 == key));
        wanted.map(|(_, _, value)| value.as_str())
    }
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.program)?;
        for arg in &self.args {
            if arg.text.is_empty() || arg.text.contains(char::is_whitespace) {
                write!(formatter, " '{}'", arg.text)?;
            } else {
                write!(formatter, " {}", arg.text)?;
            }
        }
        Ok(())
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.text
    }
}
