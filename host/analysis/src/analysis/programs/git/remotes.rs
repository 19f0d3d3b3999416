//! The subcommands that talk to a remote or make a new repository.

mod pushes;

use guard_base::model::Class;
use rules_sdk::Syntax;

use super::context::{Git, word_for};
use super::settings;
use crate::analysis::programs::network;
use crate::analysis::target::Reach;
use crate::analysis::unknown::is_known;
use crate::facts::notes;

const CONTACT: Syntax = Syntax::gnu(
    "-o|--push-option|--server-option= --repo= --receive-pack|--exec= --upload-pack= --depth= --deepen= -j|--jobs= \
     --shallow-since= --shallow-exclude= --filter= --refmap= -s|--strategy= -X|--strategy-option= --sort=",
);
const CLONE: Syntax = Syntax::gnu(
    "-b|--branch= -o|--origin= -u|--upload-pack= -c|--config= -j|--jobs= --depth= --filter= --reference= --template= \
     --reference-if-able= --separate-git-dir= --shallow-since= --shallow-exclude= --revision= --bare --mirror",
);
const REMOTE: Syntax =
    Syntax::gnu("-t|--track= -m|--master= -f|--fetch -a|--auto --mirror=? --push");
const INIT: Syntax = Syntax::gnu(
    "-b|--initial-branch= --template= --separate-git-dir= --object-format= --ref-format=",
);

pub fn contact(git: &mut Git) {
    if matches!(git.subcommand, "push" | "send-pack") {
        return pushes::push(git);
    }
    let args = git.parse(&CONTACT);
    let branch = git.branch();
    branch
        .iter()
        .for_each(|branch| git.run.note("git-branch", "", branch));
    if args.has("--all") && matches!(git.subcommand, "fetch" | "pull") {
        return contact_all(git);
    }
    if args.has("--multiple") {
        return args
            .operands()
            .iter()
            .for_each(|remote| contact_one(git, remote));
    }
    let remote = args.operand(0).or(args.value("--repo")).map(str::to_owned);
    let remote = remote.or_else(|| git.setting(&format!("branch.{}.remote", branch?)));
    contact_one(git, remote.as_deref().unwrap_or("origin"));
}

pub fn remote(git: &mut Git) {
    let args = git.parse(&REMOTE);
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
        ["update" | "show" | "prune", names @ ..] => {
            names.iter().for_each(|name| contact_one(git, name))
        }
        ["set-head", name] if args.has("--auto") => contact_one(git, name),
        _ => {}
    }
}

pub fn archive(git: &mut Git) {
    git.parse(&Syntax::gnu("--remote="))
        .values("--remote")
        .into_iter()
        .for_each(|remote| contact_one(git, remote));
}

fn contact_all(git: &mut Git) {
    git.remotes()
        .iter()
        .for_each(|remote| contact_one(git, remote));
}

/// A remote is given by its name or its address.
fn contact_one(git: &mut Git, remote: &str) {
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
        git.run.note("git-remote-is-new", "", "true");
    }
}

/// A push goes to every address of a remote, and a fetch to the first.
fn addresses(git: &mut Git, remote: &str) -> Vec<String> {
    let pushes = git.subcommand == "push";
    let mut configured = |kind: &str| {
        let key = format!("remote.{remote}.{kind}");
        git.given_setting(&key)
            .map_or_else(|| git.all_settings(&key), |address| vec![address])
    };
    let push_urls = if pushes {
        configured("pushurl")
    } else {
        Vec::new()
    };
    let has_push_url = !push_urls.is_empty();
    let mut addresses = if has_push_url {
        push_urls
    } else {
        configured("url")
    };
    if addresses.is_empty() && remote.contains([':', '/', '.']) {
        addresses.push(remote.to_owned());
    }
    if !pushes {
        addresses.truncate(1);
    }
    for address in &mut addresses {
        let for_push = if pushes && !has_push_url {
            rewritten(git, address, "pushinsteadof")
        } else {
            None
        };
        if let Some(real) = for_push.or_else(|| rewritten(git, address, "insteadof")) {
            *address = real;
        }
    }
    addresses
}

/// The address after `url.BASE.insteadOf` has replaced its start. The longest match counts.
fn rewritten(git: &mut Git, address: &str, setting: &str) -> Option<String> {
    let mut matches = Vec::new();
    for base in git.subsections("url") {
        for start in git.all_settings(&format!("url.{base}.{setting}")) {
            matches.extend(
                address
                    .strip_prefix(&start)
                    .map(|rest| (start.len(), format!("{base}{rest}"))),
            );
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
        None if !is_known(address) => _ = git.run.named(Class::Network, address),
        None => {}
    }
}

pub fn clone(git: &mut Git) {
    let args = git.parse(&CLONE);
    let Some(address) = args.operand(0) else {
        return;
    };
    let real_address = rewritten(git, address, "insteadof");
    reach(git, real_address.as_deref().unwrap_or(address));
    let name = address
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .trim_end_matches('/')
        .rsplit(['/', ':'])
        .next();
    let ending = if args.has("--bare --mirror") {
        ".git"
    } else {
        ""
    };
    let usual_folder = name.map(|name| format!("{name}{ending}"));
    // Git refuses a folder that holds anything, and later commands then meet what was there.
    let is_free = |folder: &&str| {
        !git.run.exists(folder) || git.run.path(folder).is_some_and(|path| !path.exists())
    };
    if let Some(folder) = args.operand(1).or(usual_folder.as_deref()).filter(is_free) {
        create(git, folder);
        let local = git
            .run
            .path(address)
            .filter(|_| !address.contains(':'))
            .map(|path| word_for(&path));
        if let Some(root) = git.run.path(folder) {
            let remote = args.value("--origin").unwrap_or("origin");
            let mut remember =
                |key: &str, value| settings::remember(git, Some(root.clone()), key, value);
            remember(
                &format!("remote.{remote}.url"),
                local.as_deref().unwrap_or(address),
            );
            if args.has("--mirror") {
                remember(&format!("remote.{remote}.mirror"), "true");
            }
            for (key, value) in args
                .values("--config")
                .into_iter()
                .filter_map(|pair| pair.split_once('='))
            {
                remember(key, value);
            }
        }
    }
}

pub fn init(git: &mut Git) {
    let folder = git.parse(&INIT).operand(0).unwrap_or(".");
    create(git, folder);
}

/// Makes the folder the root of a new worktree.
pub fn create(git: &mut Git, folder: &str) {
    let Some(path) = git
        .run
        .path(folder)
        .filter(|_| !git.run.exists(&format!("{folder}/.git")))
    else {
        return;
    };
    git.note_path(notes::CREATES, "", &path);
    git.run.file(Class::Write, folder, Reach::File);
    git.run.creates_folder(&format!("{folder}/.git"));
}
