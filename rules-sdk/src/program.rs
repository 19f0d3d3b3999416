//! Entries that a pack adds to guard's catalogue of programs.

/// What a program is called, how it reads its arguments, what it runs and what it does.
///
/// guard's floor and every pack's rules then judge the program by those effects:
///
/// ```
/// use rules_sdk::{Program, ProgramEffect};
///
/// const PURGE: Program = Program::new("acme-purge")
///     .options(&["-r|--recursive", "--reason="])
///     .effects(&[ProgramEffect::delete("operands").recursive_with("-r")]);
///
/// const PERSIST: Program = Program::new("persist").runs_after_operands(1);
///
/// rules_sdk::pack! { programs: [PURGE, PERSIST] }
/// ```
///
/// An entry can only add findings, since guard also judges every call without it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Program {
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) syntax: &'static str,
    pub(crate) options: &'static [&'static str],
    pub(crate) options_first: bool,
    pub(crate) inert_with: &'static [&'static str],
    pub(crate) effects: &'static [ProgramEffect],
    pub(crate) runs: Option<Runs>,
    pub(crate) remote_operand: Option<usize>,
    pub(crate) subcommands: &'static [Program],
}

/// Where a program finds the command that it runs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Runs {
    AfterOperands(usize),
    After(&'static str),
    TextOf(&'static str),
}

impl Program {
    /// A program, or a subcommand, of this name. Give it without a folder.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            syntax: "gnu",
            options: &[],
            options_first: false,
            inert_with: &[],
            effects: &[],
            runs: None,
            remote_operand: None,
            subcommands: &[],
        }
    }

    /// Its other names. A name may end in `*`.
    ///
    /// An entry with no effect and no command to run gives more names to a program that guard
    /// knows: `Program::new("kubectl").aliases(&["kc"])`.
    pub const fn aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    /// Its options, each as in a [`Syntax`](crate::Syntax): `"-f|--force"`, or `"-o|--output="`
    /// for one that takes a value.
    pub const fn options(mut self, options: &'static [&'static str]) -> Self {
        self.options = options;
        self
    }

    /// Its long options cannot be cut short.
    pub const fn exact(mut self) -> Self {
        self.syntax = "exact";
        self
    }

    /// It reads `-force` as one option.
    pub const fn single_dash(mut self) -> Self {
        self.syntax = "single-dash";
        self
    }

    /// Its options end at the first operand.
    pub const fn options_first(mut self) -> Self {
        self.options_first = true;
        self
    }

    /// With one of these options before the first operand, it does nothing.
    pub const fn inert_with(mut self, options: &'static [&'static str]) -> Self {
        self.inert_with = options;
        self
    }

    /// What it does to the files that it is given.
    pub const fn effects(mut self, effects: &'static [ProgramEffect]) -> Self {
        self.effects = effects;
        self
    }

    /// It runs the command that follows this many operands of its own, as `timeout 5 make` does.
    pub const fn runs_after_operands(mut self, count: usize) -> Self {
        self.runs = Some(Runs::AfterOperands(count));
        self
    }

    /// It runs the command that follows this word, such as `"--"`.
    pub const fn runs_after(mut self, word: &'static str) -> Self {
        self.runs = Some(Runs::After(word));
        self
    }

    /// It runs the value of this option as shell text.
    pub const fn runs_text_of(mut self, option: &'static str) -> Self {
        self.runs = Some(Runs::TextOf(option));
        self
    }

    /// Its command runs on the machine that this operand names, counted from 1.
    pub const fn remote_operand(mut self, position: usize) -> Self {
        self.remote_operand = Some(position);
        self
    }

    /// Its subcommands, each described like a program.
    pub const fn subcommands(mut self, subcommands: &'static [Self]) -> Self {
        self.subcommands = subcommands;
        self
    }
}

/// One thing that a [`Program`] does to each file that it is given.
///
/// `on` is `"operands"`, or the option whose values name the files.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ProgramEffect {
    pub(crate) class: &'static str,
    pub(crate) on: &'static str,
    pub(crate) recursive: bool,
    pub(crate) recursive_with: &'static str,
    pub(crate) forced_with: &'static str,
}

impl ProgramEffect {
    const fn new(class: &'static str, on: &'static str) -> Self {
        Self {
            class,
            on,
            recursive: false,
            recursive_with: "",
            forced_with: "",
        }
    }

    /// It reads the files and prints them.
    pub const fn read(on: &'static str) -> Self {
        Self::new("read", on)
    }

    /// It replaces what the files hold.
    pub const fn write(on: &'static str) -> Self {
        Self::new("write", on)
    }

    /// It moves the files away.
    pub const fn move_away(on: &'static str) -> Self {
        Self::new("move", on)
    }

    /// It changes the files' mode or owner.
    pub const fn permissions(on: &'static str) -> Self {
        Self::new("permissions", on)
    }

    /// It deletes the files.
    pub const fn delete(on: &'static str) -> Self {
        Self::new("delete", on)
    }

    /// It always reaches everything below a folder.
    pub const fn recursive(mut self) -> Self {
        self.recursive = true;
        self
    }

    /// It reaches everything below a folder when it is given this option.
    pub const fn recursive_with(mut self, option: &'static str) -> Self {
        self.recursive_with = option;
        self
    }

    /// It does not hesitate when it is given this option.
    pub const fn forced_with(mut self, option: &'static str) -> Self {
        self.forced_with = option;
        self
    }
}
