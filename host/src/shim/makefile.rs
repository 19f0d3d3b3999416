//! What a Makefile builds, as far as its text shows. `make` itself is never asked, since that runs code.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::facts::git::{Location, Repository};
use crate::system::{Machine, store};

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MAX_BYTES: u64 = 4 << 20;

pub struct Makefile {
    created: BTreeSet<String>,
    folder: PathBuf,
    repository: Repository,
}

impl Makefile {
    pub fn in_folder(folder: &Path, machine: &Machine) -> Option<Self> {
        let file = NAMES
            .iter()
            .find_map(|name| store::open_regular(&folder.join(name)).ok())?;
        let text =
            String::from_utf8_lossy(&store::read_at_most(file, MAX_BYTES).ok()?).into_owned();
        Some(Self {
            created: created_names(&text),
            folder: folder.to_owned(),
            repository: Repository::new(Location::around(folder)?, machine),
        })
    }

    /// Whether the path lies in something that the Makefile creates, and git tracks nothing there.
    pub fn builds(&self, path: &Path) -> bool {
        let mut parts = path.components().filter(|part| *part != Component::CurDir);
        let Some(Component::Normal(top)) = parts.next() else {
            return false;
        };
        // A rule may create `.env`, but a person fills it in.
        top.to_str()
            .is_some_and(|top| !top.starts_with('.') && self.created.contains(top))
            && parts.all(|part| part != Component::ParentDir)
            && self
                .repository
                .tracked(&self.folder.join(path))
                .is_ok_and(<[_]>::is_empty)
    }
}

/// The names in targets, `mkdir`s and `-o`s, and in the variables that those use.
fn created_names(text: &str) -> BTreeSet<String> {
    let mut spelled = BTreeSet::new();
    let mut assignments = Vec::new();
    for line in text.lines() {
        if line.starts_with('\t') {
            for command in line.split([';', '&', '|']) {
                spelled.extend(words(output_of(command).unwrap_or_default()));
            }
            continue;
        }
        assignments.extend(line.split_once('='));
        if !line.starts_with('#')
            && let Some((targets, rest)) = line.split_once(':')
            && !targets.contains('=')
            && !rest.starts_with('=')
        {
            spelled.extend(words(targets));
        }
    }
    let mut created = spelled.clone();
    for (variable, value) in assignments {
        if words(variable)
            .last()
            .is_some_and(|name| spelled.contains(name))
        {
            created.extend(words(value));
        }
    }
    created.into_iter().map(str::to_owned).collect()
}

/// The folders of a `mkdir`, or the value of an `-o`.
fn output_of(command: &str) -> Option<&str> {
    if let Some((_, folders)) = command.split_once("mkdir ") {
        return Some(folders);
    }
    let (_, rest) = command.split_once(" -o ")?;
    rest.split_whitespace().next()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next: char| !next.is_alphanumeric() && !"_-.".contains(next))
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::created_names;

    #[test]
    fn only_what_is_made_counts_and_not_what_is_read_or_removed() {
        let text = "OUT := out\nDATA = data\nall: prog notes\n\tmkdir -p gen; cc src/a.c -o bin/a $(DATA)/in\n\
            $(OUT)/%.o: %.c\nprog:\nclean:\n\trm -rf drafts $(DATA)/$(RUN)\n";
        let created = created_names(text);
        for name in ["out", "gen", "bin", "prog"] {
            assert!(created.contains(name), "{name}");
        }
        for name in ["data", "notes", "src", "drafts"] {
            assert!(!created.contains(name), "{name}");
        }
    }
}
