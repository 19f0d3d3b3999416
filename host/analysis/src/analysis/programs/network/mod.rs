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
pub(in crate::analysis) mod queries;
mod query_clients;
mod request;
pub(super) mod servers;
mod sockets;

pub(super) use request::Request;

use super::Handlers;
use crate::analysis::run::Run;

pub const HANDLERS: Handlers = &[
    ("curl", curl::describe),
    ("wget", downloaders::wget),
    ("aria2c", downloaders::aria2),
    ("browser", downloaders::browser),
    ("httpie", httpie::describe),
    ("forge", forges::describe),
    ("netcat", sockets::netcat),
    ("socat", sockets::socat),
    ("openssl", sockets::openssl),
    ("web-socket", sockets::web_socket),
    ("name-lookup", sockets::lookup),
    ("scp", copiers::scp),
    ("ftp", copiers::ftp),
    ("database-file", databases::embedded),
    ("database-client", databases::client),
];

/// A tool that fetches a URL for the agent to read.
pub fn fetch(run: &mut Run, url: &str) {
    let page = Request::get().send(run, url, "https");
    run.print(&page);
}

/// A connection of ssh, rsync or a redirection to `/dev/tcp`, which sends this text.
pub fn connect(run: &mut Run, url: &str, sent: &str) {
    Request {
        body: sent.to_owned(),
        ..Request::default()
    }
    .send(run, url, "tcp");
}
