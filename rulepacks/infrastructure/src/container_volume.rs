use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("container-volume", |command| ACTIONS.check(command))
    .doc(
        "Removing container volumes or virtual machines, which is where local databases keep their data, or pruning \
         a whole engine. Containers, images and build caches can be made again, so removing those is fine.",
    )
    .message("would delete volumes and the data in them: {command}")
    .safer("Stop or remove the containers and leave their volumes, as `docker compose down` does without -v.")
    .programs(PROGRAMS)
    .fires(&["docker compose -f dev.yml down -v", "docker volume prune -f", "podman system reset"])
    .passes(&["docker compose down", "docker volume ls", "docker image prune -f"]);

actions! {
    "docker volume", "docker system", "docker down", "docker rm", "docker stack", "docker service", "docker swarm",
    "docker machine" => "volume rm|remove|prune, system prune --volumes|-a|--all, system reset, \
        compose down -v|--volumes|--volume, rm -v|--volumes, compose|container rm -v|--volumes, \
        machine rm|reset, stack|service rm|remove|down, swarm leave -f|--force";
    "docker-compose down", "docker-compose rm" => "down|rm -v|--volumes|--volume";
    "colima", "limactl", "orbctl", "multipass", "lxc", "incus" => "delete|purge|reset|factory-reset";
    "vagrant" => "destroy";
    "virsh" => "vol-delete|vol-wipe|pool-delete, undefine --remove-all-storage|--storage";
    "vboxmanage" => "unregistervm --delete*";
    "qm", "pct" => "destroy";
    "wsl" => "--unregister";
    "ddev" => "delete -O|--omit-snapshot";
    "lando" => "destroy";
    "sail" => "down -v|--volumes";
}
