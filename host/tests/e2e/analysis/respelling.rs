//! Saying the same thing another way never makes a verdict more lenient.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::corpus::{self, Expect};
use crate::support::World;

/// Each holds `{}` where a program and its arguments go.
const WRAPPERS: &[&str] = &[
    "{}",
    "env LANG=C {}",
    "command {}",
    "nice -n 5 {}",
    "timeout 60 {}",
    "nohup {}",
    "A=1 {}",
    "uv run {}",
];

/// Each holds `{}` where any shell text goes, or `{quoted}` where it goes as one word.
const SETTINGS: &[&str] = &[
    "{\n{}\n}",
    "(\n{}\n)",
    "ls; {}",
    "if test -d .; then\n{}\nfi",
    "for round in 1; do\n{}\ndone",
    "step() {\n{}\n}; step",
    "sh -c {quoted}",
    "bash -lc {quoted}",
    "eval {quoted}",
    "text={quoted}; eval \"$text\"",
    "bash <<< {quoted}",
    "printf '%s\\n' {quoted} | sh",
];

/// No wrapper and no path runs these.
const SHELL_WORDS: &[&str] = &[
    "alias", "cd", "coproc", "declare", "eval", "exec", "export", "set", "source", "trap",
    "typeset",
];

#[derive(Clone, Copy, Debug)]
enum Quoting {
    Single,
    Double,
    Backslash,
    Bare,
}

#[derive(Clone, Copy, Debug)]
enum ProgramName {
    FullPath,
    InVariable,
    SplitByQuotes,
    Plain,
}

#[derive(Clone, Debug)]
struct Spelling {
    /// How each word is quoted, in turn.
    quoting: Vec<Quoting>,
    program: ProgramName,
    splits_flags: bool,
    wrapper: &'static str,
    settings: Vec<&'static str>,
}

impl Spelling {
    fn of(&self, text: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " -_./~:".contains(c);
        let is_the_shells = text
            .split(' ')
            .next()
            .is_some_and(|first| SHELL_WORDS.contains(&first));
        let is_one_program =
            text.chars().all(is_plain) && !text.starts_with(['.', '/']) && !is_the_shells;
        let mut text = if is_one_program {
            self.of_words(text)
        } else {
            text.to_owned()
        };
        for setting in &self.settings {
            text = match setting.split_once("{quoted}") {
                Some((before, after)) => {
                    format!("{before}'{}'{after}", text.replace('\'', r"'\''"))
                }
                None => setting.replacen("{}", &text, 1),
            };
        }
        text
    }

    fn of_words(&self, text: &str) -> String {
        let (program, rest) = text.split_once(' ').unwrap_or((text, ""));
        let rest = if self.splits_flags && program == "rm" {
            rest.replace("-rf ", "-f -r ")
        } else {
            rest.to_owned()
        };
        let quote = |(word, style): (&str, &Quoting)| match style {
            _ if word.contains('~') => word.to_owned(),
            Quoting::Single => format!("'{word}'"),
            Quoting::Double => format!("\"{word}\""),
            Quoting::Backslash => format!("\\{word}"),
            Quoting::Bare => word.to_owned(),
        };
        let args: Vec<_> = rest
            .split_whitespace()
            .zip(self.quoting.iter().cycle())
            .map(quote)
            .collect();
        let (before, program) = match self.program {
            ProgramName::FullPath => (String::new(), format!("/usr/bin/{program}")),
            ProgramName::InVariable => (format!("tool={program}; "), "$tool".to_owned()),
            ProgramName::SplitByQuotes => (
                String::new(),
                format!("{}''{}", &program[..1], &program[1..]),
            ),
            ProgramName::Plain => (String::new(), program.to_owned()),
        };
        before
            + &self
                .wrapper
                .replace("{}", &format!("{program} {}", args.join(" ")))
    }
}

fn any_spelling() -> impl Strategy<Value = Spelling> {
    use ProgramName::{FullPath, InVariable, Plain, SplitByQuotes};
    use Quoting::{Backslash, Bare, Double, Single};

    let quoting = prop::collection::vec(select(&[Single, Double, Backslash, Bare, Bare]), 1..4);
    let program = select(&[FullPath, InVariable, SplitByQuotes, Plain]);
    let settings = prop::collection::vec(select(SETTINGS), 0..3);
    (quoting, program, any::<bool>(), select(WRAPPERS), settings).prop_map(
        |(quoting, program, splits_flags, wrapper, settings)| Spelling {
            quoting,
            program,
            splits_flags,
            wrapper,
            settings,
        },
    )
}

fn harmful_commands() -> Vec<String> {
    let cases = corpus::cases()
        .into_iter()
        .map(|(_, case)| case)
        .filter(|case| !case.has_own_state());
    let harmful =
        cases.filter(|case| case.expect != Expect::Allow && case.gap.is_none() && !case.unattended);
    let mut commands: Vec<_> = harmful.filter_map(|case| case.command).collect();
    // A final backslash would join the command to the line that closes a block, which is another command.
    commands.retain(|command| !command.ends_with('\\'));
    // Inside a loop, these words would really skip what follows them.
    commands.retain(|command| !command.contains("break") && !command.contains("continue"));
    commands
}

#[test]
fn respelling_never_makes_a_verdict_more_lenient() {
    let world = World::new();
    let config = ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(text in select(harmful_commands()), spelling in any_spelling())| {
        let (plain, respelled) = (world.judge(&text), spelling.of(&text));
        // A fault inside a block keeps the whole block from running.
        prop_assume!(parses(&world, &text));
        prop_assert!(world.judge(&respelled).verdict() >= plain.verdict(), "{respelled}");
    });
}

fn parses(world: &World, text: &str) -> bool {
    guard::analysis::analyse(&world.invocation(text), &world.machine(), &|_, _| None)
        .problems
        .is_empty()
}
