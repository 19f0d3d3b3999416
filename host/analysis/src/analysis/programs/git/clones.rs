//! The subcommands that make a new repository.

use guard_base::model::Class;

use super::context::{Git, word_for};
use super::{addresses, settings};
use crate::analysis::target::Reach;
use crate::facts::notes;

pub fn clone(git: &mut Git) {
    let args = git.arguments();
    let Some(address) = args.operand(0) else {
        return;
    };
    let real_address = addresses::rewritten(git, address, "insteadof");
    addresses::reach(git, real_address.as_deref().unwrap_or(address));

    let usual_folder = folder_for(address, args.has("--bare --mirror"));
    let folder = args.operand(1).unwrap_or(&usual_folder);
    // Git refuses a folder that holds anything, and later commands then meet what was there.
    if git.run.exists(folder) && git.run.path(folder).is_none_or(|path| path.exists()) {
        return;
    }
    create(git, folder);
    let Some(root) = git.run.path(folder) else {
        return;
    };

    // Git stores a local address as an absolute path.
    let url = match git.run.path(address) {
        Some(path) if !address.contains(':') => word_for(&path),
        _ => address.to_owned(),
    };
    let remote = args.value("--origin").unwrap_or("origin");
    let mut remember =
        |key: &str, value: &str| settings::remember(git, Some(root.clone()), key, value);
    remember(&format!("remote.{remote}.url"), &url);
    if args.has("--mirror") {
        remember(&format!("remote.{remote}.mirror"), "true");
    }
    for pair in args.values("--config") {
        if let Some((key, value)) = pair.split_once('=') {
            remember(key, value);
        }
    }
}

/// The folder that git names after the address.
fn folder_for(address: &str, is_bare: bool) -> String {
    let path = address
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .trim_end_matches('/');
    let name = path.rsplit(['/', ':']).next().unwrap_or(path);
    let ending = if is_bare { ".git" } else { "" };
    format!("{name}{ending}")
}

pub fn init(git: &mut Git) {
    let folder = git.arguments().operand(0).unwrap_or(".");
    create(git, folder);
}

/// Makes the folder the root of a new worktree.
pub fn create(git: &mut Git, folder: &str) {
    let git_dir = format!("{folder}/.git");
    if let Some(path) = git.run.path(folder)
        && !git.run.exists(&git_dir)
    {
        git.note_path(notes::CREATES, "", &path);
        git.run.file(Class::Write, folder, Reach::File);
        git.run.creates_folder(&git_dir);
    }
}
