//! Cmdlets for files and folders.

use super::super::paths;
use super::super::posix::{self, Line};
use super::binding::Call;
use super::evaluator::Evaluator;
use super::value::{NamePart, Value};
use crate::analysis::unknown::is_known;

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
    this.read_files(&files)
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
