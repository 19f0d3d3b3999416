//! The commands that git runs in turn.

use guard_base::model::{Class, GitScope};
use rules_sdk::Syntax;

use super::context::{Git, word_for};
use super::discards::{self, Discard};
use super::remotes;
use crate::facts::git::{Pathspec, Repository};

const GIVEN_COMMANDS: Syntax =
    Syntax::gnu("-x|--exec|--extcmd= --onto= -s|--strategy= -X|--strategy-option=");
const SUBMODULE: Syntax = Syntax::gnu(
    "-f|--force --remote --depth= -j|--jobs= --reference= --filter= -b|--branch= --name=",
);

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
    let mut words: Vec<_> = [git.subcommand]
        .iter()
        .chain(&git.words)
        .map(|&word| word.to_owned())
        .collect();
    let mut expanded = Vec::new();
    while let Some(name) = words
        .first()
        .filter(|name| !super::is_built_in(name))
        .cloned()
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
            return shell(
                git,
                script,
                &words[1..].iter().map(String::as_str).collect::<Vec<_>>(),
            );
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
    let settings = git
        .settings
        .iter()
        .flat_map(|(key, value)| ["-c".to_owned(), format!("{key}={value}")]);
    git.run.exec(
        &["git".to_owned()]
            .into_iter()
            .chain(settings)
            .chain(words)
            .collect::<Vec<_>>(),
    );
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
    for (_, script) in git
        .settings
        .iter()
        .filter(|(key, _)| PROGRAM_SETTINGS.contains(&key.as_str()))
    {
        git.run.piped("", |run| run.shell(script));
    }
    git.run.walker.git_settings = made_earlier;
}

pub fn given_commands(git: &mut Git) {
    for script in git.parse(&GIVEN_COMMANDS).values("--exec") {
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
    let outer = git.parse(&SUBMODULE.options_first());
    if let Some([script, args @ ..]) = outer
        .subcommand("foreach", &SUBMODULE.options_first())
        .as_ref()
        .map(|args| args.operands())
    {
        for folder in submodules(git, &[]) {
            git.run.change_dir(&folder);
            shell(git, script, args);
        }
    } else if let Some(args) = outer
        .subcommand("deinit", &SUBMODULE)
        .filter(|args| args.has("--force"))
    {
        submodules(git, args.operands())
            .iter()
            .for_each(|folder| discards::checkout_at(git, folder));
    } else if let Some(address) = outer
        .subcommand("add", &SUBMODULE)
        .and_then(|args| args.operand(0))
    {
        remotes::reach(git, address);
    } else if let Some(args) = outer.subcommand("update", &SUBMODULE) {
        git.run.named(Class::Network, "the submodules' remotes");
        for folder in if args.has("--force") {
            submodules(git, args.operands())
        } else {
            Vec::new()
        } {
            Discard {
                scope: GitScope::Uncommitted,
                recurses: true,
            }
            .at(git, &folder);
        }
    }
}

/// The submodules that the pathspecs name. Where none can be found, the named folders stand in for them.
fn submodules(git: &mut Git, words: &[&str]) -> Vec<String> {
    let pathspecs: Vec<_> = git
        .pathspecs(words)
        .into_iter()
        .collect::<Option<_>>()
        .unwrap_or_default();
    let found = git.location().map(|location| {
        let repository = Repository::new(location, git.run.machine());
        let entries = repository
            .tracked(&repository.location.root)
            .unwrap_or_default()
            .iter();
        let paths = entries
            .filter(|entry| Repository::is_submodule(entry))
            .flat_map(|entry| repository.path_of(entry));
        paths
            .filter(|path| Pathspec::select(&pathspecs, path))
            .map(|path| word_for(&path))
            .collect::<Vec<_>>()
    });
    let named = if words.is_empty() { &["."] } else { words };
    found
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| named.iter().map(|&word| word.to_owned()).collect())
}
