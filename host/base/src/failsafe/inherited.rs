//! What this process was started with, which shims and jobs need and Rust's runtime does not keep.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::libc;
use nix::sys::signal::Signal;

/// Rust's runtime ignores SIGPIPE before `main`, so the inherited setting has to be read earlier still.
static PIPE_WAS_IGNORED: AtomicBool = AtomicBool::new(false);

// SAFETY: the loader calls each pointer in this section as a C function, and ours needs nothing of Rust's runtime.
#[used]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = note_inherited_pipe_action;

extern "C" fn note_inherited_pipe_action() {
    PIPE_WAS_IGNORED.store(is_ignored(Signal::SIGPIPE), Ordering::Relaxed);
}

/// Whether this process ignores a signal, as `nohup` has it ignore SIGHUP.
pub fn is_ignored(signal: Signal) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills in the old one.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal as libc::c_int, std::ptr::null(), &mut action);
        action
    };
    action.sa_sigaction == libc::SIG_IGN
}

pub(super) fn pipe_was_ignored() -> bool {
    PIPE_WAS_IGNORED.load(Ordering::Relaxed)
}

/// The path that was given to `exec`, links unresolved. Unlike `argv[0]`, the caller cannot make it up.
#[cfg(target_os = "linux")]
pub fn executed_path() -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: the entry is null, or a C string that the kernel put on the stack for the life of the process.
    let path = unsafe {
        let path = libc::getauxval(libc::AT_EXECFN) as *const libc::c_char;
        if path.is_null() {
            return None;
        }
        CStr::from_ptr(path)
    };
    Some(OsStr::from_bytes(path.to_bytes()).into())
}

/// The path that was given to `exec`, links unresolved, as macOS reports it.
#[cfg(not(target_os = "linux"))]
pub fn executed_path() -> Option<PathBuf> {
    std::env::current_exe().ok()
}
