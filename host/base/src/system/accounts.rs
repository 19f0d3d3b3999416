//! The homes of the machine's accounts.

use std::path::PathBuf;

#[derive(Clone, Copy)]
pub enum Account<'a> {
    Current,
    Named(&'a str),
}

/// Only the file is read. The C library would load a module for each other source, which crashes a static binary.
#[cfg(target_os = "linux")]
pub fn home_of(account: Account) -> Option<PathBuf> {
    let (column, wanted) = match account {
        Account::Current => (2, nix::unistd::getuid().to_string()),
        Account::Named(name) => (0, name.to_owned()),
    };
    let file = std::fs::read("/etc/passwd").ok()?;
    let entries = String::from_utf8_lossy(&file);
    let entry = entries
        .lines()
        .find(|entry| entry.split(':').nth(column) == Some(&wanted))?;
    entry
        .split(':')
        .nth(5)
        .map(PathBuf::from)
        .filter(|home| home.is_absolute())
}

#[cfg(not(target_os = "linux"))]
pub fn home_of(account: Account) -> Option<PathBuf> {
    let user = match account {
        Account::Current => nix::unistd::User::from_uid(nix::unistd::getuid()),
        Account::Named(name) => nix::unistd::User::from_name(name),
    };
    Some(user.ok()??.dir)
}
