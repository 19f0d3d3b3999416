//! The login that `docker login` or `oras login` stored for a registry.

use std::path::PathBuf;

use anyhow::{Context, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use guard_base::system::text::printable;
use guard_base::system::{Machine, store};
use oci_client::secrets::RegistryAuth;

use crate::signature::typed_text;

const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// The user name with which Azure's registry takes an identity token for a password.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

pub fn config_file(machine: &Machine) -> PathBuf {
    match machine.var("DOCKER_CONFIG") {
        Some(folder) => PathBuf::from(folder).join("config.json"),
        None => machine.home.join(".docker/config.json"),
    }
}

/// Reads the file, and runs the credential helper that it names. An error quotes neither.
pub fn find(registry: &str, machine: &Machine) -> anyhow::Result<RegistryAuth> {
    let path = config_file(machine);
    let file = path.display();
    let json =
        store::open_regular(&path).and_then(|file| store::read_at_most(file, MAX_CONFIG_BYTES));
    let json = store::if_present(json).with_context(|| format!("cannot read {file}"))?;
    let Some(json) = json.filter(|json| !json.is_empty()) else {
        return Ok(RegistryAuth::Anonymous);
    };
    let server = match registry {
        "docker.io" | "index.docker.io" | "registry-1.docker.io" => "https://index.docker.io/v1/",
        other => other,
    };

    match docker_credential::get_credential_from_reader(typed_text(&json).as_bytes(), server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(RegistryAuth::Basic(user, password))
        }
        Ok(DockerCredential::IdentityToken(token)) => {
            Ok(RegistryAuth::Basic(TOKEN_USER.to_owned(), token))
        }
        Err(CredentialRetrievalError::NoCredentialConfigured) => Ok(RegistryAuth::Anonymous),
        Err(CredentialRetrievalError::HelperFailure { helper, stdout, .. }) => {
            if stdout.contains("credentials not found") {
                return Ok(RegistryAuth::Anonymous);
            }
            bail!(
                "{} failed; check that it is unlocked",
                printable(&helper, 80)
            )
        }
        Err(CredentialRetrievalError::HelperCommunicationError) => {
            bail!("the credential helper that {file} names cannot be run; put it on the PATH")
        }
        Err(CredentialRetrievalError::MalformedHelperResponse) => {
            bail!("the credential helper that {file} names gave no user and password")
        }
        Err(_) => bail!("{file} is damaged; mend it, or remove it and log in again"),
    }
}
