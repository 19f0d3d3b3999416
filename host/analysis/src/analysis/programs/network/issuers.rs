//! Whether a secret is on its way to the service that it belongs to.

use crate::facts::secrets::{GITHUB_TOKENS, GITLAB_TOKENS};

const GITHUB_HOSTS: &[&str] = &["github", "ghcr", "ghe"];

/// How a service's tokens and variables start, in lower case, and how a label of its hosts starts.
const ISSUERS: &[(&[&str], &[&str])] = &[
    (&["$github", "$gh_"], GITHUB_HOSTS),
    (GITHUB_TOKENS, GITHUB_HOSTS),
    (&["$gitlab", "$ci_job"], &["gitlab"]),
    (GITLAB_TOKENS, &["gitlab"]),
    (&["$aws_", "akia", "asia"], &["amazonaws", "aws"]),
    (
        &[
            "$google",
            "$gemini",
            "$gcp",
            "$firebase",
            "aiza",
            "ya29.",
            "gocspx-",
        ],
        &["google", "firebase", "gcr", "pkg", "run"],
    ),
    (&["$azure"], &["azure", "microsoft", "windows"]),
    (
        &["$anthropic", "$claude", "sk-ant-"],
        &["anthropic", "claude"],
    ),
    (&["$openrouter", "sk-or-"], &["openrouter"]),
    (&["$openai", "sk-proj-"], &["openai"]),
    (&["$stripe", "sk_live_", "rk_live_"], &["stripe"]),
    (&["$slack", "xox", "xapp-"], &["slack"]),
    (&["$npm", "npm_"], &["npm", "registry"]),
    (&["$pypi", "$twine", "pypi-"], &["pypi"]),
    (&["$hf_", "$huggingface", "hf_"], &["huggingface", "hf"]),
    (&["$cloudflare", "$cf_"], &["cloudflare"]),
    (&["$digitalocean", "dop_v1_"], &["digitalocean"]),
    (&["$sendgrid", "sg."], &["sendgrid"]),
    (&["$twilio"], &["twilio"]),
    (
        &[
            "$database",
            "$db_",
            "$pg",
            "$postgres",
            "$mysql",
            "$mongo",
            "$ssh_",
            "$private_key",
        ],
        &["db", "postgres", "mysql", "mongo"],
    ),
];

/// Words of a variable's name that say nothing about whose it is.
const GENERAL_WORDS: &[&str] = &[
    "api", "key", "token", "secret", "access", "auth", "password", "pass", "url", "app",
];

/// Where a request carries a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum Carried {
    /// As its proof of identity: in a header or a login.
    AsCredential,
    /// In its URL or body.
    AsData,
}

pub fn belongs_to(secret: &str, host: &str, path: &str, carried: Carried) -> bool {
    let secret = secret.to_ascii_lowercase();
    let has_label = |start: &str| {
        host.split('.')
            .any(|label| label.starts_with(start) && !label.contains('-'))
    };
    let is_telling = |word: &&str| word.len() > 2 && !GENERAL_WORDS.contains(word);
    let mut own_words = secret
        .strip_prefix('$')
        .into_iter()
        .flat_map(|name| name.split('_'))
        .filter(is_telling);
    if imitates_another(host) {
        return false;
    }
    if own_words.any(has_label) {
        return true;
    }
    let is_api = host.split(['.', '-']).any(|label| label == "api");
    let is_credential = carried == Carried::AsCredential;
    match ISSUERS
        .iter()
        .find(|(starts, _)| starts.iter().any(|start| secret.starts_with(start)))
    {
        // Gateways and proxies take another service's credentials.
        Some((_, labels)) => labels.iter().copied().any(has_label) || (is_api && is_credential),
        None => {
            is_credential
                || is_api
                || ["/api/", "auth", "token", "login"]
                    .iter()
                    .any(|step| path.contains(step))
        }
    }
}

/// As `api.github.com.example.net` does, unlike `example.com.au`.
fn imitates_another(host: &str) -> bool {
    host.split_once(".com.")
        .is_some_and(|(_, rest)| rest.len() > 2)
}
