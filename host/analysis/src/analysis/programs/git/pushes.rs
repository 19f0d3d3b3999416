//! Where a push really goes: to which remote, and to which of its refs.

use guard_base::model::Fact;
use rules_sdk::Args;

use super::context::Git;
use super::{addresses, settings};
use crate::analysis::unknown::is_known;

/// Notes the refspecs that git would use, and whether it would mirror.
pub fn push(git: &mut Git) {
    let args = git.arguments_like("push");
    let branch = git.branch();
    if let Some(branch) = &branch {
        git.run.note(Fact::GitBranch, "", branch);
    }
    git.require_unedited_config();
    for remote in possible_remotes(git, &args, branch.as_deref()) {
        addresses::contact(git, &remote);
        if args.has("--mirror") || git.is_on(&format!("remote.{remote}.mirror")) {
            git.note(Fact::GitPushMirrors);
        }
        for refspec in refspecs(git, &args, &remote, branch.as_deref()) {
            git.run.note(Fact::GitPushRefspecs, "", &refspec);
        }
    }
    if args.has("--set-upstream") {
        remember_upstreams(git, &args, branch.as_deref());
    }
}

/// A name that cannot be known may be that of any remote.
fn possible_remotes(git: &mut Git, args: &Args, branch: Option<&str>) -> Vec<String> {
    let remote = match args.operand(0).or(args.value("--repo")) {
        Some(given) => given.to_owned(),
        None => default_remote(git, branch),
    };
    let mut remotes = if is_known(&remote) {
        Vec::new()
    } else {
        git.remotes()
    };
    remotes.insert(0, remote);
    remotes
}

fn default_remote(git: &mut Git, branch: Option<&str>) -> String {
    let of_branch = |git: &mut Git, name| git.setting(&format!("branch.{}.{name}", branch?));
    let configured = of_branch(git, "pushremote")
        .or_else(|| git.setting("remote.pushdefault"))
        .or_else(|| of_branch(git, "remote"));
    configured.unwrap_or_else(|| match git.remotes().as_slice() {
        [only] => only.clone(),
        _ => "origin".to_owned(),
    })
}

fn refspecs(git: &mut Git, args: &Args, remote: &str, branch: Option<&str>) -> Vec<String> {
    let given = args.operands().get(1..).unwrap_or_default();
    let mut refspecs = Vec::new();
    for word in given {
        for reading in readings(git, word) {
            refspecs.push(if args.has("--delete") {
                format!(":{reading}")
            } else {
                mapped(git, remote, reading)
            });
        }
    }
    if args.has("--all") {
        refspecs.push("refs/heads/*:refs/heads/*".to_owned());
    } else if !args.has("--tags --delete") && given.iter().all(|word| may_vanish(git, word)) {
        refspecs.extend(implied(git, remote, branch));
    }
    refspecs
}

/// What a word may turn out to be. With `$BRANCH` empty, `$BRANCH:main` deletes `main`.
fn readings(git: &Git, word: &str) -> Vec<String> {
    let mut readings = git.run.likely_and_emptied(word).to_vec();
    // Both halves of `$BRANCH:$BRANCH` are empty at once, which names no branch.
    readings.retain(|reading| !reading.is_empty() && (reading != ":" || word == ":"));
    readings.dedup();
    readings
}

fn may_vanish(git: &Git, word: &str) -> bool {
    git.run
        .likely_and_emptied(word)
        .iter()
        .any(String::is_empty)
}

/// A branch that is named without a destination takes one from the settings.
fn mapped(git: &mut Git, remote: &str, refspec: String) -> String {
    if refspec.contains(':') || refspec.starts_with('+') || matches!(refspec.as_str(), "HEAD" | "@")
    {
        return refspec;
    }
    let name = refspec
        .trim_start_matches("refs/")
        .trim_start_matches("heads/");
    let full_name = if refspec.starts_with("refs/") {
        refspec.clone()
    } else {
        format!("refs/heads/{name}")
    };
    for configured in git.all_settings(&format!("remote.{remote}.push")) {
        if let Some(applied) = apply(&configured, &full_name) {
            return applied;
        }
    }
    match upstream(git, name) {
        Some(upstream) => format!("{refspec}:{upstream}"),
        None => refspec,
    }
}

/// What a configured refspec, such as `+refs/heads/*:refs/heads/*`, makes of one ref.
fn apply(configured: &str, full_name: &str) -> Option<String> {
    let force = if configured.starts_with('+') { "+" } else { "" };
    let (source, destination) = configured.trim_start_matches('+').split_once(':')?;
    let wildcard_part = match source.split_once('*') {
        Some((before, after)) => full_name.strip_prefix(before)?.strip_suffix(after)?,
        None if source == full_name => "",
        None => return None,
    };
    Some(format!(
        "{force}{full_name}:{}",
        destination.replacen('*', wildcard_part, 1)
    ))
}

/// What a push with no refspec sends.
fn implied(git: &mut Git, remote: &str, branch: Option<&str>) -> Vec<String> {
    let configured = git.all_settings(&format!("remote.{remote}.push"));
    if !configured.is_empty() {
        return configured
            .iter()
            .flat_map(|refspec| readings(git, refspec))
            .collect();
    }
    let refspec = match git.setting("push.default").as_deref() {
        Some("nothing") => return Vec::new(),
        Some(mode) if mode == "matching" || !is_known(mode) => ":".to_owned(),
        _ => match branch.and_then(|branch| upstream(git, branch)) {
            Some(upstream) => format!("HEAD:{upstream}"),
            None => "HEAD".to_owned(),
        },
    };
    vec![refspec]
}

/// The branch's upstream, if `push.default` sends it there.
fn upstream(git: &mut Git, branch: &str) -> Option<String> {
    let mode = git.setting("push.default")?;
    if is_known(&mode) && !matches!(mode.as_str(), "upstream" | "tracking") {
        return None;
    }
    git.setting(&format!("branch.{branch}.merge"))
}

fn remember_upstreams(git: &mut Git, args: &Args, current: Option<&str>) {
    let [remote, given @ ..] = args.operands() else {
        return;
    };
    for refspec in given {
        let Some((source, destination)) = refspec.trim_start_matches('+').split_once(':') else {
            continue;
        };
        let branch = if matches!(source, "HEAD" | "@") {
            current
        } else {
            Some(source)
        };
        if let Some(branch) = branch {
            settings::remember_upstream(git, branch, remote, destination);
        }
    }
}
