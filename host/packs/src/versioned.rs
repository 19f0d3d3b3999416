//! JSON that carries the number of its format.

use anyhow::ensure;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
#[error("it has format {0}, which this guard cannot read; upgrade guard")]
pub struct UnknownFormat(u32);

#[derive(Deserialize)]
struct Header {
    format: u32,
}

/// The number is read first, since a later format may not fit `T` at all.
pub fn parse<T: DeserializeOwned>(json: &[u8], known: u32) -> anyhow::Result<T> {
    // guard and the SDK write the number first, which spares a call a second pass over the text.
    if !json.starts_with(format!("{{\"format\":{known},").as_bytes()) {
        let Header { format } = serde_json::from_slice(json)?;
        ensure!(format == known, UnknownFormat(format));
    }
    Ok(serde_json::from_slice(json)?)
}
