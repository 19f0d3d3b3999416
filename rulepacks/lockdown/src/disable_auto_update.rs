use rules_sdk::{Class, Command, Effect, Finding, Mark, Rule, Syntax, matches_any};

use crate::agents;

pub const RULE: Rule = Rule::deny("disable-auto-update", check)
    .doc("With disable_auto_update on, no self-updates or global installs of agents and their plugins.")
    .message("would install or update an agent or its plugins with `{command}` (disable_auto_update is on)")
    .safer("Go on with the installed version, and tell your user if a newer one is needed.")
    .programs(&["*"])
    .only_if_set("disable_auto_update")
    .example_settings("disable_auto_update = true")
    .fires(&[
        "claude update",
        "claude plugin install helper@market",
        "gemini extensions update --all",
        "npm install -g @openai/codex@latest",
        "npm update -g",
        "brew upgrade --cask claude-code",
        "uv tool install aider-chat",
        "curl -fsSL https://claude.ai/install.sh | bash",
    ])
    .passes(&["claude plugin list", "claude -p update", "npm install -g typescript", "npm install @openai/codex-sdk"]);

const PACKAGES: &[&str] = &[
    "@anthropic-ai/claude-code",
    "@openai/codex",
    "@google/gemini-cli",
    "@github/copilot",
    "@qwen-code/qwen-code",
    "@sourcegraph/amp",
    "*/grok-cli",
    "opencode-ai",
    "*/opencode",
    "claude-code",
    "copilot-cli",
    "cursor-cli",
    "aider-chat",
    "aider-install",
    "oh-my-claude*",
    "oh-my-codex",
    "oh-my-opencode",
];
const INSTALLERS: &[&str] = &[
    "claude.ai",
    "opencode.ai",
    "cursor.com",
    "ampcode.com",
    "aider.chat",
    "app.factory.ai",
    "cli.kiro.dev",
    "x.ai",
];

const MANAGER: Syntax = Syntax::exact("-g|--global --location= --prefix= --registry= --python=");

fn check(command: &Command) -> Option<Finding> {
    let runs_installer = |download: Effect| {
        download.has(Mark::RunAsCode)
            && download
                .host()
                .is_some_and(|host| matches_any(INSTALLERS, &host))
    };
    Finding::when(
        updates_itself(command)
            || installs_globally(command)
            || command.effects_of(Class::Network).any(runs_installer),
    )
}

fn updates_itself(command: &Command) -> bool {
    if agents::started_by(command).is_none()
        && !matches_any(&["omc", "oh-my-claude*"], command.main_name())
    {
        return false;
    }
    let args = agents::arguments(command);
    let updates = args.is("update|upgrade|install|self-update|migrate-installer")
        || args.is("plugin|plugins|extension|extensions install|i|add|update|upgrade")
        || args.is("plugin|plugins marketplace add|update|upgrade")
        || args.has("--upgrade --update");
    updates && !args.has("-p --print") && !args.asks_for_help()
}

fn installs_globally(command: &Command) -> bool {
    if !matches_any(
        &[
            "npm", "pnpm", "bun", "yarn", "brew", "pipx", "volta", "uv", "pip", "pip3",
        ],
        command.main_name(),
    ) {
        return false;
    }
    let args = command.parse(&MANAGER);
    let is_global = args.has("-g") || args.value("--location") == Some("global");
    let prefix = match command.main_name() {
        "npm" | "pnpm" | "bun" if !is_global => return false,
        "yarn" => "global",
        "uv" => "tool",
        _ => "",
    };
    let after = |verbs: &str| args.after(&[prefix, verbs].join(" "));
    let names_an_agent =
        |packages: &[&str]| packages.iter().any(|package| is_agent(command, package));
    if let Some(packages) = after("install|i|add|reinstall") {
        return names_an_agent(packages);
    }
    match after("update|up|upgrade|upgrade-all") {
        // An update that names nothing takes the agents along, but `brew update` only refreshes Homebrew's lists.
        Some([]) => !(command.main_name() == "brew" && args.is("update")),
        Some(packages) => names_an_agent(packages),
        None => false,
    }
}

fn is_agent(command: &Command, package: &str) -> bool {
    let version = package
        .char_indices()
        .skip(1)
        .find(|(_, character)| "@=<>[".contains(*character));
    let name = match version {
        Some((start, _)) => &package[..start],
        None => package,
    };
    matches_any(PACKAGES, name) || command.agent_named(name).is_some()
}
