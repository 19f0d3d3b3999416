//! Calls: of the code's own functions, of the library's, and of those that guard does not know.

use std::rc::Rc;
use std::{mem, slice};

use super::super::expr::Expr;
use super::super::languages::Family;
use super::super::meaning::{DataCall, FileCall, Meaning, PathCall};
use super::Evaluator;
use super::control::Leave;
use super::databases::{Database, empties_model, picks_rows};
use super::namespaces::Kind;
use super::option_parsers::parser_in;
use super::value::{Arguments, Closure, Handle, Value};

/// How often a function may be running at once. The second call shows what a recursion goes on to do.
const MAX_RECURSION: usize = 2;

impl Evaluator<'_, '_, '_> {
    pub(super) fn call_expression(&mut self, callee: &Expr, arguments: &[Expr]) -> Value {
        self.calls += 1;
        let Expr::Member(object, name) = callee else {
            let callee = self.evaluate(callee);
            let arguments = self.evaluate_all(arguments);
            return self.call(&callee, &arguments);
        };
        let outer = self.is_filtered_later;
        self.is_filtered_later |= picks_rows(name);
        let receiver = self.evaluate(object);
        self.is_filtered_later = outer;
        let arguments = self.evaluate_all(arguments);
        if let Some(result) = self.object_method(&receiver, name, &arguments) {
            return result;
        }
        let receiver = self.as_receiver_of(receiver, name);
        let is_library = matches!(&receiver, Value::Symbol(owner) if owner.is_empty() || self.library.has(owner, name));
        let holds_function = receiver
            .entry(name)
            .is_some_and(|entry| self.is_callable(entry));
        if is_library || holds_function {
            let function = self.member(receiver, name);
            let result = self.call(&function, &arguments);
            if self.meaning(&function) == Some(Meaning::File(FileCall::ReadInto)) {
                self.update(object, result.clone());
            }
            return result;
        }
        if let Value::Handle(handle) = &receiver
            && let Handle::Client(start) = &**handle
        {
            return self.client_call(start, name, Arguments(&arguments));
        }
        // A method of the code's own classes may have the same name as one of the library's.
        let own = if receiver.is_collection() {
            None
        } else {
            self.any_own_member(name)
        };
        match (own, self.method_meaning(&receiver, name)) {
            (Some(own @ Value::Function(_)), None) => self.call(&own, &arguments),
            (own, Some(meaning)) => {
                if let Some(own) = own {
                    self.call(&own, &arguments);
                }
                self.method(object, receiver, name, meaning, arguments)
            }
            _ => self.unknown_method(receiver, name, &arguments),
        }
    }

    /// Calls a method of an object that guard follows: the code's own, a parser, a database or an account.
    fn object_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        if let Some(parser) = parser_in(receiver) {
            return Some(self.parser_method(parser, name, Arguments(arguments)));
        }
        if let Some(database) = Database::of(receiver) {
            return self.table_method(database, name, Arguments(arguments));
        }
        match receiver {
            Value::Environment if name == "setdefault" => {
                Some(self.set_default(Arguments(arguments)))
            }
            Value::Environment if name == "pop" => {
                Some(self.environment(arguments.first()?, arguments.get(1)))
            }
            Value::Symbol(owner) if empties_model(owner, name) => {
                self.wipe(name, Arguments(&[]));
                Some(Value::unknown())
            }
            Value::Symbol(owner) if name != "then" => {
                self.money_call(&format!("{owner}.{name}"), arguments)
            }
            Value::Object(object) => match self.object_member(*object, name) {
                Value::Symbol(inherited) if inherited.starts_with("Model.") => {
                    if empties_model("Model", name) {
                        self.wipe(name, Arguments(&[]));
                    }
                    None
                }
                method => Some(self.call(&method, arguments)),
            },
            _ => None,
        }
    }

    /// A string on which a path's method is called must have been made a path, as Click and Typer do.
    fn as_receiver_of(&self, receiver: Value, method: &str) -> Value {
        let has = |kind| self.library.has(kind, method);
        match receiver {
            Value::Text(text)
                if self.program.language.family == Family::Python
                    && has("<path>")
                    && !has("<text>")
                    && !has("<any>") =>
            {
                Value::Path(text)
            }
            other => other,
        }
    }

    fn method(
        &mut self,
        object: &Expr,
        receiver: Value,
        name: &str,
        meaning: Meaning,
        mut arguments: Vec<Value>,
    ) -> Value {
        if let (Meaning::Data(DataCall::Shift), Value::List(items)) = (meaning, &receiver) {
            let rest = Value::List(items.get(1..).unwrap_or_default().into());
            let rest = self.part_of(&receiver, rest);
            self.update(object, rest);
        }
        arguments.insert(0, receiver);
        let result = self.library_call(meaning, name, Arguments(&arguments));
        if matches!(meaning, Meaning::Data(DataCall::Push | DataCall::Extend)) {
            self.update(object, result.clone());
        }
        result
    }

    fn meaning(&self, function: &Value) -> Option<Meaning> {
        let Value::Symbol(name) = function else {
            return None;
        };
        self.library.symbol(name)
    }

    pub(super) fn is_callable(&self, value: &Value) -> bool {
        matches!(value, Value::Function(_)) || self.meaning(value).is_some()
    }

    pub(super) fn call(&mut self, callee: &Value, arguments: &[Value]) -> Value {
        self.deeper(|this| match (callee, this.meaning(callee)) {
            (Value::Function(function), _) => this.own_call(function, arguments),
            (_, Some(meaning)) => this.library_call(meaning, "", Arguments(arguments)),
            (Value::Object(object), _) => this.call_object(*object, arguments),
            (Value::Imported(module, name), _) => {
                let function = this.object_member(*module, name);
                this.call(&function, arguments)
            }
            (Value::Handle(_), _) => this.call_handle(callee, arguments),
            // A function that guard does not know uses its arguments, and is not taken to give them back.
            (Value::Symbol(name), None) => {
                if let Some(result) = this.money_call(name, arguments) {
                    return result;
                }
                if let Some(result) = this.aws_command(name) {
                    return result;
                }
                // In `help(shutil.rmtree)` the function is given nothing to act on.
                if !matches!(arguments, [Value::Symbol(_)]) && this.calls_back(name) {
                    this.call_back(Value::unknown(), arguments);
                }
                this.symbol(&format!("{name}()"))
            }
            // In Ruby a name alone may be a call, so a variable gets here too.
            (other, None) if arguments.is_empty() => other.clone(),
            _ if !this.calls_back("") => Value::unknown(),
            _ => this
                .call_back(Value::unknown(), arguments)
                .unwrap_or_else(Value::unknown),
        })
    }

    /// Calling a parser runs it, and calling a database picks a table or sends a query.
    fn call_handle(&mut self, handle: &Value, arguments: &[Value]) -> Value {
        if let Some(parser) = parser_in(handle) {
            return self.run_parser(parser, arguments.first());
        }
        let Some(first) = arguments.first() else {
            return handle.clone();
        };
        match (Database::of(handle), first.known()) {
            (Some(database), Some(table)) if !table.contains(' ') => database.table(table),
            _ => self.query(handle, first),
        }
    }

    fn unknown_method(&mut self, receiver: Value, name: &str, arguments: &[Value]) -> Value {
        self.query_on_unknown_connection(name, Arguments(arguments));
        let result = if self.calls_back(name) {
            self.call_back(receiver.clone(), arguments)
        } else {
            None
        };
        match &receiver {
            _ if name == "then" => result.unwrap_or(receiver),
            Value::Symbol(owner) => self.symbol(&format!("{owner}.{name}()")),
            Value::Handle(handle)
                if matches!(**handle, Handle::Database(_) | Handle::Connection { .. }) =>
            {
                receiver
            }
            Value::Text(_) if result.is_some() => receiver,
            _ => self.made_from(&[receiver]),
        }
    }

    /// Calls each function among the arguments: with those that follow it, or else with the given value.
    fn call_back(&mut self, given: Value, arguments: &[Value]) -> Option<Value> {
        let options = Arguments(arguments);
        if let Some(target) = options.option(&["target", "wanted"]) {
            let passed = options
                .option(&["args"])
                .map(|passed| self.items(passed))
                .unwrap_or_default();
            return Some(self.call(target, &passed));
        }
        let mut result = None;
        for (position, function) in arguments.iter().enumerate() {
            let passed = options.after(position + 1).0;
            let passed = if passed.iter().all(|value| self.is_callable(value)) {
                slice::from_ref(&given)
            } else {
                passed
            };
            if self.is_callable(function) {
                let value = self.call(function, passed);
                result.get_or_insert(value);
            }
        }
        result
    }

    fn library_call(&mut self, meaning: Meaning, name: &str, arguments: Arguments) -> Value {
        let dirs = self.run.scope.dirs.clone();
        let result = match meaning {
            Meaning::Parser(call) => return self.parser_call(call, arguments),
            Meaning::Constant(_) => Value::unknown(),
            Meaning::Path(call) => self.path_call(call, arguments),
            Meaning::File(call) => self.file_call(call, arguments),
            Meaning::Outside(call) => self.outside_call(call, name, arguments),
            // In a file on disk, `app.get(path, handler)` only keeps the handler.
            Meaning::Data(call) if call.takes_function() || self.is_on_disk => {
                return self.data_call(call, arguments);
            }
            Meaning::Data(call) => self.data_call(call, arguments),
        };
        let function = arguments
            .0
            .iter()
            .find(|value| matches!(value, Value::Function(_)));
        let callback = arguments.option(&["wanted"]).or(function);
        let Some(callback @ Value::Function(function)) = callback else {
            return result;
        };
        match &result {
            Value::List(_) if self.program.language.has_blocks => {
                self.each(&result, |this, item| vec![this.call(callback, &[item])])
            }
            _ if self.program.language.has_blocks => {
                let value = self.call(callback, &[result]);
                if meaning == Meaning::Path(PathCall::ChangeFolder) {
                    self.flush();
                    self.run.scope.dirs = dirs;
                }
                value
            }
            // Node gives a callback an error first, unless it listens to a connection.
            Value::Handle(_) if function.code.parameters.len() < 2 => {
                self.call(callback, slice::from_ref(&result));
                result
            }
            _ => {
                self.call(callback, &[Value::unknown(), result.clone()]);
                result
            }
        }
    }

    fn own_call(&mut self, function: &Closure, arguments: &[Value]) -> Value {
        let code = &function.code;
        let running = self
            .active_functions
            .iter()
            .filter(|active| Rc::ptr_eq(active, code));
        if running.count() == MAX_RECURSION || self.leaving.is_some() {
            return Value::Nothing;
        }
        let outer_result = self.returned.take();
        let assignments = self.overwritten.len();
        self.active_functions.push(Rc::clone(code));
        let locals = self.new_namespace(Kind::Call, function.namespace);
        let last = self.within(locals, |this| {
            let run = |this: &mut Self| {
                this.bind_parameters(&code.parameters, arguments);
                this.evaluate(&code.body)
            };
            if this.is_on_disk {
                run(this)
            } else {
                this.maybe_run(run)
            }
        });
        self.active_functions.pop();
        if matches!(self.leaving, Some(Leave::Round | Leave::Function)) {
            self.leaving = None;
        }
        if self.namespaces.len() == locals + 1 && !self.namespaces[locals].is_captured {
            self.namespaces.pop();
            let mut own = self.overwritten.split_off(assignments);
            own.retain(|(holder, ..)| *holder != locals);
            self.overwritten.append(&mut own);
        }
        mem::replace(&mut self.returned, outer_result).unwrap_or(last)
    }

    fn bind_parameters(&mut self, parameters: &[Expr], arguments: &[Value]) {
        let is_parameter = |(key, _): &(Rc<str>, Value)| {
            parameters
                .iter()
                .any(|parameter| parameter.bound_name() == Some(key))
        };
        let takes_any = matches!(parameters.last(), Some(Expr::Keywords(_)));
        let has_keywords = self.program.language.family != Family::JavaScript;
        let (mut positional, keywords) = match arguments.split_last() {
            Some((last @ Value::Map(entries), rest))
                if takes_any
                    || (has_keywords
                        && !entries.is_empty()
                        && entries.iter().all(is_parameter)) =>
            {
                (rest, last)
            }
            _ => (arguments, &Value::Nothing),
        };
        for parameter in parameters {
            let value = match parameter {
                Expr::Spread(_) => Some(self.list(mem::take(&mut positional).to_vec())),
                Expr::Keywords(_) if keywords.is_collection() => Some(keywords.clone()),
                Expr::Keywords(_) => Some(Value::Map(Rc::default())),
                _ => positional
                    .split_off_first()
                    .or_else(|| keywords.entry(parameter.bound_name()?))
                    .cloned(),
            };
            self.declare(parameter);
            self.bind(parameter, value.unwrap_or_else(|| self.missing()));
        }
    }
}
