//! Bounds what no count of the input can: the shell parser's backtracking, and memory.
//!
//! It ticks with the CPU time that this process uses, so a busy machine changes no verdict,
//! and an ordinary call is over before the first tick.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32};

use nix::libc;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::Signal;

pub(super) const SIGNAL: Signal = Signal::SIGVTALRM;

const TICK_MILLISECONDS: u16 = 20;
const PARSER_MILLISECONDS: u32 = if cfg!(debug_assertions) { 8000 } else { 600 };

/// 400 MiB, in the unit of `getrusage`.
const MAX_RESIDENT: i64 = if cfg!(target_vendor = "apple") {
    400 << 20
} else {
    400 << 10
};

static PARSING: AtomicBool = AtomicBool::new(false);
static PARSED_MILLISECONDS: AtomicU32 = AtomicU32::new(0);
/// Linux hands the agent's own peak on through `exec`, so only a peak that has risen since counts.
static LAST_PEAK: AtomicI64 = AtomicI64::new(i64::MAX);

/// Runs the shell parser, on the time that all its runs share.
pub fn watch_parser<T>(parse: impl FnOnce() -> T) -> T {
    PARSING.store(true, Relaxed);
    let parsed = parse();
    PARSING.store(false, Relaxed);
    parsed
}

pub(super) fn start() {
    PARSED_MILLISECONDS.store(0, Relaxed);
    tick_every(TICK_MILLISECONDS);
}

pub(super) fn stop() {
    tick_every(0);
}

fn tick_every(milliseconds: u16) {
    let interval = libc::timeval {
        tv_sec: 0,
        tv_usec: libc::suseconds_t::from(milliseconds) * 1000,
    };
    let timer = libc::itimerval {
        it_interval: interval,
        it_value: interval,
    };
    // SAFETY: the new value is a live `itimerval`, and the old one may be null.
    unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &timer, std::ptr::null_mut()) };
}

/// Uses only atomics and one system call, so that it is safe in a signal handler.
pub(super) extern "C" fn on_tick(_: libc::c_int) {
    if PARSING.load(Relaxed)
        && PARSED_MILLISECONDS.fetch_add(TICK_MILLISECONDS.into(), Relaxed) > PARSER_MILLISECONDS
    {
        super::die("its shell text is too long or too intricate to parse within the limit");
    }
    let peak = getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss());
    if peak > LAST_PEAK.swap(peak, Relaxed).max(MAX_RESIDENT) {
        super::die("it needs more memory than the limit of 400 MiB");
    }
}
