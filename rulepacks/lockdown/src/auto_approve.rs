use rules_sdk::{Command, Finding, Rule};

use crate::{agents, listed};

pub const RULE: Rule = Rule::ask("auto-approve", check)
    .doc("Starting an agent that approves its own calls, so that nobody is asked about anything it does.")
    .message("would start {program} with every call approved in advance")
    .safer("Start it with its usual permission prompts, or name the few tools that it may use.")
    .programs(agents::PROGRAMS)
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

const FLAGS: &str = "--dangerously-skip-permissions --dangerously-bypass-approvals-and-sandbox --always-approve --yolo \
    --allow-all-tools --allow-all --yes-always --dangerously-allow-all --skip-permissions-unsafe --trust-all-tools";

fn check(command: &Command) -> Option<Finding> {
    let args = agents::arguments(command);
    let is_unconfined = command
        .args()
        .iter()
        .any(|arg| listed("danger-full-access --sandbox=danger-full-access", arg));
    let approves = args.has(FLAGS)
        || args
            .values("--approval-mode --permission-mode")
            .iter()
            .any(|mode| listed("yolo bypassPermissions", mode))
        || (is_unconfined
            && (args.operands().contains(&"exec") || args.value("-a") == Some("never")))
        || (command.program() == "cursor-agent" && args.has("-f --force"));
    (approves && !args.asks_for_help()).then(Finding::new)
}
