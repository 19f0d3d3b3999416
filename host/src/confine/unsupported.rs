//! Systems without Landlock, on which a request for the sandbox is refused.

use super::Confinement;

pub fn ensure_available() -> anyhow::Result<()> {
    anyhow::bail!(
        "the sandbox needs Landlock, which only Linux has; use a Linux machine, or do without the sandbox"
    )
}

impl Confinement {
    pub fn enter(&self) -> anyhow::Result<()> {
        ensure_available()
    }
}
