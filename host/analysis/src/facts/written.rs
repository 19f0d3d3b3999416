//! Whether a command would put a match of a pattern into a file.

use std::collections::HashSet;

use guard_base::model::{Command, Content, Effect};
use regex::Regex;

use super::aim::read_text;

/// Noted on a write whose text has parts that cannot be known. The value is the text around them.
pub(crate) const WRITTEN_IN_PART: &str = "written-in-part";

/// What these print is made of their script and their input.
const REWRITERS: &[&str] = &["sed", "awk", "jq", "yq"];

/// Every text in which [`first_match`] may find something.
pub fn texts(command: &Command) -> Vec<&str> {
    let mut texts = Vec::new();
    for effect in &command.effects {
        texts.extend(plain_text(effect));
        if let Some(Content::Edits(edits)) = &effect.content {
            texts.extend(edits.iter().map(|edit| edit.new.as_str()));
        }
    }
    if edit_by_script(command).is_some() {
        texts.extend(scripts(command));
    }
    texts
}

/// The position of the first effect that writes a match.
/// An edit counts only for a match that it adds, so that one which is there can be taken out.
pub fn first_match(command: &Command, pattern: &Regex) -> Option<usize> {
    let mut effects = command.effects.iter();
    effects
        .position(|effect| spells_out_match(effect, pattern))
        .or_else(|| match_in_scripts(command, pattern))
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
fn match_in_scripts(command: &Command, pattern: &Regex) -> Option<usize> {
    let first = edit_by_script(command)?;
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
    if added.is_empty() { None } else { Some(first) }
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

/// The position of the first write whose text comes from the command's script.
fn edit_by_script(command: &Command) -> Option<usize> {
    command.effects.iter().position(|effect| {
        matches!(effect.content, Some(Content::Patched))
            || (effect.noted(WRITTEN_IN_PART).is_some() && REWRITERS.contains(&command.main_name()))
    })
}

fn scripts(command: &Command) -> impl Iterator<Item = &str> {
    let args = command.args.iter().map(|arg| arg.text.as_str());
    args.chain(command.input.as_deref())
}
