//! `gh` and `glab`. Only `api` is a request that packs look at; the rest they judge by subcommand.

use guard_base::model::{Class, Mark};
use rules_sdk::Args;

use super::request::Request;
use crate::analysis::run::Run;

pub fn describe(run: &mut Run) {
    let words = run.args;
    match words.split_first() {
        Some((first, rest)) if first == "api" => api(run, &run.syntax_of("api").parse(rest)),
        _ => post(run, &run.syntax_of("pr").parse(words)),
    }
}

fn api(run: &mut Run, args: &Args) {
    if args.asks_for_help() {
        return;
    }
    let Some(endpoint) = args.operand(0) else {
        return;
    };
    let mut request = Request::default();
    for field in args.values("--raw-field") {
        request.add(field);
    }
    for field in args.values("--field") {
        match field.split_once("=@") {
            Some((_, file)) => request.attach(run, file),
            None => request.add(field),
        }
    }
    for file in args.values("--input") {
        request.attach(run, file);
    }
    request.choose_method(args.value("--method"));

    let url = if endpoint.contains("://") {
        endpoint.to_owned()
    } else {
        // The text of a review or an issue often comes from a file, and goes where the code already is.
        request.is_to_own_forge = true;
        format!(
            "{}/{}",
            api_host(run, args),
            endpoint.trim_start_matches('/')
        )
    };
    let response = request.send(run, &url, "https");
    run.print(&response);
}

fn api_host(run: &mut Run, args: &Args) -> String {
    let (variable, public_host) = if run.main_name() == "gh" {
        ("GH_HOST", "api.github.com")
    } else {
        ("GITLAB_HOST", "gitlab.com/api/v4")
    };
    let inherited = run.var(variable);
    let other_host = inherited
        .as_deref()
        .filter(|host| !["github.com", "gitlab.com"].contains(host));
    args.value("--hostname")
        .or(other_host)
        .unwrap_or(public_host)
        .to_owned()
}

/// Follows what is posted, so that a secret in it is seen to leave the machine.
fn post(run: &mut Run, args: &Args) {
    run.named(Class::Unknown, run.program);
    let input = run.input();
    if args.asks_for_help() || args.is("secret|variable|auth") {
        return;
    }
    let attachments = args
        .after("gist|snippet create|new")
        .or(args.after("release create|upload *"));
    let mut posted = args.values("--body --title").concat() + &input;
    if args.is("pr|issue|release|mr|gist|snippet") {
        for file in args
            .values("--body-file")
            .iter()
            .chain(attachments.unwrap_or_default())
        {
            posted += &run.read(file);
        }
    }
    run.flow(&posted, Mark::Uploaded);
}
