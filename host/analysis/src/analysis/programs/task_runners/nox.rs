//! nox, and the sessions in `noxfile.py`.
//!
//! The file is followed as any Python is, with calls of the chosen sessions added at its end.

use rules_sdk::Args;
use tree_sitter::Node;

use super::files::{self, children, field_text, text_of};
use crate::analysis::programs::interpreters;
use crate::analysis::run::Run;

/// What a session's function is given, in terms of the library calls that guard knows.
/// `_nox_unknown` is defined nowhere, so what it returns is unknown.
const SESSION_OBJECT: &str = r#"
import os as _nox_os, subprocess as _nox_subprocess, sys as _nox_sys, tempfile as _nox_tempfile
def _nox_start(name, posargs=None):
    _nox_os.chdir(_nox_folder)
    _nox_functions[name]()
_nox_session = {
    "run": _nox_subprocess.call,
    "run_always": _nox_subprocess.call,
    "run_install": _nox_subprocess.call,
    "chdir": _nox_os.chdir,
    "cd": _nox_os.chdir,
    "create_tmp": _nox_tempfile.mkdtemp,
    "notify": _nox_start,
    "env": _nox_os.environ,
    "posargs": _nox_sys.argv[1:],
    "invoked_from": _nox_folder,
    "bin": _nox_folder + "/.nox/session/bin",
    "cache_dir": _nox_os.path.join(_nox_folder, ".nox/.cache"),
    "virtualenv": {"location": _nox_folder + "/.nox/session", "bin": _nox_folder + "/.nox/session/bin"},
    "name": _nox_unknown(),
    "python": _nox_unknown(),
}
"#;

/// With `-k`, these join the words that pick sessions.
const OPERATORS: [&str; 2] = ["and", "or"];

#[derive(Default)]
struct Session<'t> {
    name: &'t str,
    function: &'t str,
    /// Those after the first come from `@nox.parametrize`.
    parameters: usize,
    is_default: bool,
    tags: Vec<&'t str>,
    requires: Vec<&'t str>,
}

#[derive(Default)]
struct Noxfile<'t> {
    sessions: Vec<Session<'t>>,
    /// What `nox.options.sessions` names.
    defaults: Vec<&'t str>,
}

pub fn describe(run: &mut Run) {
    let args = run.arguments();
    if args.has("--list --install-only --usage") {
        return;
    }
    let Some(file) = run.path(args.value("--noxfile").unwrap_or("noxfile.py")) else {
        return;
    };
    let Some(mut code) = files::read(run, &file) else {
        return;
    };
    if code.len() > interpreters::MAX_SCRIPT_BYTES {
        let what = format!("{}, as it is too long", files::word(&file));
        run.walker.leave_unread(&what, &code);
        return;
    }
    let Some(tree) = files::syntax_tree(&tree_sitter_python::LANGUAGE.into(), &code) else {
        return files::leave_unparsed(run, &file, &code);
    };
    let noxfile = Noxfile::read(&code, tree.root_node());
    let (words, posargs) = args.around_separator().unwrap_or((args.operands(), &[]));
    let from_environment = run.var("NOXSESSION").unwrap_or_default();
    let mut words = [words, &args.values("--sessions --tags")].concat();
    words.extend(from_environment.split_terminator(','));

    let folder = files::word(files::folder_of(&file));
    let calls = noxfile.calls(&noxfile.chosen(&args, &words), &folder);
    code.push_str(&calls);
    run.change_dir(&folder);
    interpreters::python_on_disk(run, &files::word(&file), &code, posargs);
}

impl<'t> Noxfile<'t> {
    fn read(source: &'t str, root: Node) -> Self {
        let mut noxfile = Self::default();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "decorated_definition" => noxfile.sessions.extend(Session::read(source, node)),
                "assignment" if field_text(source, node, "left").ends_with("options.sessions") => {
                    noxfile.defaults = strings_in(source, node);
                }
                "function_definition" | "class_definition" => {}
                _ => pending.extend(children(node).into_iter().rev()),
            }
        }
        noxfile
    }

    /// The sessions that the command line picks, and those that they require.
    fn chosen(&self, args: &Args, words: &[&str]) -> Vec<&Session<'t>> {
        let keywords = args.value("--keywords");
        let mut chosen = Vec::new();
        for session in &self.sessions {
            let is_picked = if args.has("--tags") && !args.has("--sessions") {
                session.tags.iter().any(|tag| words.contains(tag))
            } else if args.has("--sessions") || words.iter().any(|word| session.goes_by(word)) {
                words.iter().any(|word| session.goes_by(word))
            } else if keywords.is_some() {
                true
            } else if self.defaults.is_empty() {
                session.is_default && !self.has_any(words)
            } else {
                self.defaults.iter().any(|word| session.goes_by(word)) && !self.has_any(words)
            };
            if is_picked && keywords.is_none_or(|keywords| session.fits(keywords)) {
                chosen.push(session);
            }
        }
        let mut next = 0;
        while let Some(&session) = chosen.get(next) {
            for other in &self.sessions {
                if session.requires.iter().any(|word| other.goes_by(word))
                    && !chosen.iter().any(|it| it.name == other.name)
                {
                    chosen.push(other);
                }
            }
            next += 1;
        }
        chosen
    }

    fn has_any(&self, words: &[&str]) -> bool {
        let is_session = |word: &&str| self.sessions.iter().any(|it| it.goes_by(word));
        words.iter().any(is_session)
    }

    /// Python that runs these sessions.
    fn calls(&self, chosen: &[&Session], folder: &str) -> String {
        let mut code = format!("\n_nox_folder = {}\n_nox_functions = {{\n", literal(folder));
        for session in &self.sessions {
            code += &format!(
                "    {}: lambda: {}(_nox_session{}),\n",
                literal(session.name),
                session.function,
                ", _nox_unknown()".repeat(session.parameters.saturating_sub(1))
            );
        }
        code += "}";
        code += SESSION_OBJECT;
        for session in chosen {
            code += &format!("_nox_start({})\n", literal(session.name));
        }
        code
    }
}

impl<'t> Session<'t> {
    fn read(source: &'t str, node: Node) -> Option<Self> {
        let is_session = |decorator: &Node| {
            let callee = text_of(source, *decorator).split('(').next();
            decorator.kind() == "decorator"
                && callee.is_some_and(|name| name.trim_end().ends_with("session"))
        };
        let decorator = children(node).into_iter().find(is_session)?;
        let definition = node.child_by_field_name("definition")?;
        let function = field_text(source, definition, "name");
        let mut session = Self {
            name: function,
            function,
            parameters: children(definition.child_by_field_name("parameters")?).len(),
            is_default: true,
            ..Self::default()
        };
        let arguments = decorator.named_child(0)?.child_by_field_name("arguments");
        for argument in arguments.map(children).unwrap_or_default() {
            let strings = strings_in(source, argument);
            match field_text(source, argument, "name") {
                "name" => session.name = strings.first().copied().unwrap_or(function),
                "default" => session.is_default = field_text(source, argument, "value") != "False",
                "tags" => session.tags = strings,
                "requires" => session.requires = strings,
                _ => {}
            }
        }
        Some(session)
    }

    /// `tests-3.12` and `tests(django='5')` are runs of `tests`.
    fn goes_by(&self, word: &str) -> bool {
        let Some(rest) = word.strip_prefix(self.name) else {
            return false;
        };
        match rest.strip_prefix('-') {
            Some(python) => {
                python.starts_with("pypy")
                    || python.starts_with(|first: char| first.is_ascii_digit() || first == '{')
            }
            None => rest.is_empty() || rest.starts_with('('),
        }
    }

    /// Whether it has one of the words that `-k` wants, and none that follows a `not`.
    fn fits(&self, keywords: &str) -> bool {
        let (mut is_negated, mut is_wanted) = (false, None);
        for word in keywords.split([' ', '(', ')']) {
            if word == "not" {
                is_negated = true;
            } else if !word.is_empty() && !OPERATORS.contains(&word) {
                let has = self.name.contains(word) || self.tags.contains(&word);
                if !is_negated {
                    is_wanted = Some(has || is_wanted == Some(true));
                } else if has {
                    return false;
                }
                is_negated = false;
            }
        }
        is_wanted.unwrap_or(true)
    }
}

/// The text of every string literal within the node.
fn strings_in<'t>(source: &'t str, node: Node) -> Vec<&'t str> {
    let mut strings = Vec::new();
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        if node.kind() == "string_content" {
            strings.push(text_of(source, node));
        } else {
            pending.extend(children(node).into_iter().rev());
        }
    }
    strings
}

/// A string in JSON is one in Python too.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
