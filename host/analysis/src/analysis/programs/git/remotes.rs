//! The subcommands that read from a remote or change the list of remotes.

use guard_base::model::Fact;

use super::addresses::{contact, reach};
use super::context::Git;
use super::settings;

/// `git fetch`, `git pull` and `git ls-remote`.
pub fn fetch(git: &mut Git) {
    let args = git.arguments_like("fetch");
    let branch = git.branch();
    if let Some(branch) = &branch {
        git.run.note(Fact::GitBranch, "", branch);
    }
    if args.has("--all") && git.subcommand != "ls-remote" {
        contact_all(git);
    } else if args.has("--multiple") {
        contact_each(git, args.operands());
    } else if let Some(remote) = args.operand(0).or(args.value("--repo")) {
        contact(git, remote);
    } else {
        let remote = branch.and_then(|branch| git.setting(&format!("branch.{branch}.remote")));
        contact(git, remote.as_deref().unwrap_or("origin"));
    }
}

pub fn remote(git: &mut Git) {
    let args = git.arguments();
    match args.operands() {
        ["add" | "set-url", name, address] => {
            let kind = if args.has("--push") { "pushurl" } else { "url" };
            settings::remember_here(git, &format!("remote.{name}.{kind}"), address);
            if args.has("--mirror") && args.value("--mirror") != Some("fetch") {
                settings::remember_here(git, &format!("remote.{name}.mirror"), "true");
            }
            if args.has("--fetch") {
                reach(git, address);
            }
        }
        ["update"] => contact_all(git),
        ["show", ..] if args.has("-n") => {}
        ["update" | "show" | "prune", names @ ..] => contact_each(git, names),
        ["set-head", name] if args.has("--auto") => contact(git, name),
        _ => {}
    }
}

pub fn archive(git: &mut Git) {
    let remotes = git.arguments().values("--remote");
    contact_each(git, &remotes);
}

fn contact_all(git: &mut Git) {
    for remote in git.remotes() {
        contact(git, &remote);
    }
}

fn contact_each(git: &mut Git, remotes: &[&str]) {
    for remote in remotes {
        contact(git, remote);
    }
}
