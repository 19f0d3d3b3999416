//! The setting of later effects, and the commands that this one starts.

use std::rc::Rc;

use super::Run;
use crate::analysis::scope::Remote;
use crate::analysis::unknown;
use crate::analysis::variables::Variables;

/// These fail whenever the program that they start fails. `find -exec` and `subprocess.run` do not.
const PASS_ON_FAILURE: &[&str] = &[
    "busybox", "chronic", "command", "doas", "env", "flock", "git", "gtimeout", "guard", "hub",
    "ionice", "nice", "nohup", "rtk", "stdbuf", "sudo", "time", "timeout",
];

impl Run<'_, '_> {
    pub fn change_dir(&mut self, word: &str) {
        let stands_alone = word.starts_with(['/', '~']) || word.starts_with(unknown::is_unknown);
        self.scope.move_to(if stands_alone {
            word.to_owned()
        } else {
            format!("{}/{word}", self.dir())
        });
    }

    pub fn set_var(&mut self, name: &str, value: &str) {
        self.scope.set(name, value);
        self.scope.variables.export(name);
    }

    pub(in crate::analysis) fn clear_environment(&mut self) {
        self.scope.variables = Variables::default();
        self.scope.isolated = true;
    }

    pub(in crate::analysis) fn move_to_remote(&mut self, remote: Remote) {
        self.clear_environment();
        self.set_var("HOME", "~");
        self.scope.remote = Some(Rc::new(remote));
        self.scope.move_to(".".to_owned());
    }

    /// Runs another program, which shares this one's input and output.
    pub fn exec<Word: AsRef<str>>(&mut self, argv: &[Word]) {
        let argv: Vec<_> = argv.iter().map(|word| word.as_ref().to_owned()).collect();
        self.printed |= !argv.is_empty();
        let (first_command, followed) = (self.walker.analysis.commands.len(), self.scope.follows);
        self.walker.launch(&argv, &mut self.scope);
        if !PASS_ON_FAILURE.contains(&self.program) && self.walker.saves_since(first_command) {
            self.scope.follows = followed;
        }
    }

    /// Runs text in a new shell, which shares this program's input and output.
    pub fn shell(&mut self, text: &str) {
        self.shell_with(text, &[]);
    }

    /// Starts other programs with this input, and returns what they print instead of printing it.
    pub fn piped(&mut self, input: &str, start: impl FnOnce(&mut Self)) -> String {
        let outer_input = self.walker.streams.replace_input(input.into());
        let outer_output = self.walker.streams.replace_output(String::new());
        let printed = self.printed;
        start(self);
        self.printed = printed;
        self.walker.streams.replace_input(outer_input);
        self.walker.streams.replace_output(outer_output)
    }
}
