//! Cmdlets that work on the objects in a pipeline.

use guard_base::model::Test;

use super::binding::Call;
use super::evaluator::Evaluator;
use super::value::Value;
use crate::analysis::unknown::is_known;

pub fn for_each(this: &mut Evaluator, call: &Call) -> Value {
    let input = call.input.clone().unwrap_or_default();
    let mut output = Vec::new();
    if let Value::Block(block) = call.get("begin") {
        output.push(this.evaluate(&block.body));
    }
    for step in [call.get("process")].iter().chain(&call.others) {
        if let Value::Block(block) = step {
            output.push(this.for_each("_", &input, &block.body));
        }
    }
    if let Value::Text(name) = call.get("process") {
        let name = name.to_lowercase();
        for item in input.leaves() {
            output.push(if name == "delete" || name == "kill" {
                this.method(item, &name, &call.others)
            } else {
                this.member(item, &name)
            });
        }
    }
    if let Value::Block(block) = call.get("end") {
        output.push(this.evaluate(&block.body));
    }
    Value::list(output)
}

pub fn filter(this: &mut Evaluator, call: &Call) -> Value {
    let input = call.input.clone().unwrap_or_default();
    let condition = call.get("filterscript");
    this.filter(&input, |this| {
        if let Value::Block(block) = &condition {
            return this.evaluate(&block.body);
        }
        // `Where-Object Name -like *.log`
        let item = this.variable("_");
        let property = this.member(&item, &condition.joined().to_lowercase());
        match call.strays.first() {
            Some(operator) if operator == "not" => this.unary("-not", property),
            Some(operator) => this.binary(property, operator, call.get("value")),
            // As a stray, it would be taken for the start of `-InformationAction`.
            None if call.has("in") => this.binary(property, "in", call.get("value")),
            None => property,
        }
    })
}

pub fn select(this: &mut Evaluator, call: &Call) -> Value {
    let mut items = call.input.clone().unwrap_or_default();
    if ["first", "last", "skip", "skiplast", "index"]
        .iter()
        .any(|name| call.given(name).is_some())
    {
        items = this.some_of(items);
    }
    if let Some(name) = call.given("expandproperty") {
        return this.member(&items, &name.joined().to_lowercase());
    }
    let wanted = call.get("property").texts();
    let is_wanted = |key: &str| {
        wanted.is_empty()
            || wanted
                .iter()
                .any(|it| it == "*" || it.eq_ignore_ascii_case(key))
    };
    let mut items = items.into_items();
    for item in &mut items {
        if let Value::Table(entries) = item {
            entries.retain(|(key, _)| is_wanted(key));
        }
    }
    Value::list(items)
}

pub fn output(_: &mut Evaluator, call: &Call) -> Value {
    Value::list([&[call.or_input("inputobject")][..], &call.others].concat())
}

pub fn show(this: &mut Evaluator, call: &Call) -> Value {
    let shown = output(this, call);
    this.show(&shown);
    Value::Null
}

pub fn convert(this: &mut Evaluator, call: &Call) -> Value {
    let input = output(this, call);
    Value::Text(this.run.unknown("$(…)", &input.joined()))
}

pub fn new_object(this: &mut Evaluator, call: &Call) -> Value {
    let name = call.get("typename").joined().to_lowercase();
    let kind = Value::Type(name.trim_start_matches("system.").to_owned());
    this.method(&kind, "new", &call.get("argumentlist").into_items())
}

pub fn set_variable(this: &mut Evaluator, call: &Call) -> Value {
    this.set(
        &call.get("name").joined().to_lowercase(),
        call.or_input("value"),
    );
    Value::Null
}

pub fn set_strict_mode(this: &mut Evaluator, call: &Call) -> Value {
    this.unset_is_unknown |= !call.has("off");
    Value::Null
}

pub fn set_alias(this: &mut Evaluator, call: &Call) -> Value {
    this.aliases.insert(
        call.get("name").joined().to_lowercase(),
        call.get("value").joined(),
    );
    Value::Null
}

impl Evaluator<'_, '_, '_> {
    /// The items for which a condition on `$_` may hold.
    pub fn filter(&mut self, items: &Value, condition: impl Fn(&mut Self) -> Value) -> Value {
        let mut kept = Vec::new();
        for item in items.leaves() {
            let outcome = self.with("_", item.clone(), &condition);
            self.jump = None;
            match (outcome.truth(), outcome) {
                (Some(false), _) => {}
                (Some(true), _) => kept.push(item.clone()),
                (None, Value::Test(_, test)) => kept.push(self.passing(item, &test)),
                (None, lines) if self.is_settings(item) && self.is_settings(&lines) => {
                    kept.push(lines);
                }
                (None, _) => kept.push(self.passing(item, &Test::Maybe)),
            }
        }
        Value::list(kept)
    }

    /// Some of the items, and we cannot tell which.
    pub fn some_of(&mut self, items: Value) -> Value {
        let leaves = items.leaves().into_iter();
        Value::list(
            leaves
                .map(|item| self.passing(item, &Test::Maybe))
                .collect(),
        )
    }

    fn passing(&mut self, item: &Value, test: &Test) -> Value {
        match (item, test) {
            (Value::File(path), _) => Value::File(self.narrowed(path, test)),
            (Value::Text(text), _) if !is_known(text) => Value::Text(self.narrowed(text, test)),
            (Value::Name(listing, part), _) => Value::Name(self.narrowed(listing, test), *part),
            (Value::Process(_), Test::Any(tests)) => {
                let mut processes = Vec::new();
                for test in tests {
                    processes.push(match test {
                        Test::Name(pattern) => Value::Process(pattern.text().to_owned()),
                        _ => self.unknown(),
                    });
                }
                Value::list(processes)
            }
            (Value::Process(_), _) => self.unknown(),
            _ => item.clone(),
        }
    }
}
