//! Reads which files a diff changes: git's format, the unified one and the context one.

use guard_base::model::Edit;

use crate::analysis::shell::escapes;

/// What a diff does to one file. The names are spelled as in the diff.
#[derive(Debug, Default)]
pub struct Change {
    /// Absent for a file that is created.
    pub old: Option<String>,
    /// Absent for a file that is deleted.
    pub new: Option<String>,
    pub kind: Kind,
    pub edits: Vec<Edit>,
    /// It began with `diff --git`, so git reads its names from the root of the worktree.
    pub is_from_git: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    InPlace,
    Rename,
    Copy,
}

impl Change {
    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.old, &mut self.new);
        for edit in &mut self.edits {
            std::mem::swap(&mut edit.old, &mut edit.new);
        }
    }

    /// Takes a line that git puts between `diff --git` and the first hunk.
    fn take_git_header(&mut self, line: &str) {
        if line.starts_with("new file mode ") {
            self.old = None;
        } else if line.starts_with("deleted file mode ") {
            self.new = None;
        }
        for (verb, kind) in [("rename ", Kind::Rename), ("copy ", Kind::Copy)] {
            let Some((side, name)) = line
                .strip_prefix(verb)
                .and_then(|rest| rest.split_once(' '))
            else {
                continue;
            };
            // These lines alone leave out the first folder, which `-p` counts all the same.
            match side {
                "from" | "old" => self.old = Some(format!("a/{}", unquote(name))),
                "to" | "new" => self.new = Some(format!("b/{}", unquote(name))),
                _ => continue,
            }
            self.kind = kind;
        }
    }

    fn take_hunk_line(&mut self, line: &str) {
        let Some(edit) = self.edits.last_mut() else {
            return;
        };
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        if sign == " " || sign == "-" {
            edit.old.extend([text, "\n"]);
        }
        if sign == " " || sign == "+" {
            edit.new.extend([text, "\n"]);
        }
    }
}

pub fn changes(diff: &str) -> Vec<Change> {
    let found = changes_in(diff.lines());
    // `patch` also takes a diff that is indented as a whole.
    if found.is_empty() {
        changes_in(diff.lines().map(str::trim_start))
    } else {
        found
    }
}

/// The line counts of hunks are not trusted, since `--recount` lets them be wrong.
fn changes_in<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut lines = lines.peekable();
    let mut in_git_header = false;
    while let Some(line) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let (old, new) = git_names(names);
            changes.push(Change {
                old: Some(old),
                new: Some(new),
                is_from_git: true,
                ..Change::default()
            });
            in_git_header = true;
        } else if let Some((old, new)) = lines.peek().and_then(|next| header_pair(line, next)) {
            lines.next();
            let (old, new) = (file_name(old), file_name(new));
            match changes.last_mut() {
                Some(change) if in_git_header => {
                    change.old = old;
                    change.new = new;
                }
                _ => changes.push(Change {
                    old,
                    new,
                    ..Change::default()
                }),
            }
            in_git_header = false;
        } else if let Some(name) = line.strip_prefix("Index: ")
            && lines
                .peek()
                .is_some_and(|next| next.starts_with(|first: char| first.is_ascii_digit()))
        {
            // A diff in the oldest format has no other header.
            changes.push(Change {
                old: file_name(name),
                new: file_name(name),
                ..Change::default()
            });
        } else if let Some(change) = changes.last_mut() {
            if line.starts_with("@@") {
                change.edits.push(Edit {
                    old: String::new(),
                    new: String::new(),
                    everywhere: false,
                });
                in_git_header = false;
            } else if in_git_header {
                change.take_git_header(line);
            } else {
                change.take_hunk_line(line);
            }
        }
    }
    changes
}

fn header_pair<'a>(first: &'a str, second: &'a str) -> Option<(&'a str, &'a str)> {
    match first.strip_prefix("*** ") {
        // `*** 1,5 ****` starts a hunk of a context diff.
        Some(old) if !old.ends_with("****") => Some((old, second.strip_prefix("--- ")?)),
        _ => Some((first.strip_prefix("--- ")?, second.strip_prefix("+++ ")?)),
    }
}

/// The two names of `diff --git`, which may hold spaces. Where they differ, later lines give them again.
fn git_names(names: &str) -> (String, String) {
    let middle = names
        .split_at_checked(names.len() / 2)
        .and_then(|(old, new)| Some((old, new.strip_prefix(' ')?)));
    let (old, new) = middle
        .or_else(|| names.split_once(' '))
        .unwrap_or((names, names));
    (unquote(old), unquote(new))
}

/// The name in a header, or nothing if the header says that there is no such file.
fn file_name(header: &str) -> Option<String> {
    let (name, time) = header
        .split_once('\t')
        .unwrap_or_else(|| split_before_date(header));
    // `diff -N` gives a missing file the start of Unix time, in the local zone.
    let is_missing = time.starts_with("1970-01-01") || time.starts_with("1969-12-31");
    if is_missing || name.trim() == "/dev/null" {
        None
    } else {
        Some(unquote(name.trim()))
    }
}

/// Copying a diff often turns the tab before its date into spaces.
fn split_before_date(header: &str) -> (&str, &str) {
    for (position, _) in header.match_indices(' ') {
        let rest = &header[position + 1..];
        if let [
            b'1' | b'2',
            _,
            _,
            _,
            b'-',
            _,
            _,
            b'-',
            _,
            _,
            b' ',
            _,
            _,
            b':',
            ..,
        ] = rest.as_bytes()
        {
            return (&header[..position], rest);
        }
    }
    (header, "")
}

/// An unusual name is quoted as in C, with each byte past ASCII as an escape of its own.
fn unquote(name: &str) -> String {
    let Some(quoted) = name
        .strip_prefix('"')
        .and_then(|name| name.strip_suffix('"'))
    else {
        return name.to_owned();
    };
    let decoded = escapes::decode(quoted);
    let bytes: Option<Vec<u8>> = decoded
        .chars()
        .map(|character| u8::try_from(character).ok())
        .collect();
    match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
        Some(text) => crate::analysis::unknown::import(&text),
        None => decoded,
    }
}
