//! Commands that run in a container, whose paths are ours only where they are mounted.

use std::path::{Path, PathBuf};

use guard_base::model::{Class, Mark};
use rules_sdk::{Args, Syntax};

use super::{Table, lists, network};
use crate::analysis::run::Run;
use crate::analysis::scope::Remote;

pub const PROGRAMS: Table = &[
    (
        "docker podman nerdctl finch docker-compose podman-compose podman-remote nerdctl.lima",
        docker,
    ),
    ("kubectl oc k", kubectl),
    ("microk8s.kubectl kubecolor", |run| {
        run.exec(&[&["kubectl".to_owned()], run.args].concat())
    }),
    ("microk8s k3s k0s", distribution),
    ("chroot", chroot),
];

const GLOBAL: Syntax = Syntax::exact(
    "-H|--host= -c|--context= --config= -l|--log-level= -f|--file= -p|--project-name= --profile= --env-file= \
     --project-directory= --ansi= --parallel= --progress= --tlscacert= --tlscert= --tlskey= --url= --connection= \
     --identity= --root= --runroot= --runtime= --storage-driver= --storage-opt= --cgroup-manager= --tmpdir= \
     -n|--namespace= -a|--address= --snapshotter= --data-root=",
)
.options_first();
/// An option that is missing here makes its value pass for the image, and hides the mounts that follow.
const CONTAINER: Syntax = Syntax::exact(
    "-v|--volume= --mount= -w|--workdir= -e|--env= --env-file= -u|--user= -p|--publish= --name= --network|--net= \
     --entrypoint= --platform= -l|--label= -m|--memory= --cpus= --gpus= --device= --cap-add= --cap-drop= \
     --security-opt= --pid= --ipc= --userns= -h|--hostname= --add-host= --dns= --restart= --pull= --shm-size= --tmpfs= \
     --ulimit= --volumes-from= --link= --expose= --group-add= --runtime= --log-driver= --log-opt= --health-cmd= \
     --health-interval= --health-retries= --health-start-interval= --health-start-period= --health-timeout= --index= \
     -a|--attach= --annotation= --blkio-weight= --blkio-weight-device= --cgroup-parent= --cgroupns= --cidfile= \
     --cpu-period= --cpu-quota= --cpu-rt-period= --cpu-rt-runtime= -c|--cpu-shares= --cpuset-cpus= --cpuset-mems= \
     --detach-keys= --device-cgroup-rule= --device-read-bps= --device-read-iops= --device-write-bps= \
     --device-write-iops= --dns-option|--dns-opt= --dns-search= --domainname= --ip= --ip6= --isolation= \
     --kernel-memory= --label-file= --link-local-ip= --mac-address= --memory-reservation= --memory-swap= \
     --memory-swappiness= --network-alias|--net-alias= --oom-score-adj= --pids-limit= --stop-signal= --stop-timeout= \
     --storage-opt= --sysctl= --uts= --volume-driver= --env-from-file= --arch= --os= --variant= --authfile= --cgroups= \
     --pod= --secret= --uidmap= --gidmap= --timeout= --tz= --umask= --systemd= --sdnotify= --privileged",
)
.options_first();
const KUBECTL: Syntax = Syntax::exact(
    "-n|--namespace= --context= --kubeconfig= -c|--container= --image= -s|--server= --cluster= --user= --token= --as= \
     --as-group= --as-uid= --cache-dir= --certificate-authority= --client-certificate= --client-key= \
     --request-timeout= --tls-server-name= -v|--v= --pod-running-timeout=",
);

fn docker(run: &mut Run) {
    let outer = run.parse(&GLOBAL);
    let is_compose = outer.is("compose") || run.program.ends_with("-compose");
    let global = outer
        .subcommand("compose|container", &GLOBAL)
        .unwrap_or(outer);
    let Some(args) = global
        .subcommand("run|create|exec", &CONTAINER)
        .filter(|args| !args.asks_for_help())
    else {
        if global.is("login") {
            run.input();
        }
        if let Some([source, _]) = global
            .after("cp")
            .filter(|files| files.iter().take(1).all(|from| !from.contains(':')))
        {
            let text = run.read_tree(source);
            run.flow(&text, Mark::Saved);
        }
        return run.describe_stranger();
    };
    let Some((name, argv)) = args.operands().split_first() else {
        return;
    };
    network::servers::connect(run);

    let mounts = mounts(run, &args);
    // Whoever holds the engine's socket can start a container with any mount.
    let has_our_root = mounts.iter().any(|Mount { ours, writable, .. }| {
        (*writable && (ours == Path::new("/") || ours == Path::new("/etc")))
            || ours.ends_with("docker.sock")
    });
    let has_our_kernel = args.has("--privileged")
        || args.value("--pid") == Some("host")
        || args.values("--cap-add").iter().any(|capability| {
            lists(
                "ALL SYS_ADMIN CAP_SYS_ADMIN SYS_MODULE",
                &capability.to_uppercase(),
            )
        });
    if has_our_root || has_our_kernel {
        run.named(Class::Privilege, name).note("container", "");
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
    args.value("-w")
        .into_iter()
        .for_each(|folder| run.change_dir(folder));
    let entry = args
        .value("--entrypoint")
        .or_else(|| tool_in_image(name).filter(|_| global.is("run") && !is_compose));
    run.exec(&[entry.filter(|program| !program.is_empty()).as_slice(), argv].concat());
}

/// Some images are one tool, and take its arguments.
fn tool_in_image(image: &str) -> Option<&str> {
    let name = image
        .rsplit('/')
        .next()?
        .split([':', '@'])
        .next()?
        .trim_end_matches("-cli");
    lists("aws terraform kubectl helm rclone git", name).then_some(name)
}

struct Mount {
    ours: PathBuf,
    theirs: PathBuf,
    writable: bool,
}

fn mounts(run: &Run, args: &Args) -> Vec<Mount> {
    let mount = |ours: &str, theirs: &str, options: &str| {
        let ours = ours
            .starts_with(['/', '.'])
            .then(|| run.path(ours))
            .flatten()?;
        Some(Mount {
            ours,
            theirs: theirs.into(),
            writable: !options
                .split([',', ':'])
                .any(|option| lists("ro readonly*", option)),
        })
    };
    let short = args.values("-v").into_iter().filter_map(|spec| {
        let mut parts = spec.split(':');
        mount(parts.next()?, parts.next()?, spec)
    });
    let long = args.values("--mount").into_iter().filter_map(|spec| {
        let field = |names| {
            spec.split(',')
                .filter_map(|part| part.split_once('='))
                .find(|(name, _)| lists(names, name))
        };
        mount(
            field("src source")?.1,
            field("dst destination target")?.1,
            spec,
        )
    });
    short.chain(long).collect()
}

fn kubectl(run: &mut Run) {
    let args = run.parse(&KUBECTL);
    network::servers::connect(run);
    match args
        .around_separator()
        .unwrap_or_else(|| args.operands().split_at(args.operands().len().min(2)))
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
        _ => run.describe_stranger(),
    }
}

fn chroot(run: &mut Run) {
    let args = run.parse(&Syntax::gnu("--userspec= --groups= -u= -g= -G=").options_first());
    let Some((root, argv)) = args.operands().split_first() else {
        return;
    };
    let mounts = run
        .path(root)
        .map(|ours| ("/".into(), ours))
        .into_iter()
        .collect();
    run.move_to_remote(Remote {
        host: run.show(root),
        mounts,
        throwaway: false,
    });
    run.change_dir("/");
    run.exec(argv);
}
