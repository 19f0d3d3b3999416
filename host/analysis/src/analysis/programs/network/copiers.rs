//! Programs that copy files between hosts.

use std::path::Path;

use guard_base::model::{Class, Effect, Mark, Marks, Target};

use super::detours;
use super::request::{Request, in_folder};
use crate::analysis::programs::copies::overlays;
use crate::analysis::run::Run;
use crate::facts::secrets::is_secret_file_in;

pub fn scp(run: &mut Run) {
    let args = run.arguments();
    let [sources @ .., destination] = args.operands() else {
        return;
    };
    detours::ssh_options(run, &args);
    let mut copied = String::new();
    for source in sources {
        let (content, path) = match remote(source) {
            Some((host, path)) => (download(run, host, path), path),
            None if args.has("-r") => (run.read_tree(source), *source),
            None => (run.read(source), *source),
        };
        if remote(destination).is_none() {
            let name = path
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default();
            let is_folder = destination.ends_with('/') || run.is_folder(destination);
            let file = if is_folder {
                in_folder(Some(destination), name)
            } else {
                (*destination).to_owned()
            };
            if args.has("-r") {
                overlays::copy_tree(run, source, &file, &[]);
            }
            run.write(&file, &content);
        }
        copied += &content;
    }
    if let Some((host, path)) = remote(destination) {
        Request {
            body: copied,
            sends_file: true,
            ..Request::default()
        }
        .send(run, host, "ssh");
        remote_file(run, Class::Write, host, path).mark(Mark::Replaces);
    }
}

/// The host and path in `user@host:path` or `scp://host/path`.
fn remote(operand: &str) -> Option<(&str, &str)> {
    match operand.strip_prefix("scp://") {
        Some(address) => Some(address.split_once('/').unwrap_or((address, ""))),
        None => {
            let colon = operand
                .find("]:")
                .map(|bracket| bracket + 1)
                .or(operand.find(':'))?;
            Some((&operand[..colon], &operand[colon + 1..])).filter(|(host, _)| !host.contains('/'))
        }
    }
}

fn download(run: &mut Run, host: &str, path: &str) -> String {
    let is_secret = is_secret_file_in(run.walker.catalogue, Path::new(path));
    remote_file(run, Class::Read, host, path).mark(Marks::when(is_secret, Mark::Secret));
    run.result_of_effect() + &Request::default().send(run, host, "ssh")
}

fn remote_file<'r>(run: &'r mut Run, class: Class, host: &str, path: &str) -> &'r mut Effect {
    let host = run.show(host.rsplit('@').next().unwrap_or(host));
    run.effect(
        class,
        Target::RemoteFile {
            host,
            path: run.show(path),
        },
    )
}

/// The interactive clients, which take their orders from an option, a batch file or standard input.
pub fn ftp(run: &mut Run) {
    let args = run.arguments();
    if run.program == "sftp" {
        detours::ssh_options(run, &args);
    }
    let batch = run.read(args.value("-b -f").unwrap_or("-"));
    let script = [
        args.values("-c -e").join("\n"),
        args.operands().join(" "),
        batch,
    ]
    .join("\n");
    let mut server = args.operand(0);
    let mut request = Request::default();
    for order in script.split(['\n', ';']) {
        let words: Vec<_> = order.split_whitespace().collect();
        let mut files = words.iter().skip(1).filter(|word| !word.starts_with('-'));
        match words.as_slice() {
            ["open", .., host] => server = Some(host),
            ["mput", ..] => {
                for file in files {
                    request.attach(run, file);
                }
            }
            ["put" | "reput" | "send" | "append", ..] => {
                if let Some(file) = files.next() {
                    request.attach(run, file);
                }
            }
            ["mirror", ..] => {
                request.sends_file |= words.contains(&"-R") || words.contains(&"--reverse")
            }
            _ => {}
        }
    }
    if let Some(server) = server {
        let host = if server.contains("://") {
            server
        } else {
            remote(server).map_or(server, |(host, _)| host)
        };
        request.send(run, host, if run.program == "sftp" { "ssh" } else { "ftp" });
    }
}
