//! One command with all that surrounds it: its options, its folder and what ran before it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use guard_base::model::{Analysis, Command, Content, Mark};
use guard_base::system::paths;
use rules_sdk::{Args, Syntax};

use super::naming::Naming;
use super::{environment, files};
use crate::facts::Facts;

/// A command that has one of these words may choose the target of later ones.
const SWITCHING_WORDS: &[&str] = &[
    "config",
    "ctx",
    "ns",
    "cluster",
    "start",
    "update-kubeconfig",
    "get-credentials",
    "account",
    "workspace",
    "stack",
];

/// Only the latest so many of each kind of landmark are looked at, so that a long script stays quick.
const MOST_LANDMARKS: usize = 32;

/// The positions of the few commands that bear on later ones.
#[derive(Default)]
pub struct Landmarks {
    switches: Vec<usize>,
    loaders: Vec<usize>,
    writers: Vec<usize>,
}

impl Landmarks {
    fn of(analysis: &Analysis) -> Self {
        let mut landmarks = Self::default();
        for (position, command) in analysis.commands.iter().enumerate() {
            let mut words = command.args.iter().map(|word| word.text.as_str());
            if matches!(command.main_name(), "kubectx" | "kubens")
                || words.any(|word| SWITCHING_WORDS.contains(&word))
            {
                landmarks.switches.push(position);
            }
            if environment::may_load(command) {
                landmarks.loaders.push(position);
            }
            if command.effects.iter().any(|it| it.content.is_some()) {
                landmarks.writers.push(position);
            }
        }
        landmarks
    }
}

/// A value that an earlier command has chosen, such as a context.
pub struct Choice {
    pub value: String,
    /// Otherwise that command may have been skipped, and the older choice may still hold.
    pub is_sure: bool,
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub facts: &'a Facts,
    pub analysis: &'a Analysis,
    pub command: &'a Command,
    pub position: usize,
}

impl<'a> Setting<'a> {
    pub fn new(facts: &'a Facts, analysis: &'a Analysis, position: usize) -> Self {
        Self {
            facts,
            analysis,
            command: &analysis.commands[position],
            position,
        }
    }

    pub fn at(&self, position: usize) -> Self {
        Self::new(self.facts, self.analysis, position)
    }

    pub fn naming(&self) -> &'a Naming {
        &self.facts.aims.naming
    }

    pub fn program(&self) -> &'a str {
        self.command.main_name()
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.command.args.iter().map(|word| word.text.as_str())
    }

    pub fn args(&self) -> Args<'a> {
        Syntax::exact("").tolerant().parse(&self.command.args)
    }

    /// The last value of these options, which stand apart by spaces.
    pub fn option(&self, options: &str) -> Option<String> {
        let value = self.args().value(options)?;
        if value.is_empty() || value.starts_with('-') {
            return None;
        }
        Some(self.expand(value))
    }

    /// The first operand after a path of subcommands, which may stand anywhere.
    pub fn operand_after(&self, path: &[&str]) -> Option<String> {
        let args = self.args();
        let operands = args.operands();
        let start = operands.windows(path.len()).position(|it| it == path)?;
        Some(self.expand(operands.get(start + path.len())?))
    }

    pub fn has_word(&self, wanted: &str) -> bool {
        self.words().any(|word| word == wanted)
    }

    /// The command on this machine that has started this remote one.
    pub fn launcher(&self) -> Option<Self> {
        let earlier = &self.analysis.commands[..self.position];
        let position = earlier.iter().rposition(|it| !it.marks.has(Mark::Remote))?;
        Some(self.at(position))
    }

    /// What the latest command that chooses such a thing has chosen.
    pub fn chosen(&self, choose: impl Fn(&Self) -> Option<String>) -> Option<Choice> {
        for earlier in self.before(&self.landmarks().switches) {
            if earlier.command.marks.has(Mark::Remote) == self.command.marks.has(Mark::Remote)
                && let Some(value) = choose(&earlier)
            {
                let mut before = self.analysis.surely_before(self.command);
                let is_sure = before.any(|it| std::ptr::eq(it, earlier.command));
                return Some(Choice { value, is_sure });
            }
        }
        None
    }

    /// The values that may hold: the chosen one, and the stored one unless that is surely replaced.
    pub fn candidates(
        choice: Option<Choice>,
        stored: impl FnOnce() -> Option<String>,
    ) -> Vec<String> {
        match choice {
            Some(Choice { value, is_sure }) if is_sure => vec![value],
            Some(Choice { value, .. }) => vec![value, stored().unwrap_or_default()],
            None => Vec::from_iter(stored()),
        }
    }

    /// The earlier commands that may have put variables into the environment, latest first.
    pub fn loaders(&self) -> Vec<Self> {
        self.before(&self.landmarks().loaders)
    }

    fn before(&self, positions: &[usize]) -> Vec<Self> {
        let earlier = &positions[..positions.partition_point(|it| *it < self.position)];
        let latest = earlier.iter().rev().take(MOST_LANDMARKS);
        latest.map(|position| self.at(*position)).collect()
    }

    fn landmarks(&self) -> &'a Landmarks {
        let landmarks = &self.facts.aims.landmarks;
        landmarks.get_or_init(|| Landmarks::of(self.analysis))
    }

    /// Where a word leads, if the command runs on this machine.
    pub fn path(&self, word: &str) -> Option<PathBuf> {
        let path = self.facts.machine.expand_tilde(word);
        match &self.command.cwd {
            Some(folder) => Some(folder.join(path)),
            None if path.is_absolute() && !self.command.marks.has(Mark::Remote) => Some(path),
            None => None,
        }
    }

    pub fn read(&self, word: &str) -> Option<Rc<str>> {
        self.text_of(&self.path(word)?)
    }

    /// A file's text as the command would find it, after a `cp .env.production .env` too.
    pub fn text_of(&self, path: &Path) -> Option<Rc<str>> {
        let is_this_file = |written: &Path| {
            written.file_name() == path.file_name() && written == paths::real(path)
        };
        for writer in self.before(&self.landmarks().writers) {
            for effect in &writer.command.effects {
                if !effect.file().is_some_and(|file| is_this_file(&file.path)) {
                    continue;
                }
                match &effect.content {
                    Some(Content::Whole(text)) => return Some(Rc::from(&**text)),
                    Some(Content::Appended(text)) => {
                        let old = writer.text_of(path).unwrap_or_default();
                        return Some(format!("{old}\n{text}").into());
                    }
                    Some(Content::CopiedFrom(source) | Content::MovedFrom(source)) => {
                        return writer.text_of(source);
                    }
                    _ => {}
                }
            }
        }
        self.text_on_disk(path)
    }

    fn text_on_disk(&self, path: &Path) -> Option<Rc<str>> {
        let mut texts = self.facts.aims.texts.borrow_mut();
        let text = texts.entry(path.to_owned());
        text.or_insert_with(|| files::read_text(path).map(Rc::from))
            .clone()
    }
}
