//! Clients that take their server from an option or, failing that, from the environment.

use rules_sdk::{Syntax, matches_any};

use super::request::Request;
use crate::analysis::run::Run;

struct Client {
    programs: &'static [&'static str],
    /// The option that names the server, in the form of a [`Syntax`].
    option: &'static str,
    variables: &'static [&'static str],
}

const CLIENTS: &[Client] = &[
    Client {
        programs: &[
            "psql",
            "pgcli",
            "pg_dump",
            "pg_dumpall",
            "pg_restore",
            "pg_isready",
            "pg_basebackup",
            "pgbench",
            "createdb",
            "dropdb",
            "createuser",
            "dropuser",
            "vacuumdb",
            "reindexdb",
            "clusterdb",
        ],
        option: "-h|--host=",
        variables: &["PGHOST", "PGHOSTADDR"],
    },
    Client {
        programs: &[
            "mysql",
            "mycli",
            "mysqldump",
            "mysqladmin",
            "mysqlimport",
            "mysqlcheck",
            "mysqlshow",
            "mariadb-dump",
            "mariadb-admin",
        ],
        option: "-h|--host=",
        variables: &["MYSQL_HOST", "MARIADB_HOST"],
    },
    Client {
        programs: &["redis-cli"],
        option: "-h|--host=",
        variables: &[],
    },
    Client {
        programs: &[
            "mongosh",
            "mongodump",
            "mongorestore",
            "mongoexport",
            "mongoimport",
        ],
        option: "-h|--host=",
        variables: &[],
    },
    Client {
        programs: &["clickhouse-client"],
        option: "-h|--host=",
        variables: &["CLICKHOUSE_HOST"],
    },
    Client {
        programs: &["cockroach"],
        option: "--host=",
        variables: &["COCKROACH_HOST"],
    },
    Client {
        programs: &["cqlsh"],
        option: "",
        variables: &["CQLSH_HOST"],
    },
    Client {
        programs: &["sqlcmd"],
        option: "-S|--server=",
        variables: &["SQLCMDSERVER"],
    },
    Client {
        programs: &["influx"],
        option: "--host=",
        variables: &["INFLUX_HOST"],
    },
    Client {
        programs: &["etcdctl"],
        option: "--endpoints=",
        variables: &["ETCDCTL_ENDPOINTS"],
    },
    Client {
        programs: &["docker", "docker-compose"],
        option: "-H|--host=",
        variables: &["DOCKER_HOST"],
    },
    Client {
        programs: &["podman", "podman-remote", "podman-compose"],
        option: "--url=",
        variables: &["CONTAINER_HOST"],
    },
    Client {
        programs: &["kubectl"],
        option: "-s|--server=",
        variables: &["KUBERNETES_MASTER"],
    },
    Client {
        programs: &["helm"],
        option: "--kube-apiserver=",
        variables: &["HELM_KUBEAPISERVER"],
    },
    Client {
        programs: &["argocd"],
        option: "--server=",
        variables: &["ARGOCD_SERVER"],
    },
    Client {
        programs: &["vault", "bao"],
        option: "-address=",
        variables: &["VAULT_ADDR", "BAO_ADDR"],
    },
    Client {
        programs: &["consul"],
        option: "-http-addr=",
        variables: &["CONSUL_HTTP_ADDR"],
    },
    Client {
        programs: &["nomad"],
        option: "-address=",
        variables: &["NOMAD_ADDR"],
    },
    Client {
        programs: &["nats"],
        option: "-s|--server=",
        variables: &["NATS_URL"],
    },
    Client {
        programs: &["aws"],
        option: "--endpoint-url=",
        variables: &["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"],
    },
    Client {
        programs: &["ollama"],
        option: "",
        variables: &["OLLAMA_HOST"],
    },
];

/// The connection strings of database clients start with one of these.
const SCHEMES: &[&str] = &[
    "postgres*",
    "mysql*",
    "mariadb",
    "redis*",
    "valkey*",
    "mongodb*",
];

/// Records a connection to each server that the program is pointed at.
pub fn connect(run: &mut Run) {
    // The name as typed comes first, since podman has other variables than docker, whose alias it is.
    let client_named = |name: &str| {
        CLIENTS
            .iter()
            .find(|client| client.programs.contains(&name))
    };
    let Some(client) = client_named(run.program).or_else(|| client_named(run.main_name())) else {
        return;
    };
    let mut servers = given_servers(run, client);
    if servers.is_empty() {
        for name in client.variables {
            if run.var(name).is_some() {
                let values = run.walker.lookup(name, &run.scope);
                servers.extend(values.iter().filter_map(|value| value.first().cloned()));
            }
        }
    }
    for server in &servers {
        for address in addresses(server) {
            Request::default().send(run, address, "tcp");
        }
    }
}

/// What the arguments name: by the option, by a URL or by a setting such as `host=db`.
fn given_servers(run: &Run, client: &Client) -> Vec<String> {
    let is_postgres = client.variables.contains(&"PGHOST");
    let syntax = match run.program {
        "vault" | "bao" | "consul" | "nomad" => Syntax::single_dash(client.option),
        // What follows the subcommand has options of the same names.
        _ if run.main_name().starts_with("docker") => Syntax::exact(client.option).options_first(),
        _ => Syntax::exact(client.option),
    };
    let option = client
        .option
        .trim_end_matches('=')
        .split('|')
        .next()
        .unwrap_or_default();
    let words: Vec<_> = run
        .args
        .iter()
        .filter(|word| !is_other_option_with_value(word, option))
        .collect();
    let mut servers = syntax.parse(&words).values(option);

    // Only database clients spell the option `-h`, and only they take connection strings.
    let connection_strings = if option == "-h" { run.args } else { &[] };
    for word in connection_strings {
        let word = word
            .strip_prefix("--")
            .and_then(|option| option.split_once('='))
            .map_or(&**word, |pair| pair.1);
        let is_url = word
            .split_once("://")
            .is_some_and(|(scheme, _)| matches_any(SCHEMES, scheme));
        if is_url && !addresses(word).is_empty() {
            servers.push(word);
        }
        let starts_with_setting = word
            .split_once('=')
            .is_some_and(|(key, _)| !key.trim().contains(' '));
        if is_postgres && (is_url || starts_with_setting) {
            let settings = word
                .split([' ', '?', '&'])
                .filter_map(|setting| setting.split_once('='));
            servers.extend(
                settings
                    .filter(|(key, _)| ["host", "hostaddr"].contains(key))
                    .map(|(_, host)| host.trim_matches('\'')),
            );
        }
    }
    servers.into_iter().map(str::to_owned).collect()
}

/// The letters of an attached value, as in `-ojson` or `-dshop`, are no options. Those of `-Ath` are.
fn is_other_option_with_value(word: &str, option: &str) -> bool {
    let Some(letters) = word.strip_prefix('-') else {
        return false;
    };
    let ends_in_host_option = option == "-h"
        && letters.ends_with('h')
        && !letters.starts_with(['c', 'd', 'D', 'e', 'p', 'P', 'u', 'U']);
    letters.len() > 1
        && !letters.starts_with('-')
        && !word.starts_with(option)
        && !ends_in_host_option
}

/// The addresses in a list such as `postgres://me:password@one,two/shop`. A socket on this machine is none.
fn addresses(server: &str) -> Vec<&str> {
    if ["unix:", "npipe:", "fd:"]
        .iter()
        .any(|scheme| server.starts_with(scheme))
    {
        return Vec::new();
    }
    let server = server.split('?').next().unwrap_or(server);
    // The password in a connection string is for this very server.
    let hosts = server.rsplit('@').next().unwrap_or(server);
    let is_address = |host: &&str| {
        let host = host.split_once("://").map_or(*host, |(_, rest)| rest);
        !host.is_empty() && !host.starts_with(['/', ':', '%'])
    };
    hosts.split(',').map(str::trim).filter(is_address).collect()
}
