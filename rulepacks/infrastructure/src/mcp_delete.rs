use grammar::McpTool;
use rules_sdk::{Class, Command, Finding, Rule, matches_any};

pub const RULE: Rule = Rule::ask("mcp-delete", check)
    .doc(
        "An MCP tool whose class is delete, by its name or by your config, or a general tool that is told to \
         delete. Tidying labels, comments, drafts, code symbols, a browser's state or the agent's own notes is fine.",
    )
    .message("would delete something through the MCP tool {subject}")
    .safer("Look the resource up, and let the user confirm that it should go.")
    .programs(&["tool:mcp"])
    .fires(&[
        r#"@mcp__supabase__delete_project {"id": "shop"}"#,
        r#"@mcp__cloud__manage_database {"action": "delete", "name": "shop"}"#,
    ])
    .passes(&[r#"@mcp__github__remove_label {"name": "bug"}"#, r#"@mcp__supabase__list_projects {}"#]);

const SMALL_THINGS: &[&str] = &[
    "label",
    "labels",
    "reaction",
    "comment",
    "draft",
    "assignee*",
    "reviewer*",
    "watcher",
    "tab",
    "cookie*",
    "breakpoint*",
    "todo*",
    "memory",
    "observations",
    "symbol",
    "lines",
    "highlight*",
    "pending",
    "console",
    "selection",
    "filter",
    "cell",
    "sub",
];

const SANDBOXES: &[&str] = &[
    "playwright",
    "puppeteer",
    "browser",
    "chrome",
    "devtools",
    "memory",
];

/// Where a general tool's input says what to do.
const ACTION_KEYS: &[&str] = &[
    "action",
    "operation",
    "operation_name",
    "method",
    "verb",
    "command",
];
const DELETING_ACTIONS: &[&str] = &[
    "delete*",
    "destroy*",
    "drop*",
    "terminate*",
    "purge*",
    "flush*",
];

fn check(command: &Command) -> Option<Finding> {
    let tool = McpTool::of(command)?;
    let deletes =
        tool.class == Class::Delete || (tool.class != Class::Read && is_told_to_delete(command));
    if !deletes
        || tool.says(SMALL_THINGS)
        || (tool.concerns(SANDBOXES) && !tool.concerns(&["redis", "store"]))
    {
        return None;
    }
    let is_dry_run = command.fields("dry_run") == ["true"] || command.fields("dryRun") == ["true"];
    // A file on this machine is judged by what would be lost, like any other delete.
    let is_local_file = command.effects().any(|effect| effect.path().is_some());
    tool.finding_when(!is_dry_run && !is_local_file)
}

fn is_told_to_delete(command: &Command) -> bool {
    ACTION_KEYS
        .iter()
        .flat_map(|key| command.fields(key))
        .any(|action| {
            !action.contains(' ') && matches_any(DELETING_ACTIONS, &action.to_ascii_lowercase())
        })
}
