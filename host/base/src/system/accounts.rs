//! The names and homes of the machine's accounts.

use std::path::PathBuf;

#[derive(Clone, Copy)]
pub enum Account<'a> {
    Current,
    Named(&'a str),
}

pub fn name_of(account: Account) -> Option<String> {
    Some(name_and_home(account)?.0)
}

pub fn home_of(account: Account) -> Option<PathBuf> {
    Some(name_and_home(account)?.1).filter(|home| home.is_absolute())
}

/// Only the file is read. The C library would load a module for each other source, which crashes a static binary.
#[cfg(target_os = "linux")]
fn name_and_home(account: Account) -> Option<(String, PathBuf)> {
    let (column, wanted) = match account {
        Account::Current => (2, nix::unistd::getuid().to_string()),
        Account::Named(name) => (0, name.to_owned()),
    };
    let file = std::fs::read("/etc/passwd").ok()?;
    let entries = String::from_utf8_lossy(&file);
    let entry = entries
        .lines()
        .find(|entry| entry.split(':').nth(column) == Some(&wanted))?;
    let field = |column: usize| entry.split(':').nth(column);
    Some((field(0)?.to_owned(), PathBuf::from(field(5)?)))
}

#[cfg(not(target_os = "linux"))]
fn name_and_home(account: Account) -> Option<(String, PathBuf)> {
    let user = match account {
        Account::Current => nix::unistd::User::from_uid(nix::unistd::getuid()),
        Account::Named(name) => nix::unistd::User::from_name(name),
    };
    let user = user.ok()??;
    Some((user.name, user.dir))
}
