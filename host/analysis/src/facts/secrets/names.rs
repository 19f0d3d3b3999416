//! Variables, flags and fields whose value is a secret.

use rules_sdk::matches_any;

/// The last word of a name says what the value is: `TOKEN_FILE` is a file, and `FILE_TOKEN` a token.
const SECRET_WORDS: &[&str] = &[
    "*token",
    "*secret",
    "*password",
    "passwd",
    "passphrase",
    "pass",
    "pat",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
    "auth",
    "authorization",
    "cookie",
    "dsn",
];

/// What makes a `key` a secret one, unlike a sort key or a public key.
const KEY_KINDS: &[&str] = &[
    "api",
    "access",
    "secret",
    "private",
    "signing",
    "encryption",
    "master",
    "license",
    "auth",
    "app",
    "client",
    "service",
    "role",
    "account",
    "admin",
    "deploy",
    "session",
    "subscription",
    "ssh",
    "gpg",
    "jwt",
    "openai",
    "anthropic",
    "stripe",
];

/// These make a setting about a secret, or a token that is none.
const HARMLESS_WORDS: &[&str] = &[
    "no",
    "skip",
    "use",
    "has",
    "is",
    "ask",
    "require",
    "enable",
    "disable",
    "public",
    "publishable",
    "max",
    "next",
    "page",
    "continuation",
    "eos",
    "bos",
    "pad",
    "first",
    "last",
];

/// Whether a variable, flag or field of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let spaced = spaced(name);
    let mut words: Vec<_> = spaced.split_ascii_whitespace().collect();
    words.pop_if(|word| {
        matches_any(
            &[
                "value",
                "base",
                "base64",
                "b64",
                "prod",
                "production",
                "live",
            ],
            word,
        ) || word.parse::<u32>().is_ok()
    });
    let is_secret = match words.as_slice() {
        ["google", "application", "credentials"] | ["pass" | "pat"] => false,
        [earlier @ .., "key"] => earlier.iter().any(|word| matches_any(KEY_KINDS, word)),
        [.., "mysql" | "db", "pwd"] | [.., "connection", "string"] => true,
        [
            ..,
            "database" | "webhook" | "mongodb" | "postgres",
            "url" | "uri",
        ] => true,
        [.., last] => matches_any(SECRET_WORDS, last),
        [] => false,
    };
    is_secret && !words.iter().any(|word| matches_any(HARMLESS_WORDS, word))
}

/// The name in lower case, with a space between its words, however they were joined.
pub(super) fn spaced(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for character in name.chars() {
        if after_lower && character.is_ascii_uppercase() {
            words.push(' ');
        }
        after_lower = character.is_ascii_lowercase();
        words.push(if character.is_ascii_alphanumeric() {
            character.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    words
}

#[cfg(test)]
mod tests {
    use super::is_secret_name;

    #[test]
    fn the_last_word_decides() {
        let secret = "GITHUB_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD apiKey --password X-Api-Key DB_PASS DATABASE_URL";
        let harmless = "PATH PWD TOKEN_FILE max_tokens SSH_AUTH_SOCK --password-stdin PUBLIC_KEY sort_key AUTHOR key";
        for name in secret.split(' ') {
            assert!(is_secret_name(name), "{name}");
        }
        for name in harmless.split(' ') {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
