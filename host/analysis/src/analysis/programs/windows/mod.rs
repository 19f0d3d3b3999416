//! PowerShell and `cmd`.
//!
//! Each is walked in its own syntax. What a command does is then recorded as the POSIX command that does
//! the same, such as `rm -r` for `Remove-Item -Recurse`, so that every rule and the floor apply unchanged.

mod cmd;
mod paths;
mod posix;
mod powershell;
mod utilities;

pub use powershell::run_text as run_powershell;

use super::Handlers;

pub const HANDLERS: Handlers = &[
    ("powershell", powershell::start),
    ("cmd", cmd::start),
    ("robocopy", utilities::robocopy),
    ("xcopy", utilities::xcopy),
    ("forfiles", utilities::forfiles),
    ("taskkill", utilities::taskkill),
];

/// The program that runs a script with this name, if the name is that of a Windows script.
pub fn interpreter_of(file: &str) -> Option<&'static str> {
    let (_, extension) = file.rsplit_once('.')?;
    match extension.to_ascii_lowercase().as_str() {
        "ps1" => Some("pwsh"),
        "bat" | "cmd" => Some("cmd /c"),
        _ => None,
    }
}
