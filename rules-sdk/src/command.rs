use std::sync::{Mutex, OnceLock, PoisonError};

use crate::{Aim, Args, Class, Effect, Fact, Mark, Sql, Syntax, sys};

/// One program that a call would run, or one use of a tool that is not a shell.
pub struct Command<'a> {
    call: &'a sys::Invocation,
    handle: &'a sys::Command,
    program: String,
    main_name: OnceLock<Option<String>>,
    args: Vec<String>,
    parsed: OnceLock<sys::ParsedArguments>,
}

impl<'a> Command<'a> {
    pub(crate) fn new(call: &'a sys::Invocation, handle: &'a sys::Command) -> Self {
        Self {
            call,
            handle,
            program: handle.program(),
            main_name: OnceLock::new(),
            args: handle.arguments(),
            parsed: OnceLock::new(),
        }
    }

    /// The program's name without its folder. Other tools are `tool:file`, `tool:fetch`,
    /// `tool:mcp` and `tool:other`.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The catalogue's name for the program, whichever of its names was typed: `kubectl` for `k`.
    /// For a program that the catalogue does not list, it is the same as [`Command::program`].
    pub fn main_name(&self) -> &str {
        let noted = self
            .main_name
            .get_or_init(|| self.fact(Fact::MainName, "").pop());
        noted.as_deref().unwrap_or(&self.program)
    }

    /// The expanded arguments. A part that cannot be known keeps its spelling, such as `$DIR`.
    pub fn args(&self) -> &[String] {
        &self.args
    }

    /// Whether this argument is exactly what the program would get.
    pub fn is_known(&self, index: usize) -> bool {
        self.handle.is_known(index as u32)
    }

    /// The arguments as guard reads them: [tolerantly](Syntax::tolerant), with the options that its
    /// built-in catalogue lists for the program and those that most clients share.
    pub fn arguments(&self) -> Args<'_> {
        Args::from_host(self.parsed.get_or_init(|| self.handle.parse_arguments()))
    }

    /// The arguments, read as a program with this syntax reads them.
    pub fn parse(&self, syntax: &Syntax) -> Args<'_> {
        syntax.parse(&self.args)
    }

    /// The text on standard input, where it is known: a heredoc, or an `echo` piped in.
    pub fn input(&self) -> Option<String> {
        self.handle.input()
    }

    /// Whether the command carries this mark.
    pub fn has(&self, mark: Mark) -> bool {
        self.handle.has(mark.name())
    }

    /// Everything that the command would do.
    pub fn effects(&self) -> impl Iterator<Item = Effect> + use<> {
        self.handle.effects().into_iter().map(Effect)
    }

    /// The command's effects of one class.
    pub fn effects_of(&self, class: Class) -> impl Iterator<Item = Effect> + use<> {
        self.effects().filter(move |effect| effect.class() == class)
    }

    /// The first write that would put a match of this regular expression into a file, whether by a
    /// file tool, a patch or a redirection. An edit counts only for a match that it adds.
    /// It needs the real host: use `guard pack test` for such a rule, not the native harness.
    pub fn write_matching(&self, pattern: &str) -> Option<Effect> {
        self.handle.write_matching(pattern).map(Effect)
    }

    /// The hosts that the command would connect to, in lower case. A database's host may come from a
    /// variable or an env file.
    pub fn connects_to(&self) -> Vec<String> {
        self.fact(Fact::ConnectsTo, "")
    }

    /// The time of the call in UTC, such as `2000-01-01T00:00:00Z`, which is the time in every example.
    /// Times in this form compare as text does.
    pub fn time(&self) -> Option<String> {
        self.fact(Fact::Time, "").pop()
    }

    /// The server and tool names, if this is a call to an MCP tool.
    pub fn mcp(&self) -> Option<(&str, &str)> {
        match self.args.as_slice() {
            [server, tool] if self.program == "tool:mcp" => Some((server, tool)),
            _ => None,
        }
    }

    /// The values that a tool's input has under this key, at any depth. An empty key gives them all.
    pub fn fields(&self, key: &str) -> Vec<String> {
        self.fact(Fact::Field, key)
    }

    /// A variable that the call itself sets for this command, as in `RAILS_ENV=test rake`.
    pub fn env(&self, name: &str) -> Option<String> {
        self.fact(Fact::Env, name).pop()
    }

    /// What kind of live system the command's program acts on: its cluster, account, stack or database.
    pub fn aim(&self) -> Aim {
        self.aim_at("")
    }

    /// The same for one kind of target: `cluster`, `cloud`, `stack`, `database` or `environment`.
    pub fn aim_at(&self, kind: &str) -> Aim {
        let name = self.fact(Fact::Aim, kind).pop().unwrap_or_default();
        Aim::from_name(&name).unwrap_or(Aim::Unknown)
    }

    /// What each SQL statement that the command sends does.
    pub fn sql(&self) -> Vec<Sql> {
        let names = self.fact(Fact::Sql, "");
        let kinds = names.iter().map(|name| Sql::from_name(name));
        kinds.map(|kind| kind.unwrap_or(Sql::Unknown)).collect()
    }

    /// The values of any fact that guard offers about a command; `docs/packs.md` lists them.
    pub fn fact(&self, name: impl AsRef<str>, key: &str) -> Vec<String> {
        self.handle.fact(name.as_ref(), key)
    }

    /// Whether the fact has any value for this command.
    pub fn has_fact(&self, fact: Fact) -> bool {
        !self.fact(fact, "").is_empty()
    }

    /// The value at a dotted key of this pack's settings table, as text.
    pub fn setting(&self, key: &str) -> Option<String> {
        self.settings(key).pop()
    }

    /// The values of an array in this pack's settings table.
    pub fn settings(&self, key: &str) -> Vec<String> {
        self.call.setting(key)
    }

    /// The calling agent, such as `claude`.
    pub fn agent(&self) -> String {
        self.call.agent()
    }

    /// The coding agent that a program or package of this name starts, such as `gemini` for `gemini-cli`.
    /// It needs the real host: use `guard pack test` for such a rule, not the native harness.
    pub fn agent_named(&self, name: &str) -> Option<String> {
        self.call.agent_named(name)
    }

    /// The agent's own name for the tool, such as `Bash`.
    pub fn tool(&self) -> String {
        self.call.tool()
    }

    /// The gravest class among the effects of the whole call.
    pub fn call_class(&self) -> Class {
        Class::from_name(&self.call.class()).unwrap_or(Class::Unknown)
    }

    /// Whether nobody is there to answer a question.
    pub fn is_unattended(&self) -> bool {
        self.call.is_unattended()
    }

    /// Visits every command of the same call in order, this one included.
    pub fn visit_call(&self, mut visit: impl FnMut(&Command)) {
        for handle in self.call.commands() {
            visit(&Command::new(self.call, &handle));
        }
    }

    /// Whether any command of the same call, this one included, passes the test.
    pub fn any_in_call(&self, mut test: impl FnMut(&Command) -> bool) -> bool {
        self.call
            .commands()
            .iter()
            .any(|handle| test(&Command::new(self.call, handle)))
    }

    /// As [`Command::any_in_call`], for a test that looks only at the command that it is given.
    /// The answer is worked out once for the whole call, so a call of thousands of commands stays cheap.
    pub fn call_includes(&self, test: fn(&Command) -> bool) -> bool {
        // Each call gets a fresh instance of the pack. Native tests share one process, and so keep nothing.
        static ANSWERS: Mutex<Vec<(usize, bool)>> = Mutex::new(Vec::new());
        let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);

        if let Some(&(_, answer)) = answers().iter().find(|(asked, _)| *asked == test as usize) {
            return answer;
        }
        let answer = self.any_in_call(test);
        if cfg!(target_arch = "wasm32") {
            answers().push((test as usize, answer));
        }
        answer
    }
}
