//! Lets a run go on after a panic, since one that is easy to reach would hide all the others.

use std::fs;
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::Target;

/// The file in which to keep the input that has just caused a panic.
static FINDING: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Without `FUZZ_FINDINGS`, a panic prints its message and ends the run, as libFuzzer usually has it.
pub fn keep_going_if_asked() {
    let Some(folder) = std::env::var_os("FUZZ_FINDINGS").map(PathBuf::from) else {
        return;
    };
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().expect("a panic has a place");
        let file = Path::new(place.file()).file_name().unwrap_or_default();
        let name = format!("panic-{}-{}", file.display(), place.line());
        *FINDING.lock().expect("only one thread") = Some(folder.join(name));
    }));
}

/// Runs the target, and keeps the shortest input for each place that panics.
pub fn watch(target: Target, input: &[u8]) {
    let outcome = panic::catch_unwind(|| target(input));
    let finding = FINDING.lock().expect("only one thread").take();
    if outcome.is_err()
        && let Some(file) = finding
        && !fs::read(&file).is_ok_and(|kept| kept.len() <= input.len())
    {
        fs::write(file, input).expect("a writable folder of findings");
    }
}
