//! The hosts that a connection reaches besides the one in its address: proxies, jump hosts and stand-ins.

use rules_sdk::Args;

use super::request::Request;
use crate::analysis::run::Run;

/// Records a connection that only carries another.
pub fn through(run: &mut Run, host: &str) {
    if !host.is_empty() {
        Request::default().send(run, host, "tcp");
    }
}

/// The proxy that the call itself names for a URL. One that the agent inherited is its user's choice.
pub fn proxy_variables(run: &mut Run, url: &str) {
    let own = if url.starts_with("https:") {
        ["https_proxy", "HTTPS_PROXY"]
    } else {
        ["http_proxy", "HTTP_PROXY"]
    };
    let is_set = |name: &&str| {
        run.scope
            .variables
            .get(name)
            .is_some_and(|variable| variable.exported)
    };
    if let Some(proxy) = own
        .into_iter()
        .chain(["all_proxy", "ALL_PROXY"])
        .find(is_set)
        .and_then(|name| run.var(name))
    {
        through(run, &proxy);
    }
}

/// The options that `ssh`, `scp` and `sftp` share.
pub fn ssh_options(run: &mut Run, args: &Args) {
    let mut routes = Vec::new();
    for setting in args.values("-o") {
        if let Some((key, hosts)) = setting.trim().split_once(['=', ' '])
            && (key.eq_ignore_ascii_case("proxyjump") || key.eq_ignore_ascii_case("hostname"))
        {
            routes.push(hosts.trim_start_matches(['=', ' ']));
        }
    }
    routes.extend(args.values("-J"));
    for host in routes.iter().flat_map(|hosts| hosts.split(',')) {
        if host != "none" {
            through(run, host);
        }
    }
}
