//! Stored JSON that carries the number of its format, under the key `version` or `format`.

use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _};

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it has format {0}, which a newer guard wrote; upgrade guard")]
    UnknownFormat(u64),
    #[error(transparent)]
    Damaged(#[from] serde_json::Error),
}

#[derive(Deserialize)]
struct Header {
    format: Option<u64>,
    /// A pack's manifest uses this key for the pack's own version.
    #[serde(default)]
    version: serde_json::Value,
}

/// Reads any format from 1 to `newest`. The number is checked first, since a later format may not fit at all.
pub fn parse<Stored: DeserializeOwned>(json: &[u8], newest: u32) -> Result<Stored, Unreadable> {
    // guard and the SDK write the number first, which spares most calls a second pass over the text.
    if !json.starts_with(br#"{"format":1,"#) {
        let header: Header = serde_json::from_slice(json)?;
        let format = header.format.or(header.version.as_u64());
        let format = format
            .ok_or_else(|| serde_json::Error::custom("it does not say which format it has"))?;
        if !(1..=u64::from(newest)).contains(&format) {
            return Err(Unreadable::UnknownFormat(format));
        }
    }
    Ok(serde_json::from_slice(json)?)
}
