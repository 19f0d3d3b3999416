use grammar::{Request, actions};
use rules_sdk::{Command, Finding, Rule};

pub const RULE: Rule = Rule::warn("paid-api", check)
    .doc("A call to a model or another API that bills by use. It is let through and counted, so that a budget can cap it.")
    .message("calls an API that bills by use, with {program}")
    .safer("Use a recorded response or a local model while testing, above all in a loop.")
    .programs(PROGRAMS)
    .effects(&["network"])
    .meter("paid-api-calls")
    .fires(&["curl https://api.openai.com/v1/responses --json '{\"input\": \"hi\"}'", "replicate run example/model"])
    .passes(&["curl https://api.openai.com/v1/models", "curl -d '{}' http://localhost:11434/v1/chat/completions"]);

actions! {
    "openai" => "api *.create|*.generate";
    "aws bedrock*" => "bedrock*runtime invoke-*|converse*";
    "replicate" => "run|stream|train, prediction create";
    "llm" => "prompt|chat|embed*, -m|--model|-s|--system";
}

const ENDPOINTS: &[&str] = &[
    "*/*/chat/completions",
    "api.openai.com",
    "*.openai.azure.com",
    "api.anthropic.com",
    "api.x.ai",
    "generativelanguage.googleapis.com",
    "*aiplatform.googleapis.com",
    "bedrock-runtime.*",
    "api.mistral.ai",
    "api.cohere.*",
    "api.groq.com",
    "api.together.*",
    "api.fireworks.ai",
    "api.deepseek.com",
    "api.perplexity.ai",
    "openrouter.ai/api/*",
    "api.replicate.com",
    "fal.run",
    "*.fal.run",
    "api.stability.ai",
    "api.elevenlabs.io",
    "api.deepgram.com",
    "api.assemblyai.com",
    "api.voyageai.com",
    "router.huggingface.co",
    "api.exa.ai",
    "api.tavily.com",
    "api.firecrawl.dev",
    "google.serper.dev",
    "api.deepl.com",
];

fn check(command: &Command) -> Option<Finding> {
    let is_billed = |request: &Request| request.method == "POST" && request.goes_to(ENDPOINTS);
    ACTIONS
        .check(command)
        .or_else(|| Request::find(command, is_billed))
}
