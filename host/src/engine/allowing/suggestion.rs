//! The narrowest `guard allow` that ends an ask, worded for a person to paste into a shell.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::whereabouts::Whereabouts;
use crate::facts::secrets::redact;
use crate::policy::{HostPattern, allowances};
use crate::system::text::printable;
use crate::system::{Machine, paths};

/// Nobody checks a longer command before pasting it.
const MAX_PLACES: usize = 4;
const MAX_CHARS: usize = 400;

/// `--here` is offered only for what has no path or host, and never because the exact form is awkward.
pub(super) fn command(
    rule: &str,
    objections: &[Whereabouts],
    would_here_do: bool,
    machine: &Machine,
) -> Option<String> {
    let options = if objections.iter().all(|objection| objection.exact.is_some()) {
        exact_options(objections, machine)?
    } else if would_here_do {
        "--here".to_owned()
    } else {
        return None;
    };
    let command = format!("guard allow {} {options}", shlex::try_quote(rule).ok()?);
    // What had to be blanked or spelled out on a screen would no longer be this command.
    if printable(&redact(&command), MAX_CHARS) != command {
        return None;
    }
    Some(command)
}

fn exact_options(objections: &[Whereabouts], machine: &Machine) -> Option<String> {
    let mut paths: BTreeSet<&PathBuf> = BTreeSet::new();
    let mut sent: BTreeSet<&PathBuf> = BTreeSet::new();
    let mut hosts: BTreeSet<&String> = BTreeSet::new();
    for objection in objections {
        let places = objection.exact.as_ref()?;
        paths.extend(&places.paths);
        sent.extend(&places.sent);
        hosts.extend(&places.hosts);
    }
    if !paths.is_empty() {
        paths.extend(sent);
    }
    // They are sorted, so what lies in a folder comes right after it.
    let mut outermost: Vec<&PathBuf> = paths.into_iter().collect();
    outermost.dedup_by(|later, earlier| later.starts_with(earlier.as_path()));
    if outermost.len() + hosts.len() > MAX_PLACES {
        return None;
    }

    let mut options = Vec::new();
    for path in outermost {
        options.push(format!("--path {}", path_word(path, machine)?));
    }
    for host in hosts {
        options.push(format!("--host {}", host_word(host)?));
    }
    Some(options.join(" "))
}

/// Never relative, since the person's terminal may stand anywhere.
fn path_word(path: &Path, machine: &Machine) -> Option<String> {
    // `--path` follows a link, and so would allow something else.
    if paths::real(path) != path || allowances::holds_home(path, machine) {
        return None;
    }
    let (start, rest) = match path.strip_prefix(paths::real(&machine.home)) {
        Ok(rest) => ("~/", rest),
        Err(_) => ("", path),
    };
    Some(format!("{start}{}", shlex::try_quote(rest.to_str()?).ok()?))
}

fn host_word(host: &str) -> Option<String> {
    let pattern = HostPattern::try_from(host.to_owned()).ok()?;
    // The name is the agent's, and must not turn into a wildcard or an option.
    if host.contains('*') || host.starts_with('-') || !pattern.covers(host) {
        return None;
    }
    Some(shlex::try_quote(host).ok()?.into_owned())
}
