//! Loads packs and puts calls to them. The two steps are apart so that each can be timed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, ensure};
use guard_analysis::facts::git::Location;
use guard_base::model::Finding;
use guard_base::system::Machine;

use super::cache::Cache;
use super::sandbox::DebugLine;
use super::selectors::{self, Check};
use super::{Loaded, Manifest, Options, Pack, Sandbox, Subject, kept, wording};

pub struct Runner {
    /// Made when the first pack is needed, which for most calls is never.
    sandbox: OnceCell<Sandbox>,
    cache: Option<PathBuf>,
}

impl Runner {
    pub fn new(machine: &Machine) -> Self {
        Self {
            sandbox: OnceCell::new(),
            cache: Some(machine.folders.cache.clone()),
        }
    }

    /// A repository could ship native code and point the cache at it, so a cache inside one is not used.
    pub fn for_project(machine: &Machine, project: &Path) -> Self {
        let is_shipped = machine.folders.cache.starts_with(project)
            && !machine.home.starts_with(project)
            && Location::is_root(project);
        let mut runner = Self::new(machine);
        if is_shipped {
            runner.cache = None;
        }
        runner
    }

    pub fn sandbox(&self) -> anyhow::Result<&Sandbox> {
        if let Some(sandbox) = self.sandbox.get() {
            return Ok(sandbox);
        }
        let sandbox = Sandbox::new()?;
        Ok(self.sandbox.get_or_init(|| sandbox))
    }

    /// The pack's code from the cache, or else verified, compiled and cached.
    pub fn load(&self, pack: &Pack) -> anyhow::Result<Loaded> {
        if let Some(loaded) = kept::find(pack) {
            return Ok(loaded);
        }
        let wasm = || Ok(pack.verify()?.files.wasm);
        match &self.cache {
            Some(folder) => Cache::new(self.sandbox()?, folder).load(pack.sha256(), wasm),
            None => self.sandbox()?.compile(&wasm()?),
        }
    }

    /// Fails, with the cause, if calls would have to compile one of these packs every time.
    pub fn ensure_cached(&self, packs: &[Pack]) -> anyhow::Result<()> {
        let folder = self
            .cache
            .as_ref()
            .context("it lies inside this project's repository, where it is not used")?;
        let cache = Cache::new(self.sandbox()?, folder);
        for pack in packs {
            // A pack that does not load is a fault of its own, and not the cache's.
            if !cache.holds(pack.sha256())
                && let Ok(loaded) = self.load(pack)
            {
                cache
                    .write(pack.sha256(), &loaded)
                    .context("it cannot be written")?;
                ensure!(
                    cache.holds(pack.sha256()),
                    "what is written there cannot be loaded, as on a noexec mount"
                );
            }
        }
        Ok(())
    }
}

impl Loaded {
    /// Puts one call to a pack that is already loaded.
    pub fn call(
        &self,
        pack: &Pack,
        subject: &Rc<Subject>,
        options: &Options,
    ) -> anyhow::Result<Vec<Finding>> {
        let checks = selectors::pick(pack.name(), pack.selectors(), subject, options);
        let settings = options.settings.get(pack.name());
        self.findings(subject, settings, &checks, None, || pack.manifest())
    }

    /// The manifest is read only when there is something to say.
    pub(super) fn findings(
        &self,
        subject: &Rc<Subject>,
        settings: Option<&toml::Table>,
        checks: &[Check],
        debug_lines: Option<&mut Vec<DebugLine>>,
        manifest: impl FnOnce() -> anyhow::Result<Manifest>,
    ) -> anyhow::Result<Vec<Finding>> {
        match self.run(subject, settings, checks, debug_lines)?.as_slice() {
            [] => Ok(Vec::new()),
            reports => wording::findings(&manifest()?, subject, checks, reports),
        }
    }
}
