//! The addresses behind a remote, and the effect of contacting them.

use guard_base::model::{Class, Fact};

use super::context::Git;
use crate::analysis::programs::network;
use crate::analysis::unknown::is_known;

/// A remote is given by its name or its address.
pub fn contact(git: &mut Git, remote: &str) {
    let addresses = addresses(git, remote);
    if addresses.is_empty() {
        git.run.named(Class::Network, remote);
        return;
    }
    for address in &addresses {
        reach(git, address);
    }
    let is_new = |address: &String| {
        git.run.exists(address) && git.run.path(address).is_some_and(|path| !path.exists())
    };
    if is_known(remote) && addresses.iter().all(is_new) {
        git.note(Fact::GitRemoteIsNew);
    }
}

/// A push goes to every address of a remote, and a fetch to the first.
fn addresses(git: &mut Git, remote: &str) -> Vec<String> {
    let is_push = git.subcommand == "push";
    let mut addresses = Vec::new();
    if is_push {
        addresses = configured(git, remote, "pushurl");
    }
    let has_push_url = !addresses.is_empty();
    if !has_push_url {
        addresses = configured(git, remote, "url");
    }
    if addresses.is_empty() && remote.contains([':', '/', '.']) {
        addresses.push(remote.to_owned());
    }
    if !is_push {
        addresses.truncate(1);
    }
    for address in &mut addresses {
        if is_push
            && !has_push_url
            && let Some(real) = rewritten(git, address, "pushinsteadof")
        {
            *address = real;
        } else if let Some(real) = rewritten(git, address, "insteadof") {
            *address = real;
        }
    }
    addresses
}

/// An address that the call sets replaces the stored ones.
fn configured(git: &mut Git, remote: &str, setting: &str) -> Vec<String> {
    let key = format!("remote.{remote}.{setting}");
    match git.given_setting(&key) {
        Some(address) => vec![address],
        None => git.all_settings(&key),
    }
}

/// The address after `url.BASE.insteadOf` has replaced its start. The longest match counts.
pub fn rewritten(git: &mut Git, address: &str, setting: &str) -> Option<String> {
    let mut matches = Vec::new();
    for base in git.subsections("url") {
        for start in git.all_settings(&format!("url.{base}.{setting}")) {
            if let Some(rest) = address.strip_prefix(&start) {
                matches.push((start.len(), format!("{base}{rest}")));
            }
        }
    }
    matches.into_iter().max().map(|(_, address)| address)
}

/// Records the use of a remote's address, which is a URL, `host:path` or a local path.
pub fn reach(git: &mut Git, address: &str) {
    match address
        .split_once(':')
        .filter(|(start, _)| !start.contains('/'))
    {
        Some(("file", _)) => {}
        Some((_, rest)) if rest.starts_with("//") => network::connect(git.run, address, ""),
        Some((host, path)) => network::connect(
            git.run,
            &format!("ssh://{host}/{}", path.trim_start_matches('/')),
            "",
        ),
        None if !is_known(address) => {
            git.run.named(Class::Network, address);
        }
        None => {}
    }
}
