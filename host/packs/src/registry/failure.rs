//! What went wrong with a registry, in guard's own words.
//!
//! The client's messages quote URLs and the server's answers, and either may hold a password or a token.

use std::error::Error;

use anyhow::anyhow;
use guard_base::system::text::printable;
use oci_client::errors::{OciDistributionError, OciErrorCode};

use super::connection::NO_SERVER;

pub const ALTERED: &str = "altered: what the registry sent does not match its digest";

/// `login_advice` is what to say if the registry refuses access.
pub fn explain(error: anyhow::Error, login_advice: &str) -> anyhow::Error {
    let error = match error.downcast::<OciDistributionError>() {
        Ok(error) => error,
        Err(our_own) => return our_own,
    };
    match (status(&error), &error) {
        (Some(401 | 403), _) => anyhow!("the registry refused access: {login_advice}"),
        (Some(404), _) => anyhow!("the registry has no such name, tag or digest"),
        (Some(429), _) => anyhow!("the registry has had too many requests; try again later"),
        (Some(code), _) => anyhow!("the registry answered with HTTP status {code}; see its log"),
        (_, OciDistributionError::DigestError(_) | OciDistributionError::IoError(_)) => {
            anyhow!(ALTERED)
        }
        (_, OciDistributionError::RequestError(cause)) if cause.is_builder() => anyhow!(
            "cannot prepare a request: {}; check the proxy and SSL_CERT_FILE",
            root_cause(cause)
        ),
        (_, OciDistributionError::RequestError(cause)) => {
            // Only the debug form tells these two from other failed connections.
            let details = format!("{cause:?}");
            if details.contains("InvalidContentType") {
                return anyhow!(
                    "the registry does not speak HTTPS, which any but one on loopback must"
                );
            }
            if details.contains(NO_SERVER) {
                return anyhow!(
                    "the registry points to a plain HTTP URL, and guard uses HTTPS only"
                );
            }
            anyhow!("cannot reach the registry: {}", root_cause(cause))
        }
        _ => anyhow!("the server does not answer as an OCI registry does; check the address"),
    }
}

/// The HTTP status that a refusal stands for.
fn status(error: &OciDistributionError) -> Option<u16> {
    match error {
        OciDistributionError::ServerError { code, .. } => Some(*code),
        OciDistributionError::UnauthorizedError { .. }
        | OciDistributionError::AuthenticationFailure(_) => Some(401),
        OciDistributionError::RegistryError { envelope, .. } => {
            Some(match envelope.errors.first()?.code {
                OciErrorCode::Unauthorized | OciErrorCode::Denied => 403,
                OciErrorCode::NameUnknown
                | OciErrorCode::ManifestUnknown
                | OciErrorCode::BlobUnknown
                | OciErrorCode::NotFound => 404,
                OciErrorCode::Toomanyrequests => 429,
                _ => return None,
            })
        }
        _ => None,
    }
}

fn root_cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    printable(&error.to_string(), 200)
}
