//! Programs that join their input and output to a connection, and name lookups.

use guard_base::model::{Class, Mark, Marks};

use super::detours;
use super::payload::Payload;
use super::request::{Request, save};
use crate::analysis::run::Run;

pub fn netcat(run: &mut Run) {
    let args = run.arguments();
    let (host, port) = match (args.operands(), args.has("--listen")) {
        _ if args.asks_for_help() || args.has("--unixsock") => return,
        ([host, port, ..], _) => (*host, *port),
        (port, true) => (
            EVERY_ADDRESS,
            port.first()
                .copied()
                .or(args.value("-p"))
                .unwrap_or_default(),
        ),
        ([host], false) => (*host, ""),
        ([], false) => return,
    };
    for proxy in args.values("-x --proxy") {
        detours::through(run, proxy);
    }
    let body = if args.has("-z") {
        String::new()
    } else {
        run.input().to_string()
    };
    let request = Request {
        body,
        listens: args.has("--listen") && host == EVERY_ADDRESS,
        ..Request::default()
    };
    let address = if host.contains(':') {
        format!("[{host}]:{port}")
    } else {
        format!("{host}:{port}")
    };
    let received = request.send(run, &address, if args.has("--udp") { "udp" } else { "tcp" });
    run.print(&received);
}

const EVERY_ADDRESS: &str = "0.0.0.0";

/// `socat [OPTIONS] ADDRESS ADDRESS`, where each address is `KIND:PARAMETERS,OPTIONS`.
pub fn socat(run: &mut Run) {
    let words = run.args;
    let [.., first, second] = words else { return };
    let ends = [first, second].map(|address| {
        let address = address.split(',').next().unwrap_or_default();
        let (kind, parameters) = address.split_once(':').unwrap_or((address, ""));
        (kind.to_ascii_lowercase(), parameters, address)
    });
    let is_socket = |kind: &str| {
        ["tcp", "udp", "ssl", "openssl", "sctp"]
            .iter()
            .any(|start| kind.starts_with(start))
    };
    // `-u` copies from the first address to the second only, and `-U` the other way.
    let sink = words
        .iter()
        .find_map(|word| ["-U", "-u"].iter().position(|option| option == word));
    for (index, (kind, parameters, _)) in ends
        .iter()
        .enumerate()
        .filter(|(_, (kind, ..))| is_socket(kind))
    {
        let listens = kind.ends_with("-listen") || kind.ends_with("-l");
        let mut request = Request {
            listens,
            ..Request::default()
        };
        let (other_kind, other_parameters, other) = &ends[1 - index];
        let file = match other_kind.as_str() {
            "-" | "stdin" | "stdio" | "stdout" => Some("-"),
            "file" | "open" | "gopen" | "create" => Some(*other_parameters),
            _ => Some(*other).filter(|path| path.contains('/') && !path.contains(':')),
        };
        let only_receives = sink == Some(1 - index);
        if let Some(file) = file
            && !only_receives
        {
            request.attach(run, file);
        }
        let address = if listens {
            format!("{EVERY_ADDRESS}:{parameters}")
        } else {
            (*parameters).to_owned()
        };
        let received = request.send(run, &address, "tcp");
        match file {
            Some(file) if only_receives => save(run, file, &received),
            _ => save(run, "-", &received),
        }
    }
}

pub fn openssl(run: &mut Run) {
    let args = run.arguments();
    let server = match args.value("-connect") {
        Some(server) if args.is("s_client") => server,
        _ => return run.describe_unknown_program(),
    };
    let received = Request {
        body: run.input().to_string(),
        ..Request::default()
    }
    .send(run, server, "tcp");
    run.print(&received);
}

pub fn web_socket(run: &mut Run) {
    let words = run.args;
    let request = Request {
        body: run.input().to_string(),
        ..Request::default()
    };
    for url in words
        .iter()
        .filter(|word| word.starts_with("ws://") || word.starts_with("wss://"))
    {
        let received = request.send(run, url, "ws");
        run.print(&received);
    }
}

/// A name that is looked up reaches whoever runs its domain, so it can carry a secret out.
pub fn lookup(run: &mut Run) {
    let names = run.args.join(" ");
    run.flow(&names, Mark::Uploaded);
    let leaks = !Payload::of(run, &names).secrets.is_empty();
    let class = if leaks {
        Class::Network
    } else {
        Class::Unknown
    };
    run.named(class, run.program)
        .mark(Marks::when(leaks, Mark::Secret));
}
