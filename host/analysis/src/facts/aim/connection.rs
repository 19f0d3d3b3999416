//! The hosts that a command would connect to: those of its network effects, and its database's.

use std::collections::BTreeSet;

use guard_base::catalogue::names;
use guard_base::model::{Analysis, Class, Command, Fact};

use super::address::Address;
use super::database::{is_client, is_used_by};
use super::setting::Setting;
use crate::facts::Facts;

impl Facts {
    /// Each host once, spelled as an effect's host is. One that cannot be known is left out.
    pub fn connects_to(&self, analysis: &Analysis, command: &Command) -> Vec<String> {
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
        if self.words().eq(["--version"]) || self.words().eq(["--help"]) {
            return Vec::new();
        }
        if is_client(program) {
            return vec![self.client_address()];
        }
        // What a recipe or a shell runs is a command of its own.
        let only_starts_others = names::RECIPE_RUNNERS.matches(program) || is_shell(program);
        if is_used_by(self.command) && !only_starts_others {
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

fn is_shell(program: &str) -> bool {
    matches!(program, "bash" | "sh" | "zsh")
}

fn usual_spelling(host: &str) -> Option<String> {
    if host.contains('$') {
        return None;
    }
    let parsed = url::Host::parse(host).or_else(|_| url::Host::parse(&format!("[{host}]")));
    Some(parsed.ok()?.to_string().trim_end_matches('.').to_owned())
}
