//! The config of a Wasm artifact, as the CNCF's layout has it.

use oci_client::client::Config;
use serde_json::json;
use wasmparser::{Parser, Payload};

const MEDIA_TYPE: &str = "application/vnd.wasm.config.v0+json";

/// Clients demand a date. A fixed one gives a pack the same digest at every push.
const CREATED: &str = "1970-01-01T00:00:00Z";

pub fn of(component: &[u8]) -> anyhow::Result<Config> {
    let mut imports = Vec::new();
    let mut exports = Vec::new();
    // The modules and components inside it have imports and exports of their own.
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    let config = json!({
        "created": CREATED,
        "architecture": "wasm",
        // The layout's word for any component, also one that uses no WASI.
        "os": "wasip2",
        "layerDigests": [super::digest_of(component)],
        "component": {"imports": imports, "exports": exports},
    });
    Ok(Config::new(config.to_string(), MEDIA_TYPE.to_owned(), None))
}
