//! Hearing the signals that ask a process to stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use nix::sys::signal::Signal;

pub struct Signals(Arc<AtomicUsize>);

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let received = Arc::<AtomicUsize>::default();
        let mut signals = vec![Signal::SIGTERM, Signal::SIGINT, Signal::SIGQUIT];
        if !ignores_hangup() {
            signals.push(Signal::SIGHUP);
        }
        for signal in signals {
            signal_hook::flag::register_usize(
                signal as i32,
                Arc::clone(&received),
                signal as usize,
            )?;
        }
        Ok(Self(received))
    }

    pub fn received(&self) -> Option<Signal> {
        Signal::try_from(i32::try_from(self.0.load(Ordering::SeqCst)).ok()?).ok()
    }
}

/// Under `nohup`, a closed terminal is no request to stop. The lowest bit of the mask is that signal's.
fn ignores_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask & 1 == 1)
}
