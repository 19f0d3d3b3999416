//! Turns an address as people type it into a target.

use std::net::IpAddr;

use guard_base::model::Target;
use url::Url;

use crate::analysis::run::Run;
use crate::analysis::unknown::{is_known, is_unknown};

/// An address split at its delimiters, before any unknown part is spelled out and brings its own.
pub struct Address<'a> {
    pub scheme: &'a str,
    /// `name:password`, or empty.
    pub user: &'a str,
    host: &'a str,
    port: &'a str,
    /// The path, query and fragment.
    pub rest: &'a str,
}

impl<'a> Address<'a> {
    pub fn new(text: &'a str, default_scheme: &'a str) -> Self {
        let is_scheme = |scheme: &str| {
            scheme
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'+')
        };
        let (scheme, text) = match text.split_once(":/") {
            Some((scheme, rest)) if is_scheme(scheme) => (scheme, rest.trim_start_matches('/')),
            _ => (default_scheme, text),
        };
        let (authority, rest) = text.split_at(text.find(['/', '?', '#']).unwrap_or(text.len()));
        let (user, server) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (host, port) = match server.rsplit_once(':') {
            Some(host_and_port) if !server.ends_with(']') => host_and_port,
            _ => (server, ""),
        };
        Self {
            scheme,
            user,
            host,
            port,
            rest,
        }
    }

    /// The URL without its user, or the address as it was spelled if its host cannot be known.
    pub fn target(&self, run: &Run) -> Target {
        let Self {
            scheme,
            host,
            port,
            rest,
            ..
        } = self;
        let port = port
            .parse::<u16>()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        // In `localhost$PATH`, the unknown part is far more likely a path than more of the name.
        let (host, rest) = match host.split_at(host.find(is_unknown).unwrap_or(host.len())) {
            (local @ ("localhost" | "127.0.0.1"), path) if !path.is_empty() => {
                (local, format!("/{path}{rest}"))
            }
            _ => (*host, (*rest).to_owned()),
        };
        match Url::parse(&run.show(&format!("{scheme}://{host}{port}{rest}"))) {
            Ok(url) if is_known(host) => Target::Url(url),
            _ => Target::Named(run.show(&format!("{host}{port}{rest}"))),
        }
    }

    pub fn path(&self) -> &'a str {
        self.rest.split(['?', '#']).next().unwrap_or_default()
    }

    /// The name under which a download is saved, which is empty for a folder.
    pub fn file_name(&self) -> &'a str {
        self.path().rsplit('/').next().unwrap_or_default()
    }
}

/// A web address by the WHATWG's rules, which browsers and JavaScript follow.
pub fn as_a_browser_reads(address: &str) -> Option<Url> {
    Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss") && is_known(address))
}

/// Whether a host, as [`Target::host`] gives it, is this machine.
pub fn is_loopback(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => {
            host == "localhost" || host.ends_with(".localhost") || host == "host.docker.internal"
        }
    }
}
