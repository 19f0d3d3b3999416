//! HTTPie and xh: `http [METHOD] URL [ITEM...]`.

use super::endpoint::Address;
use super::request::{Request, save};
use crate::analysis::run::Run;

pub fn describe(run: &mut Run) {
    let args = run.arguments();
    let is_method =
        |word: &str| word != "localhost" && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let (method, url, items) = match args.operands() {
        _ if args.has("--help --version --offline") => return,
        [method, url, items @ ..] if is_method(method) => (Some(*method), *url, items),
        [url, items @ ..] => (None, *url, items),
        [] => return,
    };
    // `:3000/path` is short for localhost, and `://host` lets a URL be pasted after the program's name.
    let mut url = match url.strip_prefix("://") {
        None if url.starts_with(':') => format!("localhost{url}"),
        pasted => pasted.unwrap_or(url).to_owned(),
    };
    let mut request = Request {
        login: args.values("--auth --bearer").join(" "),
        ..Request::default()
    };
    for item in items {
        let separator = &item[item.find([':', '=', '@']).unwrap_or(item.len())..];
        if let Some(file) = ["@", "=@", ":=@", "==@", ":@"]
            .iter()
            .find_map(|start| separator.strip_prefix(start))
        {
            request.attach(run, file.split(';').next().unwrap_or(file));
        } else if separator.starts_with("==") {
            url.push(if url.contains('?') { '&' } else { '?' });
            url.push_str(&item.replacen("==", "=", 1));
        } else if separator.starts_with(':') && !separator.starts_with(":=") {
            request.headers.push((*item).to_owned());
        } else {
            request.add(item);
        }
    }
    request.body.extend(args.value("--raw"));
    if !args.has("--ignore-stdin") {
        request.body.push_str(&run.input());
    }
    request.choose_method(method);

    let response = request.send(
        run,
        &url,
        if run.program.ends_with('s') {
            "https"
        } else {
            "http"
        },
    );
    let output = match args.value("--output") {
        Some(output) => output,
        None if args.has("--download") => Address::new(&url, "http").file_name(),
        None => "-",
    };
    save(run, output, &response);
}
