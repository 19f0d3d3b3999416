//! Calls: of the code's own functions, of the library's, and of those that guard does not know.

use std::rc::Rc;
use std::{mem, slice};

use super::super::expr::{Expr, Function, own_member};
use super::super::meaning::{DataCall, FileCall, Meaning};
use super::Evaluator;
use super::value::{Arguments, Handle, Value};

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
        let receiver = self.evaluate(object);
        let arguments = self.evaluate_all(arguments);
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
            self.variables.get(&*own_member(name)).cloned()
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

    fn method(
        &mut self,
        object: &Expr,
        receiver: Value,
        name: &str,
        meaning: Meaning,
        mut arguments: Vec<Value>,
    ) -> Value {
        if let (Meaning::Data(DataCall::Shift), Value::List(items)) = (meaning, &receiver) {
            self.update(
                object,
                Value::List(items.get(1..).unwrap_or_default().into()),
            );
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
            // A function that guard does not know uses its arguments, and is not taken to give them back.
            (Value::Symbol(name), None) => {
                // In `help(shutil.rmtree)` the function is given nothing to act on.
                if !matches!(arguments, [Value::Symbol(_)]) {
                    this.call_back(Value::unknown(), arguments);
                }
                this.symbol(&format!("{name}()"))
            }
            // In Ruby a name alone may be a call, so a variable gets here too.
            (other, None) if arguments.is_empty() => other.clone(),
            _ => this
                .call_back(Value::unknown(), arguments)
                .unwrap_or_else(Value::unknown),
        })
    }

    fn unknown_method(&mut self, receiver: Value, name: &str, arguments: &[Value]) -> Value {
        let result = self.call_back(receiver.clone(), arguments);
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
        let result = match meaning {
            Meaning::Constant(_) => Value::unknown(),
            Meaning::Path(call) => self.path_call(call, arguments),
            Meaning::File(call) => self.file_call(call, arguments),
            Meaning::Outside(call) => self.outside_call(call, name, arguments),
            Meaning::Data(call) if call.takes_function() => return self.data_call(call, arguments),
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
            _ if self.program.language.has_blocks => self.call(callback, &[result]),
            // Node gives a callback an error first, unless it listens to a connection.
            Value::Handle(_) if function.parameters.len() < 2 => {
                self.call(callback, slice::from_ref(&result));
                result
            }
            _ => {
                self.call(callback, &[Value::unknown(), result.clone()]);
                result
            }
        }
    }

    fn own_call(&mut self, function: &Rc<Function>, arguments: &[Value]) -> Value {
        let running = self
            .active_functions
            .iter()
            .filter(|active| Rc::ptr_eq(active, function));
        if running.count() == MAX_RECURSION {
            return Value::Nothing;
        }
        // The parameters hide the caller's variables of the same names until the call ends.
        let names = function.parameters.iter().filter_map(Expr::bound_name);
        let hidden: Vec<_> = names
            .map(|name| (Rc::clone(name), self.variables.remove(name)))
            .collect();
        let outer_result = self.returned.take();
        self.active_functions.push(Rc::clone(function));
        let last = self.maybe_run(|this| {
            this.bind_parameters(&function.parameters, arguments);
            this.evaluate(&function.body)
        });
        self.active_functions.pop();
        for (name, value) in hidden {
            match value {
                Some(value) => self.variables.insert(name, value),
                None => self.variables.remove(&name),
            };
        }
        mem::replace(&mut self.returned, outer_result).unwrap_or(last)
    }

    fn bind_parameters(&mut self, parameters: &[Expr], arguments: &[Value]) {
        let is_keyword = |key: &Rc<str>| {
            parameters
                .iter()
                .any(|parameter| parameter.bound_name() == Some(key))
        };
        let (positional, keywords) = match arguments.split_last() {
            Some((last @ Value::Map(entries), rest))
                if entries.first().is_some_and(|(key, _)| is_keyword(key)) =>
            {
                (rest, last)
            }
            _ => (arguments, &Value::Nothing),
        };
        for (position, parameter) in parameters.iter().enumerate() {
            let value = match parameter {
                Expr::Spread(_) => {
                    Some(self.list(Arguments(positional).after(position).0.to_vec()))
                }
                _ => positional
                    .get(position)
                    .or_else(|| keywords.entry(parameter.bound_name()?))
                    .cloned(),
            };
            self.bind(parameter, value.unwrap_or_default());
        }
    }
}
