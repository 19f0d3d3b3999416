//! A database's address, in the many spellings that drivers take. Its user and password are dropped at once.

use guard_base::catalogue::names;

use super::naming::{Naming, Target, is_local};

const HOST_KEYS: &[&str] = &["host", "hostaddr", "server", "data source", "service"];
const NAME_KEYS: &[&str] = &["dbname", "database", "databasename", "initial catalog"];

#[derive(Clone, Default)]
pub struct Address {
    /// Empty where the client's default applies.
    pub host: String,
    /// The rest of a list of hosts, which a driver tries if the first does not answer.
    pub fallbacks: Vec<String>,
    pub name: String,
}

impl Address {
    pub fn new(host: &str, name: &str) -> Self {
        let fallbacks = host.split(',').skip(1);
        Self {
            host: without_port(host).to_owned(),
            fallbacks: fallbacks.map(|it| without_port(it).to_owned()).collect(),
            name: name.to_owned(),
        }
    }

    /// Reads a word that starts with a database's scheme.
    pub fn of_url(word: &str) -> Option<Self> {
        let (scheme, rest) = word.split_once(':')?;
        let is_url = rest.starts_with('/') || rest.contains("://") || scheme == "sqlite";
        if !is_url || !names::DATABASE_SCHEMES.matches(scheme) || scheme.contains([' ', '=']) {
            return None;
        }
        Some(Self::parse(word))
    }

    /// Reads what is known to be an address: a URL, `host=db dbname=shop`, or a variable that we cannot see.
    pub fn parse(text: &str) -> Self {
        let file = text.strip_prefix("file:").or(text.strip_prefix("sqlite:"));
        if let Some(path) = file {
            return Self::of_file(path);
        }
        let first_key = text.split(['=', ':', '$']).next().unwrap_or_default();
        if text[first_key.len()..].starts_with('=') {
            return Self::default().with_settings(text);
        }
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        if scheme.starts_with("sqlite") {
            return Self::of_file(rest);
        }
        // A URL parser refuses the passwords and lists of hosts that drivers take.
        let rest = rest.rsplit('@').next().unwrap_or(rest);
        let (place, settings) = rest.split_once(['?', ';', '&']).unwrap_or((rest, ""));
        let (host, name) = match place.strip_prefix("tcp(") {
            Some(place) => place.split_once(")/").unwrap_or((place, "")),
            None if place.starts_with("$(") => (place, ""),
            None => place.split_once('/').unwrap_or((place, "")),
        };
        Self::new(host, name).with_settings(settings)
    }

    pub fn of_file(path: &str) -> Self {
        let path = path.split('?').next().unwrap_or(path);
        Self::new("", path.rsplit('/').next().unwrap_or(path))
    }

    fn with_settings(mut self, settings: &str) -> Self {
        let separators: &[char] = if settings.contains(';') {
            &[';']
        } else {
            &[' ', '&']
        };
        for (key, value) in settings
            .split(separators)
            .filter_map(|it| it.split_once('='))
        {
            let key = key.trim().to_lowercase();
            let value = value.trim().trim_matches('\'');
            if HOST_KEYS.contains(&key.as_str()) {
                self = Self::new(value.trim_start_matches("tcp:"), &self.name);
            } else if NAME_KEYS.contains(&key.as_str()) {
                self.name = value.to_owned();
            }
        }
        self
    }

    pub fn target(&self, naming: &Naming) -> Target {
        let Self { host, name, .. } = self;
        let is_for_tests = is_local(host)
            && !name.contains('$')
            && names::TEST_DATABASES.matches(&name.to_lowercase());
        Target {
            aim: naming.aim(&[host, name, &format!("{host}/{name}")], is_for_tests),
            name: match (name.as_str(), host.as_str()) {
                ("", "") => "the default database".to_owned(),
                (name, "") => format!("the database {name}"),
                ("", host) => format!("the database on {host}"),
                (name, host) => format!("the database {name} on {host}"),
            },
        }
    }
}

/// The first of a list of hosts, without its port.
pub fn without_port(hosts: &str) -> &str {
    let host = hosts.split(',').next().unwrap_or(hosts);
    match host.strip_prefix('[') {
        Some(address) => address.split(']').next().unwrap_or(address),
        None if host.starts_with("::") || host.starts_with('$') => host,
        None => host.split(':').next().unwrap_or(host),
    }
}
