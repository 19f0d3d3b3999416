//! Finding the files that a cmdlet's arguments name.

use std::collections::BTreeSet;

use guard_base::model::{Pattern, Test};

use super::super::paths;
use super::super::posix::{self, Line};
use super::binding::Call;
use super::evaluator::Evaluator;
use super::members::named_value;
use super::value::Value;
use crate::analysis::limits::cost;
use crate::analysis::unknown::{self, import, is_known};

/// Drives that hold no files, and nothing that outlasts the shell.
const SESSION_DRIVES: [&str; 4] = ["env:", "variable:", "alias:", "function:"];

impl Evaluator<'_, '_, '_> {
    /// Each file that a value names.
    pub fn paths(&mut self, value: &Value) -> Vec<String> {
        let mut files = Vec::new();
        for leaf in value.leaves() {
            let text = match leaf
                .entry("path")
                .or(leaf.entry("fullname"))
                .unwrap_or(leaf)
            {
                Value::Test(..) | Value::Table(_) | Value::Block(_) => self.unknown().joined(),
                other => other.joined(),
            };
            let lower_case = text.to_ascii_lowercase();
            if !text.is_empty()
                && !SESSION_DRIVES
                    .iter()
                    .any(|drive| lower_case.starts_with(drive))
            {
                files.push(paths::local(self.run, &text));
            }
        }
        files
    }

    pub fn path(&mut self, value: &Value) -> String {
        self.paths(value).into_iter().next().unwrap_or_default()
    }

    /// The files that a cmdlet acts on, after `-Filter`, `-Include` and `-Exclude`.
    pub fn targets(&mut self, call: &Call) -> Vec<String> {
        let files = self.paths(&call.or_input("path"));
        let picks = call.has("filter") || call.has("include");
        if !picks && !call.has("exclude") {
            return files;
        }
        let depth = if picks && call.has("recurse") {
            usize::MAX
        } else {
            1
        };
        let mut targets = Vec::new();
        for file in files {
            if self.run.walker.listing(&file).is_some() {
                targets.push(self.narrowed(&file, &Test::All(name_tests(call))));
            } else if paths::has_wildcard(paths::file_name(&file)) {
                targets.extend(self.entries(
                    call,
                    paths::parent(&file),
                    paths::file_name(&file),
                    depth,
                ));
            } else if self.run.is_folder(&file) {
                targets.extend(self.entries(call, &file, "*", depth));
            } else {
                targets.push(file);
            }
        }
        targets
    }

    /// The entries of a folder that fit a name and the call's filters.
    pub fn entries(&mut self, call: &Call, folder: &str, name: &str, depth: usize) -> Vec<String> {
        let mut tests = name_tests(call);
        if name != "*" {
            tests.push(any_name(&Value::text(name)));
        }
        for (switch, kinds) in [("file", "fl"), ("directory", "d")] {
            if call.surely_has(switch) {
                tests.push(Test::Kind(kinds.to_owned()));
            }
        }
        if call.has("hidden") || call.has("attributes") {
            tests.push(Test::Maybe);
        }
        tests.push(Test::Pick);
        let mut test = Test::All(tests);
        // Git hides its folder on Windows too.
        if !call.has("force") && !call.has("hidden") {
            let skipped = Test::All(vec![Test::Name(Pattern::new(".git")), Test::Prune]);
            test = Test::Any(vec![skipped, test]);
        }
        posix::listings(self.run, folder, depth, &test)
    }

    pub fn transfer(&mut self, call: &Call, command: &[&str]) -> Value {
        // After a pipe, the one operand is the destination.
        let (sources, destination) = match (&call.input, call.given("destination")) {
            (Some(input), None) => (self.paths(input), call.get("path")),
            _ => (self.targets(call), call.get("destination")),
        };
        let mut destinations = self.paths(&destination);
        if destinations.is_empty() {
            destinations.push(".".to_owned());
        }
        for destination in destinations {
            posix::transfer(self.run, command, &sources, &destination);
        }
        Value::Null
    }

    pub fn store(&mut self, files: &Value, content: &Value, appends: bool) -> Value {
        for pattern in self.paths(files) {
            let files = if paths::has_wildcard(&pattern) {
                self.run.glob(&pattern)
            } else {
                vec![pattern]
            };
            for file in files {
                let text = content.printed();
                let keeps_old = appends || self.is_made_from_file(&text, &file);
                self.walk(&Line::redirection(&file, keeps_old), &text);
            }
        }
        Value::Null
    }

    pub fn read_files(&mut self, files: &[String]) -> Value {
        let content = self.walk(&Line::new(&["cat", "--"]).patterns(files), "");
        if let [file] = files {
            let path = paths::absolute(self.run, file);
            self.texts_read.insert(path, content.joined());
        }
        content
    }

    /// Writing such text back is an edit, as by `sed -i`, and does not throw the file away.
    fn is_made_from_file(&mut self, text: &str, file: &str) -> bool {
        let Some(old) = self.texts_read.get(&paths::absolute(self.run, file)) else {
            return false;
        };
        let mut pending: Vec<char> = unknown::parts(text).collect();
        let mut seen = BTreeSet::new();
        while let Some(part) = pending.pop() {
            if old.contains(part) {
                return true;
            }
            if seen.insert(part)
                && self.run.walker.spend(0, cost::LOOKUP + old.len())
                && let Some(source) = self.run.walker.unknowns.get(part)
            {
                pending.extend(unknown::parts(&source.made_from));
            }
        }
        false
    }

    pub fn new_path(&mut self, call: &Call) -> Value {
        match (call.given("path"), call.given("name")) {
            (Some(folder), Some(name)) => self.joined_path(&[folder.clone(), name.clone()]),
            (path, name) => path.or(name).cloned().unwrap_or_default(),
        }
    }

    pub fn enter_folder(&mut self, command: &str, folder: &Value) -> Value {
        let before = self.run.scope.clone();
        for (position, folder) in self.paths(folder).iter().enumerate() {
            let so_far = std::mem::replace(&mut self.run.scope, before.clone());
            self.posix(&[command, folder], "");
            let stops_on_error = self
                .variable("erroractionpreference")
                .joined()
                .eq_ignore_ascii_case("stop");
            if stops_on_error && let Some(scope) = &self.succeeded {
                self.run.scope = scope.clone();
            }
            if position > 0 {
                posix::join(self.run, so_far);
                self.succeeded = None;
            }
        }
        Value::Null
    }

    pub fn joined_path(&mut self, steps: &[Value]) -> Value {
        let mut pieces = Vec::new();
        for step in steps {
            pieces.extend([Value::text("/"), step.clone()]);
        }
        self.concatenated(pieces.get(1..).unwrap_or_default())
    }

    pub fn split_path(&mut self, paths: &Value, wants_name: bool) -> Value {
        let mut parts = Vec::new();
        for path in paths.texts() {
            parts.push(if !is_known(paths::file_name(&path)) {
                self.file_member(&path, if wants_name { "name" } else { "parent" })
            } else if wants_name {
                Value::text(paths::file_name(&path))
            } else {
                Value::text(paths::parent(&path))
            });
        }
        Value::list(parts)
    }

    /// The environment's variables whose names fit a pattern.
    pub fn environment(&mut self, pattern: &str) -> Value {
        let pattern = Pattern::ignoring_case(pattern);
        let mut entries = Vec::new();
        for name in self.run.machine().env.keys() {
            if pattern.matches(name) {
                entries.push(named_value(
                    &import(name),
                    Value::Text(self.run.var_or_unknown(name)),
                ));
            }
        }
        Value::list(entries)
    }
}

fn name_tests(call: &Call) -> Vec<Test> {
    let mut tests = Vec::new();
    for parameter in ["filter", "include"] {
        if call.has(parameter) {
            tests.push(any_name(&call.get(parameter)));
        }
    }
    if call.has("exclude") {
        tests.push(Test::Not(any_name(&call.get("exclude")).into()));
    }
    tests
}

fn any_name(patterns: &Value) -> Test {
    let test = |pattern: String| match pattern.as_str() {
        "*.*" => Test::Always(true),
        pattern if is_known(pattern) => Test::Name(Pattern::ignoring_case(pattern)),
        _ => Test::Maybe,
    };
    Test::Any(patterns.texts().into_iter().map(test).collect())
}
