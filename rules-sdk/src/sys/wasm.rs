use bindings::guard::rules::host;

use crate::Level;

#[allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "generated from the contract"
)]
pub mod bindings {
    wit_bindgen::generate!({ path: "wit", world: "pack", pub_export_macro: true });
}

pub use bindings::exports::guard::rules::rules::Guest;
pub use host::{Command, Effect, Invocation, ParsedArguments, debug, matches, url_part};

pub fn report(level: Level, effect: Option<&Effect>, subject: Option<&str>) {
    let level = match level {
        Level::Warn => host::Level::Warn,
        Level::Ask => host::Level::Ask,
        Level::Deny => host::Level::Deny,
    };
    host::report(level, effect, subject);
}
