//! The hosts that a list names, in the one spelling that the `url` crate gives them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A host, `*.` and a domain for all its subdomains, or `*` for every host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct HostPattern(String);

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == "*" {
            return Ok(Self(text));
        }
        let (wildcard, name) = match text.trim().strip_prefix("*.") {
            Some(domain) => ("*.", domain),
            None => ("", text.trim()),
        };
        let host = url::Host::parse(name).or_else(|_| url::Host::parse(&format!("[{name}]")));
        match host {
            Ok(host) if !name.contains(['*', ',']) && !name.starts_with('.') => Ok(Self(format!(
                "{wildcard}{}",
                canonical_host(&host.to_string())
            ))),
            _ => Err(format!(
                "`{text}` is no host; write `example.com` or `*.example.com`, with no scheme or port"
            )),
        }
    }
}

impl HostPattern {
    /// Whether this covers a host, or all that another pattern covers.
    pub fn covers(&self, host: &str) -> bool {
        let host = canonical_host(host);
        match self.0.strip_prefix('*') {
            Some(suffix) => host.ends_with(suffix),
            None => self.0 == host,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// An IPv4 address can also be spelled as an IPv6 one.
fn canonical_host(host: &str) -> Cow<'_, str> {
    let mapped = || {
        host.strip_prefix('[')?
            .strip_suffix(']')?
            .parse::<std::net::Ipv6Addr>()
            .ok()?
            .to_ipv4_mapped()
    };
    match mapped() {
        Some(address) => address.to_string().into(),
        None => host.trim_end_matches('.').into(),
    }
}
