//! Files and folders that hold secrets, by name alone. The names are in `catalogue/secrets.toml`.

use std::path::Path;

use guard_base::catalogue::{Catalogue, names};
use rules_sdk::{matches_any, wildcard_matches};

use crate::facts::names::{name_of, words_of};

const BACKUP_ENDINGS: [&str; 5] = [".bak", ".backup", ".old", ".orig", "~"];

/// Whether a file of this path holds keys, tokens or passwords. By name alone, so it serves remote paths too.
pub fn is_secret_file(path: &Path) -> bool {
    let lower = lower_case(path);
    let original = without_backup_ending(&lower);
    let name = name_of(Path::new(original));
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if names::SOURCE_EXTENSIONS.matches(extension) {
        return false;
    }
    let has_secret_name = names::SECRET_FILES.matches(&name)
        || is_key_file(&name, extension)
        || is_compose_secret(Path::new(original), &name, extension);
    (has_secret_name && !is_stand_in(&name)) || lies_in_secret_place(original, &name)
}

/// The same, with the names that a pack or a config file has added to the catalogue.
pub fn is_secret_file_in(catalogue: Catalogue, path: &Path) -> bool {
    is_secret_file(path)
        || catalogue
            .additions
            .is_some_and(|additions| is_added_secret(&additions.secret_names, path))
}

/// Whether one of these patterns fits the file's name, or with a `/` in it the end of its path.
pub fn is_added_secret(patterns: &[String], path: &Path) -> bool {
    patterns.iter().any(|pattern| {
        let pattern = pattern.to_lowercase();
        let lower = lower_case(path);
        ends_like(&pattern, &lower) || ends_like(&pattern, without_backup_ending(&lower))
    })
}

/// Whether this folder exists to hold secrets, as `~/.ssh` does.
pub fn is_secret_folder(path: &Path) -> bool {
    let lower = lower_case(path);
    let lower = lower.trim_end_matches('/');
    names::SECRET_FOLDERS.ends(lower) || names::VAULTS.ends(lower)
}

/// Whether this secret file sets environment variables, as `.env` does.
pub fn is_env_file(path: &Path) -> bool {
    names::ENV_FILES.matches(&name_of(path).to_lowercase())
}

/// Whether this secret file is made of `NAME=value` lines.
pub fn is_settings_file(path: &Path) -> bool {
    let lower = lower_case(path);
    let original = without_backup_ending(&lower);
    if names::NOT_SETTINGS_PATHS.ends(original) {
        return false;
    }
    is_env_file(path) || names::SETTINGS_FILES.matches(&name_of(Path::new(original)))
}

/// Whether this secret file is the private half of a key pair.
pub fn is_private_key_file(path: &Path) -> bool {
    names::PRIVATE_KEY_FILES.matches(&name_of(path).to_lowercase()) || is_directly_in(".ssh", path)
}

fn is_key_file(name: &str, extension: &str) -> bool {
    let is_public = || words_of(name).any(|word| names::PUBLIC_KEY_WORDS.matches(word));
    match extension {
        "key" => !is_public(),
        "pem" => {
            let is_called_key = words_of(name).any(|word| matches_any(&["*key", "priv*"], word));
            let is_certificate = words_of(name).any(|word| names::CERTIFICATE_WORDS.matches(word));
            !is_public() && (is_called_key || !is_certificate)
        }
        _ => false,
    }
}

/// Docker Compose keeps its secrets in a folder `secrets`. Source folders have that name too.
fn is_compose_secret(path: &Path, name: &str, extension: &str) -> bool {
    let secret_words = ["*password", "passwd", "*key", "token", "secret"];
    is_directly_in("secrets", path)
        && matches!(extension, "" | "txt")
        && words_of(name).any(|word| matches_any(&secret_words, word))
}

/// The word `vault` marks an encrypted file, but `.vault-token` is the key to one.
fn is_stand_in(name: &str) -> bool {
    words_of(name).any(|word| names::STAND_IN_WORDS.matches(word)) && !name.starts_with(".vault")
}

fn lies_in_secret_place(path: &str, name: &str) -> bool {
    (is_directly_in(".ssh", Path::new(path)) && !names::PUBLIC_IN_SSH.matches(name))
        || names::SECRET_PATHS.ends(path)
        || lies_in_vault(path)
        || (name == "environ" && Path::new(path).starts_with("/proc"))
        || is_browser_store(path, name)
}

fn is_browser_store(path: &str, name: &str) -> bool {
    let browsers = ["chrom", "brave", "edge", "vivaldi", "opera"];
    matches!(name, "login data" | "cookies" | "web data")
        && browsers.iter().any(|browser| path.contains(browser))
}

fn is_directly_in(folder: &str, path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with(folder))
}

fn lies_in_vault(path: &str) -> bool {
    let starts_in_vault = |ending: &str| {
        names::VAULTS
            .iter()
            .filter_map(|vault| ending.strip_prefix(vault))
            .any(|rest| rest.starts_with('/'))
    };
    let mut endings = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
    starts_in_vault(path) || endings.any(starts_in_vault)
}

/// Whether each component of the pattern fits its counterpart at the end of the path.
fn ends_like(pattern: &str, path: &str) -> bool {
    let mut components = path.rsplit('/');
    pattern.rsplit('/').all(|wanted| {
        components
            .next()
            .is_some_and(|component| wildcard_matches(wanted, component))
    })
}

fn lower_case(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

fn without_backup_ending(path: &str) -> &str {
    BACKUP_ENDINGS
        .iter()
        .find_map(|ending| path.strip_suffix(ending))
        .unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_name_or_place() {
        let paths = ".env a/.ENV.production prod.env /h/.ssh/id_ed25519 /h/.ssh/deploy tls/server.key privkey.pem \
            ca-key.pem /h/.aws/credentials /h/.aws/sso/cache/1.json /etc/shadow /proc/self/environ .vault-token \
            terraform.tfstate.backup secrets/db_password.txt secrets/api_key /h/.config/google-chrome/Default/Cookies /h/.claude/.credentials.json";
        for path in paths.split_whitespace() {
            assert!(is_secret_file(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn templates_public_halves_and_source_are_not() {
        let paths = ".env.example .env.local.sample example.env .env.d.ts src/env.ts credentials.py docs/secrets.md \
            /h/.ssh/id_rsa.pub /h/.ssh/known_hosts /h/.ssh/config fullchain.pem ca.pem public.key server.crt \
            /h/.aws/config /etc/passwd src/cookies .venv/pyvenv.cfg secrets.enc.yaml my.aws/credentials environ \
            secrets/readme.txt internal/secrets/store secrets/token.go";
        for path in paths.split_whitespace() {
            assert!(!is_secret_file(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn an_added_name_matches_a_name_or_the_end_of_a_path_in_any_case() {
        let added = ["*.Acme".to_owned(), "acme/login".to_owned()];
        for path in [
            "prod.acme",
            "/h/PROD.ACME",
            "prod.acme.bak",
            "/h/.config/acme/login",
        ] {
            assert!(is_added_secret(&added, Path::new(path)), "{path}");
        }
        for path in ["login", "notacme/login", "prod.acme/readme", "acme", "/"] {
            assert!(!is_added_secret(&added, Path::new(path)), "{path}");
        }
    }
}
