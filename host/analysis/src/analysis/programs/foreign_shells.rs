//! Shells whose syntax is not that of `sh`: fish, csh and nu.
//!
//! Their simple commands read the same, so the text is cut into statements and each is walked as `sh` would.
//! A statement with more to it than plain words may mean something else, and also counts as unread.

use std::mem;

use rules_sdk::matches_any;

use super::{Handlers, is_handled_by};
use crate::analysis::run::Run;
use crate::analysis::shell::parses;

pub const HANDLERS: Handlers = &[("foreign-shell", unix_shell)];

pub struct Dialect {
    /// The punctuation that means what it means to `sh`.
    plain: &'static str,
}

pub const FISH_OR_CSH: Dialect = Dialect {
    plain: "-_./~*:=+,<>&|",
};
/// A pipe hands over objects, so that `rm` needs no operand.
const NU: Dialect = Dialect {
    plain: "-_./~*:=+&",
};

/// Words that a command may follow directly.
const LEADING_KEYWORDS: &[&str] = &[
    "if", "else", "while", "not", "and", "or", "begin", "then", "do",
];
/// After one of these, a statement may be skipped.
const OPENING_KEYWORDS: &[&str] = &[
    "if", "else", "elseif", "while", "and", "or", "for", "foreach", "switch", "case", "match",
    "function", "def", "try", "catch", "finally", "do", "loop",
];
const CHANGING_FOLDER: &[&str] = &["cd", "chdir", "pushd", "popd", "prevd", "nextd"];

pub fn is_foreign_shell(program: &str) -> bool {
    is_handled_by(&["foreign-shell", "powershell", "cmd"], program)
}

fn unix_shell(run: &mut Run) {
    let dialect = if run.program == "nu" {
        &NU
    } else {
        &FISH_OR_CSH
    };
    let args = run.arguments();
    if args.asks_for_help() || (run.program == "fish" && args.has("-n")) {
        return;
    }
    let given = [args.values("-C"), args.values("-c")].concat().join("\n");
    run.foreign_text(dialect, &given);
    if !args.has("-c") {
        run_file(run, dialect, args.operand(0).unwrap_or("-"));
    }
}

fn run_file(run: &mut Run, dialect: &Dialect, file: &str) {
    let code = run.load_file(file);
    if code.text.is_empty() || !run.walker.enter(file, &run.scope) {
        return;
    }
    run.scope.submitted &= !code.from_disk;
    run.scope.followed |= code.from_disk;
    let printed = run.piped("", |run| run.foreign_text(dialect, &code.text));
    run.print(&printed);
    run.walker.close_frame();
}

impl Run<'_, '_> {
    /// Runs text in a shell that guard has no parser for.
    pub fn foreign_text(&mut self, dialect: &Dialect, text: &str) {
        let code = self.load(text);
        let mut script = String::new();
        let (mut may_be_skipped, mut folder_is_unknown) = (false, false);
        for statement in statements(&code.text) {
            if !self.walker.spend(0, 64 + statement.len()) {
                return;
            }
            may_be_skipped |= matches_any(OPENING_KEYWORDS, &first_word(&statement));
            let command = command_in(&statement);
            let is_command = parses(command);
            let is_read = is_command && dialect.is_plain(command);
            if !is_read || folder_is_unknown {
                self.walker.leave_unread(
                    "code in a shell language that guard reads only in part",
                    &statement,
                );
            }
            let name = first_word(command);
            folder_is_unknown |= matches_any(CHANGING_FOLDER, &name) && !(is_read && name == "cd");
            if is_command {
                // The walk leaves `true` undecided, and so takes both ways.
                script.push_str(if may_be_skipped { "true && " } else { "" });
                script.push_str(command);
                script.push('\n');
            }
        }
        if !script.is_empty() {
            self.shell_forgiving_syntax(&script);
        }
    }
}

impl Dialect {
    fn is_plain(&self, command: &str) -> bool {
        let mut quote = None;
        for letter in command.chars() {
            match (quote, letter) {
                (Some(open), _) if open == letter => quote = None,
                (Some('"'), '$' | '`') => return false,
                (Some(_), _) => {}
                (None, '"' | '\'') => quote = Some(letter),
                (None, _)
                    if letter.is_alphanumeric() || letter == ' ' || self.plain.contains(letter) => {
                }
                (None, _) => return false,
            }
        }
        !command.contains("**")
    }
}

/// The statement without its leading keywords.
fn command_in(statement: &str) -> &str {
    let mut command = statement;
    let mut name = first_word(command);
    while !name.is_empty() && matches_any(LEADING_KEYWORDS, &name) {
        command = command[name.len()..].trim_start();
        name = first_word(command);
    }
    command
}

/// In lower case.
fn first_word(statement: &str) -> String {
    statement
        .split([' ', '\t', '(', '{'])
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase()
}

/// Cuts the text, outside quotes, at line ends, semicolons and the braces of a block. Comments are left out.
fn statements(text: &str) -> Vec<String> {
    let mut statements = Vec::new();
    let mut current = String::new();
    let (mut quote, mut in_comment) = (None, false);
    for letter in text.chars() {
        in_comment &= letter != '\n';
        let starts_word = current.is_empty() || current.ends_with([' ', '\t']);
        in_comment |= letter == '#' && quote.is_none() && starts_word;
        if in_comment || letter == '\r' || (current.is_empty() && letter.is_whitespace()) {
            continue;
        }
        let is_escaped = current.ends_with(['\\', '`']);
        let ends_statement = match letter {
            _ if is_escaped => false,
            _ if quote.is_some() => {
                quote.take_if(|open| *open == letter);
                false
            }
            '"' | '\'' => {
                quote = Some(letter);
                false
            }
            ';' => true,
            '\n' => !current.trim_end_matches(' ').ends_with(['|', ',', '&']),
            '{' => matches_any(OPENING_KEYWORDS, &first_word(&current)),
            '}' => starts_word,
            _ => false,
        };
        if !ends_statement {
            current.push(letter);
        } else if !current.is_empty() {
            statements.push(mem::take(&mut current));
        }
    }
    if !current.is_empty() {
        statements.push(current);
    }
    statements
}
