//! Filters that print only some lines of a `.env` file or of an agent's config.
//!
//! The file's text stays an unknown, so no secret enters the analysis. What a filter leaves of it is a new
//! unknown, which leads back to the file only if a secret is still among its lines.

use std::ops::Range;
use std::rc::Rc;

use regex::Regex;

use crate::analysis::programs::searchers::from_basic_expression;
use crate::analysis::run::Run;
use crate::analysis::unknown::Settings;
use crate::facts::secrets::settings::{self, Format};

/// The lines that a search prints.
pub struct Search<'a> {
    /// In the syntax of the `regex` crate.
    pub pattern: &'a str,
    pub inverted: bool,
    pub before: usize,
    pub after: usize,
}

impl<'a> Search<'a> {
    pub fn of(pattern: &'a str) -> Self {
        Self {
            pattern,
            inverted: false,
            before: 0,
            after: 0,
        }
    }

    fn found_in(&self, text: &str) -> Option<String> {
        let regex = Regex::new(self.pattern).ok()?;
        let lines: Vec<_> = text.lines().collect();
        let mut found = Vec::new();
        let mut next = 0;
        for (index, line) in lines.iter().enumerate() {
            if regex.is_match(line) != self.inverted {
                let start = next.max(index.saturating_sub(self.before));
                next = lines.len().min((index + 1).saturating_add(self.after));
                found.extend_from_slice(&lines[start..next]);
            }
        }
        Some(found.join("\n"))
    }

    /// Whether it looks only for section headings, empty values, or settings that no one keeps secret.
    fn is_for_plain_settings(&self) -> bool {
        if self.inverted || self.before > 0 || self.after > 0 {
            return false;
        }
        let bare = self.pattern.replace("(?i)", "").replace("(?:", "");
        let bare = bare.replace(r"\b", "").replace(['(', ')', '^'], "");
        bare.split('|').all(|wanted| {
            matches!(wanted, r"\[" | "=$")
                || settings::is_plain_name(wanted.trim_end_matches(['=', ':']))
        })
    }
}

/// The text, with each settings file in it cut down to what the search finds.
pub fn search(run: &mut Run, text: &str, search: &Search) -> String {
    let mut result = String::new();
    for line in text.split_inclusive('\n') {
        let file = line.trim_end_matches('\n');
        let found = match settings_in(run, file) {
            Some(Settings::Wide(..) | Settings::Unread) if !search.is_for_plain_settings() => None,
            Some(Settings::Read(format, lines) | Settings::Wide(format, lines)) => search
                .found_in(&lines)
                .map(|found| run.part_of_settings(file, format, found)),
            Some(Settings::Unread) => Some(run.output_from("")),
            None => None,
        };
        result.push_str(found.as_deref().unwrap_or(file));
        result.push_str(&line[file.len()..]);
    }
    result
}

/// The same for lines that are picked by their position. `range` is given the number of lines.
pub fn slice(run: &mut Run, text: &str, range: impl FnOnce(usize) -> Range<usize>) -> String {
    let Some((format, whole)) = read_settings_in(run, text) else {
        return text.to_owned();
    };
    let lines: Vec<_> = whole.lines().collect();
    let range = range(lines.len());
    let picked = lines.get(range.start..range.end.min(lines.len()));
    run.part_of_settings(text, format, picked.unwrap_or_default().join("\n"))
}

/// The same for a `jq` program that starts with a plain path, such as `.hooks.Stop | length`.
pub fn query(run: &mut Run, text: &str, program: &str) -> String {
    let first_step = program.split('|').next().unwrap_or_default().trim();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._".contains(c);
    let path = first_step.trim_end_matches("[]");
    if let Some(keys) = path.strip_prefix('.')
        && keys.chars().all(is_plain)
        && !keys.split('.').any(str::is_empty)
        && let Some((format @ Format::AgentConfig, whole)) = read_settings_in(run, text)
        && let Some(part) = settings::json_part(&whole, &Vec::from_iter(keys.split('.')))
    {
        return run.part_of_settings(text, format, part);
    }
    text.to_owned()
}

/// The same for what `sed -n` prints with a script such as `/PORT/p`, `s/^PORT=//p` or `1,3p`.
pub fn sed(run: &mut Run, text: &str, script: &str, extended: bool) -> String {
    let parts: Vec<_> = script.split('/').collect();
    if let ["", pattern, "p"] | ["s", pattern, _, "p"] = parts[..] {
        let translated = from_basic_expression(pattern);
        let pattern = if extended { pattern } else { &translated };
        return search(run, text, &Search::of(pattern));
    }
    let lines = script.strip_suffix('p').unwrap_or_default();
    let (first, last) = lines.split_once(',').unwrap_or((lines, lines));
    match (first.parse::<usize>(), last.parse::<usize>()) {
        (Ok(first), Ok(last)) => slice(run, text, |_| first.saturating_sub(1)..last.max(first)),
        _ => text.to_owned(),
    }
}

/// The pattern of an `awk` program that is one rule, such as `/^PORT=/ { print $2 }` or `$1 == "PORT"`.
pub fn awk_pattern(program: &str) -> Option<String> {
    let (condition, action) = program.split_once('{').unwrap_or((program, "}"));
    let body = action.trim_end().strip_suffix('}')?;
    let mut depth = 0_usize;
    for character in body.chars() {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    if body.contains("getline") {
        return None;
    }
    let condition = condition.trim();
    if let ["", pattern, ""] = Vec::from_iter(condition.split('/'))[..] {
        return Some(pattern.to_owned());
    }
    match Vec::from_iter(condition.replace(' ', "").split('"'))[..] {
        ["$1==", name, ""] => Some(format!(r"^{}\b", regex::escape(name))),
        _ => None,
    }
}

pub fn is_settings(run: &Run, text: &str) -> bool {
    read_settings_in(run, text).is_some()
}

fn settings_in(run: &Run, text: &str) -> Option<Settings> {
    let unknown = run.walker.unknowns.sole(text.trim_end_matches('\n'))?;
    unknown.settings.clone()
}

pub fn read_settings_in(run: &Run, text: &str) -> Option<(Format, Rc<str>)> {
    match settings_in(run, text)? {
        Settings::Read(format, lines) => Some((format, lines)),
        Settings::Wide(..) | Settings::Unread => None,
    }
}
