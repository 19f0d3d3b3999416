use rules_sdk::{Class, Command, Effect, Fact, Finding, Mark, matches_any};

use crate::words::matches_alternatives;

/// A request to another host.
pub struct Request {
    effect: Effect,
    /// If it cannot be known, its spelling in lower case, such as `$api_url`.
    pub host: String,
    /// In lower case, with no final slash.
    pub path: String,
    /// Empty for a connection that is not HTTP.
    pub method: String,
}

impl Request {
    /// Objects to the command's first request that leaves this machine and passes the test.
    pub fn find(command: &Command, test: impl Fn(&Self) -> bool) -> Option<Finding> {
        let effects = command
            .effects_of(Class::Network)
            .filter(|effect| !effect.has(Mark::Loopback));
        effects
            .map(Self::new)
            .find(test)
            .map(|request| Finding::on(request.effect))
    }

    fn new(effect: Effect) -> Self {
        let path = effect
            .url_path()
            .unwrap_or_default()
            .trim_end_matches('/')
            .to_ascii_lowercase();
        let host = effect.host().unwrap_or_else(|| {
            let spelled = effect.target();
            spelled
                .split('/')
                .next()
                .unwrap_or_default()
                .to_ascii_lowercase()
        });
        Self {
            host,
            path,
            method: effect.method().unwrap_or_default(),
            effect,
        }
    }

    /// Whether the method is one that changes something.
    pub fn writes(&self) -> bool {
        matches_any(&["POST", "PUT", "PATCH", "DELETE"], &self.method)
    }

    /// Whether it goes to one of these endpoints, each hosts and then paths, apart by `|`, that may hold `*`.
    pub fn goes_to(&self, endpoints: &[&str]) -> bool {
        endpoints.iter().any(|endpoint| {
            let (hosts, path) = endpoint.split_at(endpoint.find('/').unwrap_or(endpoint.len()));
            (hosts == "*" || matches_alternatives(hosts, &self.host))
                && (path.is_empty() || matches_alternatives(path, &self.path))
        })
    }

    /// What it sends, as far as that is spelled out.
    pub fn body(&self) -> String {
        self.effect.fact(Fact::Body, "").join("&")
    }

    /// Whether the body fits one of these patterns, read as a lower-case form: `{"a": 1}` is `{a=1}`.
    pub fn says(&self, patterns: &[&str]) -> bool {
        let mut form = String::new();
        for letter in self.body().chars() {
            match letter {
                ':' => form.push('='),
                _ if letter == '"' || letter.is_ascii_whitespace() => {}
                _ => form.push(letter.to_ascii_lowercase()),
            }
        }
        matches_any(patterns, &form)
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.effect.has(mark)
    }
}
