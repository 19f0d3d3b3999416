//! Where a machine gets its bundle.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::facts::secrets::redact;
use crate::packs::bundle::{MAX_BYTES, MEDIA_TYPE, signing};
use crate::packs::signature::Rejection;
use crate::packs::{self, SignedFile, registry};
use crate::system::Machine;
use crate::system::text::printable;

/// An `oci://` or `https://` address, or an absolute path.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Source(String);

impl Source {
    pub fn fetch(&self, timeout: Duration, machine: &Machine) -> anyhow::Result<SignedFile> {
        let Ok(url) = Url::parse(&self.0) else {
            return signing::read(Path::new(&self.0));
        };
        packs::fetch(&url, MEDIA_TYPE, MAX_BYTES, timeout, machine).map_err(|error| {
            match error.downcast_ref::<Rejection>() {
                // Those words speak of packs.
                Some(Rejection::Unsigned) => anyhow!(signing::UNSIGNED),
                _ => error,
            }
        })
    }

    pub fn has_password(&self) -> bool {
        Url::parse(&self.0).is_ok_and(|url| url.password().is_some())
    }
}

impl FromStr for Source {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        if text.starts_with("oci:") {
            // Refuses a login in the address, which must not reach a message.
            text.parse::<registry::Address>()?;
        } else if !text.contains("://") {
            // A timer runs in another folder.
            let path: PathBuf = std::path::absolute(text)?;
            return Ok(Self(path.to_string_lossy().into_owned()));
        }
        let url = Url::parse(text);
        ensure!(
            url.is_ok_and(|url| [registry::SCHEME, "https"].contains(&url.scheme())),
            "a bundle comes from oci://HOST/NAME:TAG, an https:// URL or a file"
        );
        Ok(Self(text.trim().to_owned()))
    }
}

/// Without any password or token in it.
impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable(&redact(&self.0), 500))
    }
}
