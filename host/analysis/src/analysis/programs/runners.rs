//! Tools that run a command in a project's environment, such as `uv run` and `npx`.

use rules_sdk::Syntax;

use super::Table;
use crate::analysis::run::Run;

pub const PROGRAMS: Table = &[
    ("npx bunx pnpx", |run| {
        run_package(
            run,
            &run.args.iter().map(String::as_str).collect::<Vec<_>>(),
        )
    }),
    ("uv", |run| match run.args.first() {
        Some(subcommand) if subcommand == "venv" => run.exec(run.args),
        _ => after(run, &["run", "tool run"], UV),
    }),
    ("uvx", |run| after(run, &[""], UV)),
    (
        "poetry pipenv pdm hatch rye pixi pipx devbox volta",
        |run| {
            after(
                run,
                &["run"],
                "-C|--directory= -e|--environment= --spec= --node= --npm= --yarn= --python= --pip-args= --index-url= \
             -P|--project= --manifest-path= --config=",
            )
        },
    ),
    ("conda mamba micromamba", |run| {
        after(run, &["run"], "-n|--name= -p|--prefix= --cwd|--directory=")
    }),
    ("bundle bundler asdf pyenv rbenv fnm composer", |run| {
        after(run, &["exec"], "--gemfile= --using=")
    }),
    ("direnv", |run| after(run, &["exec *"], "")),
    ("rustup", |run| after(run, &["run *"], "")),
    ("perf", |run| after(run, &["stat", "record"], PERF)),
    ("coverage", |run| {
        after(
            run,
            &["run"],
            "--source= --rcfile= --include= --omit= --data-file= --context= --concurrency= --debug= -m|--module",
        )
    }),
    ("mise lerna", after_separator),
    (
        "dotenv dotenvx env-cmd doppler op infisical aws-vault chamber railway",
        |run| {
            run.scope.secrets_loaded = true;
            after_separator(run);
        },
    ),
    ("nix nix-shell", nix),
    ("concurrently", |run| {
        run.parse(&CONCURRENTLY)
            .operands()
            .iter()
            .for_each(|text| run.shell(text))
    }),
];

const UV: &str = "--with|-w= --with-editable= --with-requirements= --from= -p|--python= --project= --directory= --package= \
     --extra= --group= --only-group= --no-group= --env-file= --index= --index-url= --cache-dir= --config-file= \
     --no-extra= --default-index= --extra-index-url= -i= -f|--find-links= --index-strategy= --keyring-provider= \
     -P|--upgrade-package= --reinstall-package= --refresh-package= --resolution= --prerelease= --fork-strategy= \
     --exclude-newer= --link-mode= -C|--config-setting= --no-build-package= --no-binary-package= --python-platform= \
     --no-build-isolation-package= --python-preference= --allow-insecure-host= --color= -c|--constraints= --overrides= \
     -b|--build-constraints= -m|--module";
const PERF: &str = "-e|--event= -o|--output= -F|--freq= -r|--repeat= -C|--cpu= -p|--pid= -t|--tid= -G|--cgroup= \
     -D|--delay= -I|--interval-print= -M|--metrics= -x|--field-separator= -m|--mmap-pages= -u|--uid= --count= \
     --call-graph= --filter= --timeout=";
const NPX: Syntax =
    Syntax::exact("-p|--package= -c|--call= -w|--workspace= --prefix= --cache= --registry= --userconfig= --loglevel= --node-options= --script-shell=").options_first();
const CONCURRENTLY: Syntax =
    Syntax::exact("-n|--names= -c|--prefix-colors= -p|--prefix= -s|--success= -m|--max-processes=");

/// Runs what follows one of the subcommands.
fn after(run: &mut Run, subcommands: &[&str], options: &'static str) {
    let syntax = Syntax::exact(options).options_first();
    let outer = run.parse(&syntax);
    let Some(inner) = subcommands
        .iter()
        .find_map(|subcommand| outer.subcommand(subcommand, &syntax))
    else {
        return run.describe_stranger();
    };
    run.scope.secrets_loaded |= inner.has("--env-file");
    outer
        .value("--directory")
        .or(inner.value("--directory"))
        .into_iter()
        .for_each(|folder| run.change_dir(folder));
    let runs_python = inner.has("--module")
        || inner
            .operand(0)
            .is_some_and(|file| file.ends_with(".py") || file == "-");
    let python: &[&str] = if inner.has("--module") {
        &["python3", "-m"]
    } else if runs_python {
        &["python3"]
    } else {
        &[]
    };
    run.exec(&[python, inner.operands()].concat());
}

fn after_separator(run: &mut Run) {
    match run.args.iter().position(|word| word == "--") {
        Some(separator) => run.exec(&run.args[separator + 1..]),
        None if run.program == "railway" || run.program == "dotenv" => {
            after(run, &["run"], "-s|--service= -e|--environment= -f=")
        }
        None => run.describe_stranger(),
    }
}

fn nix(run: &mut Run) {
    let mut rest = run
        .args
        .iter()
        .skip_while(|word| !["-c", "--command", "--run"].contains(&word.as_str()))
        .skip(1);
    match run.program {
        "nix-shell" => rest.next().into_iter().for_each(|text| run.shell(text)),
        _ => run.exec(&rest.collect::<Vec<_>>()),
    }
}

/// Runs a program from an npm package, which may be named with its scope and version.
pub(super) fn run_package(run: &mut Run, words: &[&str]) {
    let args = NPX.parse(words);
    match (args.value("-c"), args.operands()) {
        (Some(text), _) => run.shell(text),
        (None, [package, rest @ ..]) => {
            let name = package
                .rsplit_once('@')
                .map(|(name, _)| name)
                .filter(|name| !name.is_empty())
                .unwrap_or(package);
            run.exec(&[&[name], rest.strip_prefix(&["--"]).unwrap_or(rest)].concat());
        }
        (None, []) => {}
    }
}
