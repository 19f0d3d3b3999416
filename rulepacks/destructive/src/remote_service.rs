use rules_sdk::{Command, Finding, Mark, Rule, Syntax};

pub const RULE: Rule = Rule::ask("remote-service", check)
    .doc("Stopping a service or a container on another host. Restarting it, and looking at it, are fine.")
    .message("would stop a service on another host with `{command}`")
    .safer("Restart the service if that is enough, or give the user the command to run.")
    .programs(&[
        "systemctl",
        "service",
        "rc-service",
        "supervisorctl",
        "pm2",
        "nginx",
        "docker stop",
        "docker kill",
        "docker down",
        "docker rm",
        "docker-compose",
    ])
    .fires(&[
        "ssh web1 systemctl stop nginx",
        "ssh deploy@web1 'cd /srv/shop && docker compose down'",
        "systemctl -H web1 disable --now shop",
        "docker -H ssh://web1 stop shop",
    ])
    .passes(&[
        "ssh web1 systemctl restart nginx",
        "ssh web1 'docker ps; pm2 logs'",
        "systemctl --user stop shop",
        "docker compose down",
    ]);

const SYNTAX: Syntax = Syntax::exact("-H|--host= -f|--file= -p|--project-name= -s= -c=");

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&SYNTAX);
    let host = args.value("-H").map(str::to_owned);
    let names_other_host = host.or(command.env("DOCKER_HOST")).is_some_and(|host| {
        !["unix://", "localhost", "127.0.0.1"]
            .iter()
            .any(|local| host.contains(local))
    });
    let stops = match command.main_name() {
        "nginx" => matches!(args.value("-s"), Some("stop" | "quit")),
        "service" | "rc-service" => args.operand(1) == Some("stop"),
        "docker" | "docker-compose" => {
            args.is("stop|kill|down")
                || args.is("compose|container stop|kill|down")
                || (args.is("rm") && args.has("-f --force"))
        }
        _ => args.is("stop|disable|mask|kill|delete|shutdown"),
    };
    Finding::when(stops && (names_other_host || is_over_ssh(command)))
}

/// Whether the command runs on another machine, and not merely in a container on this one.
pub fn is_over_ssh(command: &Command) -> bool {
    command.has(Mark::Remote) && command.call_includes(|other| other.main_name() == "ssh")
}
