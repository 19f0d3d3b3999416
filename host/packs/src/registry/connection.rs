//! A client that is logged in to one registry, and the limits within which it works.

use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use guard_base::failsafe;
use guard_base::system::Machine;
use nix::sys::resource::{UsageWho, getrusage};
use oci_client::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, RegistryOperation};
use tokio::task::spawn_blocking;
use ureq::http::Uri;
use ureq::{Agent, Proxy, ProxyProtocol};

use super::{Address, credentials, failure};
use crate::download;

/// Nothing can listen on port 0.
pub const NO_SERVER: &str = "127.0.0.1:0";
const LOOPBACK_HOSTS: &str = "localhost,127.0.0.0/8,::1";

const MAX_MEMORY_GROWTH_MIB: i64 = 256;
const CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// Logs in and does the work. The time counts for all of it, a credential helper included.
pub fn run<T, Work: Future<Output = anyhow::Result<T>>>(
    address: &Address,
    operation: RegistryOperation,
    timeout: Duration,
    machine: &Machine,
    work: impl FnOnce(Client) -> Work,
) -> anyhow::Result<T> {
    failsafe::resolve_hosts_safely();
    // This fails only if a provider is installed already.
    let _ = download::crypto_provider().install_default();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;

    let result = runtime.block_on(within_limits(timeout, async {
        let (to, here) = (address.clone(), machine.clone());
        let (config, login) = spawn_blocking(move || {
            let login = credentials::find(to.registry(), &here);
            (client_config(&to, timeout, &here), login)
        })
        .await?;
        let config = config?;
        let advice = login_advice(&login, address, machine);
        // A public registry needs no login, so a fault in finding one counts only once access is refused.
        let login = login.unwrap_or(RegistryAuth::Anonymous);

        let result = match log_in(config, address, &login, operation).await {
            Ok(client) => work(client).await,
            Err(error) => Err(error),
        };
        result.map_err(|error| failure::explain(error, &advice))
    }));
    // A helper or a name lookup that hangs must not hold up the refusal.
    runtime.shutdown_background();
    result
}

async fn log_in(
    config: ClientConfig,
    address: &Address,
    login: &RegistryAuth,
    operation: RegistryOperation,
) -> anyhow::Result<Client> {
    let client = Client::try_from(config)?;
    let token = client.auth(address.reference(), login, operation).await?;
    // The client panics on a token that cannot stand in a header.
    ensure!(
        !token.unwrap_or_default().contains(char::is_control),
        "the registry's login service gave a damaged token"
    );
    Ok(client)
}

fn login_advice(
    login: &anyhow::Result<RegistryAuth>,
    address: &Address,
    machine: &Machine,
) -> String {
    let registry = address.registry();
    match login {
        Ok(RegistryAuth::Anonymous) => format!(
            "{} has no login for it; run `docker login {registry}` or `oras login {registry}`",
            credentials::config_file(machine).display()
        ),
        Ok(_) => format!(
            "the stored login is wrong or lacks this right; run `docker login {registry}` or `oras login {registry}`"
        ),
        Err(fault) => format!("{fault:#}"),
    }
}

/// The client reads a manifest, a token or an error to its end, however long, so its memory is watched too.
async fn within_limits<T>(
    timeout: Duration,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let start = Instant::now();
    let most_memory = peak_memory_mib()? + MAX_MEMORY_GROWTH_MIB;
    let mut work = pin!(work);
    loop {
        if let Ok(result) = tokio::time::timeout(CHECK_INTERVAL, work.as_mut()).await {
            return result;
        }
        ensure!(
            start.elapsed() < timeout,
            "timeout: the registry or the credential helper took more than {timeout:?}"
        );
        ensure!(
            peak_memory_mib()? <= most_memory,
            "the registry's answer is over the limit of {MAX_MEMORY_GROWTH_MIB} MiB"
        );
    }
}

fn peak_memory_mib() -> anyhow::Result<i64> {
    let units_in_mib = if cfg!(target_os = "macos") {
        1 << 20
    } else {
        1 << 10
    };
    Ok(getrusage(UsageWho::RUSAGE_SELF)?.max_rss() / units_in_mib)
}

fn client_config(
    address: &Address,
    timeout: Duration,
    machine: &Machine,
) -> anyhow::Result<ClientConfig> {
    let mut config = ClientConfig {
        user_agent: download::USER_AGENT,
        use_monolithic_push: true,
        // A registry can send the client to any URL, for a login too. The client has no switch for plain HTTP, so
        // those requests get a proxy that cannot be reached.
        http_proxy: Some(format!("http://{NO_SERVER}")),
        ..ClientConfig::default()
    };
    for certificate in download::own_roots(machine)?.unwrap_or_default() {
        config.tls_certs_only.push(Certificate {
            encoding: CertificateEncoding::Der,
            data: certificate.der().to_vec(),
        });
    }

    let proxy = download::proxy(machine)?;
    config.https_proxy = proxy.as_ref().map(|proxy| proxy.uri().to_string());
    if address.is_loopback() {
        config.no_proxy = Some(LOOPBACK_HOSTS.to_owned());
        if speaks_plain_http(address, timeout) {
            config.protocol = ClientProtocol::Http;
        }
    } else if let Some(proxy) = proxy {
        let exempt = machine.var("NO_PROXY").or(machine.var("no_proxy"));
        config.no_proxy = exempt.map(str::to_owned);
        check_not_socks(&proxy, address)?;
    }
    Ok(config)
}

fn check_not_socks(proxy: &Proxy, address: &Address) -> anyhow::Result<()> {
    let uri = format!("https://{}/", address.registry());
    let uri = uri
        .parse::<Uri>()
        .context("the registry's host is not valid")?;
    let is_exempt = Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(&uri));
    ensure!(
        is_exempt || matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https),
        "a registry cannot be reached through a SOCKS proxy; use an HTTP proxy, or add the host to NO_PROXY"
    );
    Ok(())
}

/// A server that expects TLS answers a plain request with status 400, or with nothing that reads as HTTP.
fn speaks_plain_http(address: &Address, timeout: Duration) -> bool {
    let config = Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(timeout));
    let agent = Agent::from(config.build());
    let response = agent
        .get(format!("http://{}/v2/", address.registry()))
        .call();
    response.is_ok_and(|response| response.status().as_u16() != 400)
}
