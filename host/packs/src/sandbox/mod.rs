//! Runs packs in wasmtime, with no imports but guard's own and a bound on everything.

mod host;
mod limits;

use std::rc::Rc;

use anyhow::{Context, anyhow, ensure};
use guard_base::system::text::printable;
use wasmtime::component::{Component, HasSelf, Linker, Resource};
use wasmtime::{Engine, Store, Trap};

pub use self::host::{DebugLine, Report};
use self::host::{Pack, PackPre, Session};
use super::Subject;
use super::selectors::Check;

/// The version of `wit/rules.wit`.
const CONTRACT: semver::Version = semver::Version::new(1, 0, 0);

pub struct Sandbox {
    linker: Linker<Session>,
}

/// A compiled pack whose imports and exports fit the contract.
#[derive(Clone)]
pub struct Loaded(PackPre<Session>);

impl Sandbox {
    pub fn new() -> anyhow::Result<Self> {
        let engine = Engine::new(&limits::engine_config()).map_err(explain)?;
        let mut linker = Linker::new(&engine);
        Pack::add_to_linker::<_, HasSelf<_>>(&mut linker, |session| session).map_err(explain)?;
        Ok(Self { linker })
    }

    pub fn compile(&self, wasm: &[u8]) -> anyhow::Result<Loaded> {
        let component = Component::from_binary(self.engine(), wasm)
            .map_err(explain)
            .context("it does not compile")?;
        for (import, _) in component.component_type().imports(self.engine()) {
            check_import(import)?;
        }
        self.link(&component)
    }

    pub(super) fn link(&self, component: &Component) -> anyhow::Result<Loaded> {
        let linked = self
            .linker
            .instantiate_pre(component)
            .and_then(PackPre::new)
            .map_err(explain);
        linked.map(Loaded).with_context(|| {
            format!("it does not fit guard:rules@{CONTRACT}; it may need a newer guard")
        })
    }

    pub(super) fn engine(&self) -> &Engine {
        self.linker.engine()
    }
}

impl Loaded {
    pub(super) fn component(&self) -> &Component {
        self.0.instance_pre().component()
    }

    /// Runs the checks in one fresh instance. `debug_lines` gets the pack's debug output, even if it then traps.
    pub(super) fn run(
        &self,
        subject: &Rc<Subject>,
        settings: Option<&toml::Table>,
        checks: &[Check],
        debug_lines: Option<&mut Vec<DebugLine>>,
    ) -> anyhow::Result<Vec<Report>> {
        let budget = limits::Budget::new(&subject.analysis, checks);
        let mut session = Session::new(Rc::clone(subject), settings.cloned(), budget.fuel);
        session.limits = budget.store;
        session.debug_lines = debug_lines.is_some().then(Vec::new);
        let mut store = Store::new(self.0.engine(), session);
        store.limiter(|session| &mut session.limits);
        store.set_hostcall_fuel(limits::MAX_HOST_CALL_BYTES);
        store.set_max_component_handles(budget.handles);
        store.set_fuel(budget.fuel).map_err(explain)?;

        let outcome = self.call_checks(&mut store, checks);
        let session = store.into_data();
        if let Some(lines) = debug_lines {
            *lines = session.debug_lines.unwrap_or_default();
        }
        outcome?;
        Ok(session.reports)
    }

    fn call_checks(&self, store: &mut Store<Session>, checks: &[Check]) -> anyhow::Result<()> {
        let instance = self.0.instantiate(&mut *store).map_err(explain)?;
        for (position, check) in checks.iter().enumerate() {
            store.data_mut().begin(position);
            let call = Resource::new_borrow(0);
            let command = Resource::new_borrow(check.command.try_into()?);
            let outcome =
                instance
                    .guard_rules_rules()
                    .call_check(&mut *store, call, check.rule, command);
            outcome
                .map_err(explain)
                .with_context(|| format!("rule {}", check.rule))?;
        }
        Ok(())
    }
}

/// The linker would refuse these too, but could not say why.
fn check_import(import: &str) -> anyhow::Result<()> {
    let version = import
        .strip_prefix("guard:rules/host@")
        .and_then(|version| semver::Version::parse(version).ok());
    let version = version.with_context(|| {
        format!(
            "it imports {}, and a pack can import only guard:rules/host",
            printable(import, 80)
        )
    })?;
    ensure!(
        version.major == CONTRACT.major,
        "it was built for guard:rules@{version}, and this guard has {CONTRACT}"
    );
    Ok(())
}

/// wasmtime's error in a user's words.
pub(super) fn explain(error: wasmtime::Error) -> anyhow::Error {
    match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => anyhow!("it ran out of fuel, so it may be stuck in a loop"),
        Some(Trap::UnreachableCodeReached) => anyhow!("it trapped, as a panic does"),
        _ => anyhow!("{}", printable(&format!("{error:#}"), 300)),
    }
}
