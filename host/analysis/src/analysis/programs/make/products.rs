//! What make can build again is no loss, even where git neither tracks nor ignores it.

use std::path::Path;

use guard_base::model::{Class, Effect, Extent, Mark, Marks};
use guard_base::system::paths;

use super::Make;
use crate::analysis::unknown::import;

impl Make<'_, '_, '_> {
    /// Where a recipe deletes a product of the makefile, that counts as deleting a named file, and not as a sweep.
    /// It is still saved first, and the floor still judges it.
    pub(super) fn excuse_products(&mut self, target: &str, first_command: usize) {
        let mut sweeps = Vec::new();
        let commands = &self.run.walker.analysis.commands;
        for (command_index, command) in commands.iter().enumerate().skip(first_command) {
            let is_last = command_index + 1 == commands.len();
            for (effect_index, effect) in command.effects.iter().enumerate() {
                if let Some(path) = swept_path(effect) {
                    sweeps.push((command_index, effect_index, path.to_owned(), is_last));
                }
            }
        }
        for (command, effect, path, is_last) in sweeps {
            let Some(name) = self.name_in_makefile(&path) else {
                continue;
            };
            let is_rebuilt = name == target.trim_end_matches('/') && !is_last;
            // A folder that a rule creates may since have been filled by a person.
            if (is_rebuilt || path.is_file()) && self.is_product(&name) {
                let effect = &mut self.run.walker.analysis.commands[command].effects[effect];
                let kept = effect.marks.iter().filter(|mark| *mark != Mark::Sweeping);
                effect.marks = kept.fold(Marks::default(), |marks, mark| marks | mark);
            }
        }
    }

    /// Nothing for a path outside make's folder or the project, or for one that the caller has put in.
    fn name_in_makefile(&self, path: &Path) -> Option<String> {
        let name = import(paths::below(&self.run.path(".")?, path)?.to_str()?);
        let project = (self.run.walker.find_project)();
        let is_in_project =
            paths::is_within(path, &project) && !self.run.machine().home.starts_with(&project);
        let is_given = self.options.assignments.iter().any(|it| it.contains(&name));
        if name.is_empty() || name.starts_with(".git") || is_given || !is_in_project {
            return None;
        }
        Some(name)
    }

    /// Whether a recipe makes the file from other files.
    fn is_product(&mut self, name: &str) -> bool {
        if self.rules.is_phony(name) {
            return false;
        }
        let steps = self.steps_for(name);
        let is_source = |source: &String| {
            !self.rules.is_phony(source) && source != "FORCE" && !source.ends_with("akefile")
        };
        steps
            .iter()
            .any(|step| step.recipe.is_some() && step.prerequisites.iter().any(is_source))
    }
}

fn swept_path(effect: &Effect) -> Option<&Path> {
    let file = effect.file()?;
    let is_sweep = effect.class == Class::Delete
        && effect.marks.has(Mark::Sweeping)
        && !effect.marks.has(Mark::Secret);
    if is_sweep && matches!(file.extent, Extent::Entry | Extent::Tree) {
        Some(&file.path)
    } else {
        None
    }
}
