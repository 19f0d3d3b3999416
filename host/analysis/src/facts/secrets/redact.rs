//! Blanking secrets out of text that is about to be logged or shown.
//!
//! A person approves a call by what is left of it, so a blank must not cover a command or its target.

use std::borrow::Cow;
use std::ops::Range;

use rules_sdk::matches_any;

use super::is_secret_name;
use super::keys::{is_key_row, key_parts, looks_encoded};
use super::tokens::{is_token, words};

const BLANK: &str = "[redacted]";

/// Programs, and the short option through which each takes a password.
const PASSWORD_OPTIONS: &[(&[&str], &str)] = &[
    (
        &["mysql*", "mariadb*", "sshpass", "login", "mongo*", "7z"],
        "-p",
    ),
    (&["redis-cli"], "-a"),
    (&["sqlcmd", "zip", "unzip"], "-P"),
    (&["ldap*"], "-w"),
    (&["curl"], "-b"),
];

/// These take a password only where it is joined to the option. The next word is a database or an archive.
const JOINS_PASSWORD: &[&str] = &["mysql*", "mariadb*", "7z"];

/// With these a shell ends a command or redirects it.
const OPERATORS: [char; 5] = [';', '&', '|', '<', '>'];

/// What is piped into a command with one of these is a password.
const PASSWORD_READERS: [&str; 4] = ["-stdin", "--with-token", "sudo -S", "chpasswd"];

/// How far ahead of a word its secret is looked for.
const LOOKAHEAD: usize = 1024;

/// Whoever knows the rest of such a URL can post with it.
const WEBHOOKS: &[(&str, &str)] = &[
    ("hooks.slack.com", "/services/"),
    ("discord.com", "/api/webhooks/"),
    ("discordapp.com", "/api/webhooks/"),
    ("api.telegram.org", "/bot"),
];

/// The text with every secret that we can recognise blanked out.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut secrets = key_parts(text);
    let mut start = 0;
    for row in text.split_inclusive('\n') {
        let content = row.trim_end();
        if is_key_row(content) {
            secrets.push(start..start + content.len());
        }
        start += row.len();
    }
    let mut scanner = Scanner {
        text,
        password_options: Vec::new(),
        joins_password: false,
    };
    let mut done = 0;
    for word in words(text) {
        if word.start >= done
            && let Some(secret) = scanner.secret_at(word).filter(|secret| !secret.is_empty())
        {
            done = secret.end;
            secrets.push(secret);
        }
    }
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start >= copied {
            redacted.extend([&text[copied..secret.start], BLANK]);
        }
        copied = copied.max(secret.end);
    }
    (redacted + &text[copied..]).into()
}

struct Scanner<'a> {
    text: &'a str,
    /// The password option of each program that this command has named.
    password_options: Vec<&'static str>,
    joins_password: bool,
}

impl Scanner<'_> {
    /// The secret that this word is, or announces.
    fn secret_at(&mut self, at: Range<usize>) -> Option<Range<usize>> {
        let before = &self.text[..at.start];
        let word = &self.text[at.clone()];
        let after = &self.text[at.end..];
        if is_token(word) {
            return Some(at);
        }
        if before
            .trim_end_matches(' ')
            .ends_with(['\n', ';', '|', '&'])
            && !before.trim_end().ends_with('\\')
        {
            self.password_options.clear();
        }
        if let Some((_, option)) = PASSWORD_OPTIONS
            .iter()
            .find(|(programs, _)| matches_any(programs, word))
            && !self.password_options.contains(option)
        {
            self.password_options.push(option);
            self.joins_password = matches_any(JOINS_PASSWORD, word);
        }
        if let Some(option) = self
            .password_options
            .iter()
            .find(|option| word.starts_with(**option))
        {
            if word == "-p" && self.joins_password && after.starts_with(' ') {
                return None;
            }
            return self.value(at.start + option.len());
        }
        if after.starts_with("://") {
            return self.password_in_login(at.end + "://".len(), true);
        }
        if let Some((_, path)) = WEBHOOKS
            .iter()
            .find(|(host, path)| word == *host && after.starts_with(path))
        {
            return self.value(at.end + path.len());
        }
        match word {
            "-u" | "--user" | "--proxy-user" => self.password_in_login(
                self.text.len() - after.trim_start_matches([' ', '=', '"', '\'']).len(),
                false,
            ),
            // OpenSSL's and Java's spellings.
            "pass" if after.starts_with(':') && !after.starts_with(": ") => self.value(at.end + 1),
            _ if word.starts_with('-') && matches_any(&["*storepass", "*keypass"], word) => {
                self.value(at.end)
            }
            "echo" | "printf" => self.piped_password(at.end),
            "Bearer" if after.starts_with(' ') => self.value(at.end),
            "PASSWORD" | "password" if after.starts_with(" '") => self.value(at.end),
            "BY" if before.ends_with("IDENTIFIED ") => self.value(at.end),
            _ => self.assigned_value(before, word, after),
        }
    }

    /// The value in `NAME=value`, `--name value`, `"name": "value"` or `Header-Name: value`.
    fn assigned_value(&self, before: &str, name: &str, after: &str) -> Option<Range<usize>> {
        let sign = after
            .trim_start_matches(['"', '\'', '\\'])
            .trim_start_matches(' ');
        // In the middle of a sentence a colon assigns nothing.
        let is_in_prose = || {
            before.ends_with(' ')
                && before
                    .trim_end_matches(' ')
                    .ends_with(|last: char| last.is_alphanumeric())
        };
        let takes_next_word = name.starts_with('-')
            || (name.contains('_') && before.ends_with(" set "))
            || (name.starts_with('_') && before.ends_with("/:"));
        let value = match sign.as_bytes() {
            [b'=', b'=', ..] | [b':', b':', ..] | [b'-', ..] => return None,
            // A shell sets the variable to nothing, and runs the next word.
            [b'=', b' ', ..] if after.starts_with('=') && !name.contains(char::is_lowercase) => {
                return None;
            }
            [b':', b' ', ..] if ends_rule_id(before, name) => return None,
            [b'=', ..] => &sign[1..],
            [b':', ..] if !is_in_prose() => &sign[1..],
            _ if takes_next_word && after.starts_with(' ') => after,
            _ => return None,
        };
        let is_in_query = before.ends_with(['?', '&'])
            && matches_any(&["key", "sig", "signature", "X-*-Signature"], name);
        if !is_in_query && !is_secret_name(name) {
            return None;
        }
        let schemes = [
            "Bearer ", "bearer ", "Basic ", "Token ", "token ", "Bot ", "ApiKey ",
        ];
        let unquoted = value
            .trim_start_matches(' ')
            .trim_start_matches(['"', '\'', '\\']);
        let value = schemes
            .iter()
            .find_map(|scheme| unquoted.strip_prefix(scheme))
            .unwrap_or(value);
        self.value(self.text.len() - value.len())
    }

    /// The quoted or bare value that starts here. A variable or substitution only says where a secret is.
    fn value(&self, start: usize) -> Option<Range<usize>> {
        let rest = self.text[start..].trim_start_matches([' ', '\\']);
        let quote = rest
            .chars()
            .next()
            .filter(|first| matches!(first, '"' | '\''));
        let rest = &rest[usize::from(quote.is_some())..];
        if quote != Some('\'') && rest.starts_with(['$', '`']) || rest.starts_with(BLANK) {
            return None;
        }
        let is_own_word = self.text[start..].starts_with(' ');
        let start = self.text.len() - rest.len();
        // In `echo "password="; reboot` the quote ends a string, and what follows is no part of one.
        let value = match quote {
            Some(quote) if !self.is_inside(quote, start - 1) => {
                before_next_command(rest.split([quote, '\n']).next().unwrap_or_default())
            }
            _ => {
                let ends = if self.is_quoted(start) {
                    "\"'&;|"
                } else {
                    "\"'&;|<>"
                };
                rest.split(|next: char| next.is_whitespace() || ends.contains(next))
                    .next()
                    .unwrap_or_default()
            }
        };
        if is_own_word && is_path(value) {
            return None;
        }
        Some(start..start + before_substitution(value).trim_end_matches('\\').len())
    }

    /// Whether the line has opened a string with this quote before the position. An escaped quote nests in one.
    fn is_inside(&self, quote: char, position: usize) -> bool {
        let start = self
            .text
            .ceil_char_boundary(position.saturating_sub(LOOKAHEAD));
        let before = &self.text[start..position];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let unescaped = line
            .match_indices(quote)
            .filter(|(at, _)| !line[..*at].ends_with('\\'));
        !line.ends_with('\\') && unescaped.count() % 2 == 1
    }

    fn is_quoted(&self, position: usize) -> bool {
        self.is_inside('"', position) || self.is_inside('\'', position)
    }

    /// All that is printed from here on, if it goes into a command that reads a password.
    fn piped_password(&self, start: usize) -> Option<Range<usize>> {
        let (printed, reader) = self
            .ahead(start)
            .split([';', '&', '\n'])
            .next()?
            .split_once('|')?;
        let is_password = PASSWORD_READERS.iter().any(|sign| reader.contains(sign))
            && !printed.contains(['$', '`', '<', '>'])
            && !printed.split(' ').any(is_path);
        if !is_password {
            return None;
        }
        let indent = printed.len() - printed.trim_start().len();
        Some(start + indent..start + printed.trim_end().len())
    }

    fn ahead(&self, start: usize) -> &str {
        &self.text[start..self.text.floor_char_boundary(start + LOOKAHEAD)]
    }

    /// The password in `user:password`, which in a URL ends at an `@`.
    fn password_in_login(&self, start: usize, in_url: bool) -> Option<Range<usize>> {
        let rest = self.ahead(start);
        let login = rest
            .split(|next: char| {
                next.is_whitespace() || "\"'".contains(next) || in_url && next == '/'
            })
            .next()?;
        let login = if in_url {
            login.rsplit_once('@')?.0
        } else {
            login
        };
        let (user, password) = login.split_once(':')?;
        let is_user_and_group =
            !in_url && password.parse::<u32>().is_ok() && user.parse::<u32>().is_ok();
        let is_url = !in_url && password.starts_with("//");
        if password.starts_with('$') || is_user_and_group || is_url {
            return None;
        }
        // A URL goes on after its password, so it takes two operators to set a command apart in it.
        let may_hold_command =
            password.matches(OPERATORS).count() > usize::from(in_url) && !self.is_quoted(start);
        let password = if may_hold_command {
            password.split(OPERATORS).next()?
        } else {
            password
        };
        let start = start + user.len() + 1;
        Some(start..start + before_substitution(password).len())
    }
}

/// Whether the name is the second half of a rule's id, such as `credentials/read-secret`.
fn ends_rule_id(before: &str, name: &str) -> bool {
    let is_plain = |character: char| matches!(character, 'a'..='z' | '0'..='9' | '-' | '_');
    let Some(up_to_slash) = before.strip_suffix('/') else {
        return false;
    };
    let before_pack = up_to_slash.trim_end_matches(is_plain);
    name.chars().all(is_plain)
        && before_pack.len() < up_to_slash.len()
        && !before_pack.ends_with(['/', '.'])
}

fn is_path(word: &str) -> bool {
    ["/", "~/", "./", "../"]
        .iter()
        .any(|start| word.starts_with(start))
        && !looks_encoded(word)
}

/// The value up to a command that a shell would run inside it.
fn before_substitution(value: &str) -> &str {
    let value = value.split("$(").next().unwrap_or_default();
    // A lone backtick may be part of a password. One that opens a command has its pair, or arguments.
    match value.split_once('`') {
        Some((before, command))
            if command.contains('`') || command.chars().all(char::is_lowercase) =>
        {
            before
        }
        _ => value,
    }
}

/// A quoted value up to an operator that a command with arguments follows. Cookies and connection strings have
/// operators too, but settings follow those.
fn before_next_command(value: &str) -> &str {
    for (at, _) in value.match_indices([';', '&', '|']) {
        let next = value[at + 1..]
            .split([';', '&', '|'])
            .next()
            .unwrap_or_default()
            .trim();
        let is_setting = next
            .split_once('=')
            .is_some_and(|(name, _)| !name.contains(['-', '/']));
        if next.contains(' ') && !is_setting {
            return value[..at].trim_end_matches(['&', '|', ' ']);
        }
    }
    value
}

#[cfg(test)]
mod tests;
