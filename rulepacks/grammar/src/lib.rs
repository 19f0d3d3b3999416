//! What several packs share: matching the command lines and requests of hosted services' clients.
//!
//! Those clients have thousands of options, but one grammar: a path of subcommands among options.
//! guard parses the command line, and [`Cli`] matches patterns against that parse.

mod actions;
mod cli;
mod mcp;
mod request;
mod words;

pub use actions::{ActionRow, Actions};
pub use cli::Cli;
pub use mcp::McpTool;
pub use request::Request;
pub use words::{is_loopback, matches_alternatives};
