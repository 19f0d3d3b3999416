//! The packs that are compiled into guard, as `.ci/packs` left them in `rulepacks/bundled`.

use guard_base::model::Loss;

pub struct Bundled {
    pub name: &'static str,
    pub wasm: &'static [u8],
    pub signature: &'static [u8],
    /// The signer's public key.
    pub key: &'static str,
    /// The digest and selectors are recorded ahead, so that a call hashes and parses nothing.
    /// Filling the cache checks both against the pack.
    pub sha256: &'static str,
    pub selectors: &'static str,
}

#[allow(unused_macros, reason = "there are no packs before their first build")]
macro_rules! embed {
    ($name:literal) => {
        Bundled {
            name: $name,
            wasm: include_bytes!(embed!($name, ".wasm")),
            signature: include_bytes!(embed!($name, ".wasm.sig")),
            key: include_str!(embed!($name, ".pub")),
            sha256: include_str!(embed!($name, ".sha256")).trim_ascii_end(),
            selectors: include_str!(embed!($name, ".selectors")),
        }
    };
    ($name:literal, $ending:literal) => {
        concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../rulepacks/bundled/",
            $name,
            $ending
        )
    };
}

pub static BUNDLED: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The names of the bundled packs, in order.
pub fn bundled_names() -> impl Iterator<Item = &'static str> {
    BUNDLED.iter().map(|pack| pack.name)
}

/// For a loss that is graver than work, the bundled pack or rule that is there to ask about it.
pub fn rules_for_grave(loss: Loss) -> Option<&'static str> {
    match loss {
        Loss::Secret => Some("credentials"),
        Loss::History => Some("git/delete-history"),
        _ => None,
    }
}

/// Whether findings that come from no pack start with this name.
pub fn is_reserved_for_guard(name: &str) -> bool {
    ["floor", "guard", "config", "policy", "budget"].contains(&name)
}

/// Whether no installed pack may take this name.
pub fn is_reserved(name: &str) -> bool {
    is_reserved_for_guard(name) || bundled_names().any(|bundled| bundled == name)
}
