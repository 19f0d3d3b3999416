//! Turns every way in which this process can die or hang into a refusal that names the cause.
//!
//! Most agents run the command when its hook crashes or times out, so a crash must not look like one.

#![allow(
    unsafe_code,
    reason = "signal handlers have no safe interface that can report a stack overflow"
)]

mod inherited;
mod watchdog;

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, RawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, SigmaskHow, Signal, sigaction};
use nix::unistd::alarm;

pub use self::inherited::{executed_path, is_ignored};
pub use self::watchdog::watch_parser;
use crate::system::store;

/// Leaves room to compile every pack on a cold cache, and is well below the timeout that `guard init` sets.
const DEADLINE_SECONDS: u32 = if cfg!(debug_assertions) { 180 } else { 5 };

/// How long standard input may stay open without sending anything. An agent that starts many hooks at once may
/// take seconds to write to them all. It is below the deadline, so that the refusal names the true cause.
const SILENCE_MILLISECONDS: u16 = if cfg!(debug_assertions) { 6000 } else { 4000 };

/// After input that took this long to arrive, the deadline starts afresh.
const SLOW_INPUT: Duration = Duration::from_millis(100);

const FAULTS: [Signal; 8] = {
    use Signal::*;
    [
        SIGALRM, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGXCPU,
    ]
};

/// What the process says as it dies: `before`, the cause, `after`. A cause needs no escaping in JSON.
pub struct LastWords {
    pub stream: RawFd,
    pub before: String,
    pub after: String,
    pub exit_code: u8,
}

/// What arming replaced, so that a shim can hand it on.
pub struct Failsafe {
    actions: Vec<(Signal, SigAction)>,
    mask: Option<SigSet>,
    alarm: Option<u32>,
}

static LAST_WORDS: OnceLock<LastWords> = OnceLock::new();
static COMPILING: AtomicBool = AtomicBool::new(false);

/// Arms the failsafe to print the cause on standard error and exit with `exit_code`.
pub fn arm(exit_code: u8) -> Failsafe {
    let before = "guard: could not judge this command, because ".to_owned();
    let after = ". Try a simpler command; if that fails too, run `guard doctor`.\n".to_owned();
    arm_with(LastWords {
        stream: libc::STDERR_FILENO,
        before,
        after,
        exit_code,
    })
}

pub fn arm_with(last_words: LastWords) -> Failsafe {
    LAST_WORDS.get_or_init(|| last_words);
    // The panic's own message is left out, since it may quote a secret from the call.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        // What lies above the crate's own folder is the builder's business.
        let start = place
            .rmatch_indices('/')
            .nth(2)
            .map_or(0, |(slash, _)| slash + 1);
        die(&format!(
            "it hit an internal error at {}",
            place[start..].replace(['"', '\\'], "")
        ))
    }));
    let mut failsafe = Failsafe {
        actions: Vec::with_capacity(16),
        mask: None,
        alarm: None,
    };
    failsafe.handle(&FAULTS, SigHandler::Handler(on_signal));
    // A log that has reached `ulimit -f` is a failed write, and no reason to change a verdict.
    failsafe.handle(&[Signal::SIGXFSZ], SigHandler::SigIgn);
    failsafe.handle(&[watchdog::SIGNAL], SigHandler::Handler(watchdog::on_tick));
    failsafe.mask = (SigSet::from_iter(FAULTS) | watchdog::SIGNAL)
        .thread_swap_mask(SigmaskHow::SIG_UNBLOCK)
        .ok();
    failsafe.alarm = alarm::set(DEADLINE_SECONDS);
    watchdog::start();
    failsafe
}

impl Failsafe {
    /// Also refuses when told to stop. A hook needs that; a command in a terminal should just stop.
    pub fn refuse_on_termination(&mut self) {
        self.handle(
            &[Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP],
            SigHandler::Handler(on_signal),
        );
    }

    /// Lifts the deadline, before waiting for a person or a slow reader.
    pub fn stop_clock(&self) {
        alarm::cancel();
        watchdog::stop();
    }

    /// Gives the next call all of a call's time, in a process that judges many.
    pub fn restart_clock(&self) {
        alarm::set(DEADLINE_SECONDS);
        watchdog::start();
    }

    /// Puts the signals back as this process inherited them. Only `exec` may follow.
    pub fn disarm(self) {
        self.stop_clock();
        let pipe = if inherited::pipe_was_ignored() {
            SigHandler::SigIgn
        } else {
            SigHandler::SigDfl
        };
        let pipe = (
            Signal::SIGPIPE,
            SigAction::new(pipe, SaFlags::empty(), SigSet::empty()),
        );
        for (signal, action) in self.actions.iter().chain([&pipe]) {
            // SAFETY: each action is a default, or the very one that was installed before ours.
            let _ = unsafe { sigaction(*signal, action) };
        }
        if let Some(mask) = self.mask {
            let _ = mask.thread_set_mask();
        }
        if let Some(seconds) = self.alarm {
            alarm::set(seconds);
        }
    }

    fn handle(&mut self, signals: &[Signal], handler: SigHandler) {
        // Rust's runtime has set up the alternate stack, on which a stack overflow can still be reported.
        let action = SigAction::new(
            handler,
            SaFlags::SA_ONSTACK | SaFlags::SA_RESTART,
            SigSet::all(),
        );
        for &signal in signals {
            // SAFETY: our handlers neither allocate nor lock, and read only atomics and what was set before them.
            match unsafe { sigaction(signal, &action) } {
                Ok(previous) => self.actions.push((signal, previous)),
                Err(_) => die("it could not install its signal handlers"),
            }
        }
    }
}

/// Compiles a pack or waits for it, so that a deadline that is missed meanwhile is not blamed on the call.
pub fn while_compiling<T>(compile: impl FnOnce() -> T) -> T {
    COMPILING.store(true, Ordering::Relaxed);
    let compiled = compile();
    COMPILING.store(false, Ordering::Relaxed);
    compiled
}

/// Makes a write past `ulimit -f` an error that can be reported, where it would kill the process without a word.
///
/// Unlike an ignored signal, a handler is not handed on, so the programs that guard starts are as they would have been.
pub fn survive_file_size_limit() {
    extern "C" fn do_nothing(_: libc::c_int) {}
    let action = SigAction::new(
        SigHandler::Handler(do_nothing),
        SaFlags::SA_RESTART,
        SigSet::empty(),
    );
    // SAFETY: the handler does nothing.
    let inherited = unsafe { sigaction(Signal::SIGXFSZ, &action) };
    if let Ok(inherited) = inherited
        && matches!(inherited.handler(), SigHandler::SigIgn)
    {
        // SAFETY: this action has no handler.
        let _ = unsafe { sigaction(Signal::SIGXFSZ, &inherited) };
    }
}

extern "C" fn on_signal(signal: libc::c_int) {
    die(match signal {
        libc::SIGALRM | libc::SIGXCPU if COMPILING.load(Ordering::Relaxed) => {
            "it missed its deadline while compiling a pack that is not in its cache"
        }
        libc::SIGALRM | libc::SIGXCPU => "it missed its deadline",
        libc::SIGABRT => "it ran out of memory or aborted",
        libc::SIGSEGV | libc::SIGBUS => "it hit a stack overflow or a memory fault",
        libc::SIGTERM | libc::SIGINT | libc::SIGHUP => "it was stopped by a signal",
        _ => "it hit an illegal instruction",
    })
}

/// Neither allocates nor locks, so that it is safe in a signal handler.
fn die(cause: &str) -> ! {
    let Some(words) = LAST_WORDS.get() else {
        std::process::abort()
    };
    for part in [&words.before, cause, &words.after] {
        // SAFETY: the pointer and the length are those of one live string.
        unsafe { libc::write(words.stream, part.as_ptr().cast(), part.len()) };
    }
    // SAFETY: `_exit` has no preconditions, and runs none of the destructors that a fault may have broken.
    unsafe { libc::_exit(words.exit_code.into()) }
}

/// Keeps host names from being looked up through modules, which a static glibc crashes on loading.
pub fn resolve_hosts_safely() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(
                database: *const libc::c_char,
                services: *const libc::c_char,
            ) -> libc::c_int;
        }
        // SAFETY: both are C strings that live for good. A static binary is one with no loader's address.
        unsafe {
            if libc::getauxval(libc::AT_BASE) == 0 {
                __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr());
            }
        }
    }
}

/// Reads standard input to its end, and fails when it falls silent without closing.
pub fn read_input(limit: u64) -> io::Result<Vec<u8>> {
    let since = Instant::now();
    let input = store::read_at_most(InputWithTimeout(io::stdin().as_fd()), limit)?;
    if since.elapsed() > SLOW_INPUT {
        restart_deadline();
    }
    Ok(input)
}

/// Starts the deadline afresh, if it is running, so that one slow step does not use up the next one's time.
pub fn restart_deadline() {
    let is_armed = LAST_WORDS.get().is_some();
    if is_armed && alarm::cancel().is_some() {
        alarm::set(DEADLINE_SECONDS);
    }
}

struct InputWithTimeout<'a>(BorrowedFd<'a>);

impl Read for InputWithTimeout<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match poll(
            &mut [PollFd::new(self.0, PollFlags::POLLIN)],
            SILENCE_MILLISECONDS,
        )? {
            0 => Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "standard input fell silent and was never closed",
            )),
            _ => Ok(nix::unistd::read(self.0, buffer)?),
        }
    }
}
