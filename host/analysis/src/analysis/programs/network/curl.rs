//! `curl`

use std::path::Path;

use rules_sdk::Args;

use super::detours;
use super::endpoint::Address;
use super::request::{Request, in_folder, save};
use crate::analysis::run::Run;
use crate::analysis::unknown::is_known;
use crate::facts::secrets::is_secret_file;

const PROXIES: &str = "--proxy --socks4 --socks4a --socks5 --socks5-hostname";

pub fn describe(run: &mut Run) {
    run.print("");
    let mut words = run.args.to_vec();
    for file in run.arguments().values("--config") {
        words.extend(configured_words(&run.read(file)));
    }
    for group in words.split(|word| word == "--next" || word == "-:") {
        let args = run.entry.syntax().parse(group);
        if !args.has("--help --version --manual") {
            transfer(run, &args);
        }
    }
}

/// The arguments in a config file, whose lines read `name = "value"`.
fn configured_words(config: &str) -> Vec<String> {
    let mut words = Vec::new();
    for line in config.lines().map(str::trim) {
        if !line.starts_with(|c: char| c == '-' || c.is_ascii_alphabetic()) {
            continue;
        }
        let (name, value) = line.split_once([' ', '=', ':']).unwrap_or((line, ""));
        let dashes = if name.starts_with('-') { "" } else { "--" };
        words.push(format!("{dashes}{name}"));
        let value = value.trim_start_matches([' ', '=', ':']).trim_matches('"');
        if !value.is_empty() {
            words.push(value.to_owned());
        }
    }
    words
}

fn transfer(run: &mut Run, args: &Args) {
    let request = request(run, args);
    // A trace repeats each header that is sent.
    if args.has("-v --verbose") {
        for header in request.headers.iter().filter(|header| !is_known(header)) {
            run.print(&format!("> {header}\n"));
        }
    }
    // Both read `HOST:PORT:OTHER`.
    for route in args.values("--connect-to --resolve") {
        let others = route.splitn(3, ':').nth(2).unwrap_or_default();
        for other in others.split(',').filter(|other| !other.starts_with(':')) {
            detours::through(run, other);
        }
    }
    let mut outputs = args.values("--output").into_iter();
    for url in args.operands().iter().copied().chain(args.values("--url")) {
        // A proxy reads a plain request, and only relays an encrypted one.
        if let Some(proxy) = args.value(PROXIES).filter(|proxy| !proxy.is_empty()) {
            if url.starts_with("https:") {
                Request::default().send(run, proxy, "http");
            } else {
                request.send(run, proxy, "http");
            }
        } else {
            detours::proxy_variables(run, url);
        }
        let response = request.send(run, url, "http");
        let output = match outputs.next() {
            Some(output) => output,
            None if args.has("--remote-name --remote-name-all") => {
                Address::new(url, "http").file_name()
            }
            None => "-",
        };
        save(
            run,
            &in_folder(args.value("--output-dir"), output),
            &response,
        );
    }
    for log in args
        .values("--dump-header --cookie-jar --trace --trace-ascii --stderr --etag-save --libcurl")
    {
        let text = run.output_from("");
        save(run, log, &text);
    }
}

fn request(run: &mut Run, args: &Args) -> Request {
    let mut request = Request {
        headers: args
            .values("--user-agent --referer")
            .into_iter()
            .map(str::to_owned)
            .collect(),
        login: args.values("--user --oauth2-bearer --cookie").join(" "),
        stays_local: args.has("--unix-socket --abstract-unix-socket"),
        ..Request::default()
    };
    for header in args.values("--header") {
        match header.strip_prefix('@') {
            // Every line of the file is sent, whether it is a header or not.
            Some(file) if is_secret_file(Path::new(file)) => request.attach(run, file),
            Some(file) => request.headers.push(run.read(file)),
            None => request.headers.push(header.to_owned()),
        }
    }
    for data in args.values("--data --data-ascii --data-binary --json") {
        match data.strip_prefix('@') {
            Some(file) => request.attach(run, file),
            None => request.add(data),
        }
    }
    for data in args.values("--data-urlencode --url-query") {
        match data.split_once('@').filter(|(name, _)| !name.contains('=')) {
            Some((_, file)) => request.attach(run, file),
            None => request.add(data),
        }
    }
    for field in args.values("--form") {
        match field
            .split_once('=')
            .and_then(|(_, value)| value.strip_prefix(['@', '<']))
        {
            Some(file) => request.attach(
                run,
                file.split(';').next().unwrap_or(file).trim_matches('"'),
            ),
            None => request.add(field),
        }
    }
    for data in args.values("--data-raw --form-string") {
        request.add(data);
    }
    for file in args.values("--upload-file") {
        request.attach(run, if file == "." { "-" } else { file });
        request.sends_file = true;
    }
    let implied = [
        ("--head", "HEAD"),
        ("--get", "GET"),
        ("--upload-file", "PUT"),
        ("--data --json --form", "POST"),
    ];
    let implied = implied
        .into_iter()
        .find(|(options, _)| args.has(options))
        .map(|(_, method)| method);
    request.choose_method(args.value("--request").or(implied));
    request
}
