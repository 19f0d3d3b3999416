//! What a sandbox may not read.

use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use crate::system::{Machine, paths};

const IN_HOME: &str = ".ssh .aws .gnupg .kube .azure .oci .docker/config.json .password-store .secrets .netrc \
    .git-credentials .npmrc .pypirc .pgpass .my.cnf .mylogin.cnf .s3cfg .boto .vault-token .terraformrc \
    .terraform.d/credentials.tfrc.json .databrickscfg .cargo/credentials .cargo/credentials.toml .gem/credentials \
    .m2/settings-security.xml .composer/auth.json .fly .kaggle .huggingface .cache/huggingface/token \
    .cache/huggingface/stored_tokens .wrangler/config .mozilla .thunderbird .pki .local/share/keyrings \
    .local/share/kwalletd .local/share/opencode/auth.json .local/share/com.vercel.cli .claude/.credentials.json \
    .codex/auth.json .gemini/oauth_creds.json";

const IN_CONFIG: &str = "gcloud gh glab-cli hub git/credentials containers/auth.json composer/auth.json \
    pypoetry/auth.toml rclone doctl stripe netlify configstore sops age op github-copilot helm/registry \
    google-chrome chromium BraveSoftware microsoft-edge vivaldi";

const IN_SYSTEM: &str = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/kubernetes \
    /etc/rancher /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key /run/secrets";

/// ssh cannot reach a host through the user's key agent without these.
const PUBLIC: [&str; 2] = [".ssh/known_hosts", ".ssh/config"];

/// The real paths of the secrets that this user could read, and of `~/.ssh` in case it appears later.
pub(super) fn present(machine: &Machine) -> Vec<PathBuf> {
    let below = |folder: &Path, names: &str| {
        names
            .split_whitespace()
            .map(|name| folder.join(name))
            .collect::<Vec<_>>()
    };
    let homes = [machine.home.clone()]
        .into_iter()
        .chain(Machine::passwd_home());
    let mut secrets = below(Path::new("/"), IN_SYSTEM);
    secrets.extend(homes.flat_map(|home| {
        [
            below(&home, IN_HOME),
            below(&home.join(".config"), IN_CONFIG),
        ]
        .concat()
    }));
    secrets.extend(below(&machine.folders.config.with_file_name(""), IN_CONFIG));
    secrets.retain(|secret| access(secret, AccessFlags::R_OK).is_ok());
    secrets.push(machine.home.join(".ssh"));
    secrets.iter().map(|secret| paths::real(secret)).collect()
}

pub(super) fn public_parts(machine: &Machine) -> [PathBuf; 2] {
    PUBLIC.map(|name| machine.home.join(name))
}

/// Files and folders that together are the whole file system but the secrets: the neighbours of each
/// step on the way to one. A link is left out, since it is judged by where it leads.
#[cfg(target_os = "linux")]
pub(super) fn all_but(secrets: &[PathBuf]) -> Vec<PathBuf> {
    use std::collections::BTreeSet;

    use crate::facts::secrets::{is_secret_file, is_secret_folder};

    let on_the_way: BTreeSet<_> = secrets
        .iter()
        .flat_map(|secret| secret.ancestors().skip(1))
        .collect();
    let is_open = |entry: &std::fs::DirEntry| {
        let path = entry.path();
        let is_secret = secrets.iter().any(|secret| path.starts_with(secret));
        let looks_secret = entry.file_type().map_or(true, |kind| match kind.is_dir() {
            true => is_secret_folder(&path),
            false => kind.is_symlink() || is_secret_file(&path),
        });
        !(is_secret || looks_secret || on_the_way.contains(path.as_path()))
    };
    on_the_way
        .iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten()
        .filter(is_open)
        .map(|it| it.path())
        .collect()
}
