//! Fetching a signed file. This module and `registry` are all of guard that uses the network.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use guard_base::failsafe;
use guard_base::system::{Machine, store};
use indicatif::{ProgressBar, ProgressStyle};
use rustls::crypto::CryptoProvider;
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};
use url::Url;

use super::signature::Rejection;
use super::signed::{MAX_PACK_BYTES, MAX_SIGNATURE_BYTES};
use super::{Signed, SignedFile, registry};

pub(super) const USER_AGENT: &str = concat!("guard/", env!("CARGO_PKG_VERSION"));

const PROXY_VARIABLES: [&str; 6] = [
    "ALL_PROXY",
    "all_proxy",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
];

/// Downloads the pack at an `https://` or `oci://` URL, with its signature.
pub fn download(url: &Url, timeout: Duration, machine: &Machine) -> anyhow::Result<Signed> {
    let file = fetch(
        url,
        registry::PACK_MEDIA_TYPE,
        MAX_PACK_BYTES,
        timeout,
        machine,
    )?;
    Ok(Signed {
        wasm: file.content.into(),
        signature: file.signature.into(),
    })
}

/// Downloads a file and its signature, and verifies neither. Only a registry is held to the media type.
pub fn fetch(
    url: &Url,
    media_type: &str,
    max_bytes: u64,
    timeout: Duration,
    machine: &Machine,
) -> anyhow::Result<SignedFile> {
    match url.scheme() {
        "https" => fetch_over_https(url, max_bytes, timeout, machine),
        registry::SCHEME => {
            let address: registry::Address = url.as_str().parse()?;
            registry::pull(&address, media_type, max_bytes, timeout, machine)
        }
        _ => bail!("guard downloads over HTTPS only; give an https:// or oci:// URL, or a file"),
    }
}

/// The signature lies at the same path with `.sig` added.
fn fetch_over_https(
    url: &Url,
    max_bytes: u64,
    timeout: Duration,
    machine: &Machine,
) -> anyhow::Result<SignedFile> {
    // ureq finds the proxy by itself, once it is known to be sound.
    proxy(machine)?;
    failsafe::resolve_hosts_safely();
    let mut beside = url.clone();
    beside.set_path(&format!("{}.sig", url.path()));

    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(crypto_provider().into())
        .root_certs(own_roots(machine)?.map_or(RootCerts::WebPki, RootCerts::from));
    let config = Agent::config_builder()
        .https_only(true)
        .timeout_global(Some(timeout))
        .tls_config(tls.build());
    let agent = config.user_agent(USER_AGENT).build().into();

    let content = get(&agent, url, max_bytes)
        .context("cannot download it")?
        .context("the server has no such file")?;
    let signature =
        get(&agent, &beside, MAX_SIGNATURE_BYTES).context("cannot download its signature")?;
    Ok(SignedFile {
        content,
        signature: signature.ok_or(Rejection::Unsigned)?,
    })
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but a pack is trusted for its signature"
)]
pub(super) fn crypto_provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The first proxy that is set. Each is checked, since a client passes over one that it cannot parse, and would then
/// connect directly.
pub(super) fn proxy(machine: &Machine) -> anyhow::Result<Option<Proxy>> {
    let mut first = None;
    for name in PROXY_VARIABLES {
        if let Some(url) = machine.var(name) {
            // The value stays out of the message, since it may hold a password.
            let Ok(proxy) = Proxy::new(url) else {
                bail!("{name} is not an HTTP or SOCKS proxy's URL; correct or unset it");
            };
            first.get_or_insert(proxy);
        }
    }
    Ok(first)
}

/// Nothing if the server says that there is no such file.
fn get(agent: &Agent, url: &Url, limit: u64) -> anyhow::Result<Option<Vec<u8>>> {
    let body = match agent.get(url.as_str()).call() {
        Err(ureq::Error::StatusCode(404)) => return Ok(None),
        response => response?.into_body(),
    };
    let length = body.content_length();
    ensure!(
        length.is_none_or(|length| length <= limit),
        "it is over the limit of {limit} bytes"
    );

    let style = ProgressStyle::with_template("Downloading {wide_bar} {bytes}/{total_bytes}")?;
    let bar = match length {
        Some(length) => ProgressBar::new(length),
        None => ProgressBar::no_length(),
    };
    bar.set_style(style);
    let bytes = store::read_at_most(bar.wrap_read(body.into_reader()), limit);
    bar.finish_and_clear();
    Ok(Some(bytes?))
}

/// The root certificates in `SSL_CERT_FILE`, as a company's own server needs. They replace the usual ones.
pub(super) fn own_roots(machine: &Machine) -> anyhow::Result<Option<Vec<Certificate<'static>>>> {
    let Some(path) = machine.var("SSL_CERT_FILE") else {
        return Ok(None);
    };
    let pem = std::fs::read(path)
        .with_context(|| format!("cannot read {path}, which SSL_CERT_FILE names"))?;
    let mut certificates = Vec::new();
    for item in ureq::tls::parse_pem(&pem) {
        if let Ok(PemItem::Certificate(certificate)) = item {
            certificates.push(certificate);
        }
    }
    ensure!(
        !certificates.is_empty(),
        "{path}, which SSL_CERT_FILE names, holds no PEM certificate"
    );
    Ok(Some(certificates))
}
