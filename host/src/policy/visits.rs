//! The folders that a command lists or works in. The analysis gives them no effect, since nothing in
//! them is known to be read or changed, but `restrict_tool_paths` confines them too.

use super::{Policy, Switch};
use crate::model::{Analysis, Class, Command, Effect, Extent, Fact, FileTarget, Mark, Target};
use crate::system::paths;

const LISTERS: [&str; 7] = ["ls", "tree", "du", "eza", "exa", "fd", "fdfind"];

impl Policy {
    /// With the switch on, gives each command a read of every such folder.
    pub fn add_visits(&self, analysis: &mut Analysis) {
        if !self.is_on(Switch::RestrictToolPaths) {
            return;
        }
        for command in &mut analysis.commands {
            if command.marks.has(Mark::Remote) {
                continue;
            }
            let Some(cwd) = &command.cwd else { continue };
            let read = |folder: &str| {
                let path = paths::real(&cwd.join(folder));
                Effect::new(
                    Class::Read,
                    Target::File(FileTarget {
                        path,
                        extent: Extent::Entry,
                    }),
                )
            };
            let visits: Vec<_> = visited(command).into_iter().map(read).collect();
            command.effects.extend(visits);
        }
    }
}

fn visited(command: &Command) -> Vec<&str> {
    let words = command
        .args
        .iter()
        .filter(|arg| arg.known)
        .map(|arg| arg.text.as_str());
    let listed: Vec<_> = match command.program.as_str() {
        "git" => return command.noted(Fact::GitFolder, "").collect(),
        "find" => {
            let starts = words.skip_while(|word| ["-H", "-L", "-P"].contains(word));
            starts
                .take_while(|word| !word.starts_with(['-', '(', '!']))
                .collect()
        }
        program if LISTERS.contains(&program) => {
            words.filter(|word| !word.starts_with('-')).collect()
        }
        program
            if !program.starts_with("tool:")
                && command.effects.iter().any(|it| it.class == Class::Unknown) =>
        {
            vec![]
        }
        _ => return Vec::new(),
    };
    if listed.is_empty() { vec!["."] } else { listed }
}
