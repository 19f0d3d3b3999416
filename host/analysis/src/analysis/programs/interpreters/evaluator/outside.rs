//! Library calls that reach beyond the process: commands, more code, hosts and databases.

use guard_base::model::Class;

use super::super::meaning::OutsideCall;
use super::Evaluator;
use super::control::Leave;
use super::databases::Database;
use super::value::{Arguments, Handle, Value};

use crate::analysis::unknown::{is_known, is_unknown};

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
                // The word after the program is only the name under which it runs.
                if argv.len() > 1 {
                    argv.remove(1);
                }
                self.flush();
                self.run.exec(&argv);
                Value::Nothing
            }
            OutsideCall::Tool(program) => {
                let mut argv = self.words(arguments.plain());
                argv.insert(0, program.to_owned());
                self.run.exec(&argv);
                Value::Nothing
            }
            OutsideCall::Fork => {
                self.forks += 1;
                Value::unknown()
            }
            OutsideCall::Exit => {
                let status = arguments.at(0);
                if status.number().is_none() && !status.own_text().is_empty() {
                    self.print(&[status]);
                }
                self.left(Leave::Program)
            }
            OutsideCall::Signal => {
                // Perl and Ruby take the signal first.
                let (signal, process) = if self.program.language.has_blocks {
                    (arguments.at(0), arguments.at(1))
                } else {
                    (arguments.at(1), arguments.at(0))
                };
                if process.known() == Some("-1") && signal.known() != Some("0") {
                    self.run.exec(&["kill", "-9", "-1"]);
                }
                Value::Nothing
            }
            OutsideCall::Eval if self.is_on_disk && arguments.at(0).as_str().is_none() => {
                Value::unknown()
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
                let file = self.text(&arguments.get(1, &["filename"]).cloned().unwrap_or_default());
                self.run.write(&file, reply.own_text());
                Value::unknown()
            }
            OutsideCall::Connect(scheme) => self.connect(scheme, arguments),
            OutsideCall::Database(client) => self.connect_database(client, arguments),
            OutsideCall::Session => match arguments.get(0, &["bind"]) {
                Some(connection @ Value::Handle(_)) => connection.clone(),
                _ => Value::unknown(),
            },
            OutsideCall::Wipe => {
                self.wipe(name, arguments);
                Value::unknown()
            }
            OutsideCall::Message => {
                self.run.named(Class::Send, name);
                Value::unknown()
            }
            OutsideCall::Client(program) => self.client(program, arguments),
            OutsideCall::Query => self.query(&arguments.at(0), &arguments.at(1)),
            OutsideCall::Order => {
                let connection = arguments.at(0);
                if let Some(database) = Database::of(&connection) {
                    self.send_query(database, name.to_owned());
                }
                connection
            }
        }
    }

    /// One string is a shell's command, and anything else is a program with its arguments.
    fn spawn(&mut self, call: OutsideCall, arguments: Arguments) -> Value {
        let words = self.words(
            arguments
                .plain()
                .filter(|value| !matches!(value.known(), Some("r" | "w")))
                .chain(arguments.option(&["args", "cmd", "command"])),
        );
        let is_list = matches!(arguments.get(0, &["args", "cmd"]), Some(Value::List(_)));
        let input = arguments
            .option(&["input", "stdin", "stdin_data"])
            .filter(|input| input.as_str().is_some());
        let input = input.map(|input| self.text(input)).unwrap_or_default();
        let folder = arguments
            .option(&["cwd", "chdir"])
            .filter(|folder| !matches!(folder, Value::Null))
            .map(|folder| self.text(folder));

        let is_unclear = words
            .first()
            .into_iter()
            .chain(&folder)
            .any(|word| word.starts_with(is_unknown));
        if self.is_on_disk && is_unclear {
            return Value::unknown();
        }

        self.flush();
        let dirs = self.run.scope.dirs.clone();
        let variables = self.run.scope.variables.clone();
        if let Some(Value::Map(entries)) = arguments.option(&["env"]) {
            for (name, value) in entries.iter().filter(|(name, _)| !name.is_empty()) {
                let value = self.text(value);
                self.run.set_var(name, &value);
            }
        }
        if let Some(folder) = folder {
            self.run.change_dir(&folder);
        }
        let printed = self.run.piped(&input, |run| match words.as_slice() {
            [text] if !is_list && is_known(text) => run.shell(text),
            [text] if !is_list => run.typed_text(text),
            _ if arguments.is_on(&["shell"]) => run.typed_text(&words.join(" ")),
            argv => run.exec(argv),
        });
        self.run.scope.dirs = dirs;
        self.run.scope.variables = variables;

        let inherits = arguments.option(&["stdio"]).and_then(Value::known) == Some("inherit");
        let is_captured = call != OutsideCall::Spawn || arguments.is_on(&["capture_output"]);
        match arguments.option(&["stdout"]) {
            Some(file @ Value::Handle(_)) => {
                self.put(file, &[Value::text(&printed)]);
            }
            None if inherits || !is_captured => self.output(&printed),
            _ => return Value::text(&printed),
        }
        Value::unknown()
    }

    /// An object whose methods are the subcommands of `git` or `aws`.
    fn client(&mut self, program: &str, arguments: Arguments) -> Value {
        let mut start = vec![program.to_owned()];
        if program == "git" {
            if let Some(folder) = arguments.get(0, &["path"]) {
                start.extend(["-C".to_owned(), self.text(folder)]);
            }
        } else {
            if let Some(url) = arguments.option(&["endpoint_url"]) {
                start.extend(["--endpoint-url".to_owned(), self.text(url)]);
            }
            if let Some(service) = arguments.get(0, &["service_name"]) {
                start.push(self.text(service));
            }
        }
        Value::handle(Handle::Client(start))
    }

    /// `new DeleteBucketCommand()` of `@aws-sdk/client-s3` is `aws s3api delete-bucket`.
    pub(super) fn aws_command(&mut self, dotted: &str) -> Option<Value> {
        let (service, class) = dotted.strip_prefix("@aws-sdk/client-")?.split_once('.')?;
        let class = class.strip_suffix("Command")?.replace("DB", "Db");
        let mut method = String::new();
        for letter in class.chars() {
            if letter.is_ascii_uppercase() && !method.is_empty() {
                method.push('_');
            }
            method.push(letter.to_ascii_lowercase());
        }
        Some(self.client_call(
            &["aws", service].map(str::to_owned),
            &method,
            Arguments(&[]),
        ))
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
        let is_s3 = start.last().is_some_and(|service| service == "s3");
        if is_s3
            && method == "upload_file"
            && let Some(file) = given.first()
        {
            argv.extend(["cp", file, "s3://…"].map(str::to_owned));
        } else {
            if is_s3 {
                argv[start.len() - 1] = "s3api".to_owned();
            }
            argv.push(method.replace('_', "-"));
            argv.extend(given);
            if arguments.is_on(&["DryRun"]) {
                argv.push("--dry-run".to_owned());
            }
        }
        Value::Opaque(self.run.piped("", |run| run.exec(&argv)).into())
    }
}
