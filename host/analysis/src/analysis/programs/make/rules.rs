//! The rules that have been read, and which of them apply to a target.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::variables::Assignment;
use super::{Make, words};
use crate::analysis::limits::cost;
use crate::analysis::unknown::is_known;

/// How many pattern rules may lead from a file that is there to a target.
const LONGEST_CHAIN: usize = 3;

/// One rule as it is written, without its targets.
pub struct Rule {
    /// The ordinary ones, a `|`, and those that only give an order.
    pub prerequisites: String,
    /// The middle of `TARGETS: PATTERN: PREREQUISITES`.
    pub pattern: Option<String>,
    pub is_double_colon: bool,
    /// Its place in [`Rules::recipes`].
    pub recipe: usize,
}

/// What is to be done for one target.
#[derive(Default)]
pub struct Step {
    pub prerequisites: Vec<String>,
    pub order_only: Vec<String>,
    pub stem: String,
    pub recipe: Option<usize>,
    /// A `::` rule without prerequisites always runs.
    pub is_unconditional: bool,
}

#[derive(Default)]
pub struct Rules {
    explicit: HashMap<String, Vec<Rc<Rule>>>,
    patterns: Vec<(String, Rc<Rule>)>,
    /// Each with the target or pattern that it is for.
    assignments: Vec<(String, Assignment)>,
    phony: HashSet<String>,
    pub recipes: Vec<Vec<String>>,
    /// The recipe that further lines belong to.
    pub open: Option<usize>,
}

impl Rules {
    pub fn open_recipe(&mut self) -> usize {
        self.recipes.push(Vec::new());
        *self.open.insert(self.recipes.len() - 1)
    }

    pub fn add_line(&mut self, line: String) {
        if let Some(open) = self.open {
            self.recipes[open].push(line);
        }
    }

    pub fn add(&mut self, targets: &str, rule: Rule) {
        let rule = Rc::new(rule);
        for target in targets.split_whitespace().map(plain_name) {
            if target == ".PHONY" {
                let names = rule.prerequisites.split_whitespace().map(plain_name);
                self.phony.extend(names.map(str::to_owned));
            } else if target.contains('%') {
                self.patterns.push((target.to_owned(), Rc::clone(&rule)));
            } else {
                let rules = self.explicit.entry(target.to_owned()).or_default();
                rules.push(Rc::clone(&rule));
                self.patterns.extend(suffix_rule(target, &rule));
            }
        }
    }

    pub fn add_assignment(&mut self, targets: &str, assignment: &Assignment) {
        for target in targets.split_whitespace().map(plain_name) {
            self.assignments
                .push((target.to_owned(), assignment.clone()));
        }
    }

    /// Those for a pattern come first, so that the target's own win.
    pub fn assignments_for(&self, target: &str) -> Vec<Assignment> {
        let mut found: Vec<_> = self
            .assignments
            .iter()
            .filter(|(pattern, _)| words::stem(pattern, target).is_some())
            .collect();
        found.sort_by_key(|(pattern, _)| pattern == target);
        found.into_iter().map(|(_, it)| it.clone()).collect()
    }

    pub fn is_target(&self, name: &str) -> bool {
        self.explicit.contains_key(plain_name(name))
    }

    pub fn is_phony(&self, name: &str) -> bool {
        self.phony.contains(name)
    }

    fn has_recipe(&self, rule: &Rule) -> bool {
        !self.recipes[rule.recipe].is_empty()
    }
}

/// To make, `./a` and `a` are one target.
pub fn plain_name(name: &str) -> &str {
    match name.trim_start_matches("./") {
        "" => name,
        plain => plain,
    }
}

/// `.c.o:` is the old way to write `%.o: %.c`.
fn suffix_rule(target: &str, rule: &Rule) -> Option<(String, Rc<Rule>)> {
    let (from, to) = target.strip_prefix('.')?.split_once('.')?;
    if target.contains('/') || from.is_empty() || rule.prerequisites.trim() != "|" {
        return None;
    }
    let pattern_rule = Rule {
        prerequisites: format!("%.{from}"),
        pattern: None,
        is_double_colon: false,
        recipe: rule.recipe,
    };
    Some((format!("%.{to}"), Rc::new(pattern_rule)))
}

impl Make<'_, '_, '_> {
    /// One step for each `::` rule, and otherwise one for all of the target's rules.
    pub(super) fn steps_for(&mut self, target: &str) -> Vec<Step> {
        let rules = self.rules.explicit.get(target).cloned().unwrap_or_default();
        let mut steps = Vec::new();
        for rule in &rules {
            let stem = match &rule.pattern {
                Some(pattern) => words::stem(plain_name(pattern.trim()), target),
                None => None,
            };
            steps.push(self.step(rule, target, stem.map(|stem| ("", stem))));
        }
        if rules.iter().any(|rule| rule.is_double_colon) {
            return steps;
        }
        let main = match steps.iter().rposition(|step| step.recipe.is_some()) {
            Some(last) => Some(steps.remove(last)),
            None if self.rules.is_phony(target) => None,
            None => self.pattern_step(target, LONGEST_CHAIN),
        };
        let mut merged = main.unwrap_or_default();
        if merged.recipe.is_none() && rules.is_empty() && !self.rules.is_phony(target) {
            let fallback = self.rules.explicit.get(".DEFAULT");
            merged.recipe = fallback.and_then(|rules| Some(rules.last()?.recipe));
        }
        for step in steps {
            merged.prerequisites.extend(step.prerequisites);
            merged.order_only.extend(step.order_only);
        }
        vec![merged]
    }

    /// The pattern rule with the shortest stem, among those whose prerequisites can be had.
    fn pattern_step(&mut self, target: &str, chain: usize) -> Option<Step> {
        if chain == 0 || !self.spend(cost::LOOKUP * self.rules.patterns.len()) {
            return None;
        }
        let mut candidates = Vec::new();
        for (pattern, rule) in &self.rules.patterns {
            let (folder, name) = if pattern.contains('/') {
                ("", target)
            } else {
                words::split_folder(target)
            };
            if let Some(stem) = words::stem(pattern, name)
                && !stem.is_empty()
                && self.rules.has_recipe(rule)
                && (pattern != "%" || chain == LONGEST_CHAIN)
            {
                candidates.push((folder, stem, Rc::clone(rule)));
            }
        }
        candidates.sort_by_key(|(folder, stem, _)| folder.len() + stem.len());
        for (folder, stem, rule) in candidates {
            let step = self.step(&rule, target, Some((folder, stem)));
            let can_be_had = |name: &String| {
                !is_known(name)
                    || self.rules.is_target(name)
                    || self.rules.is_phony(name)
                    || self.run.exists(name)
                    || self.pattern_step(name, chain - 1).is_some()
            };
            if step.prerequisites.iter().all(can_be_had) {
                return Some(step);
            }
        }
        None
    }

    /// `matched` is the target's folder, if the pattern has left it out, and what the `%` stands for.
    fn step(&mut self, rule: &Rule, target: &str, matched: Option<(&str, &str)>) -> Step {
        let stem = match matched {
            Some((folder, stem)) => format!("{folder}{stem}"),
            None => words::split_extension(target).0.to_owned(),
        };
        let mut text = rule.prerequisites.clone();
        self.spend(text.len());
        if text.contains('$') && self.rules.is_target(".SECONDEXPANSION") {
            let known_so_far = Step {
                stem: stem.clone(),
                ..Step::default()
            };
            let automatic = known_so_far.automatic_variables(target);
            text = self.with_local(automatic, |make| make.expand(&text));
        }
        let (ordinary, order_only) = text.split_once('|').unwrap_or((&text, ""));
        let mut step = Step {
            prerequisites: self.prerequisite_names(ordinary, matched),
            order_only: self.prerequisite_names(&order_only.replace('|', " "), matched),
            stem,
            recipe: None,
            is_unconditional: rule.is_double_colon && ordinary.trim().is_empty(),
        };
        if self.rules.has_recipe(rule) {
            step.recipe = Some(rule.recipe);
        }
        step
    }

    fn prerequisite_names(&mut self, text: &str, matched: Option<(&str, &str)>) -> Vec<String> {
        let names = words::map(text, |name| match matched {
            Some((folder, stem)) if name.contains('%') => {
                format!("{folder}{}", name.replacen('%', stem, 1))
            }
            _ if name.contains('*') => self.wildcard(name),
            _ => name.to_owned(),
        });
        let names = names.split_whitespace().map(plain_name);
        names.map(str::to_owned).collect()
    }
}

impl Step {
    /// `$@`, `$<`, `$(@D)` and their like.
    pub fn automatic_variables(&self, target: &str) -> Vec<(String, String)> {
        let mut seen = HashSet::new();
        let mut distinct: Vec<_> = self.prerequisites.iter().map(String::as_str).collect();
        distinct.retain(|name| seen.insert(*name));
        let values = [
            ("@", target.to_owned()),
            ("*", self.stem.clone()),
            ("<", self.prerequisites.first().cloned().unwrap_or_default()),
            ("^", distinct.join(" ")),
            ("?", distinct.join(" ")),
            ("+", self.prerequisites.join(" ")),
            ("|", self.order_only.join(" ")),
        ];
        let mut variables = Vec::new();
        for (name, value) in values {
            let folders = words::map(&value, |word| {
                let (folder, _) = word.rsplit_once('/').unwrap_or((".", ""));
                folder.to_owned()
            });
            let files = words::map(&value, |word| words::split_folder(word).1.to_owned());
            variables.push((format!("{name}D"), folders));
            variables.push((format!("{name}F"), files));
            variables.push((name.to_owned(), value));
        }
        variables
    }
}
