//! PowerShell: its command line, and the walk through its code.

mod binding;
mod calls;
mod cmdlets;
mod control;
mod evaluator;
mod files;
mod lowering;
mod members;
mod objects;
mod operators;
mod outline;
mod outside;
mod settings;
mod syntax;
mod targets;
mod value;
mod words;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use evaluator::Evaluator;
use syntax::Argument;
use value::Value;

use super::{paths, posix};
use crate::analysis::run::Run;
use crate::analysis::script::Code;
use crate::analysis::script_files::decode_unicode;
use crate::analysis::unknown::import;

/// The options that take a value, each with the shortest spelling that it accepts.
const OPTIONS_WITH_A_VALUE: [(&str, &str); 9] = [
    ("-executionpolicy", "-ex"),
    ("-ep", "-ep"),
    ("-inputformat", "-inp"),
    ("-outputformat", "-o"),
    ("-windowstyle", "-w"),
    ("-configurationname", "-config"),
    ("-settingsfile", "-settings"),
    ("-custompipename", "-cus"),
    ("-version", "-v"),
];

pub fn start(run: &mut Run) {
    let mut words = run.args;
    while let Some((word, rest)) = words.split_first() {
        let mut option = word.to_ascii_lowercase().replacen("--", "-", 1);
        if super::utilities::is_switch(word) {
            option = option.replacen('/', "-", 1);
        }
        let is =
            |name: &str, shortest: &str| option.starts_with(shortest) && name.starts_with(&option);
        let value = rest.first().map_or("-", String::as_str);
        let after_value = rest.get(1..).unwrap_or_default();
        if is("-commandwithargs", "-c") || option == "-cwa" {
            if value == "-" {
                break;
            }
            return run_text(run, &rest.join(" "));
        } else if is("-encodedcommand", "-e") || option == "-ec" {
            return run_encoded(run, value);
        } else if is("-file", "-f") {
            return run_file(run, value, after_value);
        } else if is("-workingdirectory", "-wo") || option == "-wd" {
            let folder = paths::local(run, value);
            run.change_dir(&folder);
            words = after_value;
        } else if OPTIONS_WITH_A_VALUE
            .iter()
            .any(|(name, shortest)| is(name, shortest))
        {
            words = after_value;
        } else if option.starts_with('-') {
            words = rest;
        } else if run.program == "pwsh" {
            return run_file(run, word, rest);
        } else {
            // Windows PowerShell takes a bare operand as a command.
            return run_text(run, &words.join(" "));
        }
    }
    run_file(run, "-", &[]);
}

/// Runs text in a new PowerShell.
pub fn run_text(run: &mut Run, text: &str) {
    let code = run.load(text);
    run_code(run, &code, "", &[]);
}

/// The command is UTF-16, in base64.
fn run_encoded(run: &mut Run, encoded: &str) {
    let Ok(bytes) = STANDARD.decode(encoded) else {
        return run.cannot_check("the encoded command for PowerShell");
    };
    let pairs = bytes.as_chunks().0.iter();
    let units: Vec<_> = pairs.map(|pair| u16::from_le_bytes(*pair)).collect();
    run_text(run, &import(&String::from_utf16_lossy(&units)));
}

fn run_file(run: &mut Run, file: &str, words: &[String]) {
    let file = paths::local(run, file);
    let code = run.load_file_with(&file, decode_unicode);
    if !code.text.is_empty() && run.walker.enter(&file, &run.scope) {
        run_code(run, &code, if file == "-" { "" } else { &file }, words);
        run.walker.close_frame();
    }
}

fn run_code(run: &mut Run, code: &Code, file: &str, words: &[String]) {
    let arguments: Vec<_> = words.iter().map(|word| script_argument(word)).collect();
    posix::in_new_shell(run, "pwsh", code, |run| {
        let mut evaluator = Evaluator::new(run);
        let output = evaluator.script(&code.text, file, arguments, true);
        evaluator.show(&output);
    });
}

/// A word that follows the script's name on the command line.
fn script_argument(word: &str) -> Argument<Value> {
    let Some(name) = word.strip_prefix('-') else {
        return Argument::Plain(Value::text(word));
    };
    match name.split_once(':') {
        Some((name, value)) if value.eq_ignore_ascii_case("$false") => {
            Argument::Named(name.to_owned(), Some(Value::Bool(false)))
        }
        Some((name, value)) => Argument::Named(name.to_owned(), Some(Value::text(value))),
        None => Argument::Named(name.to_owned(), None),
    }
}
