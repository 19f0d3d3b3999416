//! What git's global options and variables say: which subcommand runs, in which repository, with which settings.

use std::path::{Path, PathBuf};

use gix_pathspec::{Defaults, MagicSignature, SearchMode};
use guard_base::system::Machine;
use rules_sdk::{Args, Syntax};

use crate::analysis::run::Run;
use crate::analysis::unknown::{import, is_known};
use crate::facts::git::{Config, Location, Pathspec, is_true};

const GLOBAL: Syntax = Syntax::exact(
    "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path=?",
)
.options_first();

pub struct Git<'r, 'a, 'm> {
    pub run: &'r mut Run<'a, 'm>,
    pub subcommand: &'r str,
    /// What follows the subcommand.
    pub words: Vec<&'r str>,
    /// The settings given with this command or made earlier in the call, with their keys in lower case.
    pub settings: Vec<(String, String)>,
    args: Args<'r>,
    config: Option<Config>,
}

impl<'r, 'a, 'm> Git<'r, 'a, 'm> {
    /// Nothing, if no subcommand would run.
    pub fn new(run: &'r mut Run<'a, 'm>, words: &'r [String]) -> Option<Self> {
        let args = GLOBAL.parse(words);
        let (subcommand, words) = args
            .operands()
            .split_first()
            .filter(|_| !args.has("--help -h --version"))?;
        if matches!(words.first(), Some(&"--help" | &"-h")) {
            return None;
        }
        args.values("-C")
            .into_iter()
            .filter(|folder| !folder.is_empty())
            .for_each(|folder| run.change_dir(folder));
        for (option, variable) in [("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")] {
            args.value(option)
                .inspect(|folder| run.set_var(variable, folder));
        }
        let (subcommand, words) = (*subcommand, words.to_vec());
        let settings = settings(run, &args);
        args.operands()
            .iter()
            .for_each(|word| run.note("git-arguments", "", word));
        let mut git = Self {
            run,
            subcommand,
            words,
            settings,
            args,
            config: None,
        };
        git.settings = [super::settings::made_earlier(&mut git), git.settings].concat();
        git.settings
            .iter()
            .for_each(|(key, value)| git.run.note("git-setting", key, value));
        super::settings::note_tracking(&mut git);
        Some(git)
    }

    /// The subcommand's arguments, unless it would only print what it would do.
    pub fn acts(&self, syntax: &Syntax) -> Option<Args<'r>> {
        Some(self.parse(syntax)).filter(|args| !args.asks_for_help() && !args.has("--dry-run"))
    }

    pub fn parse(&self, syntax: &Syntax) -> Args<'r> {
        self.args.subcommand("*", syntax).unwrap_or_default()
    }

    /// Tells the facts which repository is meant.
    pub fn note_repository(&mut self) {
        let Some(folder) = self.run.path(".") else {
            return;
        };
        self.note_path("git-folder", "", &folder);
        if let Some(location) = self.given_location() {
            self.note_path("git-dir", "", &location.git_dir);
            self.note_path("git-work-tree", "", &location.root);
        }
        if matches!(
            self.subcommand,
            "push" | "send-pack" | "branch" | "update-ref"
        ) {
            self.require_readable_refs();
        }
    }

    /// What these commands may do depends on which branch is the current one, and which the default.
    fn require_readable_refs(&mut self) {
        if let Some(location) = self.repository_location()
            && (location.try_branch().is_err() || location.try_default_branches().is_err())
        {
            self.run
                .cannot_check(&format!("the refs in {}", word_for(&location.git_dir)));
        }
    }

    /// Settings are read from the disk, which does not show yet what this call writes into their files.
    pub fn require_unedited_config(&mut self) {
        let (machine, location) = (self.machine_as_git_sees_it(), self.repository_location());
        let mut files = Config::files(&machine, location.as_ref());
        files.extend(location.map(|location| location.git_dir.join("config.worktree")));
        if let Some(file) = files
            .iter()
            .map(|file| word_for(file))
            .find(|file| self.run.written(file).is_some())
        {
            self.run
                .cannot_check(&format!("git's settings in {file}, which this call writes"));
        }
    }

    pub fn note_path(&mut self, name: &'static str, key: &str, path: &Path) {
        self.run.note(name, key, &word_for(path));
    }

    /// The worktree, which may be one that the call has only just made.
    pub fn location(&mut self) -> Option<Location> {
        self.given_location()
            .or_else(|| self.location_around_folder())
    }

    /// The worktree, or a repository that has none.
    fn repository_location(&mut self) -> Option<Location> {
        let bare = |git: &Self| Location::bare_around(&git.run.path(".")?);
        self.given_location()
            .or_else(|| bare(self))
            .or_else(|| self.location_around_folder())
    }

    fn location_around_folder(&self) -> Option<Location> {
        let folder = self.run.path(".")?;
        let root = folder
            .ancestors()
            .find(|root| self.run.exists(&word_for(&root.join(".git"))))?;
        Location::at(root).or_else(|| Some(Location::new(root.to_owned(), root.join(".git"))))
    }

    fn given_location(&mut self) -> Option<Location> {
        let mut given = |name| self.run.var(name).and_then(|word| self.run.path(&word));
        match (given("GIT_DIR"), given("GIT_WORK_TREE")) {
            (None, None) => None,
            (Some(git_dir), root) => {
                Some(Location::new(root.or_else(|| self.run.path("."))?, git_dir))
            }
            (None, Some(root)) => Some(Location {
                root,
                ..self.location_around_folder()?
            }),
        }
    }

    /// The root of the worktree as a word, or the current folder if no root can be found.
    pub fn root(&mut self) -> String {
        self.location()
            .map_or_else(|| ".".to_owned(), |location| word_for(&location.root))
    }

    /// The pathspecs that can be known. Git reads them from the root when it is run from outside the worktree.
    pub fn pathspecs(&mut self, words: &[&str]) -> Vec<Option<Pathspec>> {
        let defaults = self.pathspec_defaults();
        let folder = self.run.path(".");
        let root: Option<PathBuf> = self
            .location()
            .map(|location| location.root)
            .or_else(|| folder.clone());
        let parse = |word: &&str| {
            let (folder, root) = (folder.as_ref().filter(|_| is_known(word))?, root.as_ref()?);
            let real = word
                .starts_with('/')
                .then(|| self.run.path(word))
                .flatten()
                .map(|path| word_for(&path));
            Some(Pathspec::parse_with(
                real.as_deref().unwrap_or(word),
                if folder.starts_with(root) {
                    folder
                } else {
                    root
                },
                root,
                defaults,
            ))
        };
        words.iter().map(parse).collect()
    }

    /// Each of these is an option, and a variable such as `GIT_ICASE_PATHSPECS`.
    fn pathspec_defaults(&mut self) -> Defaults {
        let mut is_on = |name: &str| {
            let variable = self
                .run
                .var(&format!("GIT_{}_PATHSPECS", name.to_uppercase()));
            self.args.has(&format!("--{name}-pathspecs"))
                || variable.is_some_and(|value| is_true(&value))
        };
        let mut defaults = Defaults {
            literal: is_on("literal"),
            ..Defaults::default()
        };
        defaults
            .signature
            .set(MagicSignature::ICASE, is_on("icase"));
        if is_on("glob") {
            defaults.search_mode = SearchMode::PathAwareGlob;
        } else if is_on("noglob") {
            defaults.search_mode = SearchMode::Literal;
        }
        defaults
    }

    /// A setting, by its key in lower case but for any middle part.
    pub fn setting(&mut self, key: &str) -> Option<String> {
        self.given_setting(key)
            .or_else(|| self.config()?.value(key).map(|value| import(&value)))
    }

    /// A setting that this call makes.
    pub fn given_setting(&self, key: &str) -> Option<String> {
        self.settings
            .iter()
            .rfind(|(given, _)| given.eq_ignore_ascii_case(key))
            .map(|(_, value)| value.clone())
    }

    /// Every value of a setting that may have several.
    pub fn all_settings(&mut self, key: &str) -> Vec<String> {
        let stored = self
            .config()
            .map(|config| config.values(key))
            .unwrap_or_default();
        let given = self
            .settings
            .iter()
            .filter(|(given, _)| given.eq_ignore_ascii_case(key));
        stored
            .iter()
            .map(|value| import(value))
            .chain(given.map(|(_, value)| value.clone()))
            .collect()
    }

    pub fn is_on(&mut self, key: &str) -> bool {
        match self.given_setting(key) {
            Some(value) => is_true(&value),
            None => self.config().is_some_and(|config| config.is_on(key)),
        }
    }

    /// The name of each remote, with those added earlier in the call.
    pub fn remotes(&mut self) -> Vec<String> {
        self.subsections("remote")
    }

    /// The middle part of each key in a section, once.
    pub fn subsections(&mut self, section: &str) -> Vec<String> {
        let stored = self
            .config()
            .map(|config| config.subsections(section))
            .unwrap_or_default();
        let mut names: Vec<_> = stored.iter().map(|name| import(name)).collect();
        for (key, _) in &self.settings {
            let rest = key
                .strip_prefix(section)
                .and_then(|rest| rest.strip_prefix('.'));
            names.extend(
                rest.and_then(|rest| rest.rsplit_once('.'))
                    .map(|(name, _)| name.to_owned()),
            );
        }
        names.sort();
        names.dedup();
        names
    }

    /// The stored settings. If they cannot be read, nor can what the command would do.
    fn config(&mut self) -> Option<&Config> {
        if self.config.is_none() && !self.run.is_remote() {
            let (machine, location) = (self.machine_as_git_sees_it(), self.repository_location());
            let config = Config::read_including(&machine, location.as_ref(), self.included_files());
            if let Some(problem) = config.problem() {
                self.run.cannot_check(&import(problem));
            }
            self.config = Some(config);
        }
        self.config.as_ref()
    }

    fn included_files(&self) -> Vec<PathBuf> {
        let is_include = |key: &str| {
            key == "include.path" || (key.starts_with("includeif.") && key.ends_with(".path"))
        };
        let files = self.settings.iter().filter(|(key, _)| is_include(key));
        files
            .filter_map(|(_, file)| {
                self.run
                    .path(&word_for(&self.run.machine().expand_tilde(file)))
            })
            .collect()
    }

    /// The call may point git at other files, as `GIT_CONFIG_GLOBAL=FILE git push` does.
    fn machine_as_git_sees_it(&mut self) -> Machine {
        let mut machine = self.run.machine().clone();
        for name in Config::VARIABLES {
            let Some(value) = self.run.var(name).filter(|value| is_known(value)) else {
                continue;
            };
            let path = if name == "GIT_CONFIG_NOSYSTEM" {
                None
            } else {
                self.run.path(&value)
            };
            machine.env.insert(
                name.to_owned(),
                path.map_or(value, |path| path.to_string_lossy().into_owned()),
            );
        }
        machine
    }

    /// The branch that is checked out, after any switch earlier in the call.
    pub fn branch(&mut self) -> Option<String> {
        let location = self.repository_location()?;
        match self.run.written(&word_for(&location.git_dir.join("HEAD"))) {
            Some(head) => Some(head.strip_prefix("ref: refs/heads/")?.trim_end().to_owned()),
            None => location.branch().map(|branch| import(&branch)),
        }
    }

    /// Whether the word stands for the names of some files, as `$(git diff --name-only)` does.
    pub fn is_listing(&self, word: &str) -> bool {
        self.run.walker.listing(word).is_some()
    }

    pub fn switch_to(&mut self, branch: &str) {
        if let Some(location) = self.location() {
            self.run.remember(
                &word_for(&location.git_dir.join("HEAD")),
                &format!("ref: refs/heads/{branch}\n"),
                true,
            );
        }
    }
}

pub fn word_for(path: &Path) -> String {
    import(&path.to_string_lossy())
}

fn settings(run: &mut Run, args: &Args) -> Vec<(String, String)> {
    let count = run
        .var("GIT_CONFIG_COUNT")
        .and_then(|count| count.parse().ok())
        .unwrap_or(0_usize);
    let numbered = |number| {
        run.var(&format!("GIT_CONFIG_KEY_{number}")).map(|key| {
            (
                key,
                run.var_or_unknown(&format!("GIT_CONFIG_VALUE_{number}")),
            )
        })
    };
    let mut settings: Vec<_> = (0..count).map_while(numbered).collect();
    // Git hands its `-c` settings to the programs that it starts as `'key'='value'`.
    for pair in run
        .var("GIT_CONFIG_PARAMETERS")
        .and_then(|text| shlex::split(&text))
        .unwrap_or_default()
    {
        let (key, value) = pair.split_once('=').unwrap_or((&pair, "true"));
        settings.push((key.to_owned(), value.to_owned()));
    }
    for (key, variable) in args
        .values("--config-env")
        .into_iter()
        .filter_map(|pair| pair.rsplit_once('='))
    {
        settings.push((key.to_owned(), run.var_or_unknown(variable)));
    }
    let given = args
        .values("-c")
        .into_iter()
        .map(|pair| pair.split_once('=').unwrap_or((pair, "true")));
    settings.extend(given.map(|(key, value)| (key.to_owned(), value.to_owned())));
    settings
        .into_iter()
        .map(|(key, value)| (key.to_lowercase(), value))
        .collect()
}
