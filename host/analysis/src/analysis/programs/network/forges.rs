//! `gh` and `glab`. Only `api` is a request that packs look at; the rest they judge by subcommand.

use guard_base::model::{Class, Mark};
use rules_sdk::{Args, Syntax};

use super::request::Request;
use crate::analysis::run::Run;

const API: Syntax = Syntax::exact(
    "-X|--method= -f|--raw-field= -F|--field= -H|--header= --input= -q|--jq= -t|--template= -p|--preview= \
     --hostname= --cache=",
);

const POSTING: Syntax = Syntax::exact(
    "-b|--body|--notes|--description|--message= -F|--body-file|--notes-file= -t|--title= -R|--repo= -d|--desc \
     -f|--filename=",
);

pub fn describe(run: &mut Run) {
    let words = run.args;
    match words.split_first() {
        Some((first, rest)) if first == "api" => api(run, &API.parse(rest)),
        _ => post(run, &POSTING.parse(words)),
    }
}

fn api(run: &mut Run, args: &Args) {
    let Some(endpoint) = args.operand(0).filter(|_| !args.asks_for_help()) else {
        return;
    };
    let mut request = Request::default();
    args.values("--raw-field")
        .into_iter()
        .for_each(|field| request.add(field));
    for field in args.values("--field") {
        match field.split_once("=@") {
            Some((_, file)) => request.attach(run, file),
            None => request.add(field),
        }
    }
    args.values("--input")
        .into_iter()
        .for_each(|file| request.attach(run, file));
    request.choose_method(args.value("--method"));

    let own_host = if run.program == "gh" {
        "api.github.com"
    } else {
        "gitlab.com/api/v4"
    };
    let response = match endpoint.contains("://") {
        true => request.send(run, endpoint, "https"),
        false => {
            // The text of a review or an issue often comes from a file, and goes where the code already is.
            request.is_to_own_forge = true;
            let inherited = run.var(if run.program == "gh" {
                "GH_HOST"
            } else {
                "GITLAB_HOST"
            });
            let other_host = inherited
                .as_deref()
                .filter(|host| !["github.com", "gitlab.com"].contains(host));
            let host = args.value("--hostname").or(other_host).unwrap_or(own_host);
            request.send(
                run,
                &format!("{host}/{}", endpoint.trim_start_matches('/')),
                "https",
            )
        }
    };
    run.print(&response);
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
