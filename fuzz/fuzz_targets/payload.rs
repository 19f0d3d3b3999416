//! Any bytes, as the hook payload of each agent.

#![no_main]

use guard::agents::{ALL, hook};
use guard::model::Call;
use guard_fuzz::{MACHINE, examine};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for request in ALL
        .iter()
        .filter_map(|agent| hook::read(agent, bytes, &MACHINE).ok())
    {
        assert!(request.invocation.cwd.is_absolute());
        // Shell text has a target of its own.
        if !matches!(request.invocation.call, Call::Shell(_)) {
            examine(&request.invocation);
        }
    }
});
