//! make's second phase: deciding which targets are out of date.

use super::rules::{Step, plain_name};
use super::{Make, words};
use crate::analysis::unknown::is_known;

/// A recipe that turns one file into another is followed for so many files. More would show nothing new.
const COMPILATIONS: usize = 16;

/// Generators write a recipe of its own for each of these, and all count as one.
const OBJECTS: [&str; 3] = [".o", ".lo", ".obj"];

impl Make<'_, '_, '_> {
    /// Follows what is run for a target and its prerequisites, and says whether it is made anew.
    pub(super) fn update(&mut self, target: &str) -> bool {
        let target = plain_name(target);
        if let Some(&is_made) = self.considered.get(target) {
            return is_made;
        }
        if target.is_empty() || self.options.old.iter().any(|old| old == target) {
            return false;
        }
        if !is_known(target) && !self.rules.is_target(target) {
            return true;
        }
        // make drops a prerequisite that leads in a circle.
        self.considered.insert(target.to_owned(), false);
        let assignments = self.rules.assignments_for(target);
        let is_made = self.nest(|make| {
            make.with_assignments(&assignments, |make| {
                let mut is_made = false;
                for step in make.steps_for(target) {
                    is_made |= make.take_step(target, &step);
                }
                is_made
            })
        });
        self.considered.insert(target.to_owned(), is_made);
        is_made
    }

    fn take_step(&mut self, target: &str, step: &Step) -> bool {
        let mut has_new_prerequisite = false;
        for name in &step.prerequisites {
            has_new_prerequisite |= self.update(name) || self.options.new.contains(name);
        }
        for name in &step.order_only {
            self.update(name);
        }
        if !has_new_prerequisite && self.is_up_to_date(target, step) {
            return false;
        }
        if let Some(recipe) = step.recipe
            && !self.is_one_compilation_of_many(target, step)
        {
            let first_command = self.run.walker.analysis.commands.len();
            let automatic = step.automatic_variables(target);
            self.with_local(automatic, |make| make.run_recipe(recipe));
            self.excuse_products(target, first_command);
        }
        true
    }

    fn is_up_to_date(&self, target: &str, step: &Step) -> bool {
        if self.rules.is_phony(target) || self.options.always_makes() || step.is_unconditional {
            return false;
        }
        if step.prerequisites.is_empty() {
            return self.run.exists(target);
        }
        let Some(made) = self.modified(target) else {
            return false;
        };
        let is_older = |name: &String| self.modified(name).is_some_and(|changed| changed <= made);
        step.prerequisites.iter().all(is_older)
    }

    fn is_one_compilation_of_many(&mut self, target: &str, step: &Step) -> bool {
        let (_, extension) = words::split_extension(target);
        if extension.is_empty() || step.prerequisites.is_empty() || self.rules.is_phony(target) {
            return false;
        }
        let kind = if OBJECTS.contains(&extension) {
            None
        } else {
            step.recipe
        };
        let count = self.compilations.entry(kind).or_default();
        *count += 1;
        *count > COMPILATIONS
    }
}
