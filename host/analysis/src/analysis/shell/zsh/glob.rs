//! Pathname expansion as zsh does it: `**`, groups and qualifiers.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use guard_base::model::{Extent, Pattern as Wildcard, Selection, Test};

use super::pattern::{self, Pattern};
use super::qualifiers::Qualifiers;
use crate::analysis::limits::{self, cost};
use crate::analysis::origins::Origin;
use crate::analysis::scope::Scope;
use crate::analysis::shell::glob::{takes_every_name, unescape};
use crate::analysis::unknown::{self, Empty, Listing, Shape, Unknown, is_known};
use crate::analysis::walker::Walker;

/// Whether bash would read the pattern otherwise. A group such as `!(keep)` can only be meant as bash reads it.
pub fn is_zsh_only(pattern: &str, scope: &Scope) -> bool {
    let is_ksh = ["!(", "@(", "+("]
        .iter()
        .any(|group| pattern.contains(group));
    pattern.contains("**/")
        || (pattern.contains(['(', '<']) && !is_ksh)
        || (scope.options.extendedglob && pattern.contains(['^', '~', '#']))
        || (scope.options.nullglob && !is_ksh && pattern != "[")
}

enum Step {
    Literal(String),
    Names(Pattern),
    /// `**/`, or `***/`, which follows links.
    Folders {
        follows_links: bool,
    },
}

struct Glob {
    /// The folders before the first step that is a pattern, as they were typed.
    prefix: String,
    steps: Vec<Step>,
    excluded: Vec<Pattern>,
    qualifiers: Qualifiers,
    /// The pattern without its qualifiers.
    base: String,
}

impl Glob {
    fn new(text: &str, scope: &Scope) -> Self {
        let (base, mut qualifiers) =
            split_qualifiers(text).unwrap_or((text, Qualifiers::default()));
        qualifiers.sees_hidden |= scope.options.dotglob;
        qualifiers.allows_none |= scope.options.nullglob;
        let base = base.replace("(*/)#", "**/").replace("(**/)", "**/");
        let extended = scope.options.extendedglob;
        let parts = if extended {
            pattern::split(&base, '~')
        } else {
            vec![base.as_str()]
        };

        let (mut prefix, mut steps) = (String::new(), Vec::new());
        let texts = pattern::split(parts[0], '/');
        let mut flag = "";
        for (index, text) in texts.iter().enumerate() {
            let is_last = index + 1 == texts.len();
            let names = Pattern::new(&format!("{flag}{text}"), extended);
            if text.contains("(#i)") {
                flag = "(#i)";
            }
            match (text.trim_start_matches("(#i)"), names.literal()) {
                (stars @ ("**" | "***"), _) if !is_last => steps.push(Step::Folders {
                    follows_links: stars == "***",
                }),
                (_, Some(name)) if steps.is_empty() && !is_last => prefix += &(name + "/"),
                (_, Some(name)) => steps.push(Step::Literal(name)),
                (_, None) => steps.push(Step::Names(names)),
            }
        }
        let excluded = parts[1..].iter().map(|part| Pattern::new(part, true));
        Self {
            prefix,
            steps,
            excluded: excluded.collect(),
            qualifiers,
            base,
        }
    }

    /// Paths from the root, or nothing if there is too much to read.
    fn search(&self, root: &Path, entries_left: &mut usize) -> Option<Vec<String>> {
        let mut found = vec![String::new()];
        for (index, step) in self.steps.iter().enumerate() {
            let slash = if index + 1 < self.steps.len() {
                "/"
            } else {
                ""
            };
            let mut deeper = Vec::new();
            while let Some(folder) = found.pop() {
                if let Step::Literal(name) = step {
                    let path = format!("{folder}{name}{slash}");
                    if !is_known(&path) || root.join(&path).symlink_metadata().is_ok() {
                        deeper.push(path);
                    }
                    continue;
                }
                for entry in fs::read_dir(root.join(&folder))
                    .into_iter()
                    .flatten()
                    .flatten()
                {
                    *entries_left = entries_left.checked_sub(1)?;
                    let name = unknown::import(&entry.file_name().to_string_lossy());
                    let is_seen = self.qualifiers.sees_hidden || !name.starts_with('.');
                    match step {
                        Step::Names(names)
                            if (is_seen || names.starts_with_dot()) && names.matches(&name) =>
                        {
                            deeper.push(format!("{folder}{name}{slash}"));
                        }
                        Step::Folders { follows_links }
                            if is_seen && is_folder(&entry, *follows_links) =>
                        {
                            found.push(format!("{folder}{name}/"));
                        }
                        _ => {}
                    }
                }
                if matches!(step, Step::Folders { .. }) {
                    deeper.push(folder);
                }
            }
            found = deeper;
        }
        found.retain(|path| {
            let word = format!("{}{path}", self.prefix);
            !word.is_empty() && !self.excluded.iter().any(|unwanted| unwanted.matches(&word))
        });
        Some(self.qualifiers.select(root, found))
    }

    fn take_cost(&self) -> usize {
        let names = self.steps.iter().filter_map(|step| match step {
            Step::Names(names) => Some(names),
            _ => None,
        });
        names.chain(&self.excluded).map(Pattern::take_cost).sum()
    }

    fn is_recursive(&self) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step, Step::Folders { .. }))
    }

    /// At least the same files, for when they are too many to list.
    fn selection(&self) -> Selection {
        let hidden = || Test::Name(Wildcard::new(".*"));
        let wildcard = if self.base.contains("(#i)") {
            Wildcard::ignoring_case
        } else {
            Wildcard::new
        };
        let mut tests = Vec::new();
        let (mut path, mut names, mut depth) = ("./".to_owned(), Vec::new(), 0);
        let mut hidden_steps = Vec::new();
        for step in &self.steps {
            names = match step {
                Step::Folders { .. } => {
                    path.push('*');
                    continue;
                }
                Step::Literal(name) if name.is_empty() => {
                    tests.push(Test::Kind("d".to_owned()));
                    continue;
                }
                Step::Literal(name) => vec![pattern::escape(name)],
                Step::Names(names) => names.wildcards(),
            };
            hidden_steps.push(names.iter().any(|name| name.starts_with('.')));
            depth += 1;
            path += match names.as_slice() {
                [name] => name.as_str(),
                _ => "*",
            };
            path.push('/');
        }
        if !names.is_empty() {
            let each = names.iter().map(|name| Test::Name(wildcard(name)));
            tests.push(Test::Any(each.collect()));
        }
        if depth > 1 {
            tests.push(Test::Path(wildcard(path.trim_end_matches('/'))));
        }
        // Only an exclusion that is a plain wildcard can be kept exactly.
        for unwanted in pattern::split(&self.base, '~').iter().skip(1) {
            let inside = unwanted.strip_prefix(&self.prefix).unwrap_or(unwanted);
            if !self.excluded.is_empty() && !inside.contains(['(', '<', '^', '#']) {
                let test = Test::Path(Wildcard::new(&format!("./{inside}")));
                tests.push(Test::Not(test.into()));
            }
        }
        let sees_hidden = self.qualifiers.sees_hidden;
        if !sees_hidden && hidden_steps.pop() != Some(true) {
            tests.push(Test::Not(hidden().into()));
        }
        tests.extend([self.qualifiers.as_test(), Test::Pick]);
        let mut choices = vec![Test::All(tests)];
        if !sees_hidden && !hidden_steps.contains(&true) {
            choices.push(Test::All(vec![hidden(), Test::Prune]));
        }
        Selection {
            max_depth: if self.is_recursive() {
                usize::MAX
            } else {
                depth
            },
            follows_links: self.base.contains("***/"),
            test: Test::Any(choices),
            ..Selection::from_depth(depth.max(1))
        }
    }
}

fn is_folder(entry: &fs::DirEntry, follows_links: bool) -> bool {
    entry.file_type().is_ok_and(|kind| {
        kind.is_dir() || (follows_links && kind.is_symlink() && entry.path().is_dir())
    })
}

/// The last group of a pattern holds qualifiers, unless it has a `|`.
fn split_qualifiers(text: &str) -> Option<(&str, Qualifiers)> {
    if !text.ends_with(')') || text.len() > limits::TRIMMED_BYTES {
        return None;
    }
    let (base, inside) = text.match_indices('(').find_map(|(open, _)| {
        let end = open + 1 + pattern::group_end(&text[open + 1..])?;
        if end + 1 != text.len() || text[..open].ends_with('\\') {
            return None;
        }
        Some((&text[..open], &text[open + 1..end]))
    })?;
    if base.is_empty() || pattern::split(inside, '|').len() > 1 {
        return None;
    }
    let inside = unescape(inside.strip_prefix("#q").unwrap_or(inside));
    // A value that we cannot see, as in `(m+$days)`, may let any file pass.
    let qualifiers = match Qualifiers::parse(&inside) {
        None if !is_known(&inside) => Qualifiers::parse("U"),
        parsed => parsed,
    };
    Some((base, qualifiers?))
}

impl Walker<'_> {
    /// The words that a pattern becomes.
    ///
    /// One that matches nothing stays a word, and its command is still judged. zsh would refuse to run that,
    /// but not if an earlier command has made a match, or the user's start-up files set `nonomatch`.
    pub fn zsh_glob(&mut self, text: &str, origin: Origin, scope: &Scope) -> Vec<String> {
        let glob = Glob::new(text, scope);
        let folder = if glob.prefix.is_empty() {
            "."
        } else {
            &glob.prefix
        };
        let root = self.local_path(folder, scope).ok();
        let root = root.filter(|root| is_known(root) && is_known(&glob.base));
        let root = root.map(|root| self.disk.resolve(Path::new(&root), true));
        // To lose all the folders of a home or of the system is to lose it whole.
        let is_vital = root.as_ref().is_some_and(|root| {
            let home = self.disk.resolve(&self.machine.home, true);
            home.starts_with(root) || root.components().count() <= 2
        });
        let takes_any_name = takes_every_name(&glob.base) && glob.excluded.is_empty();
        let every_entry =
            takes_any_name && !glob.base.ends_with('/') && glob.qualifiers.keeps_all(is_vital);

        let mut words = match &root {
            None => vec![unescape(&glob.base)],
            Some(root) if is_vital && takes_any_name && glob.is_recursive() => {
                vec![self.listing_of(&glob, root)]
            }
            Some(root) => self.matches_of(&glob, root),
        };
        if !words.is_empty() {
            for code in &glob.qualifiers.code {
                let mut inner = scope.clone();
                let each = words.iter().map(|word| [word.clone()].into());
                inner.assign("REPLY", each.collect());
                self.descend(|walker| {
                    walker.subshell(inner, |walker, scope| walker.evaluate(code, scope))
                });
            }
        }
        for word in &mut words {
            for modifier in &glob.qualifiers.modifiers {
                *word = self.modified(word, modifier, scope);
            }
            // The entries of a folder leave out the hidden ones, so each of those counts by itself.
            let is_hidden = word
                .rsplit('/')
                .next()
                .is_some_and(|name| name.starts_with('.'));
            let every_entry = every_entry && !is_hidden;
            self.origins.note(
                word,
                Origin {
                    every_entry,
                    ..origin
                },
            );
        }
        if words.is_empty() && !glob.qualifiers.allows_none {
            words.push(unescape(text));
            self.origins.note(
                &words[0],
                Origin {
                    every_entry,
                    ..origin
                },
            );
        }
        words
    }

    fn matches_of(&mut self, glob: &Glob, root: &Path) -> Vec<String> {
        let mut entries_left = limits::GLOB_ENTRIES_READ;
        let found = glob.search(root, &mut entries_left);
        let entries_read = limits::GLOB_ENTRIES_READ - entries_left;
        self.spend(0, cost::FOLDER_ENTRY * entries_read + glob.take_cost());
        match found {
            Some(paths) if paths.len() <= limits::GLOB_MATCHES => paths
                .iter()
                .map(|path| format!("{}{path}", glob.prefix))
                .collect(),
            _ => vec![self.listing_of(glob, root)],
        }
    }

    /// One unknown word that stands for all the matches.
    fn listing_of(&mut self, glob: &Glob, root: &Path) -> String {
        let listing = Listing {
            root: root.to_owned(),
            extent: Extent::Selected(Arc::new(glob.selection())),
            bare: false,
        };
        self.unknown(Unknown {
            shape: Shape::Listing(listing),
            ..Unknown::new(unescape(&glob.base), Empty::Never)
        })
    }
}
