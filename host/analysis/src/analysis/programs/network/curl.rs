use rules_sdk::{Args, Syntax};

use super::detours;
use super::endpoint::Address;
use super::request::{Request, in_folder, save};
use crate::analysis::run::Run;

const CURL: Syntax = Syntax::gnu(
    "-X|--request= -H|--header= -d|--data= --data-ascii= --data-binary= --data-raw= --data-urlencode= --json= \
     -F|--form= --form-string= -T|--upload-file= --url= --url-query= -G|--get -I|--head -o|--output= --output-dir= \
     -O|--remote-name --remote-name-all -D|--dump-header= -c|--cookie-jar= -b|--cookie= -u|--user= --oauth2-bearer= \
     -A|--user-agent= -e|--referer= -w|--write-out= -m|--max-time= -x|--proxy= -U|--proxy-user= -K|--config= \
     -E|--cert= -C|--continue-at= -r|--range= -z|--time-cond= -Y|--speed-limit= -y|--speed-time= -P|--ftp-port= \
     -Q|--quote= -t|--telnet-option= -n|--netrc --netrc-file= --crlf --crlfile= -Z|--parallel --parallel-max= \
     --unix-socket= --abstract-unix-socket= --connect-timeout= --connect-to= --resolve= --retry= --retry-delay= \
     --retry-max-time= --max-redirs= --max-filesize= --limit-rate= --rate= --cacert= --capath= --cert-type= --key= \
     --key-type= --pass= --pubkey= --pinnedpubkey= --ciphers= --curves= --tls-max= --tls13-ciphers= --proto= \
     --proto-default= --proto-redir= --noproxy= --preproxy= --proxy-header= --proxy-cacert= --socks4= --socks4a= \
     --socks5= --socks5-hostname= --interface= --local-port= --dns-servers= --doh-url= --aws-sigv4= --mail-from= \
     --mail-rcpt= --mail-auth= --stderr= --trace= --trace-ascii= --etag-save= --etag-compare= --alt-svc= --hsts= \
     --keepalive-time= --expect100-timeout= --create-file-mode= --request-target= --variable= --libcurl= \
     -h|--help -V|--version -M|--manual",
);

const PROXIES: &str = "--proxy --socks4 --socks4a --socks5 --socks5-hostname";

pub fn describe(run: &mut Run) {
    run.print("");
    let mut words = run.args.to_vec();
    for file in run.parse(&CURL).values("--config") {
        words.extend(configured_words(&run.read(file)));
    }
    for group in words.split(|word| word == "--next" || word == "-:") {
        let args = CURL.parse(group);
        if !args.has("--help --version --manual") {
            transfer(run, &args);
        }
    }
}

/// The arguments in a config file, whose lines read `name = "value"`.
fn configured_words(config: &str) -> Vec<String> {
    let lines = config
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with(|c: char| c == '-' || c.is_ascii_alphabetic()));
    let words = lines.flat_map(|line| {
        let (name, value) = line.split_once([' ', '=', ':']).unwrap_or((line, ""));
        let option = if name.starts_with('-') {
            name.to_owned()
        } else {
            format!("--{name}")
        };
        [
            option,
            value
                .trim_start_matches([' ', '=', ':'])
                .trim_matches('"')
                .to_owned(),
        ]
    });
    words.filter(|word| !word.is_empty()).collect()
}

fn transfer(run: &mut Run, args: &Args) {
    let request = request(run, args);
    // Both read `HOST:PORT:OTHER`.
    let others = args
        .values("--connect-to --resolve")
        .into_iter()
        .filter_map(|route| route.splitn(3, ':').nth(2));
    let others = others
        .flat_map(|others| others.split(','))
        .filter(|other| !other.starts_with(':'));
    others.for_each(|other| detours::through(run, other));
    let mut outputs = args.values("--output").into_iter();
    for url in args.operands().iter().copied().chain(args.values("--url")) {
        // A proxy reads a plain request, and only relays an encrypted one.
        if let Some(proxy) = args.value(PROXIES).filter(|proxy| !proxy.is_empty()) {
            let relayed = Request::default();
            (if url.starts_with("https:") {
                &relayed
            } else {
                &request
            })
            .send(run, proxy, "http");
        } else {
            detours::proxy_variables(run, url);
        }
        let response = request.send(run, url, "http");
        let remote_name = args
            .has("--remote-name --remote-name-all")
            .then(|| Address::new(url, "http").file_name());
        let output = outputs.next().or(remote_name).unwrap_or("-");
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
            .values("--header --user-agent --referer")
            .into_iter()
            .map(str::to_owned)
            .collect(),
        login: args.values("--user --oauth2-bearer --cookie").join(" "),
        stays_local: args.has("--unix-socket --abstract-unix-socket"),
        ..Request::default()
    };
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
    args.values("--data-raw --form-string")
        .into_iter()
        .for_each(|data| request.add(data));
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
