//! Composer, and the scripts in `composer.json`.

use serde_json::Value;

use super::{files, steps};
use crate::analysis::run::Run;
use crate::analysis::scope::Options;

const INSTALL: &str = "pre-install-cmd pre-autoload-dump post-autoload-dump post-install-cmd";
const UPDATE: &str = "pre-update-cmd pre-autoload-dump post-autoload-dump post-update-cmd";

/// Composer's own commands, which no script can replace, and the events whose scripts each runs.
const COMMANDS: &[(&str, &str)] = &[
    ("install i reinstall", INSTALL),
    ("update u upgrade require r remove rm uninstall", UPDATE),
    (
        "dump-autoload dumpautoload dump du",
        "pre-autoload-dump post-autoload-dump",
    ),
    ("status", "pre-status-cmd post-status-cmd"),
    ("archive", "pre-archive-cmd post-archive-cmd"),
    (
        "about audit browse bump cc check-platform-reqs clear-cache clearcache config \
         create-project depends diagnose fund global help home info init licenses list outdated \
         prohibits search self-update selfupdate show suggests validate why why-not",
        "",
    ),
];

pub fn describe(run: &mut Run) {
    let args = run.arguments();
    if let Some(folder) = args.value("--working-dir") {
        run.change_dir(folder);
    }
    if let Some(argv) = args.after("exec") {
        return run.exec(argv);
    }
    let script = args.after("run-script|run");
    let Some((name, arguments)) = script.unwrap_or(args.operands()).split_first() else {
        return;
    };
    let is_named = |names: &str| names.split(' ').any(|it| it == *name);
    match COMMANDS.iter().find(|(names, _)| is_named(names)) {
        Some(&(_, events)) if script.is_none() => {
            if !events.is_empty() && !args.has("--no-scripts --dry-run") {
                run_events(run, events);
            }
        }
        _ if args.has("--list") => {}
        _ => {
            if let Some(project) = Project::read(run)
                && let Some(name) = project.script_meant_by(name)
            {
                project.run_script(run, name, arguments, 0);
            }
        }
    }
}

fn run_events(run: &mut Run, events: &str) {
    let Some(project) = Project::read(run) else {
        return;
    };
    // Without a lock file, an install is an update.
    let is_update = events == INSTALL && !run.exists("composer.lock");
    for event in if is_update { UPDATE } else { events }.split(' ') {
        project.run_script(run, event, &[], 0);
    }
}

struct Project {
    file: String,
    fields: Value,
}

impl Project {
    fn read(run: &mut Run) -> Option<Self> {
        let name = run.var("COMPOSER");
        let file = run.path(name.as_deref().unwrap_or("composer.json"))?;
        let text = files::read(run, &file)?;
        Some(Self {
            fields: files::parsed(run, &file, &text, serde_json::from_str(&text))?,
            file: files::word(&file),
        })
    }

    /// A script goes by its name, by an alias, or by a start that no other script has.
    fn script_meant_by(&self, word: &str) -> Option<&str> {
        let mut started = Vec::new();
        for (name, _) in files::entries(&self.fields["scripts"]) {
            let mut aliases = files::strings(&self.fields["scripts-aliases"][name]);
            if name == word || aliases.any(|alias| alias == word) {
                return Some(name);
            }
            if name.starts_with(word) {
                started.push(name.as_str());
            }
        }
        match started[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn run_script(&self, run: &mut Run, name: &str, arguments: &[&str], depth: usize) {
        let frame = format!("{}#{name}", self.file);
        if !steps::may_start(run, depth) || !run.walker.enter(&frame, &run.scope) {
            return;
        }
        let script = &self.fields["scripts"][name];
        for line in files::strings(script) {
            self.run_line(run, line, arguments, depth);
        }
        // Symfony's `auto-scripts` maps each command to what runs it.
        for (command, kind) in files::entries(script) {
            let runner = match kind.as_str() {
                Some("symfony-cmd") => "php bin/console ",
                Some("php-script") => "php ",
                _ => "",
            };
            self.run_line(run, &format!("{runner}{command}"), &[], depth);
        }
        run.walker.close_frame();
    }

    fn run_line(&self, run: &mut Run, line: &str, arguments: &[&str], depth: usize) {
        if let Some(setting) = line.strip_prefix("@putenv ") {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            return run.set_var(name, value);
        }
        let line = with_arguments(line, &steps::joined(arguments));
        let first_word = line.split(' ').next().unwrap_or_default();
        match first_word.strip_prefix('@') {
            Some("php" | "composer") => steps::shell(run, &line[1..], Options::default(), &[]),
            Some(name) => {
                let words = shlex::split(&line).unwrap_or_default();
                let arguments: Vec<_> = words.iter().skip(1).map(String::as_str).collect();
                self.run_script(run, name, &arguments, depth + 1);
            }
            // A method of a PHP class.
            None if first_word.contains("::") => {}
            None => steps::shell(run, &line, Options::default(), &[]),
        }
    }
}

fn with_arguments(line: &str, arguments: &str) -> String {
    if line.contains("@no_additional_args") {
        line.replace("@no_additional_args", "")
    } else if line.contains("@additional_args") {
        line.replace("@additional_args", arguments)
    } else {
        format!("{line} {arguments}")
    }
}
