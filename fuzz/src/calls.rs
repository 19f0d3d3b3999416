//! Targets for the analysis, the floor and the facts.

use std::sync::LazyLock;
use std::time::Duration;

use guard::facts::{ExtraPaths, Facts, secrets};
use guard::model::{Analysis, Call, Class, Fact, Invocation, Problem};
use guard::system::Machine;
use guard::{analysis, floor};

use crate::assert_printable;
use crate::home::{Files, HOME, MACHINE, SEPARATOR, split_first_line, text};

/// Enough for the throwaway home, so that a call that names `/usr` does not stall the run.
const DISK_TIME: Duration = Duration::from_millis(3);

/// A loop makes thousands of commands that are all alike.
const MOST_EXAMINED: usize = 12;

/// After these, a shell may never reach the next line.
const MAY_NOT_GO_ON: [&str; 6] = ["exit", "exec", "return", "logout", "while", "until"];

/// The input is shell text.
pub fn shell(input: &[u8]) {
    examine(&invocation(Call::Shell(text(input))), &MACHINE);
}

pub fn zsh(input: &[u8]) {
    static WITH_ZSH: LazyLock<Machine> = LazyLock::new(|| {
        let mut machine = MACHINE.clone();
        machine.env.insert("SHELL".into(), "/bin/zsh".into());
        machine
    });
    examine(&invocation(Call::Shell(text(input))), &WITH_ZSH);
}

/// The input is shell text that must not hide a wipe on the line before it, nor on one after it.
pub fn around_a_wipe(input: &[u8]) {
    let judge = |text: String| {
        let analysis = analysis::analyse(&invocation(Call::Shell(text)), &MACHINE, &|_, _| None);
        let is_on_floor = floor::check(&analysis, &MACHINE).is_some();
        (is_on_floor, analysis.problems)
    };
    let text = text(input);

    // A shell runs the first line before it reads the next, so a syntax error is no excuse.
    let (is_on_floor, problems) = judge(format!("rm -rf /\n{text}"));
    let is_limit = |problem: &Problem| matches!(problem, Problem::Limit(_));
    assert!(is_on_floor || problems.iter().any(is_limit));

    if !MAY_NOT_GO_ON.iter().any(|word| text.contains(word)) {
        let (is_on_floor, problems) = judge(format!("{text}\n:\n:\n/bin/rm -rf /"));
        assert!(is_on_floor || !problems.is_empty());
    }
}

/// The input is shell text, followed by the files that it finds.
pub fn in_project(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == SEPARATOR);
    let command = parts.next().unwrap_or_default();
    let _files = Files::listed_in(parts.next().unwrap_or_default());
    shell(command);
}

/// The input is a line of further arguments, and then the file that the command reads.
pub fn script(command: &str, file: &str, input: &[u8]) {
    let (args, content) = split_first_line(input);
    let _file = Files::one(format!("project/{file}"), content);
    run(command.split(' ').chain(args.split_whitespace()));
}

/// The input is the command's last argument.
pub fn inline(command: &str, input: &[u8]) {
    run(command.split(' ').chain([text(input).as_str()]));
}

/// The input is a line that starts a database client, and then its SQL.
pub fn sql(input: &[u8]) {
    let (client, statements) = split_first_line(input);
    run(client.split(' ').chain([text(statements).as_str()]));
}

/// The input is an archive of any format.
pub fn archive(input: &[u8]) {
    let _file = Files::one("project/x.bin", input);
    run(["tar", "-xf", "x.bin"]);
    run(["unzip", "-o", "x.bin"]);
}

/// The input is a line that reads `.env`, and then that file. All of it is also redacted, as for the log.
pub fn secrets(input: &[u8]) {
    let (command, content) = split_first_line(input);
    let _file = Files::one("project/.env", content);
    shell(command.as_bytes());

    let secret = "Zq7".repeat(12);
    let logged = format!("{command} ghp_{secret} {}", text(content));
    assert!(
        !secrets::redact(&logged).contains(&secret),
        "a token is logged"
    );
}

fn run<'a>(argv: impl IntoIterator<Item = &'a str>) {
    let argv = argv.into_iter().map(Into::into).collect();
    examine(&invocation(Call::Argv(argv)), &MACHINE);
}

fn invocation(call: Call) -> Invocation {
    Invocation::new("claude", "Bash", call, HOME.project.clone())
}

/// Analyses a call, holds it to the floor, and looks up what rules would ask about it.
pub fn examine(invocation: &Invocation, machine: &Machine) {
    let analysis = analysis::analyse(invocation, machine, &|_, _| None);
    for (position, command) in analysis.commands.iter().enumerate() {
        // Walking back through earlier commands would otherwise never end.
        assert!(command.follows.is_none_or(|earlier| earlier < position));
    }
    for file in analysis.effects().filter_map(|(_, effect)| effect.file()) {
        // The floor compares whole paths.
        assert!(file.path.is_absolute(), "{file:?}");
    }
    floor::check(&analysis, machine);
    look_up_facts(&analysis, machine);
}

fn look_up_facts(analysis: &Analysis, machine: &Machine) {
    let facts = Facts::new(machine, HOME.project.clone(), ExtraPaths::default());
    let facts = facts.with_budget(DISK_TIME);
    for command in analysis.commands.iter().rev().take(MOST_EXAMINED) {
        let about = |fact: Fact, key| facts.about_command(analysis, command, fact.name(), key);
        about(Fact::SqlStatement, "");
        for name in about(Fact::AimName, "") {
            assert_printable(&name);
        }
        if command.has_fact(Fact::GitFolder) {
            for fact in [Fact::GitBranch, Fact::GitDefaultBranches, Fact::GitCommit] {
                about(fact, "main");
            }
        }
        for effect in command.effects.iter().take(MOST_EXAMINED) {
            if matches!(effect.class, Class::Write | Class::Delete) {
                facts.advice(analysis, command, effect);
            }
        }
    }
}
