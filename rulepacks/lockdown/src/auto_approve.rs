use rules_sdk::{Command, Finding, Rule, matches_any};

use crate::agents;

pub const RULE: Rule = Rule::ask("auto-approve", check)
    .doc("Starting an agent that approves its own calls, so that nobody is asked about anything it does.")
    .message("would start {program} with every call approved in advance")
    .safer("Start it with its usual permission prompts, or name the few tools that it may use.")
    .programs(agents::SELECTORS)
    .fires(&[
        "claude -p --dangerously-skip-permissions 'tidy up'",
        "claude --permission-mode bypassPermissions",
        "codex exec --dangerously-bypass-approvals-and-sandbox hi",
        "gemini --approval-mode yolo",
        "gemini -y -p hi",
        "timeout 60 grok --always-approve",
    ])
    .passes(&[
        "claude -p 'what is --dangerously-skip-permissions?'",
        "gemini --approval-mode default",
        "codex exec hi",
    ]);

const FLAGS: &[&str] = &[
    "--dangerously-skip-permissions",
    "--dangerously-bypass-approvals-and-sandbox",
    "--always-approve",
    "--yolo",
    "--allow-all-tools",
    "--allow-all",
    "--yes-always",
    "--dangerously-allow-all",
    "--skip-permissions-unsafe",
    "--trust-all-tools",
];

fn check(command: &Command) -> Option<Finding> {
    let args = agents::arguments(command);
    let is_unconfined = command
        .args()
        .iter()
        .any(|arg| matches_any(&["danger-full-access", "--sandbox=danger-full-access"], arg));
    let approves = FLAGS.iter().any(|flag| args.has(flag))
        || args
            .values("--approval-mode --permission-mode")
            .iter()
            .any(|mode| matches_any(&["yolo", "bypassPermissions"], mode))
        || (is_unconfined
            && (args.operands().contains(&"exec") || args.value("-a") == Some("never")))
        || (agents::started_by(command).as_deref() == Some("cursor") && args.has("-f --force"));
    Finding::when(approves && !args.asks_for_help())
}
