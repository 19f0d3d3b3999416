//! Properties, and the methods of .NET.

use guard_base::model::Test;

use super::super::paths;
use super::super::posix::{self, Line};
use super::evaluator::Evaluator;
use super::syntax::{Argument, Expr};
use super::value::{NamePart, Value};
use crate::analysis::unknown::is_known;

const FILE_TYPES: [&str; 4] = [
    "io.file",
    "io.directory",
    "microsoft.visualbasic.fileio.filesystem",
    "scripting.filesystemobject",
];

impl Evaluator<'_, '_, '_> {
    pub fn member(&mut self, owner: &Value, name: &str) -> Value {
        match (owner, name) {
            (Value::Null, "count" | "length") => self.unknown(),
            (Value::Null, _) => Value::Null,
            (Value::Table(entries), "values") => {
                Value::list(entries.iter().map(|(_, it)| it.clone()).collect())
            }
            (Value::Table(entries), "keys") => {
                Value::list(entries.iter().map(|(it, _)| Value::text(it)).collect())
            }
            (Value::Table(_), _) => owner.entry(name).cloned().unwrap_or_else(|| self.unknown()),
            (_, "count" | "length") => self.undecided(owner, &Value::Null),
            (Value::List(items), _) => {
                Value::list(items.iter().map(|it| self.member(it, name)).collect())
            }
            (Value::Either(items), _) => {
                Value::either(items.iter().map(|it| self.member(it, name)).collect())
            }
            (Value::Process(_), "id") => owner.clone(),
            (Value::Process(pattern), "name" | "processname") => {
                Value::Name(pattern.clone(), NamePart::Whole)
            }
            (Value::Type(_), "currentdirectory") => Value::text(self.run.dir()),
            (Value::File(path), _) => self.file_member(path, name),
            _ => self.derived(owner),
        }
    }

    pub fn file_member(&mut self, path: &str, name: &str) -> Value {
        let is_listing = self.run.walker.listing(path).is_some();
        let whole = paths::absolute(self.run, path);
        let file_name = paths::file_name(&whole);
        let (stem, extension) = file_name.split_at(file_name.rfind('.').unwrap_or(file_name.len()));
        match name {
            "fullname" | "path" | "pspath" | "providerpath" => Value::Text(whole),
            "name" if is_listing => Value::Name(whole, NamePart::Whole),
            "basename" if is_listing => Value::Name(whole, NamePart::Stem),
            "extension" if is_listing => Value::Name(whole, NamePart::Extension),
            "psiscontainer" if is_listing => Value::Test(whole, Test::Kind("d".to_owned())),
            _ if !is_known(path) => self.derived(&Value::text(path)),
            "name" => Value::text(file_name),
            "basename" => Value::text(stem),
            "extension" => Value::text(extension),
            "parent" | "directory" | "directoryname" => {
                Value::File(paths::parent(&whole).to_owned())
            }
            _ => self.unknown(),
        }
    }

    pub fn element(&mut self, owner: &Expr, index: &Expr) -> Value {
        let (owner, key) = (self.evaluate(owner), self.evaluate(index).joined());
        match (&owner, index) {
            (Value::Null, _) => Value::Null,
            (Value::Table(_), _) if is_known(&key) => self.member(&owner, &key.to_lowercase()),
            (Value::Table(_), _) => Value::either(self.member(&owner, "values").into_items()),
            (Value::List(items), Expr::Text(_)) if key == "0" || is_known(&owner.joined()) => {
                let item = key.parse::<usize>().ok().and_then(|at| items.get(at));
                item.cloned().unwrap_or_default()
            }
            // A counter takes other values in later rounds.
            (Value::List(items), _) => Value::either(items.clone()),
            (Value::File(_), _) => self.some_of(owner),
            _ => self.derived(&owner),
        }
    }

    pub fn method_call(&mut self, owner: &Expr, name: &str, arguments: &[Expr]) -> Value {
        let (value, arguments) = (self.evaluate(owner), self.each(arguments));
        if let (Expr::Variable(variable), "add" | "addrange", [item]) =
            (owner, name, arguments.as_slice())
        {
            self.set(
                variable,
                Value::List(Value::list(vec![value, item.clone()]).into_items()),
            );
            return Value::Null;
        }
        match (name, arguments.first()) {
            ("foreach", Some(Value::Block(block))) => self.for_each("_", &value, &block.body),
            ("where", Some(Value::Block(block))) => {
                self.filter(&value, |this| this.evaluate(&block.body))
            }
            _ => {
                let leaves = value.leaves().into_iter();
                let results = leaves
                    .map(|leaf| self.method(leaf, name, &arguments))
                    .collect();
                if matches!(value, Value::Either(_)) {
                    Value::either(results)
                } else {
                    Value::list(results)
                }
            }
        }
    }

    pub fn method(&mut self, owner: &Value, name: &str, arguments: &[Value]) -> Value {
        let first = arguments.first().cloned().unwrap_or_default();
        let text = first.joined();
        if name == "split"
            && let Some(parts) = self.filtered_settings(owner, name, arguments)
        {
            return parts;
        }
        match (owner, name) {
            (Value::Type(kind), _) => self.static_method(kind, name, arguments),
            (Value::Block(block), "invoke") => {
                let arguments = arguments.iter().cloned().map(Argument::Plain).collect();
                self.call(block, arguments, None, false)
            }
            (Value::Process(pattern), "kill") => {
                posix::kill_by_name(self.run, pattern);
                Value::Null
            }
            (Value::Table(entries), "getenumerator") => {
                let pair = |(key, value): &(String, Value)| named_value(key, value.clone());
                Value::list(entries.iter().map(pair).collect())
            }
            (Value::File(_), "delete" | "moveto" | "copyto" | "getfiles" | "getdirectories") => {
                let arguments = [std::slice::from_ref(owner), arguments].concat();
                self.static_method("io.file", name.trim_end_matches("to"), &arguments)
            }
            (_, "delete") => {
                self.run
                    .cannot_check("what a call of Delete() in PowerShell would delete");
                Value::Null
            }
            (_, "startswith") => self.compared(owner, "like", &Value::Text(format!("{text}*"))),
            (_, "endswith") => self.compared(owner, "like", &Value::Text(format!("*{text}"))),
            (Value::Name(..), "contains") => {
                self.compared(owner, "like", &Value::Text(format!("*{text}*")))
            }
            (_, "contains") => self.undecided(owner, &first),
            (Value::Name(..), "tolower" | "toupper") => owner.clone(),
            (Value::Text(own), "trim" | "trimend" | "trimstart") if is_known(own) => {
                let is_trimmed =
                    |letter: char| text.contains(letter) || (text.is_empty() && letter == ' ');
                Value::text(match name {
                    "trimend" => own.trim_end_matches(is_trimmed),
                    "trimstart" => own.trim_start_matches(is_trimmed),
                    _ => own.trim_matches(is_trimmed),
                })
            }
            (Value::Text(_) | Value::File(_), "tostring" | "trim" | "trimend") => {
                Value::Text(owner.joined())
            }
            _ => self.derived(&Value::list(
                [std::slice::from_ref(owner), arguments].concat(),
            )),
        }
    }

    fn static_method(&mut self, kind: &str, name: &str, arguments: &[Value]) -> Value {
        let [first, second] = [0, 1].map(|at| arguments.get(at).cloned().unwrap_or_default());
        if FILE_TYPES.contains(&kind) && name != "new" {
            return self.file_method(name, &first, &second, arguments);
        }
        match (kind, name) {
            ("io.fileinfo" | "io.directoryinfo", "new") => Value::File(self.path(&first)),
            (_, "new") if kind.starts_with("collections.") => Value::List(Vec::new()),
            ("io.streamwriter", "new") => {
                self.store(&first, &Value::Null, second.truth() == Some(true))
            }
            (_, "new") => Value::Type(kind.to_owned()),
            ("io.path", "combine" | "join") => self.joined_path(arguments),
            ("io.path", "gettemppath") => Value::Text(paths::variable(self.run, "TEMP") + "/"),
            ("io.path", "gettempfilename") => {
                Value::Text(format!("/tmp/tmp{}.tmp", self.unknown().joined()))
            }
            ("io.path", "getfullpath") => first,
            ("io.path", "getdirectoryname") => self.split_path(&first, false),
            ("io.path", "getfilename") => self.split_path(&first, true),
            ("environment", "getenvironmentvariable") => {
                Value::Text(paths::variable(self.run, &first.joined()))
            }
            ("environment", "getenvironmentvariables") => self.environment("*"),
            ("environment", "setenvironmentvariable") => Value::Null,
            ("environment", "getfolderpath") => {
                let below = match first.joined().to_ascii_lowercase().as_str() {
                    "userprofile" => "",
                    "desktop" => "/Desktop",
                    "mydocuments" | "personal" => "/Documents",
                    _ => return self.unknown(),
                };
                Value::Text(paths::home(self.run) + below)
            }
            ("string", "isnullorempty" | "isnullorwhitespace") => match first.known() {
                Some(text) => Value::Bool(text.trim().is_empty()),
                None => self.undecided(&first, &Value::Null),
            },
            ("pscmdlet", "shouldprocess") => Value::Bool(!self.is_dry_run()),
            ("scriptblock", "create") => self.compile(&first),
            ("diagnostics.process", "start") => self.start_program(&first, &second, false),
            ("console", "write" | "writeline") => {
                self.show(&first);
                Value::Null
            }
            ("net.webclient", "downloadstring" | "downloaddata") => {
                self.posix(&["curl", &first.joined()], "")
            }
            ("net.webclient", "downloadfile") => {
                let file = self.path(&second);
                self.posix(&["curl", "-o", &file, &first.joined()], "")
            }
            ("net.webclient", "uploadfile" | "uploadstring" | "uploaddata") => {
                let last = arguments.last().cloned().unwrap_or_default();
                let (option, sent) = if name == "uploadfile" {
                    ("-T", self.path(&last))
                } else {
                    ("--data-raw", last.joined())
                };
                self.posix(&["curl", option, &sent, &first.joined()], "")
            }
            _ => self.derived(&Value::list(arguments.to_vec())),
        }
    }

    fn file_method(
        &mut self,
        name: &str,
        first: &Value,
        second: &Value,
        arguments: &[Value],
    ) -> Value {
        let files = self.paths(first);
        match name.trim_end_matches("async") {
            "delete" | "deletefile" => {
                posix::delete(self.run, &files, second.truth() != Some(false))
            }
            "deletedirectory" | "deletefolder" => posix::delete(self.run, &files, true),
            "move" | "replace" | "movefile" | "movedirectory" | "copy" | "copyfile" => {
                let destination = self.path(second);
                let program = if name.starts_with("copy") { "cp" } else { "mv" };
                let overwrites = arguments.len() > 2;
                let command = [program, if overwrites { "-f" } else { "-n" }];
                posix::transfer(self.run, &command, &files, &destination);
            }
            "writealltext" | "writealllines" | "writeallbytes" => {
                return self.store(first, second, false);
            }
            "appendalltext" | "appendalllines" => return self.store(first, second, true),
            "create" | "createtext" | "openwrite" => return self.store(first, &Value::Null, false),
            "readalltext" | "readalllines" | "readallbytes" | "readlines" | "opentext"
            | "openread" => {
                return self.read_files(&files);
            }
            "createdirectory" => {
                return self.walk(&Line::new(&["mkdir", "-p"]).patterns(&files), "");
            }
            "getcurrentdirectory" => return Value::text(self.run.dir()),
            "getfiles" | "enumeratefiles" | "getdirectories" | "enumeratedirectories" => {
                let kind = if name.ends_with("files") {
                    "File"
                } else {
                    "Directory"
                };
                let named = |name: &str, value| Argument::Named(name.to_owned(), value);
                let mut options = vec![
                    Argument::Plain(first.clone()),
                    named(kind, None),
                    named("Force", None),
                ];
                options.push(named("Filter", Some(second.clone())));
                options.push(named("Recurse", Some(Value::Bool(arguments.len() > 2))));
                return self.invoke("Get-ChildItem", options, None);
            }
            _ => return self.undecided(first, &Value::Null),
        }
        Value::Null
    }
}

/// An entry of a table or of the environment, as an object.
pub fn named_value(name: &str, value: Value) -> Value {
    let entries = [
        ("name", Value::text(name)),
        ("key", Value::text(name)),
        ("value", value),
    ];
    Value::Table(entries.map(|(key, value)| (key.to_owned(), value)).into())
}
