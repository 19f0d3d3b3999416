//! tox, and the commands of its environments.

mod config;
mod environment;
mod factors;

use std::collections::HashSet;

use config::Config;
use environment::Environment;
use regex::Regex;
use rules_sdk::Args;

use super::{files, steps};
use crate::analysis::run::Run;

const IDLE_SUBCOMMANDS: &str = "list|l|config|c|devenv|d|depends|de|quickstart|q|schema|man";
const IDLE_OPTIONS: &str =
    "--notest --listenvs --listenvs-all --showconfig --help-ini --devenv --pkg-only";

pub fn describe(run: &mut Run) {
    let args = run.arguments();
    let (words, posargs) = args.around_separator().unwrap_or((args.operands(), &[]));
    if args.has(IDLE_OPTIONS) || (!words.is_empty() && args.is(IDLE_SUBCOMMANDS)) {
        return;
    }
    if let ["exec" | "e", ..] = words {
        return run.exec(posargs);
    }
    let Some(place) = run.path(args.value("--conf").unwrap_or(".")) else {
        return;
    };
    let Some(mut config) = Config::find(run, &place) else {
        return;
    };
    for setting in args.values("--override") {
        if let Some((path, value)) = setting.split_once('=')
            && let Some((section, key)) = path.rsplit_once('.')
        {
            match key.strip_suffix('+') {
                Some(key) => {
                    let old = config.get(section, key).unwrap_or_default();
                    config.set(section, key, &format!("{old}\n{value}"));
                }
                None => config.set(section, key, value),
            }
        }
    }
    let root = match args.value("--root") {
        Some(folder) => files::within(run, run.dir(), folder),
        None => files::word(files::folder_of(&config.file)),
    };
    let unnamed = Environment {
        config: &config,
        name: "",
        root: &root,
        posargs,
    };
    let skipped = args.value("--skip-env").and_then(|it| Regex::new(it).ok());
    let mut done = HashSet::new();
    for name in &chosen(run, &args, words, &unnamed) {
        let start = skipped.as_ref().and_then(|pattern| pattern.find(name));
        if start.is_none_or(|found| found.start() > 0) && run.walker.spend(1, 0) {
            let environment = Environment { name, ..unnamed };
            steps::apart(run, |run| environment.run_commands(run, &mut done));
        }
    }
}

/// The environments that the command line picks. `-m` and `-f` take further `words`.
fn chosen(run: &mut Run, args: &Args, words: &[&str], unnamed: &Environment) -> Vec<String> {
    let config = unnamed.config;
    let listed = config.get("tox", "env_list").unwrap_or_default();
    let listed = unnamed.substitute(run, &factors::lines_for("", listed), &mut Vec::new());
    let listed = factors::names_in(&listed);
    let mut all = listed.clone();
    all.extend(config.named_environments().map(str::to_owned));

    if args.has("-m") {
        return labelled(config, &all, &[words, &args.values("-m")].concat());
    }
    if args.has("-f") {
        let conditions = args.values("-f").join(",");
        all.retain(|name| factors::meets(name, &conditions));
        return all;
    }
    let mut named = args.values("-e").join(",");
    if named.is_empty() {
        named = run.var("TOXENV").unwrap_or_default();
    }
    match named.as_str() {
        "ALL" => all,
        "" if listed.is_empty() => vec!["py".to_owned()],
        "" => listed,
        named => factors::names_in(named),
    }
}

/// A label is given in the core section, or in an environment's own.
fn labelled(config: &Config, all: &[String], labels: &[&str]) -> Vec<String> {
    let mut names = Vec::new();
    for line in config.get("tox", "labels").unwrap_or_default().lines() {
        if let Some((label, list)) = line.split_once('=')
            && labels.contains(&label.trim())
        {
            names.extend(factors::names_in(list));
        }
    }
    for name in all {
        let own = factors::names_in(config.of_environment(name, "labels").unwrap_or_default());
        if own.iter().any(|label| labels.contains(&label.as_str())) {
            names.push(name.clone());
        }
    }
    names
}
