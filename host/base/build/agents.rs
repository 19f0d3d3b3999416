//! Compiles the agents.

pub fn compile() -> anyhow::Result<String> {
    Ok(String::new())
}
