//! Pathname expansion.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use guard_base::model::{Extent, Pattern, Selection, Test};

use crate::analysis::limits::{self, cost};
use crate::analysis::scope::Scope;
use crate::analysis::unknown::{self, Empty, Listing, Shape, Unknown, is_known};
use crate::analysis::walker::Walker;

/// Outside quotes, a bracket can only be part of an extended pattern such as `!(keep)`.
pub const SPECIAL: [char; 4] = ['*', '?', '[', '('];

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if SPECIAL.contains(&character) || character == '\\' {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub fn unescape(pattern: &str) -> String {
    pattern
        .split("\\\\")
        .map(|part| part.replace('\\', ""))
        .collect::<Vec<_>>()
        .join("\\")
}

fn is_pattern(step: &str) -> bool {
    let mut characters = step.chars();
    while let Some(character) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if SPECIAL.contains(&character) {
            return true;
        }
    }
    false
}

/// A step of an extended pattern, split around its first group, as in `before!(inside)after`.
struct Group<'a> {
    before: &'a str,
    operator: &'a str,
    inside: &'a str,
    after: &'a str,
}

fn group(step: &str) -> Option<Group<'_>> {
    let open = step
        .match_indices('(')
        .map(|(at, _)| at)
        .find(|&at| step[..at].ends_with(['!', '@', '?', '*', '+']))?;
    let (inside, after) = step[open + 1..].rsplit_once(')')?;
    Some(Group {
        before: &step[..open - 1],
        operator: &step[open - 1..open],
        inside,
        after,
    })
}

/// The step with a star in place of its group.
fn widened(step: &str) -> String {
    match group(step) {
        Some(Group { before, after, .. }) => format!("{before}*{after}"),
        None => step.to_owned(),
    }
}

/// A name must fit one of the first patterns and none of the second. A group that repeats or nests takes any text.
fn plain_patterns(step: &str) -> (Vec<Pattern>, Vec<Pattern>) {
    let wide = vec![Pattern::new(&widened(step))];
    let Some(Group {
        before,
        operator,
        inside,
        after,
    }) = group(step).filter(|group| !group.inside.contains('('))
    else {
        return (wide, Vec::new());
    };
    let mut choices: Vec<_> = inside.split('|').collect();
    if operator == "?" {
        choices.push("");
    }
    let each = choices
        .iter()
        .map(|choice| Pattern::new(&format!("{before}{choice}{after}")))
        .collect();
    match operator {
        "!" => (wide, each),
        "@" | "?" => (each, Vec::new()),
        _ => (wide, Vec::new()),
    }
}

pub fn takes_every_name(pattern: &str) -> bool {
    let last = pattern
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(pattern);
    !last.is_empty()
        && ["*", "?*", "*?", "[!.]*", "[^.]*"].contains(&last.replace("**", "*").as_str())
}

impl Walker<'_> {
    /// The matches, sorted. Too many become one unknown word that stands for them all.
    pub(super) fn glob(&mut self, pattern: &str, scope: &Scope) -> Vec<String> {
        // The command `[` can only stand for itself, and scripts are full of it.
        if pattern == "[" {
            return Vec::new();
        }
        let steps: Vec<&str> = pattern.split('/').collect();
        let Some(first_open) = steps.iter().position(|step| is_pattern(step)) else {
            return Vec::new();
        };
        let prefix: String = steps[..first_open]
            .iter()
            .map(|step| unescape(step) + "/")
            .collect();
        let root = self
            .local_path(if prefix.is_empty() { "." } else { &prefix }, scope)
            .ok();
        let Some(root) = root.filter(|root| is_known(root) && is_known(pattern)) else {
            return Vec::new();
        };

        let steps = &steps[first_open..];
        let mut entries_left = limits::GLOB_ENTRIES_READ;
        let matches = search(
            Path::new(&root),
            steps,
            scope.options.dotglob,
            &mut entries_left,
        );
        self.spend(
            0,
            cost::FOLDER_ENTRY * (limits::GLOB_ENTRIES_READ - entries_left),
        );
        if let Some(matches) = matches
            && matches.len() <= limits::GLOB_MATCHES
        {
            return matches
                .iter()
                .map(|found| format!("{prefix}{found}"))
                .collect();
        }

        let rest = steps
            .iter()
            .map(|step| widened(step))
            .collect::<Vec<_>>()
            .join("/");
        let rest = rest.trim_end_matches('/');
        let depth = rest.split('/').count();
        let test = if depth == 1 {
            Test::Name(Pattern::new(rest))
        } else {
            Test::Path(Pattern::new(&format!("./{rest}")))
        };
        let selection = Selection {
            max_depth: depth,
            test: Test::All(vec![test, Test::Pick]),
            ..Selection::from_depth(depth)
        };
        let listing = Listing {
            root: self.disk.resolve(Path::new(&root), true),
            extent: Extent::Selected(Arc::new(selection)),
            bare: false,
        };
        vec![self.unknown(Unknown {
            shape: Shape::Listing(listing),
            ..Unknown::new(unescape(pattern), Empty::Never)
        })]
    }
}

/// Paths from the root, or nothing if there is too much to read.
fn search(
    root: &Path,
    steps: &[&str],
    dotglob: bool,
    entries_left: &mut usize,
) -> Option<Vec<String>> {
    let mut found = vec![String::new()];
    for (index, step) in steps.iter().enumerate() {
        let slash = if index + 1 < steps.len() { "/" } else { "" };
        if !is_pattern(step) {
            for path in &mut found {
                *path += &(unescape(step) + slash);
            }
            continue;
        }
        let (wanted, unwanted) = plain_patterns(step);
        let fits =
            |patterns: &[Pattern], name: &str| patterns.iter().any(|pattern| pattern.matches(name));
        let sees_hidden = dotglob || step.trim_start_matches('\\').starts_with('.');
        let mut deeper = Vec::new();
        for folder in &found {
            let Ok(entries) = fs::read_dir(root.join(folder)) else {
                continue;
            };
            for entry in entries.flatten() {
                *entries_left = entries_left.checked_sub(1)?;
                let name = unknown::import(&entry.file_name().to_string_lossy());
                if (sees_hidden || !name.starts_with('.'))
                    && fits(&wanted, &name)
                    && !fits(&unwanted, &name)
                {
                    deeper.push(format!("{folder}{name}{slash}"));
                }
            }
        }
        found = deeper;
    }
    if !steps.last().is_some_and(|step| is_pattern(step)) {
        found.retain(|path| !is_known(path) || root.join(path).symlink_metadata().is_ok());
    }
    found.sort();
    Some(found)
}
