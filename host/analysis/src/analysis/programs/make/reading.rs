//! make's first phase: reading makefiles into variables and rules.

use makefile_lossless::{
    Conditional, ConditionalBranch, ConditionalItem, ConditionalKind, ExportState, Include,
    Makefile, MakefileItem, ParseErrorKind, VariableDefinition,
};
use rules_sdk::matches_any;

use super::rules::Rule;
use super::variables::{Assignment, Origin};
use super::{GNU, Make, words};
use crate::analysis::limits::cost;
use crate::analysis::unknown::{Empty, Shape, Unknown, is_known};
use crate::facts::secrets::{is_secret_file_in, is_secret_name, redact};

/// Compilers write these. They are long, and only say which headers an object depends on.
const DEPENDENCY_LISTS: &[&str] = &["*.d", "*.Po", "*.Plo", "*depend.make"];

impl Make<'_, '_, '_> {
    /// Says whether there is such a file.
    pub(super) fn read_file(&mut self, file: &str) -> bool {
        let Some(path) = self.run.path(file) else {
            return false;
        };
        let is_secret = is_secret_file_in(self.run.walker.catalogue, &path);
        // A password manager may serve it through a FIFO.
        if is_secret && !path.is_file() && self.run.written(file).is_none() {
            self.variables.are_incomplete |= self.run.exists(file);
            return self.run.exists(file);
        }
        let makefile = if let Some(parsed) = self.memory.parsed.get(&path) {
            parsed.clone()
        } else {
            let Some(text) = self.text_of(file) else {
                return false;
            };
            self.run.walker.count_followed_file();
            let parsed = self.parse(&text, file);
            self.memory.parsed.insert(path, parsed.clone());
            parsed
        };
        let earlier = self.variables.defined.get("MAKEFILE_LIST");
        let list = format!("{} {file}", earlier.map_or("", |list| &*list.text));
        self.define("MAKEFILE_LIST", list.trim_start(), Origin::File);
        self.read_makefile(&makefile);
        if is_secret {
            self.hide_secrets(&makefile);
            // The aim needs the hidden values. Which variables a recipe gets is for `export` to say.
            let environment = self.run.scope.variables.clone();
            self.run.load_env_file(file, true);
            self.run.scope.variables = environment;
        }
        true
    }

    /// Reads text as `$(eval …)` does.
    pub(super) fn read_text(&mut self, text: &str) {
        let makefile = self.parse(&format!("{text}\n"), "text that a makefile evaluates");
        self.read_makefile(&makefile);
    }

    fn parse(&mut self, text: &str, name: &str) -> Makefile {
        if !self.spend(cost::PARSED_BYTE * text.len()) {
            return Makefile::new();
        }
        let parsed = Makefile::parse_with_variant(text, GNU);
        for error in parsed.errors() {
            // The parser drops the whole block, and the error shows only its first line.
            if error.kind() == ParseErrorKind::TooDeeplyNested {
                self.give_up("its conditionals or references nest too deeply");
            }
            let what = format!("line {} of {name}, as it does not parse", error.line);
            self.run.walker.leave_unread(&what, &error.context);
        }
        parsed.tree()
    }

    fn read_makefile(&mut self, makefile: &Makefile) {
        let outer = self.rules.open.take();
        self.read_items(makefile.items().map(ConditionalItem::Item));
        self.rules.open = outer;
    }

    /// The secrets of a file such as `.env` must stay out of the analysis.
    fn hide_secrets(&mut self, makefile: &Makefile) {
        for name in makefile.variable_definitions().filter_map(|it| it.name()) {
            let variable = self.variables.defined.get_mut(&name);
            let Some(variable) = variable.filter(|it| it.origin != Origin::CommandLine) else {
                continue;
            };
            variable.text = if is_secret_name(&name) {
                let secret = Unknown {
                    shape: Shape::SecretVariable,
                    ..Unknown::new(format!("${name}"), Empty::Never)
                };
                self.run.walker.unknown(secret).into()
            } else {
                redact(&variable.text).into_owned().into()
            };
        }
    }

    fn read_items(&mut self, items: impl Iterator<Item = ConditionalItem>) {
        for item in items {
            self.nest(|make| match item {
                ConditionalItem::Recipe(line)
                | ConditionalItem::Item(MakefileItem::Recipe(line)) => {
                    make.rules.add_line(line.shell_text());
                }
                ConditionalItem::Item(item) => make.read_item(&item),
                _ => {}
            });
        }
    }

    fn read_item(&mut self, item: &MakefileItem) {
        match item {
            MakefileItem::Rule(rule) => self.read_rule(rule),
            MakefileItem::Variable(definition) => self.read_definition(definition),
            MakefileItem::Conditional(conditional) => self.read_conditional(conditional),
            MakefileItem::Include(include) => self.read_include(include),
            MakefileItem::ExpressionStatement(statement) => {
                let text = self.expand(&statement.expression_for(GNU));
                if text.contains(':') {
                    self.read_text(&text.replace('$', "$$"));
                }
            }
            _ => {}
        }
    }

    fn read_rule(&mut self, rule: &makefile_lossless::Rule) {
        let targets = self.expand_words(rule.targets());
        if let Some(definition) = rule.scoped_assignment() {
            if let Some(assignment) = self.assignment(&definition) {
                self.rules.add_assignment(&targets, &assignment);
            }
        } else {
            let mut prerequisites = self.expand_words(rule.prerequisites());
            prerequisites.push_str(" | ");
            prerequisites.push_str(&self.expand_words(rule.order_only_prerequisites()));
            let added = Rule {
                prerequisites,
                pattern: rule.static_pattern().map(|pattern| self.expand(&pattern)),
                is_double_colon: rule.is_double_colon(),
                recipe: self.rules.open_recipe(),
            };
            self.rules.add(&targets, added);
            self.offer_default_goal(&targets);
        }
        self.read_items(rule.body_items());
    }

    fn expand_words(&mut self, words: impl Iterator<Item = String>) -> String {
        self.expand(&words.collect::<Vec<_>>().join(" "))
    }

    fn offer_default_goal(&mut self, targets: &str) {
        let chosen = self.variables.defined.get(".DEFAULT_GOAL");
        if chosen.is_some_and(|goal| !goal.text.trim().is_empty()) {
            return;
        }
        let is_ordinary =
            |name: &&str| !name.contains('%') && (!name.starts_with('.') || name.contains('/'));
        if let Some(first) = targets.split_whitespace().find(is_ordinary) {
            self.define(".DEFAULT_GOAL", first, Origin::File);
        }
    }

    fn read_definition(&mut self, definition: &VariableDefinition) {
        if let Some(assignment) = self.assignment(definition) {
            return self.assign(&assignment);
        }
        let names = self.expand_words(definition.names());
        let is_exported = definition.export_state() == Some(ExportState::Export);
        // The names in `export $(shell sed 's/=.*//' .env)` may be any.
        if definition.names().next().is_none() || (is_exported && !is_known(&names)) {
            self.variables.exports_all = is_exported;
        }
        for name in names.split_whitespace() {
            if !definition.is_undefine() {
                self.variables.exports.insert(name.to_owned(), is_exported);
            } else if definition.is_override()
                || self
                    .variable(name)
                    .is_some_and(|old| old.origin <= Origin::File)
            {
                self.variables.defined.remove(name);
            }
        }
    }

    /// Nothing for a line that assigns nothing, such as `export NAME`.
    fn assignment(&mut self, definition: &VariableDefinition) -> Option<Assignment> {
        let operator = match definition.assignment_operator() {
            Some(operator) => operator,
            None if definition.is_define() => "=".to_owned(),
            None => return None,
        };
        let name = self.expand(&definition.name()?).trim().to_owned();
        let value = definition.value_for(GNU).unwrap_or_default();
        let (operator, text) = self.prepare(&operator, &value);
        let origin = if definition.is_override() {
            Origin::Override
        } else {
            Origin::File
        };
        let state = definition.export_state();
        Some(Assignment {
            name,
            operator,
            text,
            origin,
            exports: state.map(|state| state == ExportState::Export),
        })
    }

    fn read_conditional(&mut self, conditional: &Conditional) {
        let mut possible = Vec::new();
        let mut may_take_none = true;
        for branch in conditional.branches() {
            let holds = self.holds(&branch);
            if holds != Some(false) {
                possible.push(branch);
            }
            if holds == Some(true) {
                may_take_none = false;
                break;
            }
        }
        let ways = possible.len() + usize::from(may_take_none);
        let chosen = self.guesses.choose(ways);
        let guessed = usize::from(ways > 1);
        self.guesses.depth += guessed;
        if let Some(branch) = possible.get(chosen) {
            self.read_items(branch.items());
        }
        self.guesses.depth -= guessed;
        for (index, branch) in possible.iter().enumerate() {
            if index != chosen {
                self.pass_over(branch);
            }
        }
    }

    /// A wrong guess must not make a variable look misspelt.
    fn pass_over(&mut self, branch: &ConditionalBranch) {
        for item in branch.items() {
            match item {
                ConditionalItem::Item(MakefileItem::Variable(definition)) => {
                    self.guesses.passed_over.extend(definition.name());
                }
                ConditionalItem::Item(MakefileItem::Include(_)) => {
                    self.variables.are_incomplete = true;
                }
                ConditionalItem::Item(MakefileItem::Conditional(inner)) => {
                    for branch in inner.branches() {
                        self.pass_over(&branch);
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether a branch's condition holds, if that can be known.
    fn holds(&mut self, branch: &ConditionalBranch) -> Option<bool> {
        match branch.conditional_kind() {
            Some(ConditionalKind::Ifdef) => self.is_defined(branch),
            Some(ConditionalKind::Ifndef) => self.is_defined(branch).map(|holds| !holds),
            Some(ConditionalKind::Ifeq) => self.are_equal(branch),
            Some(ConditionalKind::Ifneq) => self.are_equal(branch).map(|holds| !holds),
            Some(_) => None,
            None => Some(true),
        }
    }

    fn is_defined(&mut self, branch: &ConditionalBranch) -> Option<bool> {
        let name = self.expand(&branch.condition_for(GNU)?);
        match self.variable(name.trim()) {
            Some(variable) => words::has_text(&variable.text),
            None if self.may_be_defined(name.trim()) => None,
            None => Some(false),
        }
    }

    fn are_equal(&mut self, branch: &ConditionalBranch) -> Option<bool> {
        let (left, right) = branch.ifeq_args_for(GNU)?;
        let (left, right) = (self.expand(&left), self.expand(&right));
        if left == right || (is_known(&left) && is_known(&right)) {
            Some(left == right)
        } else if left.is_empty() || right.is_empty() {
            words::has_text(&(left + &right)).map(|_| false)
        } else {
            None
        }
    }

    fn read_include(&mut self, include: &Include) {
        let names = self.expand(&include.path_for(GNU).unwrap_or_default());
        for name in Include::split_file_names(&names) {
            if matches_any(DEPENDENCY_LISTS, &name) {
                continue;
            }
            if !is_known(&name) {
                self.variables.are_incomplete = true;
            } else if name.contains(['*', '?', '[']) {
                for file in self.wildcard(&name).split_whitespace() {
                    self.read_file(file);
                }
            } else if !self.search_and_read(&name) {
                // make would stop here, unless a rule or an earlier command has made the file.
                self.variables.are_incomplete |= !include.is_optional();
                self.missing_includes.push(name);
            }
        }
    }

    fn search_and_read(&mut self, name: &str) -> bool {
        let (options, name) = (self.options, self.without_tilde(name));
        let mut folders = options.include_folders.iter();
        self.read_file(&name) || folders.any(|folder| self.read_file(&format!("{folder}/{name}")))
    }

    /// make builds a missing makefile that has a rule, and then reads it.
    pub(super) fn make_missing_includes(&mut self) {
        for name in std::mem::take(&mut self.missing_includes) {
            if self.rules.is_target(&name) {
                self.update(&name);
                self.variables.are_incomplete = true;
                if self.run.written(&name).is_some() {
                    self.read_file(&name);
                }
            }
        }
    }
}
