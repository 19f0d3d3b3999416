//! Cmdlets for processes, disks and the network, and those that run other code.

use super::super::posix::{self, Line};
use super::super::{cmd, paths};
use super::binding::Call;
use super::evaluator::Evaluator;
use super::syntax::Argument;
use super::value::Value;
use crate::analysis::scope::Remote;

pub fn processes(this: &mut Evaluator, call: &Call) -> Value {
    match (call.given("name"), call.given("id")) {
        (Some(names), _) => Value::list(names.texts().into_iter().map(Value::Process).collect()),
        (None, Some(_)) => this.unknown(),
        (None, None) => Value::Process("*".to_owned()),
    }
}

pub fn stop_processes(this: &mut Evaluator, call: &Call) -> Value {
    for name in call.get("name").texts() {
        posix::kill_by_name(this.run, &name);
    }
    for process in Value::list(vec![call.or_input("id"), call.get("inputobject")]).leaves() {
        if let Value::Process(name) = process {
            posix::kill_by_name(this.run, name);
        } else {
            this.posix(&["kill", &process.joined()], "");
        }
    }
    Value::Null
}

pub fn stop_services(this: &mut Evaluator, call: &Call) -> Value {
    let names = call.or_input("name").texts();
    this.walk(&Line::new(&["systemctl", "stop"]).patterns(&names), "")
}

pub fn run_sql(this: &mut Evaluator, call: &Call) -> Value {
    let mut line = Line::new(&["sqlcmd"]);
    for (parameter, option) in [
        ("serverinstance", "-S"),
        ("database", "-d"),
        ("query", "-Q"),
    ] {
        if let Some(value) = call.given(parameter) {
            line.word(option);
            line.word(&value.joined());
        }
    }
    for file in this.paths(&call.get("inputfile")) {
        line.word("-i");
        line.word(&file);
    }
    this.walk(&line, "")
}

pub fn format_disk(this: &mut Evaluator, call: &Call) -> Value {
    let drive = call.get("driveletter");
    posix::format_drive(
        this.run,
        drive.known().filter(|it| !it.is_empty()).unwrap_or("any"),
    );
    Value::Null
}

pub fn request(this: &mut Evaluator, call: &Call) -> Value {
    let mut line = Line::new(&["curl"]);
    let mut add = |option: &str, value: &str| {
        line.word(option);
        line.word(value);
    };
    if let Some(method) = call.given("method") {
        add("-X", &method.joined().to_ascii_uppercase());
    }
    if let Some(body) = call.given("body").or(call.input.as_ref()) {
        add("--data-raw", &body.joined());
    }
    for (parameter, option) in [("infile", "-T"), ("outfile", "-o")] {
        if let Some(file) = call.given(parameter) {
            add(option, &this.path(file));
        }
    }
    if let Some(Value::Table(headers)) = call.given("headers") {
        for (name, value) in headers {
            add("-H", &format!("{name}: {}", value.joined()));
        }
    }
    if let Some(Value::Table(fields)) = call.given("form") {
        for (name, value) in fields {
            let sign = if matches!(value, Value::File(_)) {
                "@"
            } else {
                ""
            };
            add("-F", &format!("{name}={sign}{}", value.joined()));
        }
    }
    for address in call.get("uri").texts() {
        line.word(&address);
    }
    this.walk(&line, "")
}

pub fn run_text(this: &mut Evaluator, call: &Call) -> Value {
    let text = call.or_input("command");
    let texts = match text {
        Value::Either(choices) => choices,
        other => vec![other],
    };
    let mut output = Vec::new();
    for text in texts {
        if let Value::Block(block) = this.compile(&text) {
            output.push(this.call(&block, Vec::new(), None, true));
        }
    }
    Value::list(output)
}

pub fn run_block(this: &mut Evaluator, call: &Call) -> Value {
    let mut given = call.others.clone();
    given.extend([call.get("computername"), call.get("scriptblock")]);
    let scope = this.run.scope.clone();
    if let Some(host) = given.iter().find_map(Value::as_str) {
        let host = this.run.show(host);
        this.run.move_to_remote(Remote {
            host,
            ..Remote::default()
        });
    }
    let mut output = Vec::new();
    for value in &given {
        if let Value::Block(block) = value {
            let arguments = call
                .get("argumentlist")
                .into_items()
                .into_iter()
                .map(Argument::Plain);
            output.push(this.call(block, arguments.collect(), call.input.clone(), false));
            this.jump = None;
        }
    }
    if this.run.is_remote() {
        this.run.scope = scope;
    }
    Value::list(output)
}

pub fn start(this: &mut Evaluator, call: &Call) -> Value {
    let folders = this.run.scope.dirs.clone();
    if let Some(folder) = call.given("workingdirectory") {
        let folder = this.path(folder);
        this.run.change_dir(&folder);
    }
    let is_elevated = call.get("verb").joined().eq_ignore_ascii_case("runas");
    let output = this.start_program(
        &call.get("filepath"),
        &call.get("argumentlist"),
        is_elevated,
    );
    this.run.scope.dirs = folders;
    this.store(&call.get("redirectstandarderror"), &Value::Null, false);
    match call.given("redirectstandardoutput") {
        Some(file) => {
            this.store(file, &output, false);
        }
        None => this.show(&output),
    }
    this.unknown()
}

/// A module that is a file is read as a dot-sourced script is.
pub fn import_module(this: &mut Evaluator, call: &Call) -> Value {
    for file in this.paths(&call.get("name")) {
        if this.run.exists(&file)
            && !this.run.is_folder(&file)
            && !paths::file_name(&file).ends_with(".dll")
        {
            this.script_file(&file, Vec::new(), true);
        }
    }
    Value::Null
}

impl Evaluator<'_, '_, '_> {
    /// The arguments are joined into one line, which the program splits again.
    pub fn start_program(
        &mut self,
        program: &Value,
        arguments: &Value,
        is_elevated: bool,
    ) -> Value {
        let mut words = vec![program.joined()];
        if is_elevated {
            words.insert(0, "sudo".to_owned());
        }
        words.extend(cmd::words(&arguments.joined(), ""));
        let line = Line::native(self.run, &words[0], &words[1..]);
        self.walk(&line, "")
    }
}
