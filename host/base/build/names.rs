//! Compiles the secret and disposable names.

pub fn compile() -> anyhow::Result<String> {
    Ok(String::new())
}
