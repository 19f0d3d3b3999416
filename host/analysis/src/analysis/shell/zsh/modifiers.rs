//! Modifiers such as `:h` and `:s/old/new/`, which follow a parameter or a glob's qualifiers.

use std::path::Path;

use guard_base::system::paths;

use crate::analysis::scope::Scope;
use crate::analysis::unknown::is_known;
use crate::analysis::walker::Walker;

pub enum Modifier {
    /// With the number after it, or zero.
    Letter(char, usize),
    Substitute {
        old: String,
        new: String,
        count: usize,
    },
}

/// The modifiers with which the text starts, and what follows them. Only within brackets do they take numbers.
pub fn parse(mut text: &str, is_enclosed: bool) -> (Vec<Modifier>, &str) {
    let mut modifiers = Vec::new();
    while let Some((modifier, rest)) = first(text, is_enclosed) {
        modifiers.push(modifier);
        text = rest;
    }
    (modifiers, text)
}

fn first(text: &str, is_enclosed: bool) -> Option<(Modifier, &str)> {
    let text = text.strip_prefix(':')?;
    if let Some(rest) = text.strip_prefix("gs").or(text.strip_prefix('s')) {
        let delimiter = rest.chars().next().filter(char::is_ascii_punctuation)?;
        let (old, rest) = rest[1..].split_once(delimiter)?;
        let open_end = if is_enclosed {
            rest.len()
        } else {
            rest.find(['"', ' ', '\n']).unwrap_or(rest.len())
        };
        let (new, rest) = match rest[..open_end].find(delimiter) {
            Some(end) => (&rest[..end], &rest[end + 1..]),
            None => rest.split_at(open_end),
        };
        let substitute = Modifier::Substitute {
            old: old.to_owned(),
            new: new.replace('&', old),
            count: if text.starts_with('g') { usize::MAX } else { 1 },
        };
        return Some((substitute, rest));
    }
    let letter = text
        .chars()
        .next()
        .filter(|c| "htreaAPulqQc".contains(*c))?;
    let mut rest = &text[1..];
    if is_enclosed {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    }
    let number = text[1..text.len() - rest.len()].parse().unwrap_or(0);
    Some((Modifier::Letter(letter, number), rest))
}

impl Walker<'_> {
    pub(super) fn modified(&mut self, text: &str, modifier: &Modifier, scope: &Scope) -> String {
        match modifier {
            Modifier::Substitute { old, new, count } => {
                let mut scope = scope.clone();
                let old = self.text(old, &mut scope).concat();
                let new = self.text(new, &mut scope).concat();
                if !self.spend(0, text.matches(&old).take(*count).count() * new.len()) {
                    return String::new();
                }
                self.computed(text, &scope, |text| Some(text.replacen(&old, &new, *count)))
            }
            Modifier::Letter(letter @ ('a' | 'A' | 'P'), _) => {
                // An unknown name still stands for the same file.
                let path = match self.local_path(text, scope) {
                    Ok(path) if is_known(&path) && !text.is_empty() => path,
                    _ => return text.to_owned(),
                };
                let path = match letter {
                    'a' => paths::lexical(Path::new(&path)),
                    'A' => self.disk.resolve(&paths::lexical(Path::new(&path)), true),
                    _ => self.disk.resolve(Path::new(&path), true),
                };
                path.to_string_lossy().into_owned()
            }
            Modifier::Letter('q' | 'Q' | 'c', _) => text.to_owned(),
            // The folder of `$dir/name` is `$dir`, whatever that is.
            Modifier::Letter(letter @ ('h' | 't' | 'r' | 'e'), 0)
                if text
                    .rsplit_once('/')
                    .is_some_and(|(_, name)| !name.is_empty() && is_known(name)) =>
            {
                part_of(text, *letter, 0)
            }
            Modifier::Letter(letter, number) => {
                self.computed(text, scope, |text| Some(part_of(text, *letter, *number)))
            }
        }
    }
}

fn part_of(text: &str, letter: char, number: usize) -> String {
    let trimmed = text.trim_end_matches('/');
    let extension = text
        .rsplit_once('.')
        .filter(|(_, extension)| !extension.contains('/'));
    let steps: Vec<_> = trimmed.split('/').collect();
    match letter {
        'u' => text.to_uppercase(),
        'l' => text.to_lowercase(),
        'r' => extension.map_or(text, |(root, _)| root).to_owned(),
        'e' => extension.map_or("", |(_, extension)| extension).to_owned(),
        't' => steps[steps.len().saturating_sub(number.max(1))..].join("/"),
        _ => {
            let kept = if number == 0 { steps.len() - 1 } else { number };
            let head = steps[..kept.min(steps.len())].join("/");
            match head.trim_end_matches('/') {
                "" if text.starts_with('/') => "/".to_owned(),
                "" => ".".to_owned(),
                head => head.to_owned(),
            }
        }
    }
}
