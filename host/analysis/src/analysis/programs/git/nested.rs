//! The commands that git runs in turn.

use guard_base::model::{Class, GitScope};

use super::addresses;
use super::context::{Git, word_for};
use super::discard::{self, Discard};
use super::subcommands::is_built_in;
use crate::facts::git::{Pathspec, Repository};

/// Settings whose value git gives to a shell.
const PROGRAM_SETTINGS: [&str; 6] = [
    "core.pager",
    "core.editor",
    "core.sshcommand",
    "core.fsmonitor",
    "sequence.editor",
    "diff.external",
];

/// Runs what an alias stands for as a command of its own.
pub fn alias(git: &mut Git) {
    let mut words = vec![git.subcommand.to_owned()];
    words.extend(git.words.iter().map(|&word| word.to_owned()));
    let mut expanded = Vec::new();
    while let Some(name) = words.first().cloned()
        && !is_built_in(&name)
    {
        let Some(text) = git.setting(&format!("alias.{name}")) else {
            break;
        };
        // Git refuses an alias that leads back to itself.
        if expanded.contains(&name) {
            return;
        }
        if let Some(script) = text.strip_prefix('!') {
            let root = git.root();
            git.run.change_dir(&root);
            let args: Vec<_> = words[1..].iter().map(String::as_str).collect();
            return shell(git, script, &args);
        }
        let Some(replacement) = shlex::split(&text) else {
            return git
                .run
                .walker
                .leave_unread(&format!("the git alias {name}"), &format!("git {text}"));
        };
        words.splice(..1, replacement);
        expanded.push(name);
    }
    if expanded.is_empty() {
        git.run
            .named(Class::Unknown, &format!("git {}", git.subcommand));
        return;
    }
    let mut argv = vec!["git".to_owned()];
    for (key, value) in &git.settings {
        argv.extend(["-c".to_owned(), format!("{key}={value}")]);
    }
    argv.extend(words);
    git.run.exec(&argv);
}

/// Runs text as git does, with the arguments after it.
fn shell(git: &mut Git, script: &str, args: &[&str]) {
    let script = if args.is_empty() {
        script.to_owned()
    } else {
        format!("{script} \"$@\"")
    };
    git.run.shell_with(&script, &[&["git"], args].concat());
}

pub fn configured_programs(git: &mut Git) {
    // A git command in one of these scripts would otherwise run them all again.
    let made_earlier = std::mem::take(&mut git.run.walker.git_settings);
    for (key, script) in &git.settings {
        if PROGRAM_SETTINGS.contains(&key.as_str()) {
            git.run.piped("", |run| run.shell(script));
        }
    }
    git.run.walker.git_settings = made_earlier;
}

pub fn given_commands(git: &mut Git) {
    for script in git.arguments().values("-x") {
        let root = git.root();
        git.run.change_dir(&root);
        git.run.shell(script);
    }
}

pub fn bisect(git: &mut Git) {
    if let ["run", argv @ ..] = git.words.as_slice() {
        git.run.exec(argv);
    }
}

pub fn submodule(git: &mut Git) {
    let syntax = git.run.syntax_of("submodule");
    let outer = git.parse(&syntax.options_first());
    if let Some(foreach) = outer.subcommand("foreach", &syntax.options_first())
        && let [script, args @ ..] = foreach.operands()
    {
        for folder in submodules(git, &[]) {
            git.run.change_dir(&folder);
            shell(git, script, args);
        }
    } else if let Some(args) = outer.subcommand("deinit", &syntax)
        && args.has("--force")
    {
        for folder in submodules(git, args.operands()) {
            discard::whole_checkout(git, &folder);
        }
    } else if let Some(args) = outer.subcommand("add", &syntax)
        && let Some(address) = args.operand(0)
    {
        addresses::reach(git, address);
    } else if let Some(args) = outer.subcommand("update", &syntax) {
        git.run.named(Class::Network, "the submodules' remotes");
        if args.has("--force") {
            for folder in submodules(git, args.operands()) {
                Discard::new(GitScope::Uncommitted, true).at(git, &folder);
            }
        }
    }
}

/// The submodules that the pathspecs name. Where none can be found, the named folders stand in for them.
fn submodules(git: &mut Git, words: &[&str]) -> Vec<String> {
    let pathspecs = git.known_pathspecs(words);
    let mut found = Vec::new();
    if let Some(repository) = git.repository() {
        for entry in repository
            .tracked(&repository.location.root)
            .unwrap_or_default()
        {
            if Repository::is_submodule(entry)
                && let Ok(path) = repository.path_of(entry)
                && Pathspec::select(&pathspecs, &path)
            {
                found.push(word_for(&path));
            }
        }
    }
    if found.is_empty() {
        let named = if words.is_empty() { &["."] } else { words };
        found.extend(named.iter().map(|&word| word.to_owned()));
    }
    found
}
