//! Finding the program that a shim stands for, and becoming it.

use std::ffi::{CString, OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use nix::errno::Errno;
use nix::unistd::execve;

use super::{Mode, NOT_FOUND, REFUSED, fail, shell};
use crate::catalogue::agents;
use crate::failsafe::Failsafe;
use crate::system::search_path;

/// What `execvp` searches when there is no PATH.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

/// The next program of this name on the PATH that is not guard. Starting after the shims' own folder
/// lets an earlier wrapper hand on to a shim without being run again.
pub fn find(name: &str, shims: &Path) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into());
    let mut folders: Vec<_> = std::env::split_paths(&path).collect();
    let own_folder = identity(&Path::new(".").join(shims));
    let guard = identity(&shims.join(name));
    let start = folders
        .iter()
        .position(|folder| identity(folder) == own_folder)
        .map_or(0, |own| own + 1);
    // An agent starts its shell by its full path, whatever the PATH holds.
    if shell::is_shell(name) {
        folders.extend(std::env::split_paths(DEFAULT_PATH));
    }
    let is_real = |program: &PathBuf| {
        search_path::is_executable(program)
            && identity(program) != guard
            && !program.parent().is_some_and(Mode::is_in)
    };
    folders[start..]
        .iter()
        .map(|folder| Path::new(".").join(folder).join(name))
        .find(is_real)
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

/// Python finds its virtual environment by looking `argv[0]` up on the PATH, where it would find the shim.
/// Every other program gets its arguments untouched.
pub fn argv_for(program: &Path, mut argv: Vec<OsString>) -> Vec<OsString> {
    let is_python = program
        .file_name()
        .is_some_and(|name| name.as_bytes().starts_with(b"python"));
    if let Some(first) = argv.first_mut()
        && is_python
    {
        *first = program.into();
    }
    argv
}

/// Becomes the program that `argv` names, with this as its PATH and these variables set. Returns only on failure.
pub fn exec_on_path(
    path: &OsStr,
    variables: &[(String, String)],
    argv: &[OsString],
    failsafe: Failsafe,
) -> ExitCode {
    let name = argv.first().map_or(Path::new(""), Path::new);
    let program = locate(name, path);
    let mut changed = vec![(OsString::from("PATH"), path.to_owned())];
    changed.extend(
        variables
            .iter()
            .map(|(name, value)| (name.into(), value.into())),
    );
    let kept = std::env::vars_os().filter(|(name, _)| changed.iter().all(|new| new.0 != *name));
    let env = kept.chain(changed.iter().cloned());
    match program {
        Some(program) => exec(&program, argv, env, failsafe),
        None => fail(NOT_FOUND, &format!("{}: command not found", name.display())),
    }
}

/// Names and PATHs need not be UTF-8 here, which `search_path::find` requires.
fn locate(name: &Path, path: &OsStr) -> Option<PathBuf> {
    if name.as_os_str().as_bytes().contains(&b'/') {
        return Some(name.to_owned());
    }
    // How the agent itself starts is its operator's choice, not an agent's call.
    let is_agent = name.to_str().and_then(agents::named).is_some();
    for folder in std::env::split_paths(path) {
        let file = folder.join(name);
        if !(is_agent && Mode::is_in(&folder)) && search_path::is_executable(&file) {
            return Some(file);
        }
    }
    None
}

/// Replaces this process, with its signals as it inherited them, which `Command::exec` would not keep.
pub fn exec(
    program: &Path,
    argv: &[OsString],
    env: impl Iterator<Item = (OsString, OsString)>,
    failsafe: Failsafe,
) -> ExitCode {
    // All of these came to us as C strings, so none holds a NUL.
    let c_string = |text: &[u8]| CString::new(text).unwrap_or_default();
    let file = c_string(program.as_os_str().as_bytes());
    let mut argv: Vec<_> = argv.iter().map(|arg| c_string(arg.as_bytes())).collect();
    let env: Vec<_> = env
        .map(|(name, value)| c_string(&[name.as_bytes(), b"=", value.as_bytes()].concat()))
        .collect();
    failsafe.disarm();
    let Err(mut error) = execve(&file, &argv, &env);
    if error == Errno::ENOEXEC {
        // A script with no `#!` line, which a shell would run itself.
        argv.splice(..argv.len().min(1), [c"sh".to_owned(), file]);
        let Err(second) = execve(c"/bin/sh", &argv, &env);
        error = second;
    }
    let code = if error == Errno::ENOENT {
        NOT_FOUND
    } else {
        REFUSED
    };
    fail(
        code,
        &format!("cannot run {}: {}", program.display(), error.desc()),
    )
}
