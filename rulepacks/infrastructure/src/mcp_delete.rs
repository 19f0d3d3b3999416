use grammar::{McpTool, listed};
use rules_sdk::{Class, Command, Finding, Rule};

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

const SMALL_THINGS: &str = "label labels reaction comment draft assignee* reviewer* watcher tab cookie* breakpoint* \
    todo* memory observations symbol lines highlight* pending console selection filter cell sub";

const SANDBOXES: &str = "playwright puppeteer browser chrome devtools memory";

fn check(command: &Command) -> Option<Finding> {
    let tool = McpTool::of(command)?;
    let is_told_to = || {
        let mut orders = [
            "action",
            "operation",
            "operation_name",
            "method",
            "verb",
            "command",
        ]
        .into_iter()
        .flat_map(|key| command.fields(key));
        orders.any(|order| {
            !order.contains(' ')
                && listed(
                    "delete* destroy* drop* terminate* purge* flush*",
                    &order.to_ascii_lowercase(),
                )
        })
    };
    let deletes = tool.class == Class::Delete || (tool.class != Class::Read && is_told_to());
    let is_dry_run = || {
        ["dry_run", "dryRun"]
            .iter()
            .any(|key| command.fields(key) == ["true"])
    };
    let is_small =
        tool.says(SMALL_THINGS) || (tool.concerns(SANDBOXES) && !tool.concerns("redis store"));
    // A file on this machine is judged by what would be lost, like any other delete.
    let is_local_file = || command.effects().any(|effect| effect.path().is_some());
    (deletes && !is_small && !is_dry_run() && !is_local_file()).then(|| tool.finding())
}
