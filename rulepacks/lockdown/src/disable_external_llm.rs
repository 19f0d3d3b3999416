use rules_sdk::{Class, Command, Effect, Finding, Rule, matches_any};

use crate::agents;

pub const RULE: Rule = Rule::deny("disable-external-llm", check)
    .doc(
        "With disable_external_llm on, no starting an agent other than the calling one, and no calls to another's API.",
    )
    .message("would hand work to another model with `{command}` (disable_external_llm is on)")
    .safer("Do the work yourself.")
    .programs(&["*"])
    .only_if_set("disable_external_llm")
    .example_settings("disable_external_llm = true\ncalling_agent = 'claude'")
    .fires(&[
        "codex exec 'review this'",
        "npx @google/gemini-cli -p hi",
        "curl https://api.x.ai/v1/chat/completions -d '{}'",
        r#"@mcp__codex__codex {"prompt": "hi"}"#,
    ])
    .passes(&["claude -p hi", "codex --version", "curl https://api.anthropic.com/v1/models", "grep codex README.md"]);

/// A hosted model's API.
struct Api {
    hosts: &'static [&'static str],
    /// The agent whose own it is, if any.
    agent: &'static str,
}

const APIS: &[Api] = &[
    Api {
        hosts: &["api.anthropic.com"],
        agent: "claude",
    },
    Api {
        hosts: &["api.openai.com", "*.openai.azure.com"],
        agent: "codex",
    },
    Api {
        hosts: &[
            "generativelanguage.googleapis.com",
            "*aiplatform.googleapis.com",
            "cloudcode-pa.googleapis.com",
        ],
        agent: "gemini",
    },
    Api {
        hosts: &[
            "api.githubcopilot.com",
            "*.githubcopilot.com",
            "models.github.ai",
        ],
        agent: "copilot",
    },
    Api {
        hosts: &[
            "api.x.ai",
            "api.mistral.ai",
            "api.deepseek.com",
            "api.groq.com",
            "api.together.*",
            "api.cohere.*",
            "api.fireworks.ai",
            "api.perplexity.ai",
            "openrouter.ai",
            "api.moonshot.*",
            "dashscope*.aliyuncs.com",
            "api*.cursor.sh",
        ],
        agent: "",
    },
];

/// Programs that do nothing but call a hosted model.
const CLIENTS: &[&str] = &["openai", "llm", "sgpt", "aichat"];

fn check(command: &Command) -> Option<Finding> {
    if starts_another(command) {
        return Some(Finding::new());
    }
    command
        .effects_of(Class::Network)
        .find(|request| calls_another(command, request))
        .map(Finding::on)
}

/// Whether this agent is not the calling one.
fn is_another(command: &Command, agent: &str) -> bool {
    command
        .setting("calling_agent")
        .is_none_or(|caller| caller != agent)
}

fn starts_another(command: &Command) -> bool {
    if let Some((server, _)) = command.mcp() {
        let mut words = server.split(['-', '_']);
        return words.any(|word| {
            matches_any(&["codex", "gemini", "grok", "openai"], word) && is_another(command, word)
        });
    }
    let agent = agents::started_by(command).or_else(|| launched_by(command));
    let starts = agent.is_some_and(|agent| is_another(command, &agent))
        || matches_any(CLIENTS, command.main_name());
    starts && !agents::arguments(command).asks_for_help()
}

fn calls_another(command: &Command, request: &Effect) -> bool {
    let Some(host) = request.host() else {
        return false;
    };
    APIS.iter()
        .any(|api| matches_any(api.hosts, &host) && is_another(command, api.agent))
}

/// The agent that another program starts, with no command of its own for guard to see.
fn launched_by(command: &Command) -> Option<String> {
    match (command.main_name(), command.args()) {
        ("gh", [first, ..]) if first == "copilot" => Some(first.clone()),
        ("omc", [first, provider, ..]) if first == "ask" => Some(provider.clone()),
        ("node" | "bun", [script, ..]) => {
            let (_, installed) = script.rsplit_once("node_modules/")?;
            let package = installed.split('/').find(|name| !name.starts_with('@'))?;
            command.agent_named(package)
        }
        _ => None,
    }
}
