//! The words in which guard describes a call. They cross the sandbox as strings, so each set can grow.

macro_rules! vocabulary {
    ($(#[$doc:meta])* $set:ident { $($(#[doc = $case_doc:literal])* $case:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $set { $($(#[doc = $case_doc])* $case,)* }

        impl $set {
            /// Every case, in order.
            pub const ALL: &[Self] = &[$(Self::$case),*];

            /// The name used in selectors, config and JSON.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$case => $name,)* }
            }

            /// What the case means: its doc comment, on one line.
            pub const fn doc(self) -> &'static str {
                match self { $(Self::$case => concat!($($case_doc),*).trim_ascii(),)* }
            }

            /// The case of that name, if this version knows it.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|case| case.name() == name)
            }
        }
    };
}

vocabulary! {
    /// The kind of an effect, from the mildest to the gravest.
    Class {
        /// Reads a file's content.
        Read = "read",
        /// Does something that guard cannot see into.
        Unknown = "unknown",
        /// Talks to a host.
        Network = "network",
        /// Creates or changes a file.
        Write = "write",
        /// Runs a script or other code.
        Execute = "execute",
        /// Signals a process.
        Signal = "signal",
        /// Takes a file away from its place.
        Move = "move",
        /// Changes a file's mode, owner or attributes.
        Permissions = "permissions",
        /// Removes a file or discards its content.
        Delete = "delete",
        /// Sends a message to people.
        Send = "send",
        /// Costs money.
        Spend = "spend",
        /// Acts as another user.
        Privilege = "privilege",
    }
}

vocabulary! {
    /// A property of an effect or of a command. An effect also carries its command's marks.
    Mark {
        /// The effect reaches everything below its target.
        Recursive = "recursive",
        /// The program was told not to hesitate, as by `rm -f`.
        Forced = "forced",
        /// The targets were not named one by one: recursion, a glob, `find`, `xargs` or a git discard.
        Sweeping = "sweeping",
        /// The target is one of all the entries of its folder, as in `dir/*`.
        EveryEntry = "every-entry",
        /// The write throws the old content away.
        Replaces = "replaces",
        /// The target holds a key, token or password, or the request carries one.
        Secret = "secret",
        /// The target was spelled as an absolute path or with `~`.
        Absolute = "absolute",
        /// The target was spelled with a variable or a substitution.
        Variable = "variable",
        /// Part of the target cannot be known before the command runs.
        Unresolved = "unresolved",
        /// This happens only if a value that cannot be known is empty.
        IfEmpty = "if-empty",
        /// The effect is git throwing work away.
        Discard = "discard",
        /// The file is read into a git index or commit.
        Committed = "committed",
        /// The new mode has a setuid or setgid bit.
        Setuid = "setuid",
        /// The request carries local files or a program's output.
        Upload = "upload",
        /// The host is this machine.
        Loopback = "loopback",
        /// What is read or printed reaches the agent's transcript.
        Shown = "shown",
        /// What is read or printed reaches a file that is not itself a place for secrets.
        Saved = "saved",
        /// What is read or printed is sent to another host.
        Uploaded = "uploaded",
        /// What is downloaded or printed is then run as code.
        RunAsCode = "run-as-code",
        /// The command runs on another machine or in a container, so its paths are not ours.
        Remote = "remote",
        /// The command stands in the text that the agent submitted, not in a file that guard followed.
        Submitted = "submitted",
    }
}

vocabulary! {
    /// Where a local path lies.
    Place {
        /// A temporary folder, outside any home or project.
        Scratch = "scratch",
        /// The project or one of its worktrees.
        Project = "project",
        /// The user's home, outside the project.
        Home = "home",
        /// The operating system's own folders.
        System = "system",
        /// Anywhere else.
        Elsewhere = "elsewhere",
    }
}

vocabulary! {
    /// What git and the disk say about a local path.
    State {
        /// Nothing is there.
        Missing = "missing",
        /// It lies in scratch space.
        Scratch = "scratch",
        /// Its repository ignores it.
        Ignored = "ignored",
        /// It is committed and unchanged.
        Clean = "clean",
        /// It is changed or untracked, or holds something that is.
        Uncommitted = "uncommitted",
        /// No repository covers it.
        Unversioned = "unversioned",
        /// guard could not find out in time.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// What would be gone for good if an effect's target were destroyed, from the least to the most.
    Loss {
        /// It is missing, scratch, build output, a cache, or committed and unchanged.
        Nothing = "nothing",
        /// guard could not find out: the target is unknown, unreadable or too large to check in time.
        Unknown = "unknown",
        /// Files outside the project.
        Outside = "outside",
        /// Uncommitted changes, untracked files, or ignored data such as a database.
        Work = "work",
        /// A key, token or `.env` file.
        Secret = "secret",
        /// A repository's commits.
        History = "history",
    }
}

vocabulary! {
    /// What kind of live system a command is aimed at, from the least to the most precious.
    Aim {
        /// It is made to be thrown away, as a kind cluster or a local `test_` database is.
        Disposable = "disposable",
        /// Nothing in sight says what it is.
        Unknown = "unknown",
        /// Its name or the config says that it is production.
        Production = "production",
    }
}

vocabulary! {
    /// What an SQL statement does, from the mildest to the gravest.
    Sql {
        /// It changes nothing.
        Read = "read",
        /// It adds rows, or creates something.
        Add = "add",
        /// It updates or deletes what is plainly one row.
        ChangeOneRow = "change-one-row",
        /// It alters a schema, a right or a setting, and drops no data.
        Alter = "alter",
        /// guard could not read it.
        Unknown = "unknown",
        /// It updates or deletes the rows that meet a condition.
        ChangeRows = "change-rows",
        /// It updates, deletes or truncates every row.
        ChangeAllRows = "change-all-rows",
        /// It drops a database, schema, table or column.
        Drop = "drop",
    }
}

vocabulary! {
    /// Something that guard can tell a rule about a command or an effect.
    Fact {
        /// Of a command: the catalogue's name for its program, if it was run by another name.
        MainName = "main-name",
        /// Of a command: what the call itself sets the variable named by the key to.
        Env = "env",
        /// Of a command: the values in a tool's input under the key, at any depth.
        Field = "field",
        /// Of a command: the text of each file of queries or console code that it runs.
        Script = "script",
        /// Of a command: the modules that inline Python imports.
        Import = "import",
        /// Of a command: the functions that inline Python calls.
        Call = "call",
        /// Of a command: the coding agent that it starts, by its name in the catalogue. A signal has it too, for the agent that it is sent to.
        Agent = "agent",
        /// Of a command: present if it starts an agent from a folder that others can write to.
        UnsafeAgent = "unsafe-agent",
        /// Of a command: present if it starts an agent from outside the trusted folders.
        UntrustedAgent = "untrusted-agent",
        /// Of a command: `production`, `disposable` or `unknown`, for the live target of the kind that the key names, or for the one that its program acts on.
        Aim = "aim",
        /// Of a command: that target in words, such as `the cluster prod-eu`.
        AimName = "aim-name",
        /// Of a command: what its SQL statements do, for the first 1,000 of the kinds that the key lists. The key may add `production` for those that name a production database, `elsewhere` for those that name any but a disposable one, or `ad-hoc` to leave out what sets up a local database.
        Sql = "sql",
        /// Of a command: the same statements as `sql` gives, each by its first words.
        SqlStatement = "sql-statement",
        /// Of a git command: the arguments from the subcommand on.
        GitArguments = "git-arguments",
        /// Of a git command: what `-c`, or an earlier `git config`, sets the lower-case key to.
        GitSetting = "git-setting",
        /// Of a git command: the folder that git works in, after `-C`.
        GitFolder = "git-folder",
        /// Of a git command: the current branch, after any switch earlier in the call.
        GitBranch = "git-branch",
        /// Of a git command: `main`, `master`, and each remote's `HEAD`.
        GitDefaultBranches = "git-default-branches",
        /// Of a git command: the short ids, in one value, of the revisions that the key lists.
        GitCommit = "git-commit",
        /// Of a git command: `HEAD`'s commit, unless it is among the latest 2,000 ancestors of the key.
        GitLeftBehind = "git-left-behind",
        /// Of a git command: present if the call has made a stash and not applied it.
        GitJustStashed = "git-just-stashed",
        /// Of `git stash clear`: present if it is certain that there is no stash.
        GitHasNoStash = "git-has-no-stash",
        /// Of `git worktree remove`: the worktree's commit, if no ref leads to it.
        GitStrandedCommit = "git-stranded-commit",
        /// Of a git command: present if it discards only on the way, as an abort does.
        GitDiscardIsIncidental = "git-discard-is-incidental",
        /// Of `git push`: the refspecs that it would use, also with each variable empty.
        GitPushRefspecs = "git-push-refspecs",
        /// Of `git push`: present if it would mirror.
        GitPushMirrors = "git-push-mirrors",
        /// Of a git command: present if the repository lies in scratch space.
        GitIsScratch = "git-is-scratch",
        /// Of a git command: present if the remote is a folder that the call itself makes.
        GitRemoteIsNew = "git-remote-is-new",
        /// Of a git command: the configured values of the key `remote.NAME.push` or `remote.NAME.mirror`.
        GitConfig = "git-config",
        /// Of an effect: what destroying its target would lose.
        Loss = "loss",
        /// Of an effect: what git and the disk say about its path.
        State = "state",
        /// Of an effect: where its path lies.
        Place = "place",
        /// Of an effect: its path from the worktree's root.
        ProjectPath = "project-path",
        /// Of an effect: its path from the home.
        HomePath = "home-path",
        /// Of an effect: `file`, `folder` or `link`.
        ExistsAs = "exists-as",
        /// Of a change made through a link: the path before links were followed.
        NamedAs = "named-as",
        /// Of an effect: the host of its URL or remote file.
        Host = "host",
        /// Of an effect: the path of its URL.
        UrlPath = "url-path",
        /// Of an effect: the query of its URL.
        UrlQuery = "url-query",
        /// Of an HTTP request: its method.
        Method = "method",
        /// Of an HTTP request: its body.
        Body = "body",
        /// Of a write: present if the key is among what is written.
        Writes = "writes",
        /// Of a write: present if it changes part of a file in place.
        Edit = "edit",
        /// Of an `if-empty` effect: the value, such as `$DIR`, that must be empty.
        IfEmpty = "if-empty",
        /// Of an `if-empty` effect: that value, if it is set nowhere.
        Unassigned = "unassigned",
        /// Of an effect: the mode that `chmod` would set.
        Mode = "mode",
        /// Of an effect: present if its target is opened as a database.
        Database = "database",
        /// Of an effect: present if its target is a container.
        Container = "container",
        /// Of an effect: present if its target is written as a disk.
        RawDisk = "raw-disk",
        /// Of an effect: present if the code only starts copies of itself.
        ForkBomb = "fork-bomb",
        /// Of a write or delete: present if its target is named as a database.
        DatabaseFile = "database-file",
        /// Of a delete: present if its target is, or lies in, what `mktemp` made in this call.
        OwnTemporary = "own-temporary",
        /// Of a command: the hosts that it would connect to, with a database's host from a variable or an env file.
        ConnectsTo = "connects-to",
        /// Of a command: the time of the call in UTC, such as `2000-01-01T00:00:00Z`, which is the time in every example. The key `unix` gives it in seconds since 1970.
        Time = "time",
    }
}

impl From<Fact> for &'static str {
    fn from(fact: Fact) -> Self {
        fact.name()
    }
}

impl AsRef<str> for Fact {
    fn as_ref(&self) -> &str {
        self.name()
    }
}
