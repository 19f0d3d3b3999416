//! Write rule packs for guard.
//!
//! A rule says which commands concern it, what to tell the agent, and how to decide:
//!
//! ```
//! use rules_sdk::{Command, Finding, Rule, Syntax};
//!
//! pub const RULE: Rule = Rule::deny("production-deploy", check)
//!     .doc("Production deploys go through the release pipeline.")
//!     .message("would deploy to production")
//!     .safer("Deploy with --staging.")
//!     .programs(&["example-deploy"])
//!     .fires(&["example-deploy --production"])
//!     .passes(&["example-deploy --staging"]);
//!
//! fn check(command: &Command) -> Option<Finding> {
//!     let args = command.parse(&Syntax::gnu("-p|--production"));
//!     if args.has("--production") {
//!         return Some(Finding::new());
//!     }
//!     None
//! }
//!
//! rules_sdk::pack![RULE];
//! ```
//!
//! guard has already parsed the shell text, taken off wrappers such as `sudo` and `sh -c`,
//! and expanded the words, so a rule never splits text itself.
//!
//! A pack can also tell guard what a [`Program`] does, so that the existing rules judge it.

#![deny(missing_docs)]

mod args;
mod command;
mod effect;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod entries;
mod finding;
#[doc(hidden)]
pub mod manifest;
mod pack;
mod program;
mod rule;
mod syntax;
#[doc(hidden)]
pub mod sys;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
mod text;
mod url;
mod vocabulary;

pub use args::Args;
pub use command::Command;
pub use effect::Effect;
pub use finding::{Finding, Level};
pub use program::{Program, ProgramEffect};
pub use rule::Rule;
pub use syntax::Syntax;
pub use text::{host_matches, matches_any, regex_matches, wildcard_matches};
pub use url::Url;
pub use vocabulary::{Aim, Class, Fact, Loss, Mark, Place, Sql, State};

/// Formats a line as `format!` does, for `guard pack test` to show below the example that caused it.
/// When a real call is judged, the line is dropped.
///
/// ```
/// let hosts = ["db.example.com"];
/// rules_sdk::debug!("it connects to {hosts:?}");
/// ```
#[macro_export]
macro_rules! debug {
    ($($format:tt)+) => {
        $crate::sys::debug(&::std::format!($($format)+))
    };
}
