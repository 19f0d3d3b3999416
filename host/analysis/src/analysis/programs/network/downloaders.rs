//! Programs whose job is to fetch a URL into a file or onto the screen.

use rules_sdk::Syntax;

use super::detours;
use super::endpoint::Address;
use super::request::{Request, in_folder, save};
use crate::analysis::run::Run;

const WGET: Syntax = Syntax::gnu(
    "-O|--output-document= -P|--directory-prefix= -o|--output-file= -a|--append-output= -i|--input-file= --method= \
     --post-data= --post-file= --body-data= --body-file= --header= --user= --password= --http-user= --http-password= \
     -N|--timestamping -c|--continue --spider -n= -e|--execute= -t|--tries= -T|--timeout= -w|--wait= --waitretry= \
     -U|--user-agent= --referer= -l|--level= -A|--accept= -R|--reject= -D|--domains= -I|--include-directories= \
     -X|--exclude-directories= -B|--base= -Q|--quota= --limit-rate= --load-cookies= --save-cookies= --certificate= \
     --private-key= --ca-certificate= --connect-timeout= --read-timeout= --cut-dirs= --progress= --max-redirect= \
     --config= -h|--help -V|--version",
);

const ARIA2: Syntax = Syntax::gnu(
    "-o|--out|--output= -d|--dir= -i|--input-file= -x|--max-connection-per-server= -s|--split= -k|--min-split-size= \
     -j|--max-concurrent-downloads= -l|--log= -n|--num-connections= -H|--header= -U|--user-agent= -t|--timeout=",
);

pub fn wget(run: &mut Run) {
    let args = run.parse(&WGET);
    if args.has("--help --version") {
        return;
    }
    let mut request = Request {
        headers: args
            .values("--header --user-agent --referer")
            .into_iter()
            .map(str::to_owned)
            .collect(),
        login: args.values("--password --http-password").join(" "),
        ..Request::default()
    };
    args.values("--post-data --body-data")
        .into_iter()
        .for_each(|data| request.add(data));
    args.values("--post-file --body-file")
        .into_iter()
        .for_each(|file| request.attach(run, file));
    request.choose_method(args.value("--method"));

    let settings = args
        .values("--execute")
        .into_iter()
        .filter_map(|setting| setting.split_once('='));
    let proxies =
        settings.filter(|(name, _)| name.contains("http") && name.trim_end().ends_with("proxy"));
    proxies.for_each(|(_, proxy)| detours::through(run, proxy.trim()));

    run.print("");
    let listed = args
        .value("--input-file")
        .map(|file| run.read(file))
        .unwrap_or_default();
    for url in args
        .operands()
        .iter()
        .copied()
        .chain(listed.split_whitespace())
    {
        detours::proxy_variables(run, url);
        let response = request.send(run, url, "http");
        let name = Some(Address::new(url, "http").file_name()).filter(|name| !name.is_empty());
        let file = in_folder(
            args.value("--directory-prefix"),
            name.unwrap_or("index.html"),
        );
        match args.value("--output-document") {
            _ if args.has("--spider") => {}
            Some(output) => save(run, output, &response),
            // By default wget leaves an existing file alone and picks another name.
            None if run.exists(&file) && !args.has("--timestamping --continue") => {}
            None => save(run, &file, &response),
        }
    }
    if let Some(log) = args.value("--output-file") {
        let text = run.output_from("");
        save(run, log, &text);
    }
}

pub fn aria2(run: &mut Run) {
    let args = run.parse(&ARIA2);
    for url in args.operands() {
        let response = Request::get().send(run, url, "http");
        let name = args
            .value("--out")
            .unwrap_or(Address::new(url, "http").file_name());
        save(run, &in_folder(args.value("--dir"), name), &response);
    }
}

pub fn browser(run: &mut Run) {
    let words = run.args;
    for url in words.iter().filter(|word| word.contains("://")) {
        let page = Request::get().send(run, url, "http");
        run.print(&page);
    }
}
