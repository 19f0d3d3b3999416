//! `find` and `fd`: what their expressions pick, and what they do with it.

use std::sync::{Arc, OnceLock};

use guard_base::model::{Class, Extent, Pattern, Selection, Test};
use rules_sdk::{Args, matches_any};

use super::Handlers;
use crate::analysis::limits;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;
use crate::analysis::unknown::is_known;

pub const HANDLERS: Handlers = &[("find", find), ("fd", fd)];

const UNSEEN_TESTS_WITH_A_VALUE: &[&str] = &[
    "-amin",
    "-anewer",
    "-atime",
    "-cmin",
    "-cnewer",
    "-ctime",
    "-mmin",
    "-mtime",
    "-newer*",
    "-size",
    "-perm",
    "-user",
    "-group",
    "-uid",
    "-gid",
    "-links",
    "-inum",
    "-samefile",
    "-fstype",
    "-lname",
    "-ilname",
    "-used",
    "-iregex",
    "-Btime",
    "-Bmin",
    "-flags",
];
const UNSEEN_TESTS: &[&str] = &["-executable", "-nouser", "-nogroup"];

enum Action<'a> {
    Delete,
    Print,
    WriteTo(&'a str),
    Run(&'a [String]),
}

/// Reads an expression once for each of its actions, with [`Test::Pick`] in that action's place.
struct Expression<'a> {
    words: &'a [String],
    wanted: usize,
    actions: Vec<Action<'a>>,
    selection: Selection,
    nesting: usize,
    /// A folder's entries are visited before it is, which is too late for `-prune` to spare them.
    depth_first: bool,
}

fn find(run: &mut Run) {
    let is_early_option = |word: &&String| {
        matches_any(
            &["-H", "-L", "-P", "-E", "-X", "-s", "-x", "-d", "-O*"],
            word,
        )
    };
    let (options, rest) = run
        .args
        .split_at(run.args.iter().take_while(is_early_option).count());
    let rest = rest.strip_prefix(&["--".to_owned()]).unwrap_or(rest);
    let (roots, words) = rest.split_at(
        rest.iter()
            .take_while(|word| !word.starts_with(['-', '!', '(']))
            .count(),
    );
    if words
        .first()
        .is_some_and(|word| matches_any(&["--help", "-help", "--version"], word))
    {
        return;
    }
    let here = [".".to_owned()];
    let roots = if roots.is_empty() { &here } else { roots };

    let depth_first = run
        .args
        .iter()
        .any(|word| matches_any(&["-depth", "-delete"], word))
        || options.iter().chain(words.first()).any(|word| word == "-d");
    let mut actions = Expression::read(words, usize::MAX, depth_first).actions;
    let prints_by_default = actions.is_empty();
    if prints_by_default {
        actions.push(Action::Print);
    }
    for (index, action) in actions.iter().enumerate() {
        let mut selection = Expression::read(words, index, depth_first).selection;
        selection.follows_links |= options.iter().any(|option| option == "-L");
        if prints_by_default {
            selection.test = Test::All(vec![selection.test, Test::Pick]);
        }
        let follows_root = selection.follows_links || options.iter().any(|option| option == "-H");
        for root in roots.iter().filter(|root| !root.is_empty()) {
            if !run.walker.spend(1, 64 * words.len()) {
                return;
            }
            let picked = pick(run, root, follows_root, &selection);
            match action {
                Action::Delete => {
                    run.file(Class::Delete, &picked, Reach::Name);
                }
                Action::Print => run.print(&(picked + "\n")),
                Action::WriteTo(file) => {
                    run.write(file, &picked);
                }
                Action::Run(argv) => run.exec(
                    &argv
                        .iter()
                        .map(|word| word.replace("{}", &picked))
                        .collect::<Vec<_>>(),
                ),
            }
        }
    }
}

/// One word that stands for all that is picked below a root.
fn pick(run: &mut Run, root: &str, follows_root: bool, selection: &Selection) -> String {
    let reach = if follows_root {
        Reach::File
    } else {
        Reach::Name
    };
    let start = run.walker.file_effect(Class::Read, root, reach, &run.scope);
    match start
        .file()
        .filter(|file| matches!(file.extent, Extent::Entry))
    {
        Some(file) => {
            let selection = Selection {
                spelled_root: root.to_owned(),
                ..selection.clone()
            };
            run.listing(file.path.clone(), Extent::Selected(Arc::new(selection)))
        }
        None if run.walker.listing(root).is_some() => run.item(root),
        None => run.item(&format!(
            "{root}/{}",
            selection.names().first().unwrap_or(&"*")
        )),
    }
}

impl<'a> Expression<'a> {
    fn read(words: &'a [String], wanted: usize, depth_first: bool) -> Self {
        let mut expression = Self {
            words,
            wanted,
            actions: Vec::new(),
            selection: Selection::from_depth(0),
            nesting: 0,
            depth_first,
        };
        let mut tests = Vec::new();
        while !expression.words.is_empty() {
            tests.push(expression.alternatives());
            expression.take(&[",", ")"]);
        }
        // After a comma the next part runs whatever the last one gave.
        let last = tests.pop().unwrap_or(Test::Always(true));
        let earlier = tests
            .into_iter()
            .map(|test| Test::Any(vec![test, Test::Always(true)]));
        expression.selection.test = Test::All(earlier.chain([last]).collect());
        expression
    }

    /// Moves past the next word if it is one of these.
    fn take(&mut self, wanted: &[&str]) -> bool {
        let is_wanted = self
            .words
            .first()
            .is_some_and(|word| matches_any(wanted, word));
        if is_wanted {
            self.words = &self.words[1..];
        }
        is_wanted
    }

    fn value(&mut self) -> &'a str {
        self.words.split_off_first().map_or("", String::as_str)
    }

    fn alternatives(&mut self) -> Test {
        let mut alternatives = Vec::new();
        loop {
            let mut tests = Vec::new();
            while self
                .words
                .first()
                .is_some_and(|word| !matches_any(&["-o", "-or", ",", ")"], word))
            {
                let mut negated = false;
                while self.take(&["!", "-not"]) {
                    negated = !negated;
                }
                let test = self.primary();
                tests.push(if negated {
                    Test::Not(test.into())
                } else {
                    test
                });
            }
            alternatives.push(Test::All(tests));
            if !self.take(&["-o", "-or"]) {
                return Test::Any(alternatives);
            }
        }
    }

    fn primary(&mut self) -> Test {
        let known = |value: &str, test: &dyn Fn() -> Test| {
            if is_known(value) { test() } else { Test::Maybe }
        };
        let (word, next) = (self.value(), self.words.first().map_or("", String::as_str));
        let test_of_value = match word {
            "(" if self.nesting < limits::NESTING => {
                self.nesting += 1;
                let inner = self.alternatives();
                self.nesting -= 1;
                self.take(&[")"]);
                return inner;
            }
            "-delete" => return self.action(Action::Delete, Test::Always(true)),
            "-print" | "-print0" | "-ls" => return self.action(Action::Print, Test::Always(true)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let is_end = |(index, word): (usize, &String)| {
                    word == ";" || (word == "+" && index > 0 && self.words[index - 1] == "{}")
                };
                let (argv, rest) = self.words.split_at(
                    self.words
                        .iter()
                        .enumerate()
                        .position(is_end)
                        .unwrap_or(self.words.len()),
                );
                self.words = rest;
                let outcome = if self.value() == "+" {
                    Test::Always(true)
                } else {
                    Test::Maybe
                };
                return self.action(Action::Run(argv), outcome);
            }
            "-prune" if self.depth_first => return Test::Always(true),
            "-prune" => return Test::Prune,
            "-empty" => return Test::Empty,
            "-false" => return Test::Always(false),
            "-printf" => self.action(Action::Print, Test::Always(true)),
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                self.action(Action::WriteTo(next), Test::Always(true))
            }
            "-name" => known(next, &|| Test::Name(Pattern::new(next))),
            "-iname" => known(next, &|| Test::Name(Pattern::ignoring_case(next))),
            "-path" | "-wholename" => known(next, &|| Test::Path(Pattern::new(next))),
            "-ipath" | "-iwholename" => known(next, &|| Test::Path(Pattern::ignoring_case(next))),
            // Whichever dialect it is in, people write these three to group and to choose.
            "-regex" if !next.contains('{') && (next.contains('|') || !next.contains('(')) => {
                let extended = next
                    .replace(r"\(", "(")
                    .replace(r"\)", ")")
                    .replace(r"\|", "|");
                known(next, &|| {
                    Test::Line(format!("^(?:{extended})$"), OnceLock::new())
                })
            }
            "-type" | "-xtype" => known(next, &|| Test::Kind(next.to_owned())),
            "-mindepth" => {
                self.selection.min_depth = next.parse().unwrap_or(0);
                Test::Always(true)
            }
            "-maxdepth" => {
                self.selection.max_depth = next.parse().unwrap_or(usize::MAX);
                Test::Always(true)
            }
            "-regextype" => Test::Always(true),
            _ if word == "-regex" || matches_any(UNSEEN_TESTS_WITH_A_VALUE, word) => Test::Maybe,
            _ if matches_any(UNSEEN_TESTS, word) || !is_known(word) => return Test::Maybe,
            _ => {
                self.selection.follows_links |= word == "-follow";
                return Test::Always(true);
            }
        };
        self.value();
        test_of_value
    }

    fn action(&mut self, action: Action<'a>, outcome: Test) -> Test {
        self.actions.push(action);
        if self.actions.len() - 1 == self.wanted {
            Test::All(vec![Test::Pick, outcome])
        } else {
            outcome
        }
    }
}

fn fd(run: &mut Run) {
    let own = run
        .args
        .iter()
        .take_while(|word| !matches_any(&["-x", "--exec", "-X", "--exec-batch"], word))
        .count();
    let args = run.entry.syntax().parse(&run.args[..own]);
    let selection = Selection {
        test: fd_test(&args),
        ..Selection::from_depth(1)
    };

    let roots = args
        .operands()
        .get(1..)
        .filter(|roots| !roots.is_empty())
        .unwrap_or(&["."]);
    for root in roots {
        let picked = pick(run, root, true, &selection);
        match run.args.get(own + 1..) {
            Some(argv) => super::xargs::run_with(
                run,
                &argv.iter().map(String::as_str).collect::<Vec<_>>(),
                "{}",
                &picked,
            ),
            None => run.print(&(picked + "\n")),
        }
    }
}

/// What the pattern and options of `fd` pick.
fn fd_test(args: &Args) -> Test {
    let mut tests = Vec::new();
    match args.operand(0) {
        None | Some(".") => {}
        Some(glob) if args.has("-g") => tests.push(Test::Name(Pattern::ignoring_case(glob))),
        Some(pattern) => {
            let in_name = format!("(?i)(^|/)[^/]*({})[^/]*$", pattern.trim_start_matches('^'));
            tests.push(Test::Line(in_name, OnceLock::new()));
        }
    }
    let extensions: Vec<_> = args
        .values("-e")
        .iter()
        .map(|extension| Test::Name(Pattern::new(&format!("*.{extension}"))))
        .collect();
    if !extensions.is_empty() {
        tests.push(Test::Any(extensions));
    }
    if let Some(kind) = args.value("-t") {
        let letters = if kind.starts_with('d') { "d" } else { "fl" };
        tests.push(Test::Kind(letters.to_owned()));
    }
    if args.has("-S --changed-within --changed-before") {
        tests.push(Test::Maybe);
    }
    tests.push(Test::Pick);
    Test::All(tests)
}
