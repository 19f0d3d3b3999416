//! What make is asked to do, by its arguments and by the make that has started it.

use rules_sdk::Args;

use crate::analysis::run::Run;
use crate::analysis::unknown::is_known;

/// The options that a make passes on to those that it starts.
const PASSED_ON: [&str; 7] = ["-B", "-e", "-i", "-k", "-n", "-q", "-t"];

#[derive(Default)]
pub struct Options {
    pub goals: Vec<String>,
    /// As in `OUT=dist`.
    pub assignments: Vec<String>,
    pub files: Vec<String>,
    pub include_folders: Vec<String>,
    pub evaluated: Vec<String>,
    /// Targets that are not to be made, and files that count as just changed.
    pub old: Vec<String>,
    pub new: Vec<String>,
    /// The letters of those of [`PASSED_ON`] that are given.
    pub letters: String,
    /// The shell's `$PWD`, which `-C` does not change.
    pub starting_folder: String,
}

impl Options {
    pub fn of(run: &mut Run) -> Self {
        let args = run.arguments();
        let values = |option: &str| -> Vec<String> {
            args.values(option).into_iter().map(str::to_owned).collect()
        };
        let mut options = Self {
            files: values("--file"),
            include_folders: values("--include-dir"),
            evaluated: values("--eval"),
            old: values("--old-file"),
            new: values("--new-file"),
            starting_folder: run.dir().to_owned(),
            ..Self::default()
        };
        let inherited = split_flags(&run.var("MAKEFLAGS").unwrap_or_default());
        options.take_shared(&run.entry.syntax().parse(&inherited));
        options.take_shared(&args);

        let may_have_count = args.has("--jobs --load-average");
        for operand in args.operands() {
            let is_count = may_have_count && (operand.parse::<f32>().is_ok() || !is_known(operand));
            if !operand.contains('=') && !is_count {
                options.goals.push((*operand).to_owned());
            }
        }
        options
    }

    /// Takes what may stand in `MAKEFLAGS` too.
    fn take_shared(&mut self, args: &Args) {
        for option in PASSED_ON {
            if args.has(option) && !self.letters.contains(&option[1..]) {
                self.letters.push_str(&option[1..]);
            }
        }
        for operand in args.operands() {
            if operand.contains('=') {
                self.assignments.push((*operand).to_owned());
            }
        }
    }

    pub fn is_dry_run(&self) -> bool {
        self.letters.contains(['n', 'q', 't'])
    }

    pub fn always_makes(&self) -> bool {
        self.letters.contains('B')
    }

    pub fn environment_overrides(&self) -> bool {
        self.letters.contains('e')
    }

    pub fn outlasts_errors(&self) -> bool {
        self.letters.contains(['i', 'k'])
    }

    /// The value of `MAKEFLAGS` for the makes that this one starts.
    pub fn passed_on(&self) -> String {
        let mut flags = self.letters.clone();
        if !self.assignments.is_empty() {
            flags.push_str(" --");
        }
        for assignment in &self.assignments {
            flags.push(' ');
            flags.push_str(&assignment.replace('\\', "\\\\").replace(' ', "\\ "));
        }
        flags
    }
}

/// The arguments that a value of `MAKEFLAGS` stands for. Its first option needs no dash.
fn split_flags(flags: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut characters = flags.chars().chain([' ']);
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.extend(characters.next()),
            ' ' if word.is_empty() => {}
            ' ' => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    if let Some(first) = words.first_mut()
        && !first.starts_with('-')
        && !first.contains('=')
    {
        first.insert(0, '-');
    }
    words
}
