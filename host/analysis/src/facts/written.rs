//! Whether a command would put a match of a pattern into a file.

use std::collections::HashSet;

use guard_base::model::{Analysis, Command, Content, Effect};
use regex::Regex;

use super::aim::read_text;

/// Noted on a write whose text has parts that cannot be known. The value is the text around them.
pub(crate) const WRITTEN_IN_PART: &str = "written-in-part";

/// What these print is made of their script and their input.
const REWRITERS: &[&str] = &["sed", "awk", "jq", "yq"];

/// What one command writes.
pub struct Written<'a> {
    command: &'a Command,
    /// The position of its first write whose text comes from a script, and the command that has the script.
    scripted: Option<(usize, &'a Command)>,
}

impl<'a> Written<'a> {
    pub fn by(analysis: &'a Analysis, position: usize) -> Self {
        let command = &analysis.commands[position];
        // A redirection or a `tee` is a command of its own, after the one whose output it saves.
        let rewriter = analysis.commands[..position]
            .last()
            .filter(|it| REWRITERS.contains(&it.main_name()));
        let mut effects = command.effects.iter().enumerate();
        let scripted = effects.find_map(|(index, effect)| match effect.content {
            Some(Content::Patched) => Some((index, command)),
            _ => effect
                .noted(WRITTEN_IN_PART)
                .and(rewriter)
                .map(|it| (index, it)),
        });
        Self { command, scripted }
    }

    /// Every text in which [`Written::first_match`] may find something.
    pub fn texts(&self) -> Vec<&'a str> {
        let mut texts = Vec::new();
        for effect in &self.command.effects {
            texts.extend(plain_text(effect));
            if let Some(Content::Edits(edits)) = &effect.content {
                texts.extend(edits.iter().map(|edit| edit.new.as_str()));
            }
        }
        if let Some((_, editor)) = self.scripted {
            texts.extend(scripts(editor));
        }
        texts
    }

    pub fn bytes(&self) -> usize {
        self.texts().into_iter().map(str::len).sum()
    }

    /// The position of the first effect that writes a match.
    /// An edit counts only for a match that it adds, so that one which is there can be taken out.
    pub fn first_match(&self, pattern: &Regex) -> Option<usize> {
        let mut effects = self.command.effects.iter();
        if let Some(index) = effects.position(|effect| spells_out_match(effect, pattern)) {
            return Some(index);
        }
        let (index, editor) = self.scripted?;
        if script_adds_match(editor, pattern) {
            Some(index)
        } else {
            None
        }
    }
}

fn spells_out_match(effect: &Effect, pattern: &Regex) -> bool {
    if let Some(Content::Edits(edits)) = &effect.content {
        return edits.iter().any(|edit| {
            !matches_in(&edit.new, pattern).is_subset(&matches_in(&edit.old, pattern))
        });
    }
    plain_text(effect).is_some_and(|text| pattern.is_match(text))
}

/// The script of a `sed -i` names both what it takes out and what it puts in. What its files hold already is the former.
fn script_adds_match(command: &Command, pattern: &Regex) -> bool {
    let mut added: HashSet<_> = scripts(command)
        .flat_map(|script| matches_in(script, pattern))
        .collect();
    for effect in &command.effects {
        if !added.is_empty()
            && let Some(text) = effect.file().and_then(|file| read_text(&file.path))
        {
            for held in pattern.find_iter(&text) {
                added.remove(held.as_str());
            }
        }
    }
    !added.is_empty()
}

fn matches_in<'a>(text: &'a str, pattern: &Regex) -> HashSet<&'a str> {
    pattern.find_iter(text).map(|it| it.as_str()).collect()
}

fn plain_text(effect: &Effect) -> Option<&str> {
    match &effect.content {
        Some(Content::Whole(text) | Content::Appended(text)) => Some(text),
        _ => effect.noted(WRITTEN_IN_PART),
    }
}

fn scripts(command: &Command) -> impl Iterator<Item = &str> {
    let args = command.args.iter().map(|arg| arg.text.as_str());
    args.chain(command.input.as_deref())
}
