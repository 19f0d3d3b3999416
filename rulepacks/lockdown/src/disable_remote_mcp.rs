use rules_sdk::{Class, Command, Effect, Finding, Rule, matches_any};

use crate::agents;

pub const RULE: Rule = Rule::deny("disable-remote-mcp", check)
    .doc(
        "With disable_remote_mcp on, no calls to MCP servers that an agent's config reaches by URL or that are known \
         remote services, and no adding one.",
    )
    .message("would use or add a remote MCP server ({target}), and disable_remote_mcp is on")
    .safer("Use local tools, or ask your user for what you need.")
    .programs(&["tool:mcp", "* mcp", "* --mcp-config*", "mcp-remote"])
    .effects(&["write"])
    .only_if_set("disable_remote_mcp")
    .example_settings("disable_remote_mcp = true\nremote_mcp_servers = ['tracker']")
    .fires(&[
        r#"@mcp__exa__web_search_exa {"query": "x"}"#,
        r#"@mcp__plugin_context7_context7__query-docs {"query": "x"}"#,
        r#"@mcp__tracker__list_issues {}"#,
        "claude mcp add --transport http docs https://mcp.example.com/mcp",
        "codex mcp add docs -- npx -y @upstash/context7-mcp",
    ])
    .passes(&[r#"@mcp__hexagon__list {}"#, "claude mcp add files -- npx server-filesystem .", "claude mcp remove exa"]);

/// These run on someone else's machine, even behind a local process.
const SERVICES: &[&str] = &[
    "exa",
    "context7",
    "tavily",
    "firecrawl",
    "perplexity",
    "deepwiki",
    "brave",
    "websearch",
    "jina",
    "zapier",
    "composio",
];

fn check(command: &Command) -> Option<Finding> {
    if let Some((server, _)) = command.mcp() {
        // Claude Code names the connectors of a claude.ai account so.
        let is_remote = names_a_service(server)
            || server.starts_with("claude_ai_")
            || command
                .settings("remote_mcp_servers")
                .iter()
                .any(|remote| remote == server);
        if !is_remote {
            return None;
        }
        return Some(Finding::about(server));
    }
    let gains_a_url = |write: &Effect| {
        write
            .path()
            .is_some_and(|path| command.settings("files_gaining_servers").contains(&path))
    };
    if let Some(write) = command.effects_of(Class::Write).find(gains_a_url) {
        return Some(Finding::on(write));
    }
    let url = command
        .args()
        .iter()
        .find(|arg| matches_any(&["*http://*", "*https://*", "*ws://*", "*wss://*"], arg));
    if command.main_name() == "mcp-remote" {
        return url.map(|url| Finding::about(url));
    }
    agents::started_by(command)?;
    let args = agents::arguments(command);
    if args
        .values("--mcp-config")
        .iter()
        .any(|config| config.contains("://"))
    {
        return Some(Finding::about("--mcp-config"));
    }
    let name = args.after("mcp add|add-json")?.first()?;
    let is_remote = url.is_some()
        || command.args().iter().any(|arg| names_a_service(arg))
        || args
            .value("--transport")
            .is_some_and(|transport| transport != "stdio");
    if !is_remote {
        return None;
    }
    Some(Finding::about(name))
}

fn names_a_service(name: &str) -> bool {
    name.to_ascii_lowercase()
        .split(|character: char| !character.is_ascii_alphanumeric())
        .any(|word| matches_any(SERVICES, word))
}
