//! The hosts that a command would connect to: those of its network effects, and its database's.

use std::collections::BTreeSet;

use guard_base::catalogue::names;
use guard_base::model::{Analysis, Class, Command, Fact};
use rules_sdk::Syntax;

use super::address::Address;
use super::database::{is_client, is_used_by};
use super::setting::Setting;
use crate::facts::Facts;

const SSH_TUNNELS: Syntax = Syntax::exact("-L= -W=");

/// These run the project's code only for a task that has one of the words below in its name.
const BUILD_TOOLS: &[&str] = &["cargo", "go", "dotnet", "mvn", "gradle", "sbt"];
const RUNNING_TASKS: &[&str] = &[
    "run", "test", "bench", "exec", "watch", "verify", "migrat", "database",
];

/// What `python -m` runs to install, build or check a project.
const TOOL_MODULES: &[&str] = &[
    "pip",
    "venv",
    "build",
    "ruff",
    "black",
    "isort",
    "flake8",
    "mypy",
    "pylint",
    "compileall",
    "py_compile",
    "json.tool",
];

impl Facts {
    /// Each host once, spelled as an effect's host is. One that cannot be known is left out.
    pub fn connects_to(&self, analysis: &Analysis, command: &Command) -> Vec<String> {
        if let [only] = command.args.as_slice()
            && matches!(only.text.as_str(), "--version" | "--help")
            && command.spelled_path.is_none()
            && is_used_by(command)
        {
            return Vec::new();
        }
        let effects = command.effects.iter();
        let mut hosts: BTreeSet<_> = effects.filter_map(|it| it.target.host()).collect();
        if let Some(position) = analysis.commands.element_offset(command) {
            for address in Setting::new(self, analysis, position).addresses() {
                hosts.extend(usual_spelling(&address.host));
                hosts.extend(address.fallbacks.iter().filter_map(|it| usual_spelling(it)));
            }
        }
        hosts.into_iter().collect()
    }
}

impl Setting<'_> {
    fn addresses(&self) -> Vec<Address> {
        let program = self.program();
        if program == "tool:mcp" {
            return self.addresses_noted(Fact::Field, |field| field.eq_ignore_ascii_case("host"));
        }
        if program == "ssh" {
            return self.tunnel_ends();
        }
        if is_client(program) {
            let address = self.client_address();
            // No MongoDB database has a dot in its name, so that is a host.
            if program == "mongosh" && address.name.contains('.') {
                return vec![Address::new(&address.name, ""), address];
            }
            return vec![address];
        }
        if is_used_by(self.command) && self.runs_application() {
            return match self.address_in_arguments() {
                Some(address) => vec![address],
                None => self.application_addresses(),
            };
        }
        // A program that guard cannot see into counts for what the call hands to it, and not for all that it inherits.
        let mut effects = self.command.effects.iter();
        if !effects.any(|effect| matches!(effect.class, Class::Unknown | Class::Execute)) {
            return Vec::new();
        }
        let mut addresses = self.addresses_noted(Fact::Env, |name| {
            names::DATABASE_HOST_VARIABLES.matches(name)
        });
        addresses.extend(self.address_in_arguments());
        addresses.extend(self.option("--host").map(|host| Address::new(&host, "")));
        addresses
    }

    /// Whether the project's code runs in this very command. What a recipe or a shell starts is a command of its own.
    fn runs_application(&self) -> bool {
        let program = self.program();
        if names::RECIPE_RUNNERS.matches(program) || matches!(program, "bash" | "sh" | "zsh") {
            return false;
        }
        if BUILD_TOOLS.contains(&program) {
            let mut words = self.words().map(str::to_lowercase);
            return words.any(|word| RUNNING_TASKS.iter().any(|task| word.contains(task)));
        }
        let mut words = self.words();
        let is_module = program.starts_with("python") && words.next() == Some("-m");
        !(is_module
            && words
                .next()
                .is_some_and(|name| TOOL_MODULES.contains(&name)))
    }

    /// The far ends of `-L [ADDRESS:]PORT:HOST:PORT` and `-W HOST:PORT`.
    fn tunnel_ends(&self) -> Vec<Address> {
        let args = SSH_TUNNELS.parse(&self.command.args);
        let tunnels = args.values("-L -W").into_iter();
        let hosts = tunnels.filter_map(|tunnel| tunnel.rsplit(':').nth(1));
        hosts
            .map(|host| Address::new(&self.expand(host), ""))
            .collect()
    }

    /// The database URLs among a fact's values, and the values whose key says that they are a host.
    fn addresses_noted(&self, wanted: Fact, names_a_host: fn(&str) -> bool) -> Vec<Address> {
        let mut addresses = Vec::new();
        for (fact, key, value) in &self.command.facts {
            if *fact != wanted.name() {
                continue;
            }
            if let Some(address) = Address::of_url(value) {
                addresses.push(address);
            } else if names_a_host(key) {
                addresses.push(Address::new(value, ""));
            }
        }
        addresses
    }
}

fn usual_spelling(host: &str) -> Option<String> {
    if host.contains('$') {
        return None;
    }
    let parsed = url::Host::parse(host).or_else(|_| url::Host::parse(&format!("[{host}]")));
    Some(parsed.ok()?.to_string().trim_end_matches('.').to_owned())
}
