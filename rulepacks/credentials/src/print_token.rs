use grammar::{Cli, McpTool, actions};
use rules_sdk::{Class, Command, Fact, Finding, Rule, matches_any};

use crate::secrets;

pub const RULE: Rule = Rule::ask("print-token", check)
    .doc(
        "A command whose output is a secret: a client's stored token, an entry of a keychain, password manager or \
         secret store, or a private key. Capturing it in a variable or piping it to the program that needs it is fine, \
         and so is listing names.",
    )
    .message("would print a secret: {command}")
    .safer("Pass it straight to the program that needs it, as in `TOKEN=$(…) program`, without printing it.")
    .programs(PROGRAMS)
    .fires(&[
        "gh auth token",
        "kubectl get secret db -o jsonpath='{.data.password}' | base64 -d",
        "aws secretsmanager get-secret-value --secret-id prod/db",
        "security find-generic-password -s example -w",
        r#"@mcp__vault__read_secret {"path": "prod/db"}"#,
    ])
    .passes(&[
        "GH_TOKEN=$(gh auth token) make release-notes",
        "aws ecr get-login-password | docker login --password-stdin example.com",
        "kubectl get secrets",
        "gh auth status",
    ]);

actions! {
    "gh auth", "glab auth" => "auth token|git-credential, auth status -t|--show-token";
    "gh oauth_token", "glab token" => "config get oauth_token|token";
    "git credential*", "git-credential-*", "docker-credential-*" => "... fill|get";
    "npm config", "npm get", "pnpm config", "yarn config" => "... get *_auth*|*AuthToken|*_password";
    "npm token" => "token create";
    "aws get*", "aws export-credentials", "aws create-access-key", "aws assume-role*", "aws batch-get-secret-value" =>
        "configure get *secret*|*token*, configure export-credentials, secretsmanager *get-secret-value, \
         ssm get-parameter* --with-decryption, ecr|ecr-public get-login*, * get-authorization-token, eks get-token, \
         sts get-session-token|get-federation-token|assume-role*, iam create-access-key, sso get-role-credentials, \
         apigateway get-api-key* --include-value|--include-values";
    "aws-vault export" => "export";
    "gcloud print-*", "gcloud secrets", "gcloud config-helper", "gcloud get-key-string" =>
        "... print-*-token|config-helper|get-key-string, ... secrets versions access !--out-file";
    "az" => "account get-access-token, keyvault secret show, ... keys list, ... credential show|reset, \
        ... list-keys|show-connection-string|list-publishing-*|create-for-rbac, * config appsettings list, \
        acr login -t|--expose-token";
    "kubectl config", "kubectl token", "kubectl whoami" =>
        "config view --raw|--flatten, create token, whoami -t|--show-token";
    "kubectl *secret*" =>
        "view-secret *, get secret|secrets|secret/*|secrets/*";
    "vault" => "kv get, read, print token, token create|lookup, operator init";
    "op" => "read !-o|--out-file, item get --reveal|--fields|--otp|--format, document get !-o|--out-file, \
        inject !-o|--out-file";
    "bw", "rbw", "lpass" => "get password|item|totp|notes, list items, export, show, unlock";
    "pass" => "not -c|--clip, not ls|list|find|search|init|insert|add|edit|rm|mv|cp|git|sync|version, *";
    "keepassxc-cli" => "show -s|--show-protected|-a, export";
    "security" => "find-*-password -w|-g, dump-keychain, export";
    "secret-tool", "keyring", "kwallet-query" => "lookup|search|get, -r|--read-password";
    "doppler", "infisical" => "not --only-names, secrets $, secrets get|download, export, configure get token";
    "chamber" => "read|export|env";
    "sops" => "not -i|--in-place|--output, -d|--decrypt, decrypt";
    "ansible-vault" => "view, decrypt --output=-";
    "dotenvx", "dotenv" => "get|list|keypair";
    "rails credentials:*", "rails secrets:show" => "credentials:show|credentials:fetch|secrets:show";
    "gpg" => "--export-secret-* !-o|--output, -d|--decrypt !-o|--output";
    "age -d", "age --decrypt" => "!-o|--output";
    "direnv export", "direnv dump", "wg showconf" => "export|dump|showconf";
    "openssl rsa", "openssl ec", "openssl pkey", "openssl pkcs8", "openssl pkcs12" =>
        "not -pubout|-pubin|-out|-nokeys|-export, rsa|ec|pkey|pkcs8|pkcs12 !-noout, rsa|ec|pkey -text";
    "heroku" => "auth:token|config|pg:credentials:url|redis:credentials|authorizations:create";
    "fly" => "auth token, tokens create";
    "railway variables", "netlify env:*" => "variables $ !--set, env:get, env:list --plain|--json";
    "supabase api-keys" => "projects api-keys";
    "stripe config" => "config --list";
    "doctl auth", "hf auth", "wrangler auth", "turso auth" => "auth token";
    "firebase login:ci" => "login:ci";
    "rclone config" => "config show|dump";
    "pulumi --show-secrets" => "--show-secrets";
    "terraform output" => "output -raw|-json";
    "terraform pull" => "state pull";
    "tool:mcp" => "";
}

const SECRET_NAMES: &[&str] = &[
    "*token*",
    "*secret*",
    "*passw*",
    "*key*",
    "*credential*",
    "*database_url*",
    "*connection_string*",
];

fn check(command: &Command) -> Option<Finding> {
    if let Some(tool) = McpTool::of(command) {
        let reads = tool.class == Class::Read
            && tool.says(&["get", "read", "access", "reveal", "retrieve"]);
        let is_about_one = tool.says(&[
            "list", "metadata", "scanning", "alert*", "names", "policy", "describe",
        ]);
        return Finding::when(reads && tool.says(&["secret", "password"]) && !is_about_one);
    }
    // Heroku prints one setting with `config:get NAME`.
    let prints_secret = ACTIONS.check(command).is_some() || names_secret(command, "config:get");
    Finding::when(prints_secret && secrets::output_escapes(command) && asks_for_values(command))
}

/// Some clients print a secret only in some formats, or for some names.
fn asks_for_values(command: &Command) -> bool {
    let cli = Cli::new(command);
    match command.main_name() {
        "kubectl" if cli.does("get") => {
            let attached = || command.args().iter().find_map(|arg| arg.strip_prefix("-o"));
            let format = cli
                .value("-o|--output|--template")
                .or_else(attached)
                .unwrap_or_default();
            matches_any(&["yaml", "json", "*.data*", "*{.}*", "*{@}*"], format)
        }
        "git" => may_reach_stored_logins(command),
        "terraform" if cli.does("output") => names_secret(command, "output"),
        "aws" | "az" => !cli.value("--query").is_some_and(|query| {
            matches_any(
                &[
                    "*Name",
                    "*name",
                    "*ARN",
                    "*Expiration",
                    "*expires*",
                    "VersionId",
                ],
                query,
            )
        }),
        _ => true,
    }
}

/// An empty `credential.helper` drops the user's helpers, which is how people try git's own handling of logins.
fn may_reach_stored_logins(command: &Command) -> bool {
    let helpers = command.fact(Fact::GitSetting, "credential.helper");
    let Some(reset) = helpers.iter().rposition(String::is_empty) else {
        return true;
    };
    let is_scratch_store =
        |helper: &String| matches_any(&["store --file=/tmp/*"], helper) && !helper.contains("..");
    !helpers[reset + 1..].iter().all(is_scratch_store)
}

/// Whether a word after the subcommand is a secret's name.
fn names_secret(command: &Command, subcommand: &str) -> bool {
    let mut names = command.args().iter().skip_while(|arg| *arg != subcommand);
    names.any(|name| matches_any(SECRET_NAMES, &name.to_ascii_lowercase()))
}
