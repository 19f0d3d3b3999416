//! Taking turns to compile a pack: of many first calls one compiles, and the rest wait for its entry.
//!
//! A compile may be slow on a busy machine, so no fixed wait tells a suspended process from a working one.
//! Whoever has the turn therefore keeps touching its lock, and the others wait only while that goes on.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use guard_base::system::store;

const POLL: Duration = Duration::from_millis(5);
const HEARTBEAT: Duration = Duration::from_millis(50);
/// A holder that gives no sign of life for this long is passed over.
const STALL: Duration = Duration::from_millis(500);
/// Those who pass over a holder meet again at the next lock, so that they do not all compile at once.
const LOCK_ENDINGS: [&str; 3] = ["lock", "2.lock", "3.lock"];

/// Does the work in its turn among all who give this name, or out of turn if none can be had.
pub fn take<T>(folder: &Path, name: &str, work: impl FnOnce() -> T) -> T {
    let Some(lock) = LOCK_ENDINGS
        .iter()
        .find_map(|ending| wait_for(&folder.join(format!("{name}.{ending}"))))
    else {
        return work();
    };
    let lock = &lock;
    thread::scope(|scope| {
        // Dropped when the work is done, which ends the heartbeat.
        let (_working, done) = mpsc::channel::<()>();
        // Without a heartbeat the others merely compile for themselves.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            while done.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = lock.set_modified(SystemTime::now());
            }
        });
        work()
    })
}

fn wait_for(path: &Path) -> Option<File> {
    let lock = store::open_to_append(path).ok()?;
    let mut last_beat = None;
    let mut seen_at = Instant::now();
    loop {
        match lock.try_lock() {
            Ok(()) => return Some(lock),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(_)) => return None,
        }
        let beat = lock.metadata().and_then(|file| file.modified()).ok();
        if beat != last_beat {
            last_beat = beat;
            seen_at = Instant::now();
        } else if seen_at.elapsed() > STALL {
            return None;
        }
        thread::sleep(POLL);
    }
}
