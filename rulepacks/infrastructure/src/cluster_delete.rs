use grammar::{Cli, actions};
use rules_sdk::{Command, Finding, Rule, matches_any};

use crate::disposable::check_unless_disposable;

pub const RULE: Rule = Rule::ask("cluster-delete", check)
    .doc(
        "Deleting Kubernetes resources, draining nodes, scaling to zero or uninstalling releases. Deleting pods \
         or jobs by name is fine, and so is anything aimed at a disposable cluster such as kind or minikube.",
    )
    .message("would take workloads or data out of a cluster: {command}")
    .safer("Preview it with --dry-run, and let the user confirm the context and namespace.")
    .programs(PROGRAMS)
    .fires(&["kubectl -n shop delete pvc data", "k delete pods --all", "helm uninstall shop"])
    .passes(&["kubectl delete pod web-5d9c", "kubectl --context kind-dev delete ns shop", "helm list"]);

actions! {
    "kubectl" => "delete|drain, adm drain, apply --prune, replace --force, \
        scale --replicas=0";
    "microk8s", "k3s" => "kubectl delete|drain, reset";
    "helm" => "uninstall|delete|del|un";
    "helmfile" => "destroy|delete";
    "argocd" => "app|appset|proj|cluster delete|rm, app sync --prune";
    "flux" => "uninstall|delete";
    "istioctl", "linkerd", "cilium" => "uninstall";
    "kubeadm", "talosctl", "k0s" => "reset";
    "kops", "eksctl", "clusterctl", "kapp", "skaffold" => "delete";
    "nomad" => "stop, job stop, volume|namespace delete, node drain -enable";
}

/// Kinds that a controller or a rerun brings back.
const TRANSIENT_KINDS: &[&str] = &["pod", "pods", "po", "job", "jobs"];

fn check(command: &Command) -> Option<Finding> {
    if deletes_named_pods(&Cli::new(command)) {
        return None;
    }
    check_unless_disposable(&ACTIONS, command)
}

fn deletes_named_pods(cli: &Cli) -> bool {
    let targets = cli.after("delete").unwrap_or_default();
    let is_transient = |target: &&str| {
        target
            .split_once('/')
            .is_some_and(|(kind, _)| matches_any(TRANSIENT_KINDS, kind))
    };
    !cli.has(&["--all", "-A", "--all-namespaces"])
        && targets.first().is_some_and(|kind| {
            matches_any(TRANSIENT_KINDS, kind) || targets.iter().all(is_transient)
        })
}
