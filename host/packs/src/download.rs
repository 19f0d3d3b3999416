//! Fetching a pack and its signature: the only time that guard uses the network.

use std::time::Duration;

use anyhow::{Context, ensure};
use guard_base::failsafe;
use guard_base::system::{Machine, store};
use indicatif::{ProgressBar, ProgressStyle};
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};
use url::Url;

use super::Signed;
use super::signature::Rejection;
use super::signed::{MAX_PACK_BYTES, MAX_SIGNATURE_BYTES};

const PROXY_VARIABLES: [&str; 6] = [
    "ALL_PROXY",
    "all_proxy",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
];

/// Downloads the pack at an HTTPS URL, and the signature at the same path with `.sig` added.
pub fn download(url: &Url, timeout: Duration, machine: &Machine) -> anyhow::Result<Signed> {
    ensure!(
        url.scheme() == "https",
        "packs are downloaded over HTTPS only; give an https:// URL or a file"
    );
    check_proxies(machine)?;
    failsafe::resolve_hosts_safely();
    let mut beside = url.clone();
    beside.set_path(&format!("{}.sig", url.path()));

    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but a pack is trusted for its signature"
    )]
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .root_certs(roots(machine)?);
    let config = Agent::config_builder()
        .https_only(true)
        .timeout_global(Some(timeout))
        .tls_config(tls.build());
    let agent = config
        .user_agent(concat!("guard/", env!("CARGO_PKG_VERSION")))
        .build()
        .into();

    let wasm = fetch(&agent, url, MAX_PACK_BYTES)
        .context("cannot download it")?
        .context("the server has no such file")?;
    let signature =
        fetch(&agent, &beside, MAX_SIGNATURE_BYTES).context("cannot download its signature")?;
    Ok(Signed {
        wasm: wasm.into(),
        signature: signature.ok_or(Rejection::Unsigned)?.into(),
    })
}

/// ureq passes over a proxy that it cannot parse, and would then connect directly.
fn check_proxies(machine: &Machine) -> anyhow::Result<()> {
    for name in PROXY_VARIABLES {
        if let Some(proxy) = machine.var(name) {
            // The value stays out of the message, since it may hold a password.
            ensure!(
                Proxy::new(proxy).is_ok(),
                "{name} is not an HTTP or SOCKS proxy's URL; correct or unset it"
            );
        }
    }
    Ok(())
}

/// Nothing if the server says that there is no such file.
fn fetch(agent: &Agent, url: &Url, limit: u64) -> anyhow::Result<Option<Vec<u8>>> {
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

/// Mozilla's root certificates, or those in `SSL_CERT_FILE`, as a company's own server needs.
fn roots(machine: &Machine) -> anyhow::Result<RootCerts> {
    let Some(path) = machine.var("SSL_CERT_FILE") else {
        return Ok(RootCerts::WebPki);
    };
    let pem = std::fs::read(path)
        .with_context(|| format!("cannot read {path}, which SSL_CERT_FILE names"))?;
    let certificates = ureq::tls::parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(certificates.into())
}
