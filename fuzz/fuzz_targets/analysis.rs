//! Any text, as a shell command.

#![no_main]

use guard::model::{Call, Invocation};
use guard_fuzz::{HOME, examine};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = HOME.localise(&String::from_utf8_lossy(bytes));
    examine(&Invocation::new(
        "claude",
        "Bash",
        Call::Shell(text),
        HOME.project.clone(),
    ));
});
