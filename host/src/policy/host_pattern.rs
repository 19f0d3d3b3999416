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
        let (wildcard, name) = text
            .trim()
            .strip_prefix("*.")
            .map_or(("", text.trim()), |domain| ("*.", domain));
        let host = url::Host::parse(name).or_else(|_| url::Host::parse(&format!("[{name}]")));
        match host {
            _ if text == "*" => Ok(Self(text)),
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
        self.0
            .strip_prefix('*')
            .map_or(self.0 == host, |suffix| host.ends_with(suffix))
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
    mapped().map_or(host.trim_end_matches('.').into(), |address| {
        address.to_string().into()
    })
}
