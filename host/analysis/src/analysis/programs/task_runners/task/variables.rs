//! Works out the variables and the environment that a task gets.

use std::collections::HashMap;

use serde_json::Value;

use super::super::{files, steps};
use super::functions::text_of;
use super::taskfile::{Found, Taskfile};
use super::template::{self, Variables};
use crate::analysis::run::Run;
use crate::analysis::scope::{Options, Scope};

pub struct Definitions<'f> {
    pub files: &'f [Taskfile],
    /// Task's own variables, and those from the command line. No file's globals replace them.
    pub given: &'f Variables,
    /// The state in which Task has started. No `env` replaces what its environment has.
    pub outer: Scope,
    /// Task runs the command of an `sh:` variable only once.
    pub outputs: HashMap<String, String>,
}

impl Definitions<'_> {
    /// Exports the root file's `dotenv`, whose paths may use its variables.
    pub fn load_env_files(&mut self, run: &mut Run) {
        let all = self.files;
        if let Some(root) = all.first()
            && !root.fields["dotenv"].is_null()
        {
            let mut variables = self.given.clone();
            self.add_globals(run, &mut variables);
            load_env_files(run, &variables, &root.fields);
        }
    }

    /// Also moves to the task's folder, and exports its environment.
    pub fn enter(&mut self, run: &mut Run, task: &Found, passed: &Variables) -> Variables {
        let file = task.file;
        let mut variables = self.given.clone();
        for (name, value) in [
            ("TASK", task.name.clone()),
            ("ALIAS", task.name.clone()),
            ("TASKFILE", files::word(&file.path)),
            ("TASKFILE_DIR", files::word(files::folder_of(&file.path))),
            (
                "TASK_DIR",
                files::within(run, &file.folder, &text_of(&task.fields["dir"])),
            ),
        ] {
            variables.insert(name.to_owned(), value.into());
        }
        variables.insert("MATCH".to_owned(), task.matches.clone().into());
        self.add_globals(run, &mut variables);

        run.change_dir(&file.folder);
        for include in file.includes.iter().rev() {
            self.add(run, &mut variables, &include["vars"]);
        }
        if file.includes.iter().any(Value::is_object) {
            self.add(run, &mut variables, &file.fields["vars"]);
        }
        variables.extend(passed.clone());
        // The folder may use the task's own variables, whose commands run in it as far as it is known.
        move_to_folder(run, task, &variables);
        self.add(run, &mut variables, &task.fields["vars"]);
        move_to_folder(run, task, &variables);
        variables.insert("TASK_DIR".to_owned(), run.dir().into());

        self.export(run, task, &variables);
        variables
    }

    fn export(&mut self, run: &mut Run, task: &Found, variables: &Variables) {
        load_env_files(run, variables, task.fields);
        let sections = self.files.iter().map(|file| &file.fields["env"]);
        for (name, definition) in sections
            .chain([&task.fields["env"]])
            .flat_map(files::entries)
        {
            let outer = self.outer.variables.get(name);
            if !outer.is_some_and(|it| it.exported) && !run.walker.is_inherited(name, &self.outer) {
                let value = self.value(run, variables, definition);
                run.set_var(name, &text_of(&value));
            }
        }
    }

    /// The globals of included files are everyone's.
    fn add_globals(&mut self, run: &mut Run, variables: &mut Variables) {
        let all = self.files;
        for section in ["env", "vars"] {
            for file in all {
                run.change_dir(&file.folder);
                for (name, definition) in files::entries(&file.fields[section]) {
                    if !self.given.contains_key(name) {
                        let value = self.value(run, variables, definition);
                        variables.insert(name.clone(), value);
                    }
                }
            }
        }
        if let Some(root) = all.first() {
            run.change_dir(&root.folder);
        }
    }

    pub fn add(&mut self, run: &mut Run, variables: &mut Variables, definitions: &Value) {
        for (name, definition) in files::entries(definitions) {
            let value = self.value(run, variables, definition);
            variables.insert(name.clone(), value);
        }
    }

    fn value(&mut self, run: &mut Run, variables: &Variables, definition: &Value) -> Value {
        if let Some(command) = definition["sh"].as_str() {
            let command = template::value(run, variables, command);
            let output = self.outputs.entry(command).or_insert_with_key(|command| {
                steps::output_of(run, command, |run| {
                    steps::shell(run, command, Options::default(), &[])
                })
            });
            output.as_str().into()
        } else if let Some(pipeline) = definition["ref"].as_str() {
            template::reference(run, variables, pipeline)
        } else {
            rendered(run, variables, definition.get("map").unwrap_or(definition))
        }
    }
}

/// The value with every template in it filled in.
pub fn rendered(run: &mut Run, variables: &Variables, value: &Value) -> Value {
    let mut value = value.clone();
    let mut pending = vec![&mut value];
    while let Some(part) = pending.pop() {
        match part {
            Value::String(text) => *text = template::value(run, variables, text),
            Value::Array(items) => pending.extend(items),
            Value::Object(entries) => pending.extend(entries.values_mut()),
            _ => {}
        }
    }
    value
}

fn move_to_folder(run: &mut Run, task: &Found, variables: &Variables) {
    let folder = template::value(run, variables, &text_of(&task.fields["dir"]));
    run.change_dir(&task.file.folder);
    if !folder.is_empty() {
        run.change_dir(&folder);
    }
}

fn load_env_files(run: &mut Run, variables: &Variables, fields: &Value) {
    for file in files::strings(&fields["dotenv"]) {
        let file = template::value(run, variables, file);
        files::load_env_file(run, &file, false);
    }
}
