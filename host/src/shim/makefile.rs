//! What a Makefile builds, as far as its text shows. `make` itself is never asked, since that runs code.

use std::path::{Component, Path, PathBuf};

use crate::facts::git::{Location, Repository};
use crate::system::{Machine, store};

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MAX_BYTES: u64 = 4 << 20;

pub struct Makefile {
    text: String,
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
            text,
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
            .is_some_and(|top| !top.starts_with('.') && creates(&self.text, top))
            && parts.all(|part| part != Component::ParentDir)
            && self
                .repository
                .tracked(&self.folder.join(path))
                .is_ok_and(<[_]>::is_empty)
    }
}

/// Whether a target, a `mkdir` or an `-o` has this name, itself or through a variable.
fn creates(text: &str, name: &str) -> bool {
    let (recipes, statements): (Vec<_>, Vec<_>) =
        text.lines().partition(|line| line.starts_with('\t'));
    let assignments = statements.iter().filter_map(|line| line.split_once('='));
    let variables = assignments.filter(|(_, value)| words(value).any(|word| word == name));
    let names: Vec<_> = variables
        .filter_map(|(variable, _)| words(variable).last())
        .chain([name])
        .collect();

    let rules = statements
        .iter()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(':'));
    let targets = rules
        .filter(|(left, right)| !left.contains('=') && !right.starts_with('='))
        .map(|(left, _)| left);
    let commands = recipes.iter().flat_map(|line| line.split([';', '&', '|']));
    let outputs = commands.filter_map(|command| {
        let output = || command.split_once(" -o ")?.1.split_whitespace().next();
        command
            .split_once("mkdir ")
            .map(|(_, folders)| folders)
            .or_else(output)
    });
    targets
        .chain(outputs)
        .flat_map(words)
        .any(|word| names.contains(&word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next: char| !next.is_alphanumeric() && !"_-.".contains(next))
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::creates;

    #[test]
    fn only_what_is_made_counts_and_not_what_is_read_or_removed() {
        let text = "OUT := out\nDATA = data\nall: prog notes\n\tmkdir -p gen; cc src/a.c -o bin/a $(DATA)/in\n\
            $(OUT)/%.o: %.c\nprog:\nclean:\n\trm -rf drafts $(DATA)/$(RUN)\n";
        ["out", "gen", "bin", "prog"]
            .iter()
            .for_each(|name| assert!(creates(text, name), "{name}"));
        ["data", "notes", "src", "drafts"]
            .iter()
            .for_each(|name| assert!(!creates(text, name), "{name}"));
    }
}
