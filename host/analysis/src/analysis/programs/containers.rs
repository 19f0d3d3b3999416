//! Commands that run in a container, whose paths are ours only where they are mounted.

use std::path::PathBuf;

use guard_base::model::{Class, Fact, Mark};
use rules_sdk::{Args, matches_any};

use super::{Handlers, compose_config, network, syntax_shared_with};
use crate::analysis::run::Run;
use crate::analysis::scope::Remote;

pub const HANDLERS: Handlers = &[
    ("docker", docker),
    ("kubectl", kubectl),
    ("kubecolor", |run| run.exec_as("kubectl")),
    ("kubernetes-distribution", distribution),
    ("chroot", chroot),
];

/// Images that are one tool, and take its arguments.
const TOOL_IMAGES: &[&str] = &["aws", "terraform", "kubectl", "helm", "rclone", "git"];

/// Capabilities that amount to control of the host's kernel.
const KERNEL_CAPABILITIES: &[&str] = &["ALL", "SYS_ADMIN", "CAP_SYS_ADMIN", "SYS_MODULE"];

fn docker(run: &mut Run) {
    let global_syntax = syntax_shared_with("docker", Some("compose"));
    let outer = run.parse(&global_syntax);
    let is_compose = outer.is("compose") || run.main_name().ends_with("-compose");
    let global = outer
        .subcommand("compose|container", &global_syntax)
        .unwrap_or(outer);
    let config_syntax = syntax_shared_with("docker-compose", Some("config"));
    if is_compose && let Some(args) = global.subcommand("config|convert", &config_syntax) {
        return compose_config::describe(run, &global, &args);
    }
    match global.subcommand(
        "run|create|exec",
        &syntax_shared_with("docker", Some("run")),
    ) {
        Some(args) if !args.asks_for_help() => run_in_container(run, &global, &args, is_compose),
        _ => other_subcommand(run, &global),
    }
}

fn other_subcommand(run: &mut Run, global: &Args) {
    if global.is("login") {
        run.input();
    }
    if let Some([source, _]) = global.after("cp")
        && !source.contains(':')
    {
        let text = run.read_tree(source);
        run.flow(&text, Mark::Saved);
    }
    run.describe_unknown_program();
}

fn run_in_container(run: &mut Run, global: &Args, args: &Args, is_compose: bool) {
    let Some((name, argv)) = args.operands().split_first() else {
        return;
    };
    network::servers::connect(run);

    let mounts = mounts(run, args);
    // Whoever holds the engine's socket can start a container with any mount.
    let has_our_root = mounts.iter().any(|Mount { ours, writable, .. }| {
        (*writable && matches!(ours.to_str(), Some("/" | "/etc" | "/private/etc")))
            || ours.ends_with("docker.sock")
    });
    let has_our_kernel = args.has("--privileged")
        || args.value("--pid") == Some("host")
        || args
            .values("--cap-add")
            .iter()
            .any(|capability| matches_any(KERNEL_CAPABILITIES, &capability.to_uppercase()));
    if has_our_root || has_our_kernel {
        run.named(Class::Privilege, name).note(Fact::Container, "");
    }
    // A named volume outlives the container, and a compose service may have mounts that we cannot see.
    let has_volumes = args.count("-v --mount --volumes-from") > mounts.len();
    let throwaway = !global.is("exec") && !is_compose && !has_volumes;
    let mounts = mounts
        .into_iter()
        .map(|mount| (mount.theirs, mount.ours))
        .collect();
    run.move_to_remote(Remote {
        host: run.show(name),
        mounts,
        throwaway,
    });
    for (variable, value) in args
        .values("-e")
        .into_iter()
        .filter_map(|setting| setting.split_once('='))
    {
        run.set_var(variable, value);
    }
    if let Some(folder) = args.value("-w") {
        run.change_dir(folder);
    }
    let entry_point = match args.value("--entrypoint") {
        Some("") => None,
        None if global.is("run") && !is_compose => tool_in_image(name),
        given => given,
    };
    run.exec(&[entry_point.as_slice(), argv].concat());
}

fn tool_in_image(image: &str) -> Option<&'static str> {
    let name_and_tag = image.rsplit('/').next()?;
    let name = name_and_tag
        .split([':', '@'])
        .next()?
        .trim_end_matches("-cli");
    TOOL_IMAGES.iter().copied().find(|tool| *tool == name)
}

struct Mount {
    ours: PathBuf,
    theirs: PathBuf,
    writable: bool,
}

impl Mount {
    /// Gives nothing for a named volume, whose source is no path.
    fn new(run: &Run, ours: &str, theirs: &str, spec: &str) -> Option<Self> {
        if !ours.starts_with(['/', '.']) {
            return None;
        }
        let is_read_only = spec
            .split([',', ':'])
            .any(|option| matches_any(&["ro", "readonly*"], option));
        Some(Self {
            ours: run.path(ours)?,
            theirs: theirs.into(),
            writable: !is_read_only,
        })
    }
}

fn mounts(run: &Run, args: &Args) -> Vec<Mount> {
    let mut mounts = Vec::new();
    for spec in args.values("-v") {
        let mut parts = spec.split(':');
        if let (Some(ours), Some(theirs)) = (parts.next(), parts.next()) {
            mounts.extend(Mount::new(run, ours, theirs, spec));
        }
    }
    for spec in args.values("--mount") {
        if let Some(ours) = mount_field(spec, &["src", "source"])
            && let Some(theirs) = mount_field(spec, &["dst", "destination", "target"])
        {
            mounts.extend(Mount::new(run, ours, theirs, spec));
        }
    }
    mounts
}

/// A value in the likes of `type=bind,src=/data,dst=/mnt`.
fn mount_field<'a>(spec: &'a str, names: &[&str]) -> Option<&'a str> {
    let mut fields = spec.split(',').filter_map(|field| field.split_once('='));
    let (_, value) = fields.find(|(name, _)| names.contains(name))?;
    Some(value)
}

fn kubectl(run: &mut Run) {
    let args = run.arguments();
    network::servers::connect(run);
    // Without `--`, the command follows the verb and the pod.
    let own = args.operands().len().min(2);
    match args
        .around_separator()
        .unwrap_or(args.operands().split_at(own))
    {
        ([verb @ ("exec" | "run" | "debug" | "rsh"), pod, ..], argv) if !argv.is_empty() => {
            run.move_to_remote(Remote {
                host: run.show(pod),
                throwaway: *verb == "run",
                ..Remote::default()
            });
            run.exec(argv);
        }
        _ => {
            run.named(Class::Unknown, run.program);
            run.input();
        }
    }
}

/// A distribution of Kubernetes that brings its own `kubectl`.
fn distribution(run: &mut Run) {
    match run.args.first() {
        Some(subcommand) if subcommand == "kubectl" => run.exec(run.args),
        _ => run.describe_unknown_program(),
    }
}

fn chroot(run: &mut Run) {
    let args = run.arguments();
    let Some((root, argv)) = args.operands().split_first() else {
        return;
    };
    let mounts = match run.path(root) {
        Some(ours) => vec![("/".into(), ours)],
        None => Vec::new(),
    };
    run.move_to_remote(Remote {
        host: run.show(root),
        mounts,
        throwaway: false,
    });
    run.change_dir("/");
    run.exec(argv);
}
