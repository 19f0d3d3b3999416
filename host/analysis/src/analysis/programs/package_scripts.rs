//! npm, pnpm, yarn and bun, and the scripts in `package.json` that they run.

use std::path::{Path, PathBuf};

use guard_base::model::Class;
use regex::Regex;
use rules_sdk::{Args, Syntax, wildcard_matches};

use super::package_file::Package;
use super::{Table, interpreters, lists, runners, workspaces};
use crate::analysis::run::Run;
use crate::analysis::unknown::import;

pub const PROGRAMS: Table = &[
    ("npm pnpm yarn bun", package_manager),
    ("npm-run-all run-s run-p", run_all),
];

const MANAGER: Syntax = Syntax::exact(
    "-C|--prefix|--dir|--cwd= -F|--filter|--workspace= -r|--recursive --loglevel= --reporter= -e|--eval -p|--print",
)
.options_first();

/// npm takes its options from after the script's name too.
const NPM: Syntax = Syntax::exact(
    "-w|--workspace= --workspaces|-ws --ignore-scripts -C|--prefix= --loglevel= --reporter=",
);

/// With pnpm, yarn and bun any other word names a script, or else an installed program.
const BUILT_IN: &str = "add audit bin cache config create dedupe deploy env fetch help i import info init install licenses link list login \
     logout ls npm outdated pack patch* pm prune publish rebuild remove rm root set setup store un uninstall unlink unpublish up \
     update upgrade* version view whoami why workspace*";

fn package_manager(run: &mut Run) {
    if let ("yarn", [first, package, rest @ ..]) = (run.program, run.args)
        && first == "workspace"
    {
        return run.exec(&[&["yarn", "--filter", package].map(str::to_owned), rest].concat());
    }
    if run.program == "yarn"
        && run.args.first().is_some_and(|first| first == "workspaces")
        && let Some(position) = run
            .args
            .iter()
            .position(|word| word == "run" || word == "exec")
    {
        return run.exec(
            &[
                &["yarn", "--recursive"].map(str::to_owned),
                &run.args[position..],
            ]
            .concat(),
        );
    }
    let outer = run.parse(&MANAGER);
    let executed = outer.after("exec|x|dlx");
    let is_npm = run.program == "npm" && executed.is_none();
    let args = if is_npm {
        run.parse(&NPM)
    } else {
        run.parse(&MANAGER)
    };
    let inner = args
        .subcommand("run|run-script", &MANAGER)
        .filter(|_| !is_npm);
    let options: Vec<_> = [&args].into_iter().chain(&inner).collect();
    let has = |names| options.iter().any(|args| args.has(names));
    options
        .iter()
        .find_map(|args| args.value("--prefix"))
        .into_iter()
        .for_each(|folder| run.change_dir(folder));
    let selectors: Vec<_> = options
        .iter()
        .flat_map(|args| args.values("--workspace"))
        .collect();
    let picked = match selectors.is_empty() {
        true if has("--workspaces --recursive") => workspaces::select(run, &["*"]),
        true => Vec::new(),
        false => workspaces::select(run, &selectors),
    };
    if let Some(words) = executed {
        return in_each(run, &picked, |run| runners::run_package(run, words));
    }

    let named = inner
        .as_ref()
        .map(Args::operands)
        .or(args.after("run|run-script"));
    let words = named.unwrap_or(args.operands());
    let (name, rest) = words.split_first().unwrap_or((&"install", &[]));
    let names_script = match run.program {
        _ if named.is_some() => true,
        "npm" => lists("test start stop restart", name),
        "bun" => !lists("test build", name) && !lists(BUILT_IN, name) && !args.has("-e -p"),
        _ => !lists(BUILT_IN, name),
    };
    if names_script {
        let arguments = rest.strip_prefix(&["--"]).unwrap_or(rest);
        let script = Script {
            name,
            arguments,
            has_stages: !has("--ignore-scripts"),
        };
        let nearest = nearest_package(run);
        let mut is_found = false;
        for folder in &picked {
            is_found |= script.run_in(run, folder);
        }
        let falls_back = (selectors.is_empty() && !is_found) || has("--include-workspace-root");
        is_found |= nearest.is_some_and(|folder| falls_back && script.run_in(run, &folder));
        if is_found {
            return;
        }
    }
    match interpreters::describer(run.program) {
        Some(describe) if !names_script || name.contains(['.', '/']) || *name == "-" => {
            describe(run)
        }
        _ if names_script && run.program != "npm" => in_each(run, &picked, |run| run.exec(words)),
        _ => _ = run.named(Class::Unknown, run.program),
    }
}

/// Where no package is picked, it runs here.
fn in_each(run: &mut Run, packages: &[PathBuf], start: impl Fn(&mut Run)) {
    if packages.is_empty() {
        start(run);
    }
    for folder in packages {
        run.change_dir(&import(&folder.to_string_lossy()));
        start(run);
    }
}

fn run_all(run: &mut Run) {
    for task in run.parse(&Syntax::exact("")).operands() {
        run.exec(
            &["npm", "run"]
                .into_iter()
                .chain(task.split_whitespace())
                .collect::<Vec<_>>(),
        );
    }
}

struct Script<'a> {
    name: &'a str,
    arguments: &'a [&'a str],
    /// Its `pre` and `post` scripts run too.
    has_stages: bool,
}

impl Script<'_> {
    /// Says whether the package has such a script.
    fn run_in(&self, run: &mut Run, folder: &Path) -> bool {
        let Some(package) = Package::in_folder(run, folder) else {
            return false;
        };
        if let Some(text) = &package.unread {
            let what = format!(
                "the package file in {}, as it does not parse",
                import(&folder.to_string_lossy())
            );
            run.walker.leave_unread(&what, text);
        }
        let names = self.names_in(&package);
        for name in &names {
            run.change_dir(&import(&folder.to_string_lossy()));
            (run.scope.submitted, run.scope.followed) = (false, true);
            run.walker.files_followed += 1;
            self.run_stages(run, &package, folder, name);
        }
        !names.is_empty()
    }

    /// `npm-run-all` and bun take a wildcard for a name, and pnpm a regular expression between slashes.
    fn names_in<'p>(&self, package: &'p Package) -> Vec<&'p str> {
        let expression = self
            .name
            .strip_prefix('/')
            .and_then(|rest| rest.strip_suffix('/'))
            .map(Regex::new);
        let is_meant = |name: &&str| match &expression {
            Some(Ok(expression)) => expression.is_match(name),
            Some(Err(_)) => true,
            None => {
                *name == self.name || (self.name.contains('*') && wildcard_matches(self.name, name))
            }
        };
        package.script_names().filter(is_meant).collect()
    }

    fn run_stages(&self, run: &mut Run, package: &Package, folder: &Path, name: &str) {
        let arguments = self.arguments;
        let stages = [
            (format!("pre{name}"), &[][..]),
            (name.to_owned(), arguments),
            (format!("post{name}"), &[]),
        ];
        for (stage, arguments) in stages
            .into_iter()
            .filter(|(stage, _)| self.has_stages || stage == name)
        {
            let Some(text) = package.script(&stage) else {
                continue;
            };
            if run
                .walker
                .enter(&format!("{}#{stage}", folder.display()), &run.scope)
            {
                let text = if arguments.is_empty() {
                    text
                } else {
                    text + " \"$@\""
                };
                run.shell_with(&text, &[&["sh"], arguments].concat());
                run.walker.calls.pop();
            }
        }
    }
}

fn nearest_package(run: &Run) -> Option<PathBuf> {
    let has = |folder: &Path, name: &str| run.exists(&import(&folder.join(name).to_string_lossy()));
    let is_package = |folder: &&Path| {
        has(folder, "package.json") || (run.program == "pnpm" && has(folder, "package.yaml"))
    };
    run.path(".")?
        .ancestors()
        .find(is_package)
        .map(Path::to_owned)
}
