//! Finding out what a command is, and calling it: a function, a cmdlet, a script or a program.

use std::rc::Rc;

use super::super::posix::Line;
use super::super::utilities::is_switch;
use super::super::{interpreter_of, paths};
use super::binding::{Call, value_of};
use super::cmdlets::{self, ALSO_PROGRAMS};
use super::evaluator::Evaluator;
use super::outline;
use super::syntax::{Argument, Block, Command, Expr, Jump};
use super::value::Value;
use crate::analysis::limits::cost;
use crate::analysis::script_files::decode_unicode;
use crate::analysis::unknown::is_known;

/// With a switch such as `/s`, these are meant for `cmd`.
const CMD_BUILTINS: [&str; 5] = ["rd", "rmdir", "del", "erase", "format"];

impl Evaluator<'_, '_, '_> {
    pub fn command(&mut self, command: &Command, input: Option<Value>) -> Value {
        let name = self.evaluate(&command.name);
        let arguments = self.arguments(&command.arguments);
        let mut output = Vec::new();
        for name in name.leaves() {
            if self.jump.is_some() || !self.run.walker.spend(1, 0) {
                return Value::Null;
            }
            let (arguments, input) = (arguments.clone(), input.clone());
            output.push(match name {
                Value::Block(block) => self.call(block, arguments, input, command.is_dot_sourced),
                _ if is_script(&name.joined()) => {
                    self.script_file(&name.joined(), arguments, command.is_dot_sourced)
                }
                _ if self.names_script_without_extension(&name.joined()) => {
                    let file = name.joined() + ".ps1";
                    self.script_file(&file, arguments, command.is_dot_sourced)
                }
                _ => self.invoke(&name.joined(), arguments, input),
            });
        }
        let mut output = Value::list(output);
        for redirection in &command.redirections {
            let file = self.evaluate(&redirection.file);
            let mut stored = Value::Null;
            if redirection.takes_output {
                stored = std::mem::take(&mut output);
            }
            let succeeded = self.succeeded.take();
            self.store(&file, &stored, redirection.appends);
            self.succeeded = succeeded;
        }
        output
    }

    fn names_script_without_extension(&self, name: &str) -> bool {
        let path = name.replace('\\', "/");
        path.contains('/') && !self.run.exists(&path) && self.run.exists(&format!("{path}.ps1"))
    }

    fn arguments(&mut self, arguments: &[Argument<Expr>]) -> Vec<Argument<Value>> {
        let mut values = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Named(name, value) => {
                    let value = value.as_ref().map(|value| self.evaluate(value));
                    values.push(Argument::Named(name.clone(), value));
                }
                Argument::Plain(value) => values.push(Argument::Plain(self.evaluate(value))),
                Argument::Commas(items) => values.push(Argument::Commas(self.each(items))),
                Argument::Splat(variable) => match self.evaluate(variable) {
                    Value::Table(entries) => {
                        let entries = entries.into_iter().rev();
                        values.extend(
                            entries.map(|(name, value)| Argument::Named(name, Some(value))),
                        );
                    }
                    other => values.extend(other.into_items().into_iter().map(splatted)),
                },
            }
        }
        values
    }

    pub fn invoke(
        &mut self,
        spelled: &str,
        arguments: Vec<Argument<Value>>,
        input: Option<Value>,
    ) -> Value {
        let alias = self.aliases.get(&spelled.to_lowercase()).cloned();
        let spelled = alias.as_deref().unwrap_or(spelled);
        let lower_case = spelled.to_lowercase();
        let name = match lower_case.split_once('\\') {
            Some((module, name)) if module.starts_with("microsoft.powershell.") => name,
            _ => &lower_case,
        };
        if let Some(function) = self.functions.get(name).map(Rc::clone) {
            if !self.run.walker.enter(name, &self.run.scope) {
                return self.unknown();
            }
            let output = self.call(&function, arguments, input, false);
            self.run.walker.close_frame();
            return output;
        }
        let has_switch = arguments.iter().any(|argument| {
            matches!(argument, Argument::Plain(Value::Text(word)) if word.len() == 2 && is_switch(word))
        });
        if CMD_BUILTINS.contains(&name) && (has_switch || name == "format") {
            let line = [
                Argument::Plain(Value::text("/c")),
                Argument::Plain(Value::text(name)),
            ];
            return self.program("cmd", &[&line[..], &arguments].concat(), input);
        }
        let (is_program, is_web_alias) = (
            ALSO_PROGRAMS.contains(&name),
            name == "curl" || name == "wget",
        );
        let wanted = if is_web_alias && has_web_parameter(&arguments) {
            "iwr"
        } else {
            name
        };
        if let Some(cmdlet) = cmdlets::named(wanted) {
            let call = Call::bind(cmdlet.parameters, arguments.clone(), input.clone());
            if !is_program || (call.strays.is_empty() && call.others.is_empty()) {
                let is_dry_run = match call.given("whatif") {
                    Some(_) => call.surely_has("whatif"),
                    None => self.is_dry_run() && cmdlet.changes_things(),
                };
                return if is_dry_run {
                    Value::Null
                } else {
                    (cmdlet.action)(self, &call)
                };
            }
        }
        if name.starts_with("remove-") || name.starts_with("clear-") {
            if Call::bind("", arguments.clone(), None).surely_has("whatif") {
                return Value::Null;
            }
            self.run
                .cannot_check(&format!("what the cmdlet {spelled} would delete"));
        }
        self.program(spelled, &arguments, input)
    }

    pub fn is_dry_run(&mut self) -> bool {
        self.variable("whatifpreference").truth() == Some(true)
    }

    /// Runs a program once for each choice that its arguments leave, so that every choice is tried.
    pub fn program(
        &mut self,
        name: &str,
        arguments: &[Argument<Value>],
        input: Option<Value>,
    ) -> Value {
        let choices = |argument: &Argument<Value>| match argument {
            Argument::Plain(Value::Either(choices)) => choices.len(),
            _ => 1,
        };
        let input = input.unwrap_or_default().printed();
        let mut output = Vec::new();
        for round in 0..arguments.iter().map(choices).max().unwrap_or(1) {
            let mut words = Vec::new();
            for argument in arguments {
                match argument {
                    Argument::Named(name, None) => words.push(format!("-{name}")),
                    Argument::Named(name, Some(value)) => {
                        words.push(format!("-{name}:{}", value.joined()))
                    }
                    Argument::Commas(items) => {
                        words.push(
                            items
                                .iter()
                                .map(Value::joined)
                                .collect::<Vec<_>>()
                                .join(","),
                        );
                    }
                    Argument::Plain(Value::Either(choices)) => {
                        words.extend(choices[round % choices.len()].texts())
                    }
                    // PowerShell hands a block to another PowerShell as code.
                    Argument::Plain(Value::Block(block))
                        if name.contains("pwsh") || name.contains("powershell") =>
                    {
                        return self.call(block, Vec::new(), None, false);
                    }
                    Argument::Plain(value) | Argument::Splat(value) => words.extend(value.texts()),
                }
            }
            let line = Line::native(self.run, name, &words);
            output.push(self.walk(&line, &input));
        }
        Value::either(output)
    }

    pub fn posix(&mut self, words: &[&str], input: &str) -> Value {
        self.walk(&Line::new(words), input)
    }

    pub fn walk(&mut self, line: &Line, input: &str) -> Value {
        let finished = line.walk(self.run, input);
        self.succeeded = finished.succeeded;
        Value::lines(&finished.output)
    }

    /// Calls a block. What it assigns is its own, unless it is dot-sourced.
    pub fn call(
        &mut self,
        block: &Block,
        arguments: Vec<Argument<Value>>,
        input: Option<Value>,
        is_dot_sourced: bool,
    ) -> Value {
        if self.jump.is_some() {
            return Value::Null;
        }
        self.run
            .walker
            .spend(1, cost::LOOKUP * self.variables.len());
        let mut outer = self.variables.clone();
        self.bind_parameters(block, arguments, input);
        let output = self.evaluate(&block.body);
        if self.jump != Some(Jump::Exit) {
            self.jump = None;
        }
        if !is_dot_sourced {
            for name in &self.shared {
                if let Some((name, value)) = self.variables.get_key_value(name.as_str()) {
                    outer.insert(Rc::clone(name), Rc::clone(value));
                }
            }
            self.variables = outer;
        }
        output
    }

    fn bind_parameters(
        &mut self,
        block: &Block,
        arguments: Vec<Argument<Value>>,
        input: Option<Value>,
    ) {
        let mut spelled = String::new();
        for parameter in &block.parameters {
            let is_switch = parameter.attributes.contains("[switch]");
            spelled += &format!("{}{} ", parameter.name, if is_switch { "" } else { "@" });
        }
        let mut call = Call::bind(&spelled, arguments.clone(), input);
        if block.parameters.is_empty() {
            call.others = arguments.into_iter().map(value_of).collect();
        }
        if block.attributes.contains("supportsshouldprocess") && call.surely_has("whatif") {
            self.set("whatifpreference", Value::Bool(true));
        }
        for parameter in &block.parameters {
            let value = match (call.given(&parameter.name), &call.input, &parameter.default) {
                (Some(value), ..) => value.clone(),
                (_, Some(input), _) if parameter.attributes.contains("valuefrompipeline") => {
                    input.clone()
                }
                (.., Some(default)) => self.evaluate(default),
                _ if parameter.attributes.contains("[switch]") => Value::Bool(false),
                // PowerShell asks for it, and takes no empty answer.
                _ if parameter.attributes.contains("mandatory") => self.unknown(),
                _ => Value::Null,
            };
            self.set(&parameter.name, value);
        }
        self.set("args", Value::List(Value::list(call.others).into_items()));
        if let Some(input) = call.input {
            self.set("_", Value::either(input.clone().into_items()));
            self.set("input", input);
        }
    }

    pub fn script_file(
        &mut self,
        file: &str,
        arguments: Vec<Argument<Value>>,
        is_dot_sourced: bool,
    ) -> Value {
        let file = paths::local(self.run, file);
        let code = self.run.load_file_with(&file, decode_unicode);
        if code.text.is_empty() || !self.run.walker.enter(&file, &self.run.scope) {
            self.unset_is_unknown |= is_dot_sourced;
            return self.program(&file, &arguments, None);
        }
        let origin = (self.run.scope.submitted, self.run.scope.followed);
        self.run.scope.submitted &= !code.from_disk;
        self.run.scope.followed = true;
        let output = self.script(&code.text, &file, arguments, is_dot_sourced);
        (self.run.scope.submitted, self.run.scope.followed) = origin;
        self.run.walker.close_frame();
        output
    }

    /// Walks the text of a script. The file is empty for text that is in none.
    pub fn script(
        &mut self,
        text: &str,
        file: &str,
        arguments: Vec<Argument<Value>>,
        is_dot_sourced: bool,
    ) -> Value {
        let block = self.parse(text);
        if file.is_empty() {
            return self.call(&block, arguments, None, is_dot_sourced);
        }
        let path = paths::absolute(self.run, file);
        let table = |keys: &[&str], value: Value| {
            Value::Table(
                keys.iter()
                    .map(|key| ((*key).to_owned(), value.clone()))
                    .collect(),
            )
        };
        let invocation = table(
            &["mycommand"],
            table(&["path", "definition", "source"], Value::text(&path)),
        );
        let output = self.with("psscriptroot", Value::text(paths::parent(&path)), |this| {
            this.with("pscommandpath", Value::text(&path), |this| {
                this.with("myinvocation", invocation, |this| {
                    this.call(&block, arguments, None, is_dot_sourced)
                })
            })
        });
        // `exit` ends only the script.
        self.jump = None;
        output
    }

    /// Turns text into a block, and marks where the text came from as run.
    pub fn compile(&mut self, text: &Value) -> Value {
        let code = self.run.load(&text.printed());
        self.unset_is_unknown |= !is_known(&code.text);
        Value::Block(self.parse(&code.text).into())
    }

    fn parse(&mut self, text: &str) -> Block {
        if self.run.walker.spend(1, cost::NESTING * text.len()) {
            if let Some(block) = outline::parse(text) {
                return block;
            }
            let cause = "its PowerShell code nests too deeply".to_owned();
            self.run.walker.give_up(cause);
        }
        Block::of(Expr::nothing())
    }
}

/// `@args` passes on the names of parameters as names.
fn splatted(item: Value) -> Argument<Value> {
    match item.known().and_then(|text| text.strip_prefix('-')) {
        Some(name) => Argument::Named(name.to_owned(), None),
        None => Argument::Plain(item),
    }
}

fn is_script(name: &str) -> bool {
    interpreter_of(name) == Some("pwsh")
}

/// In Windows PowerShell, `curl` and `wget` are names for `Invoke-WebRequest`.
fn has_web_parameter(arguments: &[Argument<Value>]) -> bool {
    arguments.iter().any(|argument| {
        matches!(argument, Argument::Named(name, _)
            if ["uri", "method", "body", "infile", "outfile"].contains(&name.to_lowercase().as_str()))
    })
}
