//! Which entries of a tree a `find` expression, or a filter like one, may pick.

use std::fs::FileType;
use std::path::Path;
use std::sync::OnceLock;

use regex::Regex;

use super::Pattern;

#[derive(Clone, Debug)]
pub struct Selection {
    /// The starting point as it was typed, since `-path` sees that spelling.
    pub spelled_root: String,
    pub min_depth: usize,
    pub max_depth: usize,
    pub follows_links: bool,
    pub test: Test,
    /// Whether a picked folder is taken with all that it holds, as by `rm -r`.
    pub takes_trees: bool,
}

#[derive(Clone, Debug)]
pub enum Test {
    Always(bool),
    /// Depends on something that we do not look at, such as a file's age.
    Maybe,
    Name(Pattern),
    Path(Pattern),
    /// A regular expression matches the path as it is printed. It is compiled when first needed.
    Line(String, OnceLock<Option<Regex>>),
    /// The letters of `find -type`.
    Kind(String),
    /// Only empty files and folders, which hold nothing to lose.
    Empty,
    Prune,
    /// The action whose reach is in question.
    Pick,
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// What a selection makes of one entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choice {
    /// The entry may be picked.
    pub picked: bool,
    /// The entry is surely picked.
    pub certain: bool,
    /// Nothing below the entry is looked at.
    pub pruned: bool,
}

struct Entry<'a> {
    path: &'a str,
    name: &'a str,
    kind: char,
}

impl Selection {
    /// Everything from this depth down.
    pub fn from_depth(min_depth: usize) -> Self {
        let spelled_root = ".".to_owned();
        Self {
            spelled_root,
            min_depth,
            max_depth: usize::MAX,
            follows_links: false,
            test: Test::Pick,
            takes_trees: false,
        }
    }

    /// Judges the entry at this path from the starting point.
    pub fn choose(&self, relative: &Path, kind: FileType) -> Choice {
        let kind = if kind.is_dir() {
            'd'
        } else if kind.is_symlink() {
            'l'
        } else {
            'f'
        };
        self.choose_kind(relative, kind)
    }

    /// Whether the selection empties its starting point, give or take a few names that it spares.
    pub fn takes_everything(&self) -> bool {
        // No test is written for this name, so only a test that passes everything passes it.
        let any = "\u{1}any\u{1}";
        let takes = |path: &str, kind| self.choose_kind(Path::new(path), kind).certain;
        let deep = [any; 8].join("/");
        (self.takes_trees && (takes("", 'd') || takes(any, 'd'))) || takes(&deep, 'f')
    }

    /// The name patterns that the selection looks for, as opposed to those that it spares.
    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut pending) = (Vec::new(), vec![&self.test]);
        while let Some(test) = pending.pop() {
            match test {
                Test::Name(pattern) => names.push(pattern.text()),
                Test::All(tests) if tests.iter().any(|test| matches!(test, Test::Prune)) => {}
                Test::All(tests) | Test::Any(tests) => pending.extend(tests),
                _ => {}
            }
        }
        names
    }

    /// The same selection after a filter on the names that it prints.
    pub fn filtered(&self, filter: Test) -> Self {
        Self {
            test: self.test.with_pick(&Test::All(vec![filter, Test::Pick])),
            ..self.clone()
        }
    }

    fn choose_kind(&self, relative: &Path, kind: char) -> Choice {
        let depth = relative.components().count();
        let mut choice = Choice::default();
        if (self.min_depth..=self.max_depth).contains(&depth) {
            let path = match depth {
                0 => self.spelled_root.clone(),
                _ => Path::new(&self.spelled_root)
                    .join(relative)
                    .to_string_lossy()
                    .into_owned(),
            };
            let name = path
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default();
            self.test.run(
                &Entry {
                    path: &path,
                    name,
                    kind,
                },
                true,
                &mut choice,
            );
        }
        choice.pruned |= depth >= self.max_depth;
        choice
    }
}

impl Test {
    fn with_pick(&self, pick: &Self) -> Self {
        let each = |tests: &[Self]| tests.iter().map(|test| test.with_pick(pick)).collect();
        match self {
            Self::Pick => Self::Any(vec![pick.clone(), Self::Always(true)]),
            Self::Not(test) => Self::Not(test.with_pick(pick).into()),
            Self::All(tests) => Self::All(each(tests)),
            Self::Any(tests) => Self::Any(each(tests)),
            other => other.clone(),
        }
    }

    /// The outcome, or `None` if it could go either way. `certain` says that this test is sure to be reached.
    fn run(&self, entry: &Entry, certain: bool, choice: &mut Choice) -> Option<bool> {
        match self {
            Self::Always(outcome) => Some(*outcome),
            Self::Maybe => None,
            Self::Name(pattern) => Some(pattern.matches(entry.name)),
            Self::Path(pattern) => Some(pattern.matches(entry.path)),
            Self::Line(pattern, regex) => Some(
                regex
                    .get_or_init(|| Regex::new(pattern).ok())
                    .as_ref()?
                    .is_match(entry.path),
            ),
            Self::Kind(letters) => Some(letters.contains(entry.kind)),
            Self::Empty => Some(false),
            Self::Prune => {
                choice.pruned |= certain;
                Some(true)
            }
            Self::Pick => {
                choice.picked = true;
                choice.certain |= certain;
                Some(true)
            }
            Self::Not(test) => test.run(entry, certain, choice).map(|outcome| !outcome),
            Self::All(tests) => Self::run_until(false, tests, entry, certain, choice),
            Self::Any(tests) => Self::run_until(true, tests, entry, certain, choice),
        }
    }

    fn run_until(
        stop: bool,
        tests: &[Self],
        entry: &Entry,
        certain: bool,
        choice: &mut Choice,
    ) -> Option<bool> {
        let mut so_far = Some(!stop);
        for test in tests {
            match test.run(entry, certain && so_far.is_some(), choice) {
                Some(outcome) if outcome == stop => return Some(stop),
                Some(_) => {}
                None => so_far = None,
            }
        }
        so_far
    }
}
