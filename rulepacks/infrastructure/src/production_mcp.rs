use grammar::McpTool;
use rules_sdk::{Class, Command, Finding, Rule};

use crate::production;

pub const RULE: Rule = Rule::ask("production-mcp", check)
    .doc(
        "An MCP tool that deploys, migrates or changes infrastructure, where its server's name or a field such as \
         `project_id`, `context` or `environment` says production.",
    )
    .message("would change {subject}, which is production, through {command}")
    .safer("Use a development project or branch. If production is meant, let the user confirm.")
    .programs(&["tool:mcp aim=production"])
    .fires(&[
        r#"@mcp__supabase__apply_migration {"project_id": "shop-prod", "name": "add_index"}"#,
        r#"@mcp__kubernetes__kubectl_scale {"context": "prod-eu", "name": "api", "replicas": 1}"#,
    ])
    .passes(&[
        r#"@mcp__supabase__list_migrations {"project_id": "shop-prod"}"#,
        r#"@mcp__jira__update_issue {"project": "PROD", "summary": "Slow checkout"}"#,
    ]);

/// These are about live systems, whatever the server is.
const OPERATIONS: &[&str] = &[
    "migration",
    "migrate",
    "deploy",
    "redeploy",
    "rollback",
    "scale",
    "restart",
    "drain",
    "failover",
];

/// These are about live systems only if the server or the tool is.
const CHANGES: &[&str] = &[
    "apply",
    "create",
    "update",
    "patch",
    "set",
    "put",
    "delete",
    "install",
    "upgrade",
    "uninstall",
    "reset",
    "restore",
    "pause",
    "stop",
    "merge",
];
const SYSTEMS: &[&str] = &[
    "kubernetes",
    "k8s",
    "kubectl",
    "helm",
    "argocd",
    "aws",
    "gcp",
    "gcloud",
    "azure",
    "terraform",
    "pulumi",
    "heroku",
    "fly",
    "railway",
    "render",
    "vercel",
    "cloudflare",
    "supabase",
    "neon",
];

const READS: &[&str] = &[
    "list", "get", "describe", "status", "plan", "diff", "preview", "prepare",
];

fn check(command: &Command) -> Option<Finding> {
    let tool = McpTool::of(command)?;
    let changes = tool.says(OPERATIONS) || (tool.says(CHANGES) && tool.concerns(SYSTEMS));
    let is_dry_run = command.fields("dry_run") == ["true"] || command.fields("dryRun") == ["true"];
    if !changes || is_dry_run || tool.class == Class::Read || tool.says(READS) {
        return None;
    }
    production::name_target(Finding::new(), command)
}
