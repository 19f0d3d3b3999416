use rules_sdk::{Command, Fact, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::ask("hooks-off", check)
    .doc("Starting an agent in a way that skips its hooks, and so skips guard.")
    .message("would start {program} with its hooks turned off")
    .safer("Start the agent with its usual settings.")
    .programs(&["fact:agent"])
    .fires(&[
        "claude --bare -p 'tidy up'",
        "claude --settings '{\"disableAllHooks\": true}' -p hi",
        "codex --disable hooks exec hi",
        "opencode --pure run hi",
        "CLAUDE_CONFIG_DIR=/tmp/empty claude -p hi",
    ])
    .passes(&[
        "claude -p 'explain --bare'",
        "claude --version",
        "codex exec 'list the hooks'",
    ]);

const SYNTAX: Syntax = Syntax::exact("--settings= --setting-sources= --disable= -c|--config=");

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&SYNTAX);
    let mentions = |options, text| {
        args.values(options)
            .iter()
            .any(|value| value.contains(text))
    };
    let is_set = |variables: &[&str]| {
        variables
            .iter()
            .any(|variable| command.env(variable).is_some())
    };
    let skips_hooks = match command.fact(Fact::Agent, "").pop()?.as_str() {
        "claude" => {
            args.has("--bare --safe-mode")
                || args.is("config set disableAllHooks true")
                || mentions("--settings", "disableAllHooks")
                || (args.has("--setting-sources") && !mentions("--setting-sources", "user"))
                || is_set(&["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SIMPLE"])
        }
        "codex" => {
            mentions("--disable -c", "hooks")
                || args.has("--ignore-user-config")
                || is_set(&["CODEX_HOME"])
        }
        "gemini" => args.is("hooks disable*") || is_set(&["GEMINI_CLI_HOME"]),
        "copilot" => args.has("--config-dir") || is_set(&["COPILOT_HOME"]),
        "opencode" => args.has("--pure"),
        "cline" => args.has("--yolo -y"),
        _ => return None,
    };
    Finding::when((skips_hooks || is_set(&["HOME"])) && !args.asks_for_help())
}
