//! Landlock.

use anyhow::{Context, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use super::{Confinement, secrets};

/// Before this version, a confined process could still empty any file.
const OLDEST: ABI = ABI::V3;

pub fn ensure_available() -> anyhow::Result<()> {
    ruleset().map(drop)
}

fn ruleset() -> anyhow::Result<RulesetCreated> {
    let create = || -> Result<_, RulesetError> {
        let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let files = required.handle_access(AccessFs::from_all(OLDEST))?;
        // Newer kernels also keep the job from signalling its runner, or anything else outside.
        files
            .set_compatibility(CompatLevel::BestEffort)
            .scope(Scope::Signal)?
            .create()
    };
    create().ok().context(
        "the sandbox needs Landlock ABI 3 or later (Linux 6.2), and this kernel or container does not offer it; \
         enable Landlock, or do without the sandbox",
    )
}

impl Confinement {
    /// Confines the calling thread, and all that it starts, for good.
    pub fn enter(&self) -> anyhow::Result<()> {
        let read = AccessFs::from_read(OLDEST);
        // A device node of the job's own making would be a way to the disk.
        let write = AccessFs::from_all(OLDEST) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
        let status = ruleset()?
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(secrets::all_but(&self.secret), read))?
            .add_rules(path_beneath_rules(&self.readable, read))?
            .add_rules(path_beneath_rules(
                &self.appendable,
                AccessFs::ReadFile | AccessFs::WriteFile,
            ))?
            .add_rules(path_beneath_rules(&self.writable, write))?
            .restrict_self()
            .context("the kernel refused the sandbox")?;
        ensure!(
            status.ruleset != RulesetStatus::NotEnforced && status.no_new_privs,
            "the kernel ignored the sandbox"
        );
        Ok(())
    }
}
