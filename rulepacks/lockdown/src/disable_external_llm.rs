use rules_sdk::{Class, Command, Effect, Finding, Rule};

use crate::{agents, listed};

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

/// Each API's hosts, and the agent whose own it is.
const APIS: [(&str, &str); 5] = [
    ("api.anthropic.com", "claude"),
    ("api.openai.com *.openai.azure.com", "codex"),
    (
        "generativelanguage.googleapis.com *aiplatform.googleapis.com cloudcode-pa.googleapis.com",
        "gemini",
    ),
    (
        "api.githubcopilot.com *.githubcopilot.com models.github.ai",
        "copilot",
    ),
    (
        "api.x.ai api.mistral.ai api.deepseek.com api.groq.com api.together.* api.cohere.* api.fireworks.ai \
         api.perplexity.ai openrouter.ai api.moonshot.* dashscope*.aliyuncs.com api*.cursor.sh",
        "",
    ),
];

/// Programs that do nothing but call a hosted model.
const CLIENTS: &str = "openai llm sgpt aichat";

fn check(command: &Command) -> Option<Finding> {
    let is_another = |agent: &str| {
        command
            .setting("calling_agent")
            .is_none_or(|caller| caller != agent)
    };
    let calls_another = |request: &Effect| {
        request.host().is_some_and(|host| {
            APIS.iter()
                .any(|(hosts, agent)| listed(hosts, &host) && is_another(agent))
        })
    };
    let starts_another = match command.mcp() {
        Some((server, _)) => server
            .split(['-', '_'])
            .any(|word| listed("codex gemini grok openai", word) && is_another(word)),
        None => {
            let agent = agents::started_by(command).or_else(|| launched_by(command));
            (agent.is_some_and(is_another) || listed(CLIENTS, command.program()))
                && !agents::arguments(command).asks_for_help()
        }
    };
    starts_another.then(Finding::new).or_else(|| {
        command
            .effects_of(Class::Network)
            .find(calls_another)
            .map(Finding::on)
    })
}

/// The agent that another program starts, with no command of its own for guard to see.
fn launched_by<'a>(command: &'a Command) -> Option<&'a str> {
    match (command.program(), command.args()) {
        ("gh", [first, ..]) if first == "copilot" => Some("copilot"),
        ("omc", [first, provider, ..]) if first == "ask" => Some(provider),
        ("node" | "bun", [script, ..]) => {
            let package = script
                .rsplit_once("node_modules/")?
                .1
                .split('/')
                .find(|name| !name.starts_with('@'))?;
            agents::named(package)
        }
        _ => None,
    }
}
