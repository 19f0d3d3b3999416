//! Hearing the signals that ask a process to stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use nix::sys::signal::Signal;

use crate::failsafe;

pub struct Signals(Arc<AtomicUsize>);

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let received = Arc::<AtomicUsize>::default();
        let mut signals = vec![Signal::SIGTERM, Signal::SIGINT, Signal::SIGQUIT];
        // Under `nohup`, a closed terminal is no request to stop.
        if !failsafe::is_ignored(Signal::SIGHUP) {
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
