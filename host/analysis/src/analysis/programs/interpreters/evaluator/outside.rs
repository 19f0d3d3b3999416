//! Library calls that reach beyond the process: commands, more code, hosts and databases.

use guard_base::model::Class;

use super::super::meaning::OutsideCall;
use super::Evaluator;
use super::value::{Arguments, Handle, Value};
use crate::analysis::programs::network::Request;
use crate::analysis::unknown::is_known;

const BODY_OPTIONS: [&str; 6] = ["data", "json", "body", "content", "files", "form"];
const OTHER_OPTIONS: &str = "headers auth method timeout params url host hostname verify";

impl Evaluator<'_, '_, '_> {
    pub(super) fn outside_call(
        &mut self,
        call: OutsideCall,
        name: &str,
        arguments: Arguments,
    ) -> Value {
        match call {
            OutsideCall::Spawn | OutsideCall::Capture => self.spawn(call, arguments),
            OutsideCall::Exec => {
                let mut argv = self.words(arguments.plain());
                argv.drain(1.min(argv.len())..2.min(argv.len()));
                self.flush();
                self.run.exec(&argv);
                Value::Nothing
            }
            OutsideCall::Fork => {
                self.forks += 1;
                Value::unknown()
            }
            OutsideCall::Signal => {
                let (signal, process) = (arguments.at(1), arguments.at(0));
                let (signal, process) = if self.program.language.has_blocks {
                    (process, signal)
                } else {
                    (signal, process)
                };
                if process.known() == Some("-1") && signal.known() != Some("0") {
                    self.run.exec(&["kill", "-9", "-1"]);
                }
                Value::Nothing
            }
            OutsideCall::Eval => {
                let text = self.text(&arguments.at(0));
                let code = self.run.load(&text);
                let submitted = self.run.scope.submitted;
                self.run.scope.submitted &= !code.from_disk;
                let result = self.code(&code.text);
                self.run.scope.submitted = submitted;
                result
            }
            OutsideCall::Request(method) => self.request(method, arguments),
            OutsideCall::RequestBy => {
                self.request(arguments.at(0).known().unwrap_or("GET"), arguments.after(1))
            }
            OutsideCall::Download => {
                let reply = self.request("GET", Arguments(&[arguments.at(0)]));
                let file = self.text(&arguments.get(1, "filename").cloned().unwrap_or_default());
                self.run.write(&file, reply.own_text());
                Value::unknown()
            }
            OutsideCall::Connect(scheme) => {
                let mut parts = self.words(arguments.plain());
                parts.sort_by_key(|part| part.parse::<u16>().is_ok());
                self.send(
                    Request::default(),
                    format!("{scheme}://{}", parts.join(":")),
                )
            }
            OutsideCall::Database(client) => self.connect_database(client, &arguments.at(0)),
            OutsideCall::Wipe => {
                if !arguments.0.iter().skip(1).any(narrows_or_is_throwaway)
                    && !is_throwaway(&arguments.at(0))
                {
                    self.run.named(Class::Delete, &format!("{name}()"));
                }
                Value::unknown()
            }
            OutsideCall::Message => {
                self.run.named(Class::Send, name);
                Value::unknown()
            }
            OutsideCall::Client(program) => {
                let option = if program == "git" {
                    "-C"
                } else {
                    "--endpoint-url"
                };
                let (service, place) = match program {
                    "git" => (None, arguments.get(0, "path")),
                    _ => (
                        arguments.get(0, "service_name"),
                        arguments.option("endpoint_url"),
                    ),
                };
                let place = place
                    .into_iter()
                    .flat_map(|place| [Value::text(option), place.clone()]);
                let start: Vec<_> = [Value::text(program)]
                    .into_iter()
                    .chain(place)
                    .chain(service.cloned())
                    .collect();
                Value::handle(Handle::Client(self.texts(&start)))
            }
            OutsideCall::Query | OutsideCall::Order => {
                let query = if call == OutsideCall::Query {
                    self.text(&arguments.at(1))
                } else {
                    name.to_owned()
                };
                self.query(&arguments.at(0), query);
                arguments.at(0)
            }
        }
    }

    /// One string is a shell's command, and anything else is a program with its arguments.
    fn spawn(&mut self, call: OutsideCall, arguments: Arguments) -> Value {
        let words = self.words(
            arguments
                .plain()
                .filter(|value| !matches!(value.known(), Some("r" | "w")))
                .chain(arguments.option("args cmd command")),
        );
        let is_list = matches!(arguments.get(0, "args cmd"), Some(Value::List(_)));
        let input = arguments
            .option("input stdin stdin_data")
            .filter(|input| input.as_str().is_some());
        let input = input.map(|input| self.text(input)).unwrap_or_default();
        let folder = arguments
            .option("cwd chdir")
            .map(|folder| self.text(folder));

        self.flush();
        let dirs = self.run.scope.dirs.clone();
        folder
            .into_iter()
            .for_each(|folder| self.run.change_dir(&folder));
        let printed = self.run.piped(&input, |run| match words.as_slice() {
            [text] if !is_list && is_known(text) => run.shell(text),
            [text] if !is_list => run.typed_text(text),
            _ if arguments.is_on("shell") => run.typed_text(&words.join(" ")),
            argv => run.exec(argv),
        });
        self.run.scope.dirs = dirs;

        let inherits = arguments.option("stdio").and_then(Value::known) == Some("inherit");
        match arguments.option("stdout") {
            Some(file @ Value::Handle(_)) => _ = self.put(file, &[Value::text(&printed)]),
            None if inherits
                || (call == OutsideCall::Spawn && !arguments.is_on("capture_output")) =>
            {
                self.output(&printed)
            }
            _ => return Value::text(&printed),
        }
        Value::unknown()
    }

    fn request(&mut self, usual_method: &str, arguments: Arguments) -> Value {
        let mut request = Request::default();
        let url = arguments
            .get(0, "url hostname host")
            .cloned()
            .unwrap_or_default();
        let mut address = match &url {
            Value::Handle(handle) => match &**handle {
                Handle::Connection { address, .. } if arguments.get(1, "data").is_some() => {
                    address.clone()
                }
                _ => return url,
            },
            _ => {
                self.text(&url)
                    + arguments
                        .option("path")
                        .and_then(Value::as_str)
                        .unwrap_or_default()
            }
        };
        if let Some(parameters) = arguments.option("params") {
            address = format!("{address}?{}", self.text(parameters));
        }
        if let Some(Value::Map(headers)) = arguments.option("headers") {
            request.headers = headers
                .iter()
                .map(|(name, value)| format!("{name}: {}", self.text(value)))
                .collect();
        }
        request.login = self.words(arguments.option("auth")).join(":");

        let is_options = |value: &Value| {
            let is_among = |name| value.entry(name).is_some();
            matches!(value, Value::Function(_))
                || BODY_OPTIONS
                    .into_iter()
                    .chain(OTHER_OPTIONS.split(' '))
                    .any(is_among)
        };
        let positional = arguments.0.get(1).filter(|value| {
            !is_options(value) && (usual_method != "GET" || !value.is_collection())
        });
        for body in positional.into_iter().chain(
            BODY_OPTIONS
                .iter()
                .filter_map(|name| arguments.option(name)),
        ) {
            request.add(&self.text(body));
        }
        let asked = arguments.option("method").and_then(Value::known);
        request.choose_method(asked.or(Some(usual_method).filter(|method| *method != "GET")));
        self.send(request, address)
    }

    fn send(&mut self, request: Request, address: String) -> Value {
        let reply = request.send(self.run, &address, "https");
        Value::handle(Handle::Connection {
            method: request.method,
            address,
            reply,
        })
    }

    pub(super) fn send_more(&mut self, method: &str, address: &str, body: String) -> Value {
        self.send(
            Request {
                method: method.to_owned(),
                body,
                ..Request::default()
            },
            address.to_owned(),
        )
    }

    /// `ec2.terminate_instances()` is `aws ec2 terminate-instances`.
    pub(super) fn client_call(
        &mut self,
        start: &[String],
        method: &str,
        arguments: Arguments,
    ) -> Value {
        let mut argv = start.to_vec();
        let given = self.words(arguments.plain());
        match (
            argv.last_mut().filter(|service| *service == "s3"),
            given.first(),
        ) {
            (Some(_), Some(file)) if method == "upload_file" => {
                argv.extend(["cp", file, "s3://…"].map(str::to_owned))
            }
            (s3, _) => {
                s3.into_iter().for_each(|service| service.push_str("api"));
                argv.extend([method.replace('_', "-")].into_iter().chain(given));
                argv.extend(arguments.is_on("DryRun").then(|| "--dry-run".to_owned()));
            }
        }
        Value::Opaque(self.run.piped("", |run| run.exec(&argv)).into())
    }

    fn connect_database(&mut self, client: &str, name: &Value) -> Value {
        let name = self.text(name);
        let start = match (client, name.strip_prefix("sqlite://")) {
            (_, Some(file)) => vec!["sqlite3", file.strip_prefix('/').unwrap_or(":memory:")],
            ("sqlite3", _) => vec![client, &name],
            ("redis-cli", _) => vec![client],
            _ => vec![client, "-c"],
        };
        Value::handle(Handle::Database(
            start.into_iter().map(str::to_owned).collect(),
        ))
    }

    fn query(&mut self, database: &Value, query: String) {
        if let Value::Handle(handle) = database
            && let Handle::Database(start) = &**handle
        {
            self.run
                .piped("", |run| run.exec(&[start.as_slice(), &[query]].concat()));
        }
    }
}

/// A filter, or a database that lives only as long as the code runs.
fn narrows_or_is_throwaway(argument: &Value) -> bool {
    match argument {
        Value::Map(entries) => entries
            .iter()
            .any(|(key, value)| &**key != "bind" || is_throwaway(value)),
        other => is_throwaway(other),
    }
}

fn is_throwaway(value: &Value) -> bool {
    let Value::Handle(handle) = value else {
        return false;
    };
    let is_temporary = |word: &String| word == ":memory:" || word.starts_with("/tmp/");
    matches!(&**handle, Handle::Database(start) if start.iter().any(is_temporary))
}
