//! Programs whose job is to fetch a URL into a file or onto the screen.

use super::detours;
use super::endpoint::Address;
use super::request::{Request, in_folder, save};
use crate::analysis::run::Run;

pub fn wget(run: &mut Run) {
    let args = run.arguments();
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
    for data in args.values("--post-data --body-data") {
        request.add(data);
    }
    for file in args.values("--post-file --body-file") {
        request.attach(run, file);
    }
    request.choose_method(args.value("--method"));

    for setting in args.values("--execute") {
        if let Some((name, proxy)) = setting.split_once('=')
            && name.contains("http")
            && name.trim_end().ends_with("proxy")
        {
            detours::through(run, proxy.trim());
        }
    }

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
    let args = run.arguments();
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
