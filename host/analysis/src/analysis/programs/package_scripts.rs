//! npm, pnpm, yarn and bun, and the scripts in `package.json` that they run.

use std::path::{Path, PathBuf};

use guard_base::model::Class;
use regex::Regex;
use rules_sdk::{Args, matches_any, wildcard_matches};

use super::package_file::Package;
use super::{Handlers, interpreters, runners, scaffolders, syntax_shared_with, workspaces};
use crate::analysis::run::Run;
use crate::analysis::unknown::import;

pub const HANDLERS: Handlers = &[
    ("package-manager", package_manager),
    ("npm-run-all", run_all),
];

/// With pnpm, yarn and bun any other word names a script, or else an installed program.
const BUILT_IN: &[&str] = &[
    "add",
    "audit",
    "bin",
    "cache",
    "config",
    "create",
    "dedupe",
    "deploy",
    "env",
    "fetch",
    "help",
    "i",
    "import",
    "info",
    "init",
    "install",
    "licenses",
    "link",
    "list",
    "login",
    "logout",
    "ls",
    "npm",
    "outdated",
    "pack",
    "patch*",
    "pm",
    "prune",
    "publish",
    "rebuild",
    "remove",
    "rm",
    "root",
    "set",
    "setup",
    "store",
    "un",
    "uninstall",
    "unlink",
    "unpublish",
    "up",
    "update",
    "upgrade*",
    "version",
    "view",
    "whoami",
    "why",
    "workspace*",
];

fn package_manager(run: &mut Run) {
    if run.program == "yarn"
        && let Some(argv) = yarn_workspace_as_options(&run.argument_words())
    {
        return run.exec(&argv);
    }
    let syntax = syntax_shared_with("pnpm", None).options_first();
    let outer = run.parse(&syntax);
    if scaffolders::run_initializer(run, outer.operands()) {
        return;
    }
    if outer.is("exec|x|dlx") {
        let picked = enter_and_pick(run, &[&outer]);
        in_each(run, &picked, |run| {
            runners::run_package(run, &outer.operands()[1..])
        });
    } else if run.program == "npm" {
        // Unlike the others, npm takes its options from after the script's name too.
        let args = run.arguments();
        let after_run = args.after("run|run-script");
        script_or_command(
            run,
            &[&args],
            after_run.unwrap_or(args.operands()),
            after_run.is_some(),
        );
    } else if let Some(inner) = outer.subcommand("run|run-script", &syntax) {
        script_or_command(run, &[&outer, &inner], inner.operands(), true);
    } else {
        script_or_command(run, &[&outer], outer.operands(), false);
    }
}

/// Spells `yarn workspace` and `yarn workspaces` with the options that pnpm has for them.
fn yarn_workspace_as_options<'a>(words: &[&'a str]) -> Option<Vec<&'a str>> {
    match words {
        ["workspace", package, rest @ ..] => Some([&["yarn", "--filter", *package], rest].concat()),
        ["workspaces", ..] => {
            let verb = words
                .iter()
                .position(|word| ["run", "exec"].contains(word))?;
            Some([&["yarn", "--recursive"], &words[verb..]].concat())
        }
        _ => None,
    }
}

/// Enters the folder that the options name, and returns the workspace's packages that they pick.
fn enter_and_pick(run: &mut Run, options: &[&Args]) -> Vec<Package> {
    if let Some(folder) = options.iter().find_map(|args| args.value("--prefix")) {
        run.change_dir(folder);
    }
    let selectors: Vec<_> = options
        .iter()
        .flat_map(|args| args.values("--workspace"))
        .collect();
    if !selectors.is_empty() {
        workspaces::select(run, &selectors)
    } else if options
        .iter()
        .any(|args| args.has("--workspaces --recursive"))
    {
        workspaces::select(run, &["*"])
    } else {
        Vec::new()
    }
}

/// `options` are those before `run` and after it, and `words` start with the script or subcommand.
fn script_or_command(run: &mut Run, options: &[&Args], words: &[&str], follows_run: bool) {
    let has = |names| options.iter().any(|args| args.has(names));
    let picked = enter_and_pick(run, options);
    let (name, rest) = words.split_first().unwrap_or((&"install", &[]));
    let names_script = match run.program {
        _ if follows_run => true,
        "npm" => ["test", "start", "stop", "restart"].contains(name),
        "bun" => !["test", "build"].contains(name) && !matches_any(BUILT_IN, name) && !has("-e -p"),
        _ => !matches_any(BUILT_IN, name),
    };
    if names_script {
        let script = Script {
            name,
            arguments: rest.strip_prefix(&["--"]).unwrap_or(rest),
            has_stages: !has("--ignore-scripts"),
        };
        let nearest = nearest_package(run);
        let mut is_found = false;
        for package in &picked {
            is_found |= script.run_in(run, package);
        }
        let has_selectors = options
            .iter()
            .any(|args| args.value("--workspace").is_some());
        if ((!has_selectors && !is_found) || has("--include-workspace-root"))
            && let Some(folder) = nearest
            && let Some(package) = Package::in_folder(run, &folder)
        {
            is_found |= script.run_in(run, &package);
        }
        if is_found {
            return;
        }
    }
    if run.program == "bun" && (!names_script || name.contains(['.', '/']) || *name == "-") {
        interpreters::javascript(run);
    } else if names_script && run.program != "npm" {
        in_each(run, &picked, |run| run.exec(words));
    } else {
        run.named(Class::Unknown, run.program);
    }
}

/// Where no package is picked, it runs here.
fn in_each(run: &mut Run, packages: &[Package], start: impl Fn(&mut Run)) {
    if packages.is_empty() {
        start(run);
    }
    for package in packages {
        run.change_dir(&import(&package.folder.to_string_lossy()));
        start(run);
    }
}

fn run_all(run: &mut Run) {
    for task in run.arguments().operands() {
        let mut argv = vec!["npm", "run"];
        argv.extend(task.split_whitespace());
        run.exec(&argv);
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
    fn run_in(&self, run: &mut Run, package: &Package) -> bool {
        let folder = &package.folder;
        if let Some(text) = &package.unread {
            let what = format!(
                "the package file in {}, as it does not parse",
                import(&folder.to_string_lossy())
            );
            run.walker.leave_unread(&what, text);
        }
        let names = self.names_in(package);
        for name in &names {
            run.change_dir(&import(&folder.to_string_lossy()));
            run.scope.submitted = false;
            run.scope.followed = true;
            run.walker.count_followed_file();
            self.run_stages(run, package, name);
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

    fn run_stages(&self, run: &mut Run, package: &Package, name: &str) {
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
                .enter(&format!("{}#{stage}", package.folder.display()), &run.scope)
            {
                let text = if arguments.is_empty() {
                    text
                } else {
                    text + " \"$@\""
                };
                run.shell_with(&text, &[&["sh"], arguments].concat());
                run.walker.close_frame();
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
