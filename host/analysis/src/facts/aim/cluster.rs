//! The Kubernetes cluster that a command would reach.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::IpAddr;
use std::rc::Rc;

use guard_base::catalogue::names;
use guard_base::model::Aim;
use serde::Deserialize;

use super::address::Address;
use super::environment::file_name;
use super::files::parse_yaml;
use super::naming::{Target, is_local};
use super::setting::Setting;
use super::stack::telling_part;

/// Each file is parsed once. The key is its text.
pub type Kubeconfigs = RefCell<HashMap<Rc<str>, Rc<Kubeconfig>>>;

/// Only the parts that name things. Keys and tokens are never kept.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Kubeconfig {
    current_context: Option<String>,
    contexts: Option<Vec<Entry>>,
    clusters: Option<Vec<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: String,
    #[serde(alias = "cluster")]
    context: Details,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Details {
    cluster: Option<String>,
    namespace: Option<String>,
    server: Option<String>,
}

impl Setting<'_> {
    pub fn cluster(&self) -> Option<Target> {
        let listed = self.option("--kubeconfig").or(self.var("KUBECONFIG"));
        let files = listed.as_deref().unwrap_or("~/.kube/config");
        let configs: Vec<_> = files
            .split(':')
            .filter_map(|it| self.kubeconfig(it))
            .collect();

        let given = self.option("--context --kube-context --kubeconfig-context");
        let given = match self.program() {
            "helm" | "helmfile" => given.or(self.var("HELM_KUBECONTEXT")),
            _ => given,
        };
        let contexts = match given {
            Some(context) => vec![context],
            None => Self::candidates(self.chosen(context_chosen_by), || {
                configs.iter().find_map(|it| it.current_context.clone())
            }),
        };
        let mut targets: Vec<_> = contexts
            .iter()
            .map(|it| self.context(it, &configs))
            .collect();
        if targets.is_empty() {
            targets.push(self.context("", &configs));
        }
        let mut signs = Vec::from_iter(Target::gravest(targets));
        if !files.contains(':') && signs.iter().all(|it| it.aim != Aim::Disposable) {
            signs.push(self.naming().target("cluster of", file_name(files)));
        }
        if let Some(cluster) = signs.first()
            && cluster.aim == Aim::Unknown
            && let Some(settings) = self.production_settings()
        {
            let name = format!("{} with the settings of {settings}", cluster.name);
            signs.push(Target::production(name));
        }
        Target::from_signs(signs)
    }

    /// An overlay, a file of values or an environment that is named for production.
    fn production_settings(&self) -> Option<String> {
        let options = match self.program() {
            "helmfile" => "-e --environment",
            "skaffold" => "-p --profile",
            "helm" => "-f --values",
            _ if self.has_word("exec") => return None,
            _ => "-f --filename -k --kustomize",
        };
        let values = self.args().values(options);
        let mut names = values.into_iter().map(telling_part);
        names.find(|name| self.naming().is_production(name))
    }

    fn context(&self, context: &str, configs: &[Rc<Kubeconfig>]) -> Target {
        let details = details_of(context, configs, |it| &it.contexts);
        let other_cluster = self.option("--cluster");
        let name = other_cluster.as_deref().unwrap_or(context);
        let cluster = other_cluster
            .clone()
            .or(details.cluster)
            .unwrap_or_default();
        let other_server = self.option("--server --kube-apiserver");
        let server = other_server.or(details_of(&cluster, configs, |it| &it.clusters).server);
        let host = Address::parse(&server.unwrap_or_default()).host;

        // A virtual machine has a private address, and anyone can call a far cluster `minikube`.
        let is_private = matches!(host.parse(), Ok(IpAddr::V4(address)) if address.is_private());
        let is_here = names::LOCAL_CONTEXTS.matches(name) && (is_local(&host) || is_private);
        let aim = self.naming().aim(&[name, &cluster, &host], is_here);
        let name = match name {
            "" => "the current cluster".to_owned(),
            name => format!("the cluster {name}"),
        };

        // A local cluster may well have a namespace that is called `production`.
        let namespace = self
            .option("-n --namespace")
            .or_else(|| Some(self.chosen(namespace_chosen_by)?.value))
            .or(details.namespace)
            .unwrap_or_default();
        if aim == Aim::Unknown && self.naming().is_production(&namespace) {
            return Target::production(format!("the namespace {namespace} of {name}"));
        }
        Target { aim, name }
    }

    fn kubeconfig(&self, file: &str) -> Option<Rc<Kubeconfig>> {
        let text = self.read(file)?;
        let mut parsed = self.facts.aims.kubeconfigs.borrow_mut();
        // kubectl stops at a file that does not parse, so that one reaches nothing.
        let config = parsed
            .entry(Rc::clone(&text))
            .or_insert_with(|| Rc::new(parse_yaml(&text).unwrap_or_default()));
        Some(Rc::clone(config))
    }
}

/// The first file that has the entry decides.
fn details_of(
    name: &str,
    configs: &[Rc<Kubeconfig>],
    list: fn(&Kubeconfig) -> &Option<Vec<Entry>>,
) -> Details {
    let mut entries = configs.iter().flat_map(|it| list(it).iter().flatten());
    let entry = entries.find(|entry| entry.name == name);
    entry.map(|it| it.context.clone()).unwrap_or_default()
}

/// The context that a command makes the current one.
fn context_chosen_by(earlier: &Setting) -> Option<String> {
    let or = |name: Option<String>, usual: &str| name.unwrap_or_else(|| usual.to_owned());
    match earlier.program() {
        "kubectl" => earlier
            .operand_after(&["config", "use-context"])
            .or(earlier.operand_after(&["config", "use"]))
            .or(earlier.operand_after(&["config", "set", "current-context"]))
            .or(earlier.operand_after(&["ctx"])),
        // `kubectx -` goes back to a context that we do not know.
        "kubectx" => match earlier.words().collect::<Vec<_>>()[..] {
            [name] if name == "-" || !name.starts_with('-') => Some(earlier.expand(name)),
            _ => None,
        },
        "kind" if earlier.has_word("create") => {
            Some(format!("kind-{}", or(earlier.option("-n --name"), "kind")))
        }
        "k3d" if earlier.has_word("create") => {
            let name = earlier.operand_after(&["cluster", "create"]);
            Some(format!("k3d-{}", or(name, "k3s-default")))
        }
        "minikube" if earlier.has_word("start") && !earlier.has_word("--keep-context") => {
            Some(or(earlier.option("-p --profile"), "minikube"))
        }
        "aws" if earlier.has_word("update-kubeconfig") => earlier.option("--name"),
        "az" if earlier.has_word("get-credentials") => earlier.option("-n --name"),
        "gcloud" => earlier.operand_after(&["get-credentials"]),
        _ => None,
    }
}

fn namespace_chosen_by(earlier: &Setting) -> Option<String> {
    match earlier.program() {
        "kubectl" if earlier.has_word("set-context") => earlier.option("--namespace"),
        "kubens" => earlier.args().operand(0).map(str::to_owned),
        _ => None,
    }
}
