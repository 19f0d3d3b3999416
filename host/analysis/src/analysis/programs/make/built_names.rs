//! The names that a makefile builds, by its text alone. A shim needs this, where it cannot know make's state.

use std::collections::BTreeSet;

use makefile_lossless::Makefile;

use super::GNU;

/// The names in targets, `mkdir`s and `-o`s, and in the variables that those use.
pub fn built_names(text: &str) -> BTreeSet<String> {
    let makefile = Makefile::parse_with_variant(text, GNU).tree();
    let mut spelled = BTreeSet::new();
    for rule in makefile.rules() {
        for target in rule.targets() {
            spelled.extend(names_in(&target));
        }
    }
    for line in makefile.recipe_nodes() {
        for command in line.shell_text().split([';', '&', '|', '\n']) {
            spelled.extend(names_in(output_of(command).unwrap_or_default()));
        }
    }
    let mut built = spelled.clone();
    for variable in makefile.variable_definitions() {
        if variable.name().is_some_and(|name| spelled.contains(&name)) {
            built.extend(names_in(&variable.value_for(GNU).unwrap_or_default()));
        }
    }
    built
}

/// The folders of a `mkdir`, or the value of an `-o`.
fn output_of(command: &str) -> Option<&str> {
    if let Some((_, folders)) = command.split_once("mkdir ") {
        return Some(folders);
    }
    let (_, rest) = command.split_once(" -o ")?;
    rest.split_whitespace().next()
}

fn names_in(text: &str) -> impl Iterator<Item = String> {
    text.split(|next: char| !next.is_alphanumeric() && !"_-.".contains(next))
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::built_names;

    #[test]
    fn only_what_is_made_counts_and_not_what_is_read_or_removed() {
        let text = "OUT := out\nDATA = data\nall: prog notes\n\tmkdir -p gen; cc src/a.c -o bin/a $(DATA)/in\n\
            $(OUT)/%.o: %.c\nprog:\nclean:\n\trm -rf drafts $(DATA)/$(RUN)\n";
        let built = built_names(text);
        for name in ["out", "gen", "bin", "prog"] {
            assert!(built.contains(name), "{name}");
        }
        for name in ["data", "notes", "src", "drafts"] {
            assert!(!built.contains(name), "{name}");
        }
    }
}
