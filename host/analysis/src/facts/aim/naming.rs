//! What a name says about its target.

use std::net::IpAddr;

use guard_base::catalogue::names;
use guard_base::model::Aim;
use rules_sdk::wildcard_matches;

#[derive(Clone, Debug)]
pub struct Target {
    pub aim: Aim,
    /// Such as "the cluster prod-eu". It never holds a user or a password.
    pub name: String,
}

impl Target {
    pub fn production(name: String) -> Self {
        Self {
            aim: Aim::Production,
            name,
        }
    }

    pub fn is_production(&self) -> bool {
        self.aim == Aim::Production
    }

    /// The same target, where we cannot be sure that it is the one that is reached.
    pub fn doubted(mut self) -> Self {
        if self.aim == Aim::Disposable {
            self.aim = Aim::Unknown;
        }
        self
    }

    /// The first of the most precious, among targets that a command may all reach.
    pub fn gravest(targets: Vec<Self>) -> Option<Self> {
        [Aim::Production, Aim::Unknown, Aim::Disposable]
            .iter()
            .find_map(|aim| targets.iter().find(|target| target.aim == *aim))
            .cloned()
    }

    /// Among several signs of one target, the first that says production, or else the first.
    pub fn from_signs(signs: Vec<Self>) -> Option<Self> {
        let production = signs.iter().find(|sign| sign.is_production());
        production.or(signs.first()).cloned()
    }
}

/// The patterns that config adds.
#[derive(Default)]
pub struct Naming {
    pub production: Vec<String>,
    pub disposable: Vec<String>,
}

impl Naming {
    /// A target that is known by one name, such as "the profile shop-prod".
    pub fn target(&self, noun: &str, name: &str) -> Target {
        Target {
            aim: self.aim(&[name], false),
            name: format!("the {noun} {name}"),
        }
    }

    /// Production wins, whichever of a target's names says so.
    pub fn aim(&self, names: &[&str], looks_disposable: bool) -> Aim {
        if names.iter().any(|name| self.is_production(name)) {
            Aim::Production
        } else if looks_disposable || names.iter().any(|name| is_listed(&self.disposable, name)) {
            Aim::Disposable
        } else {
            Aim::Unknown
        }
    }

    pub fn is_production(&self, name: &str) -> bool {
        says_production(name) || is_listed(&self.production, name)
    }
}

fn is_listed(patterns: &[String], name: &str) -> bool {
    !name.is_empty()
        && patterns
            .iter()
            .any(|pattern| wildcard_matches(&pattern.to_lowercase(), &name.to_lowercase()))
}

fn says_production(name: &str) -> bool {
    let words = words(name);
    let is_at = |list: names::Names, index: Option<usize>| {
        let word = index.and_then(|index| words.get(index));
        word.is_some_and(|word| list.matches(word))
    };
    (0..words.len()).any(|index| {
        is_at(names::PRODUCTION_WORDS, Some(index))
            && !is_at(names::WORDS_BEFORE_IMITATIONS, index.checked_sub(1))
            && !is_at(names::WORDS_AFTER_IMITATIONS, Some(index + 1))
    })
}

/// The runs of letters in a name, in lower case. A capital after a small letter starts a new one.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if !letter.is_alphabetic() || (after_lower && letter.is_uppercase()) {
            spaced.push(' ');
        }
        if letter.is_alphabetic() {
            spaced.push(letter.to_ascii_lowercase());
        }
        after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether a host is this machine. No host at all, or a socket's path, is.
pub fn is_local(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => {
            host.is_empty()
                || host.starts_with('/')
                || names::LOCAL_HOSTS.matches(&host.to_lowercase())
        }
    }
}
