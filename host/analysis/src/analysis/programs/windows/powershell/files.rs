//! Cmdlets for files and folders.

use guard_base::model::{Pattern, Test};

use super::super::paths;
use super::super::posix::{self, Line};
use super::binding::Call;
use super::evaluator::Evaluator;
use super::members::named_value;
use super::value::{NamePart, Value};
use crate::analysis::unknown::{import, is_known};

/// Drives that hold no files, and nothing that outlasts the shell.
const SESSION_DRIVES: [&str; 4] = ["env:", "variable:", "alias:", "function:"];
const REGISTRY_DRIVES: [&str; 3] = ["hklm:", "hkcu:", "registry::"];

pub fn remove(this: &mut Evaluator, call: &Call) -> Value {
    let mut files = this.targets(call);
    // PowerShell refuses a second operand, but the same words mean more to `rm`.
    files.extend(this.paths(&Value::list(call.others.clone())));
    for key in files.extract_if(.., |path| is_in_registry(path)) {
        this.posix(&["reg", "delete", &key], "");
    }
    posix::delete(this.run, &files, call.has("recurse"));
    Value::Null
}

pub fn move_items(this: &mut Evaluator, call: &Call) -> Value {
    this.transfer(call, &["mv", if call.has("force") { "-f" } else { "-n" }])
}

/// Outside Windows, `mv` is the program, which replaces a file unasked.
pub fn move_over(this: &mut Evaluator, call: &Call) -> Value {
    this.transfer(call, &["mv"])
}

pub fn copy(this: &mut Evaluator, call: &Call) -> Value {
    this.transfer(call, &["cp", if call.has("recurse") { "-r" } else { "-f" }])
}

/// It never replaces a file.
pub fn rename(this: &mut Evaluator, call: &Call) -> Value {
    let name = match call.get("newname") {
        Value::Text(name) => name,
        _ => this.unknown().joined(),
    };
    for file in this.targets(call) {
        let renamed = paths::beside(&file, &name.replace('\\', "/"));
        posix::transfer(this.run, &["mv", "-n"], &[file], &renamed);
    }
    Value::Null
}

pub fn write(this: &mut Evaluator, call: &Call) -> Value {
    let keeps_old = call.surely_has("append") || call.surely_has("noclobber");
    this.store(&call.or_input("path"), &call.or_input("value"), keeps_old)
}

pub fn append(this: &mut Evaluator, call: &Call) -> Value {
    this.store(&call.or_input("path"), &call.or_input("value"), true)
}

pub fn clear(this: &mut Evaluator, call: &Call) -> Value {
    let files = this.targets(call);
    this.walk(
        &Line::new(&["truncate", "-s", "0", "--"]).patterns(&files),
        "",
    )
}

pub fn tee(this: &mut Evaluator, call: &Call) -> Value {
    let value = call.or_input("value");
    this.store(&call.get("path"), &value, call.surely_has("append"));
    if let Some(name) = call.given("variable") {
        this.set(&name.joined().to_lowercase(), value.clone());
    }
    value
}

pub fn create(this: &mut Evaluator, call: &Call) -> Value {
    let kind = call.get("itemtype").joined().to_ascii_lowercase();
    if kind.starts_with('d') {
        return create_folder(this, call);
    }
    let path = this.new_path(call);
    if kind.is_empty() || kind.starts_with('f') {
        // Without `-Force` it refuses a file that is there.
        this.store(&path, &call.or_input("value"), !call.has("force"));
    } else {
        let (target, name) = (this.path(&call.get("value")), this.path(&path));
        this.posix(
            &[
                "ln",
                if call.has("force") { "-sfn" } else { "-sn" },
                &target,
                &name,
            ],
            "",
        );
    }
    Value::list(this.paths(&path).into_iter().map(Value::File).collect())
}

pub fn create_folder(this: &mut Evaluator, call: &Call) -> Value {
    let path = this.new_path(call);
    let folders = this.paths(&path);
    this.walk(&Line::new(&["mkdir", "-p", "--"]).patterns(&folders), "");
    Value::list(folders.into_iter().map(Value::File).collect())
}

pub fn set_item(this: &mut Evaluator, call: &Call) -> Value {
    if let Some(name) = environment_pattern(&call.get("path"))
        && is_known(&name)
    {
        this.set(&format!("env:{name}"), call.get("value"));
    }
    Value::Null
}

pub fn read(this: &mut Evaluator, call: &Call) -> Value {
    if let Some(name) = environment_pattern(&call.get("path")) {
        return this.variable(&format!("env:{name}"));
    }
    let files = this.targets(call);
    this.walk(&Line::new(&["cat", "--"]).patterns(&files), "")
}

pub fn search(this: &mut Evaluator, call: &Call) -> Value {
    let mut line = Line::new(&["grep", if call.has("simplematch") { "-F" } else { "-E" }]);
    for (switch, option) in [("quiet", "-q"), ("notmatch", "-v")] {
        if call.surely_has(switch) {
            line.word(option);
        }
    }
    if !call.has("casesensitive") {
        line.word("-i");
    }
    if call.given("context").is_some() {
        line.word("-C1");
    }
    for pattern in call.get("pattern").texts() {
        line.word("-e");
        line.word(&pattern);
    }
    let (mut files, mut text) = (this.paths(&call.get("path")), String::new());
    for item in call.or_input("inputobject").leaves() {
        match item {
            Value::File(path) => files.push(path.clone()),
            other => text += &other.printed(),
        }
    }
    line.word("--");
    this.walk(&line.patterns(&files), &text)
}

pub fn list(this: &mut Evaluator, call: &Call) -> Value {
    let given = call.or_input("path");
    if let Some(pattern) = environment_pattern(&given) {
        return this.environment(&pattern);
    }
    // An empty path lists the current folder too.
    let paths = if given.known() == Some("") {
        vec![".".to_owned()]
    } else {
        this.paths(&given)
    };
    let depth = match call.get("depth").joined().parse::<usize>() {
        Ok(depth) => depth.saturating_add(1),
        Err(_) if call.has("recurse") => usize::MAX,
        Err(_) => 1,
    };
    let mut found = Vec::new();
    for path in paths {
        // With `-Recurse`, a name that is no folder is looked for in every folder.
        let is_search =
            depth > 1 && is_known(&path) && !path.contains('/') && !this.run.exists(&path);
        if is_search || paths::has_wildcard(paths::file_name(&path)) {
            found.extend(this.entries(call, paths::parent(&path), paths::file_name(&path), depth));
        } else if !this.run.is_folder(&path) && this.run.exists(&path) {
            found.push(path);
        } else {
            found.extend(this.entries(call, &path, "*", depth));
        }
    }
    let item = |path| {
        if call.has("name") {
            Value::Name(path, NamePart::Whole)
        } else {
            Value::File(path)
        }
    };
    Value::list(found.into_iter().map(item).collect())
}

pub fn items(this: &mut Evaluator, call: &Call) -> Value {
    if let Some(pattern) = environment_pattern(&call.get("path")) {
        return this.environment(&pattern);
    }
    let mut found = Vec::new();
    for path in this.targets(call) {
        if paths::has_wildcard(paths::file_name(&path)) {
            found.extend(this.entries(call, paths::parent(&path), paths::file_name(&path), 1));
        } else {
            found.push(path);
        }
    }
    Value::list(found.into_iter().map(Value::File).collect())
}

/// An earlier program may make a file that is missing now, so only one that is there decides.
pub fn exists(this: &mut Evaluator, call: &Call) -> Value {
    let path = call.or_input("path");
    match path.known() {
        Some("") => Value::Bool(false),
        Some(_) if call.given("pathtype").is_none() => {
            let file = this.path(&path);
            if this.run.exists(&file) && this.run.scope.dirs.len() == 1 {
                Value::Bool(true)
            } else {
                this.unknown()
            }
        }
        // `Test-Path "$env:DIR\*"` holds for an empty variable too.
        _ if path.joined().chars().count() > 1 => this.unknown(),
        _ => this.undecided(&path, &Value::Null),
    }
}

pub fn join_path(this: &mut Evaluator, call: &Call) -> Value {
    let mut joined = Vec::new();
    // It refuses an empty folder, and so puts out nothing.
    for folder in call.or_input("path").leaves() {
        if folder.known() != Some("") {
            this.note_tested(folder);
            let mut steps = vec![folder.clone(), call.get("childpath")];
            steps.extend(call.get("additionalchildpath").into_items());
            steps.extend(call.others.iter().cloned());
            joined.push(this.joined_path(&steps));
        }
    }
    Value::either(joined)
}

pub fn split_path(this: &mut Evaluator, call: &Call) -> Value {
    if !call.strays.is_empty() {
        return this.unknown();
    }
    this.split_path(&call.or_input("path"), call.has("leaf"))
}

pub fn change_folder(this: &mut Evaluator, call: &Call) -> Value {
    if call.given("path").is_none() && call.input.is_none() {
        return this.posix(&["cd"], "");
    }
    this.enter_folder("cd", &call.or_input("path"))
}

pub fn push_folder(this: &mut Evaluator, call: &Call) -> Value {
    this.enter_folder(
        "pushd",
        &call.given("path").cloned().unwrap_or(Value::text(".")),
    )
}

pub fn unpack(this: &mut Evaluator, call: &Call) -> Value {
    let archive = this.path(&call.or_input("path"));
    let folder = match call.given("destinationpath") {
        Some(folder) => this.path(folder),
        None => paths::file_name(&archive)
            .trim_end_matches(".zip")
            .to_owned(),
    };
    let option = if call.has("force") { "-o" } else { "-n" };
    this.posix(&["unzip", option, &archive, "-d", &folder], "")
}

pub fn pack(this: &mut Evaluator, call: &Call) -> Value {
    let (files, archive) = (this.targets(call), this.path(&call.get("destinationpath")));
    this.walk(&Line::new(&["zip", "-r", &archive]).patterns(&files), "")
}

fn is_in_registry(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    REGISTRY_DRIVES.iter().any(|drive| path.starts_with(drive))
}

/// What follows `Env:` in a path.
fn environment_pattern(path: &Value) -> Option<String> {
    let (drive, name) = path.as_str()?.split_once(':')?;
    if !drive.eq_ignore_ascii_case("env") {
        return None;
    }
    let name = name.trim_start_matches(['/', '\\']);
    Some(if name.is_empty() { "*" } else { name }.to_owned())
}

fn any_name(patterns: &Value) -> Test {
    let test = |pattern: String| match pattern.as_str() {
        "*.*" => Test::Always(true),
        pattern if is_known(pattern) => Test::Name(Pattern::ignoring_case(pattern)),
        _ => Test::Maybe,
    };
    Test::Any(patterns.texts().into_iter().map(test).collect())
}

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
    fn targets(&mut self, call: &Call) -> Vec<String> {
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
    fn entries(&mut self, call: &Call, folder: &str, name: &str, depth: usize) -> Vec<String> {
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

    fn transfer(&mut self, call: &Call, command: &[&str]) -> Value {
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
                self.walk(&Line::redirection(&file, appends), &content.printed());
            }
        }
        Value::Null
    }

    fn new_path(&mut self, call: &Call) -> Value {
        match (call.given("path"), call.given("name")) {
            (Some(folder), Some(name)) => self.joined_path(&[folder.clone(), name.clone()]),
            (path, name) => path.or(name).cloned().unwrap_or_default(),
        }
    }

    fn enter_folder(&mut self, command: &str, folder: &Value) -> Value {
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
