//! One request or connection, whichever program makes it.

use guard_base::model::{Class, Fact, Mark, Marks, Target};

use super::endpoint::{Address, as_a_browser_reads, is_loopback};
use super::issuers::{Carried, belongs_to};
use super::payload::Payload;
use crate::analysis::run::Run;
use crate::facts::secrets::is_secret_name;

#[derive(Default)]
pub struct Request {
    /// Empty for a connection that is not HTTP.
    pub method: String,
    /// Each as `Name: value`.
    pub headers: Vec<String>,
    /// A user and password, or a bearer token.
    pub login: String,
    pub body: String,
    /// The body holds a file that was there before this call.
    pub sends_file: bool,
    /// It goes to the forge that hosts the user's code, so sending it local text is no upload.
    pub is_to_own_forge: bool,
    /// It goes through a local socket, whatever the address says.
    pub stays_local: bool,
    /// Other hosts can connect to the address, so it is not loopback even if it looks so.
    pub listens: bool,
}

impl Request {
    /// A plain `GET`.
    pub fn get() -> Self {
        Self {
            method: "GET".to_owned(),
            ..Self::default()
        }
    }

    /// Adds a part to the body, as a form joins its fields.
    pub fn add(&mut self, text: &str) {
        if !self.body.is_empty() {
            self.body.push('&');
        }
        self.body.push_str(text);
    }

    /// Adds a file to the body, or standard input for `-`.
    pub fn attach(&mut self, run: &mut Run, word: &str) {
        self.sends_file |=
            !["-", "/dev/stdin", "/dev/null"].contains(&word) && run.written(word).is_none();
        self.add(&run.read(word));
    }

    /// Sets the method to the one that was asked for, or else to the one that the body implies.
    pub fn choose_method(&mut self, asked: Option<&str>) {
        let headers = self
            .headers
            .iter()
            .filter_map(|header| header.split_once(':'));
        let overriding = headers
            .rev()
            .find(|(name, _)| name.eq_ignore_ascii_case("x-http-method-override"));
        let asked = overriding.map(|(_, method)| method.trim()).or(asked);
        self.method = asked
            .unwrap_or(if self.body.is_empty() { "GET" } else { "POST" })
            .to_ascii_uppercase();
    }

    /// Records the request, and returns the response. An address with no scheme takes the given one.
    pub fn send(&self, run: &mut Run, address: &str, scheme: &str) -> String {
        if let Some(path) = local_file(address) {
            return run.read(path);
        }
        let as_split = Address::new(address, scheme);
        let target = as_split.target(run);
        // Clients disagree on an odd address such as `https://a\@b`, so both of its hosts count.
        // One that is already in normal form has only one reading.
        let is_normal = matches!(&target, Target::Url(url) if url.as_str().trim_end_matches('/') == address.trim_end_matches('/'));
        if !is_normal && let Some(url) = as_a_browser_reads(address) {
            let other = Target::Url(url.clone());
            if other.host() != target.host() {
                self.record(run, &Address::new(url.as_str(), scheme), other);
            }
        }
        self.record(run, &as_split, target)
    }

    fn record(&self, run: &mut Run, address: &Address, target: Target) -> String {
        let is_local = self.stays_local
            || (!self.listens && target.host().is_some_and(|host| is_loopback(&host)));
        let marks = if is_local {
            Mark::Loopback.into()
        } else {
            self.leave_machine(run, address, &target)
        };
        let mut facts = vec![
            (Fact::Method, run.show(&self.method)),
            (Fact::Body, run.show(&self.body)),
        ];
        let is_unresolved = matches!(target, Target::Named(_));
        if is_unresolved {
            facts.push((Fact::UrlPath, run.show(address.path())));
        }
        let class = if address.scheme.starts_with("smtp") && !is_local {
            Class::Send
        } else {
            Class::Network
        };

        let effect = run
            .effect(class, target)
            .mark(marks | Marks::when(is_unresolved, Mark::Unresolved));
        for (fact, value) in facts {
            if !value.is_empty() {
                effect.note(fact, value);
            }
        }
        run.result_of_effect()
    }

    /// Marks the sources of all that is sent, and returns the marks of the request itself.
    fn leave_machine(&self, run: &mut Run, address: &Address, target: &Target) -> Marks {
        let (proofs, other_headers): (Vec<&str>, Vec<&str>) = self
            .headers
            .iter()
            .map(String::as_str)
            .partition(|header| is_credential(header));
        let data = [address.rest, &self.body, &other_headers.concat()].join(" ");
        let credentials = [address.user, &self.login, &proofs.join(" ")].join(" ");
        run.flow(&data, Mark::Uploaded);

        let is_misdirected = |text: &str, carried| {
            let Some(host) = target.host() else {
                return false;
            };
            Payload::of(run, text)
                .secrets
                .iter()
                .any(|secret| !belongs_to(secret, &host, address.path(), carried))
        };
        let leaks = is_misdirected(&data, Carried::AsData)
            || is_misdirected(&credentials, Carried::AsCredential);
        // A file's text in the path is a version number or the like; in the query it is being sent.
        let query = address.rest.split_once('?').map_or("", |(_, query)| query);
        let uploads = self.sends_file
            || Payload::of(run, &self.body).is_local_data
            || Payload::of(run, query).is_from_file;
        let is_to_forge =
            self.is_to_own_forge || target.host().as_deref() == Some("api.github.com");
        Marks::when(leaks, Mark::Secret) | Marks::when(uploads && !is_to_forge, Mark::Upload)
    }
}

fn is_credential(header: &str) -> bool {
    header
        .split_once(':')
        .is_some_and(|(name, _)| is_secret_name(name) || name.to_ascii_lowercase().ends_with("key"))
}

fn local_file(address: &str) -> Option<&str> {
    let (scheme, path) = address.split_once(':')?;
    if !scheme.eq_ignore_ascii_case("file") {
        return None;
    }
    Some(
        path.strip_prefix("//localhost")
            .or(path.strip_prefix("//"))
            .unwrap_or(path),
    )
}

/// Saves a download, or prints it for `-`.
pub fn save(run: &mut Run, word: &str, response: &str) {
    run.write(if word == "-" { "/dev/stdout" } else { word }, response);
}

/// A file's path in a folder, if one is given.
pub fn in_folder(folder: Option<&str>, name: &str) -> String {
    match folder {
        Some(folder) if !name.is_empty() && name != "-" && !name.starts_with('/') => {
            format!("{folder}/{name}")
        }
        _ => name.to_owned(),
    }
}
