//! Where a file lies in a registry.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, ensure};
use oci_client::Reference;
use regex::Regex;
use url::{Host, Url};

use super::SCHEME;

/// What follows the host: a name, and then a tag, a digest, both or neither.
const PATH: &str = concat!(
    "^/(?<name>[a-z0-9]+(?:(?:[./_]|__|-+)[a-z0-9]+)*)",
    "(?::(?<tag>[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?",
    "(?:@(?<digest>.*))?$",
);
const ADDRESS_FORM: &str = "an address in a registry is oci://HOST/NAME:TAG or oci://HOST/NAME@sha256:HEX, with NAME in lower case";

/// `oci://HOST/NAME:TAG` or `oci://HOST/NAME@sha256:HEX`.
#[derive(Clone, Debug)]
pub struct Address {
    reference: Reference,
    is_loopback: bool,
}

impl Address {
    pub(super) fn reference(&self) -> &Reference {
        &self.reference
    }

    /// The host, with its port if one was given.
    pub(super) fn registry(&self) -> &str {
        self.reference.registry()
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.is_loopback
    }

    pub(super) fn with_digest(&self, digest: String) -> Self {
        Self {
            reference: self.reference.clone_with_digest(digest),
            is_loopback: self.is_loopback,
        }
    }
}

/// The client's own parser would take a host without a dot for an account on Docker Hub.
impl FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let url = Url::parse(text).ok().context(ADDRESS_FORM)?;
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "an address holds no user or password; store them with `docker login` or `oras login`"
        );
        ensure!(
            url.scheme() == SCHEME && url.query().is_none() && url.fragment().is_none(),
            ADDRESS_FORM
        );
        let host = url.host_str().and_then(|host| Host::parse(host).ok());
        let host = host.context(ADDRESS_FORM)?;
        let registry = match url.port() {
            Some(port) => format!("{host}:{port}"),
            None => host.to_string(),
        };

        let parts = Regex::new(PATH)?
            .captures(url.path())
            .context(ADDRESS_FORM)?;
        let name = parts["name"].to_owned();
        let reference = if let Some(digest) = parts.name("digest") {
            ensure!(is_digest(digest.as_str()), ADDRESS_FORM);
            Reference::with_digest(registry, name, digest.as_str().to_owned())
        } else {
            let tag = parts.name("tag").map_or("latest", |tag| tag.as_str());
            Reference::with_tag(registry, name, tag.to_owned())
        };
        let is_loopback = match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        };
        Ok(Self {
            reference,
            is_loopback,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{SCHEME}://{}", self.reference)
    }
}

pub(super) fn is_digest(text: &str) -> bool {
    let digits = text.strip_prefix("sha256:").unwrap_or_default();
    digits.len() == 64
        && digits
            .bytes()
            .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}
