//! Programs that turn their input into another program's arguments.

use rules_sdk::Args;

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::shell::escapes;

pub const HANDLERS: Handlers = &[("xargs", xargs), ("parallel", parallel)];

fn xargs(run: &mut Run) {
    let args = run.arguments();
    let argv = if args.operands().is_empty() {
        &["echo"]
    } else {
        args.operands()
    };
    let text = run.read(args.value("-a").unwrap_or("-"));
    let text = run.walker.likely(&text, &run.scope);
    let placeholder = match args.value("-I -J -i") {
        None if args.has("-i") => Some("{}"),
        given => given,
    };
    let lines = lines_of_items(&args, &text, placeholder.is_some());
    let lines: Vec<Vec<_>> = lines
        .iter()
        .map(|line| line.iter().map(|word| run.item(word)).collect())
        .collect();
    let printed = run.piped("", |run| match placeholder {
        _ if args.asks_for_help() => {}
        Some(placeholder) => {
            for item in lines.iter().flatten() {
                run_with(run, argv, placeholder, item);
            }
        }
        None => {
            for batch in batches(&args, &lines) {
                run.exec(
                    &argv
                        .iter()
                        .copied()
                        .chain(batch.iter().map(String::as_str))
                        .collect::<Vec<_>>(),
                );
            }
        }
    });
    run.print(&printed);

    // A line end counts as a NUL above, since that is how `find -print0` is modelled. In code it is just a line end.
    if args.has("-0") && takes_code(argv, placeholder) {
        for code in text
            .split('\0')
            .filter(|code| code.trim_end().contains('\n'))
        {
            run.piped("", |run| {
                run_with(run, argv, placeholder.unwrap_or("\0"), code)
            });
        }
    }
}

/// The items of the input, by the line that they are on. With a delimiter, each item counts as a line.
fn lines_of_items(args: &Args, text: &str, whole_lines: bool) -> Vec<Vec<String>> {
    if whole_lines || args.has("-0 -d") {
        let delimiter = match args.value("-d") {
            Some(given) => escapes::decode(given).parse().unwrap_or('\n'),
            None => '\n',
        };
        let items = text
            .split(['\n', '\0', delimiter])
            .filter(|item| !item.is_empty());
        if args.has("-0 -d") {
            return items.map(|item| vec![item.to_owned()]).collect();
        }
        // Blanks inside a line are kept, and quotes are still taken off.
        let unquoted = |line: &str| {
            if line.contains(['"', '\'']) {
                words_of(line).join(" ")
            } else {
                line.to_owned()
            }
        };
        return items
            .map(|line| vec![unquoted(line.trim_start())])
            .collect();
    }
    text.lines()
        .map(words_of)
        .filter(|words| !words.is_empty())
        .collect()
}

fn words_of(line: &str) -> Vec<String> {
    shlex::split(&line.replace('#', "\\#"))
        .unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
}

/// The items that each run of the command is given. It runs once even if there are none.
fn batches(args: &Args, lines: &[Vec<String>]) -> Vec<Vec<String>> {
    let count = |options| {
        args.value(options)
            .and_then(|count| count.parse::<usize>().ok())
            .filter(|count| *count > 0)
    };
    if lines.is_empty() {
        vec![Vec::new()]
    } else if let Some(items) = count("-n") {
        lines
            .concat()
            .chunks(items)
            .map(<[String]>::to_vec)
            .collect()
    } else if args.has("-L -l") {
        lines
            .chunks(count("-L -l").unwrap_or(1))
            .map(<[Vec<String>]>::concat)
            .collect()
    } else {
        vec![lines.concat()]
    }
}

/// Whether an item becomes the code of `sh -c`, `node -e` or their like.
fn takes_code(argv: &[&str], placeholder: Option<&str>) -> bool {
    let position =
        placeholder.and_then(|placeholder| argv.iter().position(|word| *word == placeholder));
    let before_item = argv[..position.unwrap_or(argv.len())].last();
    before_item.is_some_and(|option| option.starts_with('-') && option.ends_with(['c', 'e']))
}

/// Runs a command with the item in the placeholder's stead, or after it if it has none.
pub(super) fn run_with(run: &mut Run, argv: &[&str], placeholder: &str, item: &str) {
    let mut words: Vec<_> = argv
        .iter()
        .map(|word| word.replace(placeholder, item))
        .collect();
    if !argv.iter().any(|word| word.contains(placeholder)) {
        words.push(item.to_owned());
    }
    run.exec(&words);
}

fn parallel(run: &mut Run) {
    let args = run.arguments();
    let mut groups = args.operands().split(|word| *word == ":::");
    let template = groups.next().unwrap_or_default().join(" ");
    let input = run.read(args.value("-a").unwrap_or("-"));
    let placeholder = args.value("-I").unwrap_or("{}");
    if args.has("--dry-run") {
        return;
    }
    for item in groups.flatten().copied().chain(input.lines()) {
        let item = run.item(item);
        let text = match template.as_str() {
            "" => item.clone(),
            _ if template.contains(placeholder) => template.replace(placeholder, "\"$1\""),
            _ => format!("{template} \"$1\""),
        };
        run.piped("", |run| run.shell_with(&text, &["parallel", &item]));
    }
}
