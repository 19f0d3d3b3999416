//! Programs that talk to other hosts: where they connect, what they send and what they save.

mod copiers;
mod curl;
mod databases;
pub(super) mod detours;
mod downloaders;
mod endpoint;
mod forges;
mod httpie;
mod issuers;
mod payload;
mod request;
pub(super) mod servers;
mod sockets;

pub(super) use request::Request;

use super::Describe;
use crate::analysis::run::Run;

/// A tool that fetches a URL for the agent to read.
pub fn fetch(run: &mut Run, url: &str) {
    let page = Request::get().send(run, url, "https");
    run.print(&page);
}

/// A redirection from or to `/dev/tcp`, as `host:port`.
pub fn socket(run: &mut Run, address: &str, sent: &str) {
    connect(run, address, sent);
}

/// A connection of ssh or rsync, which sends this text.
pub fn connect(run: &mut Run, url: &str, sent: &str) {
    Request {
        body: sent.to_owned(),
        ..Request::default()
    }
    .send(run, url, "tcp");
}

pub fn describer(program: &str) -> Option<Describe> {
    Some(match program {
        "curl" | "curlie" => curl::describe,
        "wget" | "wget2" => downloaders::wget,
        "aria2c" | "axel" => downloaders::aria2,
        "lynx" | "w3m" | "links" | "elinks" => downloaders::browser,
        "http" | "https" | "xh" | "xhs" => httpie::describe,
        "gh" | "glab" => forges::describe,
        "nc" | "ncat" | "netcat" | "nc.openbsd" | "nc.traditional" | "telnet" => sockets::netcat,
        "socat" => sockets::socat,
        "openssl" => sockets::openssl,
        "websocat" | "wscat" => sockets::web_socket,
        "dig" | "nslookup" | "host" | "ping" | "ping6" | "whois" => sockets::lookup,
        "scp" => copiers::scp,
        "sftp" | "ftp" | "lftp" | "tftp" => copiers::ftp,
        "sqlite3" | "sqlite" | "duckdb" => databases::embedded,
        "psql" | "mysql" | "mariadb" | "redis-cli" | "mongosh" => databases::client,
        _ => return None,
    })
}
