//! The switches of strict mode, and how agents may be started.
//!
//! guard writes this pack's settings itself: each switch under `[security]`, and what it has found out about the machine.

mod agents;
mod auto_approve;
mod disable_auto_update;
mod disable_external_llm;
mod disable_remote_mcp;
mod python_sandbox;
mod restrict_tool_paths;
mod unsafe_agent;
mod untrusted_agent;

rules_sdk::pack![
    restrict_tool_paths::RULE,
    python_sandbox::RULE,
    disable_remote_mcp::RULE,
    disable_external_llm::RULE,
    disable_auto_update::RULE,
    auto_approve::RULE,
    untrusted_agent::RULE,
    unsafe_agent::RULE,
];
