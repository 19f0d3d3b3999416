//! Where a command is aimed: the cluster, account, stack or database that it would act on.
//!
//! Each kind of target is found as its tool would find it, and then judged by its names.

mod address;
mod application;
mod cloud;
mod cluster;
mod connection;
mod container;
mod database;
mod environment;
mod files;
mod hosting;
mod naming;
pub mod notes;
mod setting;
mod stack;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

pub use environment::depends_on;
pub use files::{read_text, variables_in};
use guard_base::catalogue::names;
use guard_base::model::{Aim, Analysis, Command, Fact, Mark};
use guard_base::system::text::printable;
use naming::{Naming, Target};
use setting::{Landmarks, Setting};

use super::Facts;
use super::secrets::redact;

const LONGEST_NAME: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Cluster,
    Cloud,
    Stack,
    Database,
    Environment,
}

impl Kind {
    fn named(name: &str) -> Option<Self> {
        match name {
            "cluster" => Some(Self::Cluster),
            "cloud" => Some(Self::Cloud),
            "stack" => Some(Self::Stack),
            "database" => Some(Self::Database),
            "environment" => Some(Self::Environment),
            _ => None,
        }
    }

    /// The kind of target that the command's program acts on.
    fn of(command: &Command) -> Option<Self> {
        let program = command.main_name();
        if names::CLUSTER_TOOLS.matches(program) {
            Some(Self::Cluster)
        } else if names::CLOUD_TOOLS.matches(program) {
            Some(Self::Cloud)
        } else if names::STACK_TOOLS.matches(program) {
            Some(Self::Stack)
        } else if database::is_used_by(command) {
            Some(Self::Database)
        } else if command.marks.has(Mark::Remote) {
            // Any other program is as precious as the machine that it runs on.
            Some(Self::Environment)
        } else {
            None
        }
    }
}

/// Whether a fact's key or a selector may name this kind of target. The empty name is the program's own kind.
pub fn is_kind(name: &str) -> bool {
    name.is_empty() || Kind::named(name).is_some()
}

/// What the config says of targets, and what has been looked up for one call.
#[derive(Default)]
pub(super) struct Aims {
    naming: Naming,
    /// By the position of the command.
    targets: RefCell<HashMap<(usize, Kind), Option<Target>>>,
    texts: RefCell<HashMap<PathBuf, Option<Rc<str>>>>,
    kubeconfigs: cluster::Kubeconfigs,
    landmarks: OnceCell<Landmarks>,
}

impl Facts {
    /// Counts targets of these names as production, or as disposable. A name may use `*`.
    /// The disposable ones lift questions, so they must come from trusted config.
    #[must_use]
    pub fn with_targets(mut self, production: Vec<String>, disposable: Vec<String>) -> Self {
        self.aims.naming = Naming {
            production,
            disposable,
        };
        self
    }

    /// How precious the command's target of this kind is. An empty kind is the one that its program acts on.
    pub fn aim(&self, analysis: &Analysis, command: &Command, kind: &str) -> Aim {
        self.aimed_at(analysis, command, kind)
            .map_or(Aim::Unknown, |target| target.aim)
    }

    /// That target in words, such as "the cluster prod-eu".
    pub fn aim_name(&self, analysis: &Analysis, command: &Command, kind: &str) -> Option<String> {
        let target = self.aimed_at(analysis, command, kind)?;
        Some(printable(&redact(&target.name), LONGEST_NAME))
    }

    /// How precious a database of this name would be on this machine.
    pub(super) fn aim_of_database(&self, name: &str) -> Aim {
        let address = address::Address::new("", name);
        address.target(&self.aims.naming).aim
    }

    fn aimed_at(&self, analysis: &Analysis, command: &Command, kind: &str) -> Option<Target> {
        let kind = match kind {
            "" => Kind::of(command)?,
            name => Kind::named(name)?,
        };
        let position = analysis.commands.element_offset(command)?;
        Setting::new(self, analysis, position).target(kind)
    }
}

impl Setting<'_> {
    fn target(&self, kind: Kind) -> Option<Target> {
        let key = (self.position, kind);
        if let Some(known) = self.facts.aims.targets.borrow().get(&key) {
            return known.clone();
        }
        let own = match kind {
            _ if self.program() == "tool:mcp" => self.mcp_target(),
            Kind::Cluster => self.cluster(),
            Kind::Cloud => self.cloud(),
            Kind::Stack => self.stack(),
            Kind::Database => self.database(),
            Kind::Environment => self.environment(),
        };
        let target = self.with_its_machine(own);
        let mut targets = self.facts.aims.targets.borrow_mut();
        targets.insert(key, target.clone());
        target
    }

    /// What runs in a pod or on a server is as precious as that place, and there "local" means something else.
    fn with_its_machine(&self, own: Option<Target>) -> Option<Target> {
        if !self.command.marks.has(Mark::Remote) {
            return own;
        }
        let Some(launcher) = self.launcher() else {
            return own;
        };
        let machine = match launcher.program() {
            "kubectl" => launcher.target(Kind::Cluster),
            _ => launcher.machine_named(self.command),
        };
        let is_here = launcher.program().starts_with("docker")
            || machine.as_ref().is_some_and(|it| it.aim == Aim::Disposable);
        match (own, machine) {
            (Some(own), _) if own.is_production() => Some(own),
            (_, Some(machine)) if machine.is_production() => Some(machine),
            // An application in a local cluster may still be set up for a database elsewhere.
            (_, Some(machine)) if machine.aim == Aim::Disposable && self.is_local_client() => {
                Some(machine)
            }
            (Some(own), _) if !is_here => Some(own.doubted()),
            (own, _) => own,
        }
    }

    /// The host, container or app that this command runs another in, if that is production.
    fn machine_named(&self, inner: &Command) -> Option<Target> {
        let is_inner = |word: &&str| word.split([' ', '/']).any(|part| part == inner.program);
        // A new container is no machine of production's, whatever its image is called.
        if self.program() == "docker" && self.args().is("run") {
            return self.cloud();
        }
        for word in self.words().take_while(|word| !is_inner(word)) {
            // A user's name says nothing of the host, and a setting may hold a secret.
            let name = word.rsplit('@').next().unwrap_or(word);
            let name = name.strip_prefix("--app=").unwrap_or(name);
            if !name.contains(['=', ' ', '/']) && self.naming().is_production(name) {
                return Some(Target::production(format!("what runs on {name}")));
            }
        }
        if Kind::of(self.command) == Some(Kind::Cloud) {
            self.cloud()
        } else {
            None
        }
    }

    /// The gravest that an MCP call's fields, or its server's name, say.
    fn mcp_target(&self) -> Option<Target> {
        let mut targets = Vec::new();
        for (fact, key, value) in &self.command.facts {
            if *fact != Fact::Field.name() || value.contains(' ') {
                continue;
            }
            let field = key.to_ascii_lowercase().replace(['_', '-'], "");
            if let Some(address) = address::Address::of_url(value) {
                targets.push(address.target(self.naming()));
            } else if names::TARGET_FIELDS.matches(&field) {
                let noun = key.trim_end_matches("_id").replace('_', " ");
                targets.push(self.naming().target(&noun, value));
            }
        }
        let server = self.naming().target("MCP server", self.words().next()?);
        if targets.is_empty() || server.is_production() {
            targets.push(server);
        }
        Target::gravest(targets)
    }
}
