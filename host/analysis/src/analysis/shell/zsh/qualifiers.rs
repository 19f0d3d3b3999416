//! Glob qualifiers, such as the `(.om[1,5])` that keeps the five newest plain files.

use std::cmp::Ordering;
use std::fs::Metadata;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::UNIX_EPOCH;

use guard_base::model::Test;

use super::modifiers::{self, Modifier};
use super::subscripts;

const DAY: i64 = 86_400;
const TIME_UNITS: [(char, i64); 6] = [
    ('M', 30 * DAY),
    ('w', 7 * DAY),
    ('d', DAY),
    ('h', 3600),
    ('m', 60),
    ('s', 1),
];
const SIZE_UNITS: [(char, i64); 5] = [
    ('p', 512),
    ('k', 1 << 10),
    ('m', 1 << 20),
    ('g', 1 << 30),
    ('t', 1 << 40),
];
/// The letters for the bits of a file's mode, from the lowest.
const MODE_LETTERS: &str = "XWREIAxwrtSs";

#[derive(Default)]
pub struct Qualifiers {
    /// A file must pass all the filters of one list.
    choices: Vec<Vec<Filter>>,
    pub allows_none: bool,
    pub sees_hidden: bool,
    /// Each key's letter, and whether it is reversed.
    order: Vec<(char, bool)>,
    range: Option<(i64, i64)>,
    /// Shell code that is run for each file.
    pub code: Vec<String>,
    pub modifiers: Vec<Modifier>,
}

struct Filter {
    check: Check,
    is_negated: bool,
    follows_links: bool,
}

enum Check {
    Letter(char),
    /// An age, a size or a number of links.
    Amount {
        letter: char,
        unit: i64,
        order: Ordering,
        limit: i64,
    },
    /// Not worked out, so every file may pass.
    Unknown,
}

impl Qualifiers {
    /// Nothing if the text is not a list of qualifiers.
    pub fn parse(mut text: &str) -> Option<Self> {
        let mut all = Self::default();
        let mut filters = Vec::new();
        let (mut is_negated, mut follows_links) = (false, false);
        while let Some(letter) = text.chars().next() {
            if letter == ':' {
                all.modifiers = modifiers::parse(text, true).0;
                break;
            }
            text = &text[letter.len_utf8()..];
            match letter {
                '^' => is_negated = !is_negated,
                '-' => follows_links = !follows_links,
                ',' => {
                    all.choices.push(std::mem::take(&mut filters));
                    (is_negated, follows_links) = (false, false);
                }
                'N' => all.allows_none = !is_negated,
                'D' => all.sees_hidden = !is_negated,
                'M' | 'T' => {}
                'n' => all.order.push(('#', false)),
                'P' => {
                    delimited(&mut text)?;
                }
                'o' | 'O' if !text.starts_with(['e', '+']) => {
                    let key = text
                        .chars()
                        .next()
                        .filter(|key| "nLlamcdN".contains(*key))?;
                    text = &text[1..];
                    all.order.push((key, (letter == 'O') != is_negated));
                }
                'o' | 'O' => {}
                _ => {
                    if let Some(check) = all.check(letter, &mut text)? {
                        filters.push(Filter {
                            check,
                            is_negated,
                            follows_links,
                        });
                    }
                }
            }
        }
        all.choices.push(filters);
        Some(all)
    }

    /// Reads a qualifier that narrows the files. A range is no check of one file.
    fn check(&mut self, letter: char, text: &mut &str) -> Option<Option<Check>> {
        match letter {
            '[' => {
                let (inside, rest) = text.split_once(']')?;
                *text = rest;
                let (first, last) = inside.split_once(',').unwrap_or((inside, inside));
                self.range = first.parse().ok().zip(last.parse().ok());
                if self.range.is_some() {
                    return Some(None);
                }
            }
            'a' | 'm' | 'c' | 'L' | 'l' => return Some(Some(amount(letter, text)?)),
            'e' => self.code.push(delimited(text)?.to_owned()),
            '+' => {
                let name = take_while(text, |c| c.is_alphanumeric() || c == '_');
                self.code.push(name.to_owned());
            }
            'u' | 'g' | 'f' | 'd' | 'Y' => {
                if take_while(text, |c| c.is_ascii_digit() || "+-=?".contains(c)).is_empty() {
                    delimited(text)?;
                }
            }
            '%' => *text = text.strip_prefix(['b', 'c']).unwrap_or(text),
            'U' | 'G' => {}
            _ if "/.@=p*F".contains(letter) || MODE_LETTERS.contains(letter) => {
                return Some(Some(Check::Letter(letter)));
            }
            _ => return None,
        }
        Some(Some(Check::Unknown))
    }

    fn filters(&self) -> impl Iterator<Item = &Filter> {
        self.choices.iter().flatten()
    }

    /// Whether the words are the names of all the files, or of all the folders if those will do.
    pub fn keeps_all(&self, folders_will_do: bool) -> bool {
        let keeps_folders =
            |filter: &Filter| matches!(filter.check, Check::Letter('/')) && !filter.is_negated;
        self.range.is_none()
            && self.modifiers.is_empty()
            && self
                .filters()
                .all(|filter| folders_will_do && keeps_folders(filter))
    }

    /// The same as a test of files that are too many to list.
    pub fn as_test(&self) -> Test {
        let test = |filter: &Filter| {
            let kind = match filter.check {
                Check::Letter('/') => "d",
                Check::Letter('.') => "f",
                Check::Letter('@') if !filter.follows_links => "l",
                Check::Letter('@') if !filter.is_negated => {
                    return Test::All(vec![Test::Kind("l".to_owned()), Test::Maybe]);
                }
                Check::Letter('F') if filter.is_negated => return Test::Empty,
                Check::Amount {
                    letter: 'L',
                    order: Ordering::Equal,
                    limit: 0,
                    ..
                } if !filter.is_negated => return Test::Empty,
                _ => return Test::Maybe,
            };
            let test = Test::Kind(kind.to_owned());
            if filter.is_negated {
                Test::Not(test.into())
            } else {
                test
            }
        };
        let choices = self
            .choices
            .iter()
            .map(|filters| Test::All(filters.iter().map(test).collect()));
        let mut tests = Vec::new();
        if !self.choices.is_empty() {
            tests.push(Test::Any(choices.collect()));
        }
        if self.range.is_some() {
            tests.push(Test::Maybe);
        }
        Test::All(tests)
    }

    /// Filters and sorts paths that start from the root.
    pub fn select(&self, root: &Path, mut paths: Vec<String>) -> Vec<String> {
        if self.filters().next().is_some() {
            paths.retain(|path| {
                let path = root.join(path);
                let passes = |filters: &Vec<Filter>| filters.iter().all(|one| one.passes(&path));
                self.choices.iter().any(passes)
            });
        }
        paths.sort();
        for &(key, is_reversed) in self.order.iter().rev() {
            if key == '#' {
                paths.sort_by_cached_key(|path| with_padded_numbers(path));
            } else if key == 'n' && is_reversed {
                paths.reverse();
            } else if key != 'n' {
                let sign = if is_reversed { -1 } else { 1 };
                paths.sort_by_cached_key(|path| sign * sort_key(key, &root.join(path)));
            }
        }
        let is_exact = !self
            .filters()
            .any(|filter| matches!(filter.check, Check::Unknown));
        match self.range {
            Some((first, last)) if is_exact => subscripts::range(&paths, first, last).to_vec(),
            _ => paths,
        }
    }
}

impl Filter {
    fn passes(&self, path: &Path) -> bool {
        let status = if self.follows_links {
            path.metadata().or_else(|_| path.symlink_metadata())
        } else {
            path.symlink_metadata()
        };
        let Ok(status) = status else { return true };
        let holds = match self.check {
            Check::Unknown => return true,
            Check::Letter('/') => status.is_dir(),
            Check::Letter('.') => status.is_file(),
            Check::Letter('@') => status.is_symlink(),
            Check::Letter('=') => status.file_type().is_socket(),
            Check::Letter('p') => status.file_type().is_fifo(),
            Check::Letter('*') => status.is_file() && status.mode() & 0o111 != 0,
            Check::Letter('F') => {
                status.is_dir() && path.read_dir().is_ok_and(|mut all| all.next().is_some())
            }
            Check::Letter(letter) => MODE_LETTERS
                .find(letter)
                .is_some_and(|bit| status.mode() & (1 << bit) != 0),
            Check::Amount {
                letter,
                unit,
                order,
                limit,
            } => {
                // A size is rounded up, and an age down.
                let amount = match letter {
                    'L' => (status.size() as i64 + unit - 1) / unit,
                    'l' => status.nlink() as i64,
                    _ => {
                        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64;
                        (now - time(letter, &status).0) / unit
                    }
                };
                amount.cmp(&limit) == order
            }
        };
        holds != self.is_negated
    }
}

/// In seconds and nanoseconds.
fn time(letter: char, status: &Metadata) -> (i64, i64) {
    match letter {
        'a' => (status.atime(), status.atime_nsec()),
        'c' => (status.ctime(), status.ctime_nsec()),
        _ => (status.mtime(), status.mtime_nsec()),
    }
}

/// The smallest, youngest or deepest file comes first.
fn sort_key(key: char, path: &Path) -> i128 {
    let Ok(status) = path.symlink_metadata() else {
        return 0;
    };
    match key {
        'L' => status.size().into(),
        'l' => status.nlink().into(),
        'd' => -(path.components().count() as i128),
        'N' => 0,
        _ => {
            let (seconds, nanoseconds) = time(key, &status);
            -(i128::from(seconds) * 1_000_000_000 + i128::from(nanoseconds))
        }
    }
}

/// A key by which `a2` comes before `a10`.
pub fn with_padded_numbers(mut text: &str) -> String {
    let mut key = String::new();
    while !text.is_empty() {
        key.push_str(take_while(&mut text, |c| !c.is_ascii_digit()));
        let digits = take_while(&mut text, |c| c.is_ascii_digit());
        if !digits.is_empty() {
            key.push_str(&format!("{digits:0>20}"));
        }
    }
    key
}

fn amount(letter: char, text: &mut &str) -> Option<Check> {
    let (units, usual): (&[(char, i64)], i64) = match letter {
        'L' => (&SIZE_UNITS[..], 1),
        'l' => (&[][..], 1),
        _ => (&TIME_UNITS[..], DAY),
    };
    let mut unit = usual;
    let name = text.chars().next()?;
    let name = if letter == 'L' {
        name.to_ascii_lowercase()
    } else {
        name
    };
    if let Some((_, size)) = units.iter().find(|(known, _)| *known == name) {
        unit = *size;
        *text = &text[1..];
    }
    let order = match take_while(text, |c| c == '+' || c == '-') {
        "+" => Ordering::Greater,
        "-" => Ordering::Less,
        _ => Ordering::Equal,
    };
    let limit = take_while(text, |c| c.is_ascii_digit()).parse().ok()?;
    Some(Check::Amount {
        letter,
        unit,
        order,
        limit,
    })
}

pub fn take_while<'a>(text: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()));
    *text = rest;
    taken
}

/// Takes an argument such as `:text:` or `{text}`.
pub fn delimited<'a>(text: &mut &'a str) -> Option<&'a str> {
    let opener = text.chars().next()?;
    let closer = match opener {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        same => same,
    };
    let (inside, rest) = text[opener.len_utf8()..].split_once(closer)?;
    *text = rest;
    Some(inside)
}
