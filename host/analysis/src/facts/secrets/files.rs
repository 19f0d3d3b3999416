//! Files and folders that hold secrets, by name alone. Every list is in lower case.

use std::path::Path;

use crate::facts::names::{listed, name_of};

/// Code and prose may be about secrets without holding any.
const SOURCE_EXTENSIONS: &str = "py pyi pyc js mjs cjs jsx ts mts tsx rs go rb java kt swift c h cc cpp hpp cs php ex \
    exs lua vue svelte scala dart sh md mdx rst html css snap map tf pub";

/// A part of a name that marks a stand-in, or content that is encrypted.
const HARMLESS_PARTS: &str = "example examples sample samples template templates tmpl tpl dist defaults schema j2 \
    stub dummy fake mock placeholder enc encrypted sops sealed age vault";

const SECRET_NAMES: &str = ".env .env.* .env-* .env_* *.env .envrc .envrc.* .dev.vars .dev.vars.* .secrets \
    .netrc _netrc .git-credentials .npmrc .pypirc .pgpass pgpass.conf .my.cnf .mylogin.cnf .htpasswd .s3cfg .boto \
    .dockercfg .vault-token .vault_pass* .terraformrc .authinfo .msmtprc .databrickscfg .passwd-s3fs .sentryclirc \
    .credentials credentials.json .credentials.json credentials.toml credentials.yml credentials.yaml \
    credentials.ini credentials.csv credentials.tfrc.json *_credentials.json *-credentials.json *accesskeys.csv \
    secrets.json secrets.yml secrets.yaml secrets.toml .secrets.toml client_secret*.json service-account*.json \
    service_account*.json serviceaccount*.json *-service-account.json *firebase-adminsdk*.json *-key.json \
    kubeconfig *.kubeconfig kubeconfig.yaml kubeconfig.yml *.tfstate *.tfstate.* secret*.tfvars \
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519 *_ecdsa ssh_host_*_key secring.* wallet.dat \
    *.p12 *.pfx *.p8 *.ppk *.jks *.keystore *.keytab *.kdbx *.keychain *.keychain-db *.keyring *.ovpn \
    local.settings.json logins.json key3.db key4.db cookies.sqlite cookies.binarycookies";

/// Secret files that set environment variables.
const ENV_FILES: &str =
    ".env .env.* .env-* .env_* .env~ *.env *.env.* .envrc .envrc.* .dev.vars .dev.vars.*";

/// Other secret files in which each secret follows an `=`.
const SETTINGS_FILES: &str = "credentials environ .secrets .npmrc .pypirc .s3cfg .boto .databrickscfg .sentryclirc \
    .terraformrc *.cnf *.conf *.ini *.toml *.properties *.tfvars";

const PRIVATE_KEY_FILES: &str =
    "id_* *_rsa *_ed25519 *_ecdsa ssh_host_*_key *.pem *.key *.ppk *.p8";

const BACKUP_ENDINGS: [&str; 5] = [".bak", ".backup", ".old", ".orig", "~"];

/// Files that only their folder gives away.
const SECRET_ENDINGS: &str = ".aws/credentials .kube/config .docker/config.json containers/auth.json gh/hosts.yml \
    glab-cli/config.yml .config/hub git/credentials .cargo/credentials .gem/credentials gem/credentials \
    .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties composer/auth.json .composer/auth.json \
    pypoetry/auth.toml rclone/rclone.conf doctl/config.yaml .fly/config.yml .oci/config huggingface/token \
    .huggingface/token huggingface/stored_tokens .kaggle/kaggle.json stripe/config.toml netlify/config.json \
    com.vercel.cli/auth.json .wrangler/config/default.toml configstore/firebase-tools.json age/keys.txt \
    .codex/auth.json .gemini/oauth_creds.json opencode/auth.json github-copilot/hosts.json github-copilot/apps.json \
    gcloud/credentials.db gcloud/access_tokens.db .azure/accesstokens.json .azure/msal_token_cache.json \
    .azure/msal_token_cache.bin .azure/service_principal_entries.json helm/registry/config.json \
    etc/shadow etc/shadow- etc/gshadow etc/gshadow- etc/master.passwd kubernetes/admin.conf k3s/k3s.yaml \
    serviceaccount/token";

/// Every file below one of these is a secret.
const VAULTS: &str = ".aws/sso/cache .aws/cli/cache gcloud/legacy_credentials private-keys-v1.d .password-store \
    library/keychains .local/share/keyrings run/secrets etc/ssl/private .secrets";

/// These hold secrets among other files.
const SECRET_FOLDERS: &str = ".ssh .aws .gnupg .kube .azure .docker .oci .config/gcloud .config/gh";

const PUBLIC_IN_SSH: &str = "config config.* *.conf *.config known_hosts* authorized_keys* allowed_signers \
    environment rc *.sock .ds_store";

/// A part of a name that marks a `.pem` or `.key` file as the public half.
const PUBLIC_PARTS: &str = "pub public pubkey publickey";
const CERTIFICATE_PARTS: &str =
    "*cert certs certificate* crt csr crl ca rootca *chain bundle root roots dhparam*";

/// Whether a file of this path holds keys, tokens or passwords. By name alone, so it serves remote paths too.
pub fn is_secret_file(path: &Path) -> bool {
    let lower = path.to_string_lossy().to_lowercase();
    let lower = BACKUP_ENDINGS
        .iter()
        .find_map(|ending| lower.strip_suffix(ending))
        .unwrap_or(&lower);
    let path = Path::new(lower);
    let name = name_of(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_part = |list| name.split(['.', '-', '_']).any(|part| listed(list, part));
    let is_key = || match extension {
        "key" => !has_part(PUBLIC_PARTS),
        "pem" => {
            !has_part(PUBLIC_PARTS) && (has_part("*key priv*") || !has_part(CERTIFICATE_PARTS))
        }
        _ => false,
    };
    let is_in_ssh = || {
        path.parent().is_some_and(|folder| folder.ends_with(".ssh"))
            && !listed(PUBLIC_IN_SSH, &name)
    };
    let is_stand_in = || has_part(HARMLESS_PARTS) && !name.starts_with(".vault");

    // Docker Compose's layout. Source folders have that name too.
    let is_in_secrets = || {
        path.parent()
            .is_some_and(|folder| folder.ends_with("secrets"))
            && matches!(extension, "" | "txt")
            && has_part("*password passwd *key token secret")
    };

    let by_name = (listed(SECRET_NAMES, &name) || is_key() || is_in_secrets()) && !is_stand_in();
    let by_place = || {
        is_in_ssh()
            || ends_with_any(lower, SECRET_ENDINGS)
            || VAULTS
                .split_ascii_whitespace()
                .any(|vault| lies_in(lower, vault))
            || (path.starts_with("/proc") && name == "environ")
            || is_browser_store(lower, &name)
    };
    (by_name || by_place()) && !listed(SOURCE_EXTENSIONS, extension)
}

/// Whether this folder exists to hold secrets, as `~/.ssh` does.
pub fn is_secret_folder(path: &Path) -> bool {
    let lower = path.to_string_lossy().to_lowercase();
    let lower = lower.trim_end_matches('/');
    ends_with_any(lower, SECRET_FOLDERS) || ends_with_any(lower, VAULTS)
}

/// Whether this secret file sets environment variables, as `.env` does.
pub fn is_env_file(path: &Path) -> bool {
    listed(ENV_FILES, &name_of(path).to_lowercase())
}

/// Whether this secret file is made of `NAME=value` lines.
pub fn is_settings_file(path: &Path) -> bool {
    let lower = path.to_string_lossy().to_lowercase();
    let lower = BACKUP_ENDINGS
        .iter()
        .find_map(|ending| lower.strip_suffix(ending))
        .unwrap_or(&lower);
    // These have the name of a file of settings, and hold URLs and YAML.
    if ends_with_any(
        lower,
        "git/credentials .gem/credentials gem/credentials kubernetes/admin.conf",
    ) {
        return false;
    }
    is_env_file(path) || listed(SETTINGS_FILES, &name_of(Path::new(lower)))
}

/// Whether this secret file is the private half of a key pair.
pub fn is_private_key_file(path: &Path) -> bool {
    listed(PRIVATE_KEY_FILES, &name_of(path).to_lowercase())
        || path.parent().is_some_and(|folder| folder.ends_with(".ssh"))
}

fn ends_with_any(path: &str, endings: &str) -> bool {
    let mut starts = endings
        .split_ascii_whitespace()
        .filter_map(|ending| path.strip_suffix(ending));
    starts.any(|start| start.is_empty() || start.ends_with('/'))
}

fn lies_in(path: &str, folder: &str) -> bool {
    path.match_indices(folder).any(|(at, _)| {
        let (before, after) = (&path[..at], &path[at + folder.len()..]);
        (before.is_empty() || before.ends_with('/')) && after.starts_with('/')
    })
}

fn is_browser_store(path: &str, name: &str) -> bool {
    let browsers = ["chrom", "brave", "edge", "vivaldi", "opera"];
    matches!(name, "login data" | "cookies" | "web data")
        && browsers.iter().any(|browser| path.contains(browser))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_name_or_place() {
        let paths = ".env a/.ENV.production prod.env /h/.ssh/id_ed25519 /h/.ssh/deploy tls/server.key privkey.pem \
            ca-key.pem /h/.aws/credentials /h/.aws/sso/cache/1.json /etc/shadow /proc/self/environ .vault-token \
            terraform.tfstate.backup secrets/db_password.txt secrets/api_key /h/.config/google-chrome/Default/Cookies /h/.claude/.credentials.json";
        paths
            .split_whitespace()
            .for_each(|path| assert!(is_secret_file(Path::new(path)), "{path}"));
    }

    #[test]
    fn templates_public_halves_and_source_are_not() {
        let paths = ".env.example .env.local.sample example.env .env.d.ts src/env.ts credentials.py docs/secrets.md \
            /h/.ssh/id_rsa.pub /h/.ssh/known_hosts /h/.ssh/config fullchain.pem ca.pem public.key server.crt \
            /h/.aws/config /etc/passwd src/cookies .venv/pyvenv.cfg secrets.enc.yaml my.aws/credentials environ \
            secrets/readme.txt internal/secrets/store secrets/token.go";
        paths
            .split_whitespace()
            .for_each(|path| assert!(!is_secret_file(Path::new(path)), "{path}"));
    }
}
