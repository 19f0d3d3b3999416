//! What library calls mean, in terms that all languages share.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Constant(Constant),
    Path(PathCall),
    File(FileCall),
    Data(DataCall),
    Outside(OutsideCall),
    Parser(ParserCall),
}

/// Calls that set up the reading of the program's arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParserCall {
    New(ParserStyle),
    /// One of Click's decorators for an option or an operand.
    Parameter,
    /// Calls a function with the arguments, as `typer.run` does.
    RunFunction,
    ParseArgs,
    Minimist,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ParserStyle {
    #[default]
    Argparse,
    Optparse,
    Click,
    Typer,
    Commander,
    /// Takes options that were never declared, as yargs does.
    Loose,
    Ruby,
}

/// Names that stand for a value without being called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// Another name for this module or function.
    Alias(&'static str),
    Literal(&'static str),
    Environment,
    /// The script's own path.
    Script,
    ScriptFolder,
    /// The script that the interpreter was given, even in a file that it imports.
    MainScript,
    /// Commander's ready-made parser.
    Command,
    /// The program's arguments. So many other words come before them, depending on where the code is from.
    Arguments {
        before_for_text: usize,
        before_for_file: usize,
    },
    Input,
    /// The files that the arguments name, or else standard input.
    ArgumentFiles,
    Output,
}

/// Calls that work out a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathCall {
    Home,
    HomeObject,
    Cwd,
    CwdObject,
    ChangeFolder,
    TempFolder,
    /// A fresh name in the temporary folder.
    TempName,
    /// A fresh name that starts with the argument.
    TempFrom,
    /// A descriptor and a fresh name.
    TempPair,
    /// Joins the arguments into a path object.
    Object,
    /// Joins the arguments, starting over at an absolute one.
    Join,
    /// Joins the arguments, whatever they start with.
    Append,
    Absolute,
    ExpandUser,
    /// Expands `~`, and starts from the second argument.
    ExpandFrom,
    ExpandVariables,
    /// A URL, which may start from that of a file.
    Url,
    Exists,
    /// The path of a folder's entry or of a temporary file, which is all that is known of either.
    Itself,
    Parent,
    Ancestors,
    Name,
    Suffix,
    WithName,
    WithSuffix,
    List(Listed),
}

/// Calls that list files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listed {
    Glob,
    /// A pattern in which `~` is the home.
    ShellGlob,
    /// Matches a pattern at any depth.
    GlobBelow,
    Entries,
    Descendants,
    /// Triples of a folder, its folders' names and its files' names.
    Walk,
}

/// Calls that touch files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileCall {
    /// Deletes files, and trees if the option `recursive` says so.
    Delete,
    DeleteTree,
    /// Deletes an empty folder, or a tree if the option `recursive` says so.
    DeleteFolder,
    /// Deletes the trees that a pattern matches.
    DeleteMatches,
    EmptyFolder,
    Move,
    Copy,
    /// Puts what a folder holds into the destination, not the folder itself.
    CopyContents,
    /// Takes a name, a format and the folder to pack.
    Archive,
    /// Takes the path, then the mode.
    SetMode,
    /// Takes the mode, then the paths.
    SetModeOf,
    SetModeOfTrees,
    SetOwner,
    /// Takes the user and the group, then the paths.
    SetOwnerOfTrees,
    /// Opens in the mode that the second argument gives, or else in this one.
    Open(&'static str),
    /// Opens as Perl does, with the mode before the path.
    OpenPerl,
    Read,
    /// Reads a file into the object that it is called on.
    ReadInto,
    /// Prints the file.
    Show,
    Write,
    Append,
    /// Writes the other arguments to the first, an open file.
    Put,
    /// Writes the first argument to the second, an open file.
    Dump,
    Print,
    /// Reads a `.env` file into the environment.
    LoadEnv,
    /// Gives the content of a `.env` file.
    ReadEnv,
    /// Takes a `.env` file and a key.
    ReadEnvKey,
}

/// Calls that only compute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DataCall {
    Import,
    /// Imports `a.b`, and gives `a`.
    ImportPackage,
    /// Runs a Ruby file.
    Require,
    RequireRelative,
    Include,
    Attribute,
    Variable,
    /// Gives its first argument back.
    Same,
    /// Lists what a loop would go through, which for a map is its keys.
    Items,
    Text,
    /// Gives its arguments' content in another form.
    Recode,
    /// Gives nothing of its arguments' content away.
    Measure,
    Length,
    IsEmpty,
    Position,
    First,
    Get,
    /// Adds items to the collection that it is called on.
    Push,
    /// Adds another collection's items to it.
    Extend,
    /// Takes the first item out of a list.
    Shift,
    Pairs,
    /// Pairs each item with its position.
    Numbered,
    /// Calls a function with each item.
    Each,
    Filter,
    Find,
    StartsWith,
    EndsWith,
    Contains,
    /// Tests a name against a shell pattern.
    FitsPattern,
    /// Tests a name against a regular expression.
    Matches,
    /// Tests a file's kind, as `find -type` does with these letters.
    IsKind(&'static str),
    String(StringCall),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StringCall {
    Trim,
    Lower,
    Upper,
    Replace,
    Slice,
    Split,
    SplitShell,
    QuoteShell,
    Join,
    Format,
    DecodeBase64,
    /// Takes text, then its encoding.
    Bytes,
}

/// What Python and Node call the system that guard runs on.
pub const PLATFORM: &str = if cfg!(target_os = "macos") {
    "darwin"
} else {
    "linux"
};

impl PathCall {
    /// Whether a member of this meaning has its value without being called.
    pub fn is_property(self) -> bool {
        matches!(
            self,
            Self::Itself | Self::Name | Self::Suffix | Self::Parent | Self::Ancestors
        )
    }
}

impl DataCall {
    /// Whether a member of this meaning has its value without being called.
    pub fn is_property(self) -> bool {
        matches!(self, Self::Same | Self::Measure | Self::Length)
    }

    pub fn takes_function(self) -> bool {
        matches!(self, Self::Each | Self::Filter | Self::Find)
    }
}

/// Calls that reach beyond the process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutsideCall {
    /// Starts a command that shares our output, unless an option says otherwise.
    Spawn,
    /// Starts a command and gives its output.
    Capture,
    /// Takes a program, then its arguments from the zeroth on.
    Exec,
    /// Does what this program does with the same arguments.
    Tool(&'static str),
    Fork,
    /// Ends the program, perhaps with a message.
    Exit,
    /// Sends a signal to a process.
    Signal,
    Eval,
    /// An HTTP request with this method, unless an option says otherwise.
    Request(&'static str),
    /// Takes the method, then the URL.
    RequestBy,
    /// Takes a URL, then the file to save it in.
    Download,
    /// Takes a host and a port, for this scheme.
    Connect(&'static str),
    /// Opens a database, to which this program is a client.
    Database(&'static str),
    /// Gives a session on the database among its arguments.
    Session,
    Query,
    /// A database's method whose own name is the query.
    Order,
    /// Empties or drops a whole store, unless it is given a filter.
    Wipe,
    /// Sends a message to people.
    Message,
    /// Gives an object whose methods are this program's subcommands.
    Client(&'static str),
}
