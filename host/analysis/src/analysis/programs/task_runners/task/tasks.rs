//! Runs tasks: their conditions, their dependencies and their commands.

use std::collections::HashSet;
use std::mem;

use serde_json::Value;

use super::super::{files, steps};
use super::functions::{architecture, environment, system, text_of};
use super::taskfile::{self, Found};
use super::template::{self, Variables};
use super::variables::{Definitions, rendered};
use crate::analysis::limits;
use crate::analysis::programs::recipe_commands;
use crate::analysis::run::Run;
use crate::analysis::scope::{Options, Scope};
use crate::analysis::unknown::import;

pub struct Tasks<'f> {
    pub definitions: Definitions<'f>,
    /// A dry run still works out variables and conditions.
    pub is_dry: bool,
    /// `--force` passes over preconditions.
    pub is_forced: bool,
    /// The state in which every task starts, whichever task has called it.
    pub start: Scope,
    /// A second run with the same variables would show nothing new.
    pub done: HashSet<(String, Variables)>,
    pub depth: usize,
    /// A condition or a check has surely failed, and only deferred commands still run.
    pub has_stopped: bool,
}

impl Tasks<'_> {
    pub fn run_task(&mut self, run: &mut Run, name: &str, passed: &Variables) {
        let Some(task) = taskfile::find(self.definitions.files, name) else {
            return;
        };
        let frame = format!("{}#{name}", files::word(&task.file.path));
        let words = passed.values().map(text_of).collect();
        if self.has_stopped
            || !is_for_this_system(task.fields)
            || !self.done.insert((name.to_owned(), passed.clone()))
            || !steps::may_start(run, self.depth)
            || !run.walker.enter_with(&frame, words, &run.scope)
        {
            return;
        }
        self.depth += 1;
        steps::apart(run, |run| {
            run.scope.filled = mem::replace(&mut run.scope, self.start.clone()).filled;
            let variables = self.definitions.enter(run, &task, passed);
            self.run_parts(run, &task, &variables);
        });
        self.depth -= 1;
        run.walker.close_frame();
    }

    fn run_parts(&mut self, run: &mut Run, task: &Found, variables: &Variables) {
        let fields = task.fields;
        if !may_hold(run, variables, &fields["if"]) {
            return;
        }
        if !has_required(run, fields, variables) {
            self.has_stopped = true;
            return;
        }
        // Dependencies run side by side, so one that fails does not hold back the others.
        let mut has_failed = false;
        for dependency in files::items(&fields["deps"]) {
            match dependency.as_str() {
                Some(name) => self.call(run, task, variables, name, &Value::Null),
                None => self.run_entry(run, task, variables, dependency),
            }
            has_failed |= mem::take(&mut self.has_stopped);
        }
        for condition in files::items(&fields["preconditions"]) {
            let command = condition.get("sh").unwrap_or(condition);
            has_failed |= !may_hold(run, variables, command) && !self.is_forced;
        }
        if has_failed {
            self.has_stopped = true;
            return;
        }
        for check in files::items(&fields["status"]) {
            may_hold(run, variables, check);
        }
        let entries = match fields {
            Value::Object(fields) => fields.get("cmds").or(fields.get("cmd")),
            short_form => Some(short_form),
        };
        let (deferred, entries): (Vec<_>, Vec<_>) = files::items(entries.unwrap_or(&Value::Null))
            .iter()
            .partition(|entry| entry.get("defer").is_some());
        for entry in entries {
            self.run_entry(run, task, variables, entry);
        }
        let has_stopped = self.has_stopped;
        for entry in deferred.into_iter().rev() {
            self.has_stopped = false;
            self.run_entry(run, task, variables, &entry["defer"]);
        }
        self.has_stopped = has_stopped;
    }

    /// One entry of `cmds` or `deps`, in each round of its `for`.
    fn run_entry(&mut self, run: &mut Run, task: &Found, variables: &Variables, entry: &Value) {
        if !is_for_this_system(entry) {
            return;
        }
        let Some(source) = entry.get("for") else {
            return self.run_once(run, task, variables, entry);
        };
        let mut variables = variables.clone();
        let name = source["as"].as_str().unwrap_or("ITEM");
        for (key, item) in rounds(run, task, &variables, source) {
            if !run.walker.spend(1, 0) {
                return;
            }
            variables.insert("KEY".to_owned(), key);
            variables.insert(name.to_owned(), item);
            self.run_once(run, task, &variables, entry);
        }
    }

    fn run_once(&mut self, run: &mut Run, task: &Found, variables: &Variables, entry: &Value) {
        if self.has_stopped || !may_hold(run, variables, &entry["if"]) {
            return;
        }
        let may_fail = entry["ignore_error"] == true || task.fields["ignore_error"] == true;
        if let Some(name) = entry["task"].as_str() {
            self.call(run, task, variables, name, &entry["vars"]);
            self.has_stopped &= !may_fail;
            return;
        }
        let Some(command) = entry.as_str().or(entry["cmd"].as_str()) else {
            return;
        };
        if self.is_dry {
            return;
        }
        let mut words = vec!["-e".to_owned()];
        for fields in [&task.file.fields, task.fields, entry] {
            for option in files::strings(&fields["set"]) {
                match option.len() {
                    1 => words.push(format!("-{option}")),
                    _ => words.extend(["-o".to_owned(), option.to_owned()]),
                }
            }
        }
        let mut options = Options::default();
        options.read(&words);
        let start = |run: &mut Run, text: &str| steps::shell(run, text, options, &[]);
        match template::render(run, variables, command).as_slice() {
            [only] if !may_fail => self.has_stopped = recipe_commands::stops(run, only, start),
            texts => {
                for text in texts {
                    start(run, text);
                }
            }
        }
    }

    /// A name is one of the same file's tasks, unless it starts with a colon.
    fn call(
        &mut self,
        run: &mut Run,
        caller: &Found,
        variables: &Variables,
        name: &str,
        definitions: &Value,
    ) {
        let mut passed = variables.clone();
        self.definitions.add(run, &mut passed, definitions);
        passed.retain(|name, _| definitions.get(name).is_some());
        for name in template::render(run, variables, name) {
            let name = match name.strip_prefix(':') {
                Some(from_root) => from_root.to_owned(),
                None => format!("{}{name}", caller.file.prefix()),
            };
            self.run_task(run, &name, &passed);
        }
    }
}

fn is_for_this_system(fields: &Value) -> bool {
    let is_ours = |part: &str| part == system() || part == architecture();
    let platforms = &fields["platforms"];
    files::items(platforms).is_empty()
        || files::strings(platforms).any(|platform| platform.split('/').all(is_ours))
}

/// Task stops where a variable under `requires` is not set.
fn has_required(run: &mut Run, fields: &Value, variables: &Variables) -> bool {
    files::items(&fields["requires"]["vars"]).iter().all(|it| {
        let name = text_of(it.get("name").unwrap_or(it));
        variables.contains_key(&name) || !environment(run, &name).is_null()
    })
}

/// Walks a condition's command, and says whether it may succeed.
fn may_hold(run: &mut Run, variables: &Variables, condition: &Value) -> bool {
    let Some(condition) = condition.as_str() else {
        return true;
    };
    let mut may_hold = false;
    for text in template::render(run, variables, condition) {
        // The walk takes both branches unless it knows the outcome, as for `test -n ""`.
        let probe = format!("if {{\n{text}\n}} >/dev/null; then echo yes; else echo no; fi");
        let output = run.piped("", |run| steps::shell(run, &probe, Options::default(), &[]));
        may_hold |= output != "no\n" || text.contains("exit");
    }
    may_hold
}

/// The key and the item of each round of a `for`.
fn rounds(
    run: &mut Run,
    task: &Found,
    variables: &Variables,
    source: &Value,
) -> Vec<(Value, Value)> {
    let collection = if let Some(name) = source["var"].as_str() {
        match template::reference(run, variables, &format!(".{name}")) {
            Value::String(text) => match source["split"].as_str() {
                Some(separator) => text.split(separator).collect(),
                None => text.split_whitespace().collect(),
            },
            other => other,
        }
    } else if let Some(list) = source.as_str() {
        let mut names = Vec::new();
        for pattern in files::strings(&task.fields[list]) {
            let pattern = template::value(run, variables, pattern);
            names.extend(run.glob(&pattern));
        }
        names.into()
    } else if source["matrix"].is_object() {
        combinations(run, variables, &source["matrix"])
    } else {
        rendered(run, variables, source)
    };
    match collection {
        Value::Object(entries) => {
            let entries = entries.into_iter();
            entries.map(|(key, it)| (import(&key).into(), it)).collect()
        }
        list => {
            let items = files::items(&list).iter();
            items.map(|it| (Value::Null, it.clone())).collect()
        }
    }
}

fn combinations(run: &mut Run, variables: &Variables, matrix: &Value) -> Value {
    let mut rows = vec![Variables::new()];
    for (name, column) in files::entries(matrix) {
        let column = match column["ref"].as_str() {
            Some(pipeline) => template::reference(run, variables, pipeline),
            None => rendered(run, variables, column),
        };
        let column = files::items(&column);
        if rows.len() * column.len() > limits::WORDS {
            run.cannot_check("a matrix in a Taskfile that has too many rows");
            break;
        }
        for row in mem::take(&mut rows) {
            for item in column {
                let mut row = row.clone();
                row.insert(name.clone(), item.clone());
                rows.push(row);
            }
        }
    }
    rows.into()
}
