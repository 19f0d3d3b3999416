//! Go's text templates, as far as Taskfiles use them.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::functions::{self, text_of, truth_of};
use crate::analysis::limits;
use crate::analysis::run::Run;
use crate::analysis::unknown::{import, is_known};

pub type Variables = Map<String, Value>;

enum Node<'t> {
    Text(&'t str),
    Action(&'t str),
    /// `if`, `with` or `range`.
    Block {
        keyword: &'t str,
        pipeline: &'t str,
        body: Vec<Node<'t>>,
        otherwise: Vec<Node<'t>>,
    },
}

/// What the text may come to: one text, or two where a condition cannot be decided.
pub fn render(run: &mut Run, variables: &Variables, text: &str) -> Vec<String> {
    if !text.contains("{{") {
        return vec![text.to_owned()];
    }
    let Some(nodes) = parse(text) else {
        run.walker
            .leave_unread("a template in a Taskfile that does not parse", text);
        return Vec::new();
    };
    let mut texts = Vec::new();
    for guess in [true, false] {
        let mut renderer = Renderer::new(variables, guess);
        let mut output = String::new();
        renderer.write(run, &nodes, &mut output);
        if !texts.contains(&output) {
            texts.push(output);
        }
        if !renderer.has_guessed {
            break;
        }
    }
    texts
}

/// The text's one value, which is unknown if it may have two.
pub fn value(run: &mut Run, variables: &Variables, text: &str) -> String {
    match <[String; 1]>::try_from(render(run, variables, text)) {
        Ok([only]) => only,
        Err(texts) => run.unknown("{{…}}", &texts.concat()),
    }
}

/// The value of a pipeline without its braces, as `ref:` gives one.
pub fn reference(run: &mut Run, variables: &Variables, pipeline: &str) -> Value {
    Renderer::new(variables, true).pipeline(run, pipeline, 0)
}

fn parse(mut text: &str) -> Option<Vec<Node<'_>>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once("{{") {
        let is_comment = after.trim_start_matches(['-', ' ']).starts_with("/*");
        let end = if is_comment {
            after.find("}}")?
        } else {
            find_outside(after, |rest| rest.starts_with("}}"))?
        };
        let mut action = &after[..end];
        text = &after[end + 2..];
        match action.strip_prefix('-') {
            Some(rest) if rest.starts_with(char::is_whitespace) => {
                action = rest;
                pieces.push(Node::Text(before.trim_end()));
            }
            _ => pieces.push(Node::Text(before)),
        }
        if let Some(rest) = action.strip_suffix('-') {
            (action, text) = (rest, text.trim_start());
        }
        if !is_comment {
            pieces.push(Node::Action(action.trim()));
        }
    }
    pieces.push(Node::Text(text));
    match nodes_until_end(&mut pieces.into_iter(), 0)? {
        (nodes, None) => Some(nodes),
        (_, Some(_)) => None,
    }
}

/// Also returns the `else` or `end` at which it has stopped.
fn nodes_until_end<'t>(
    pieces: &mut impl Iterator<Item = Node<'t>>,
    depth: usize,
) -> Option<(Vec<Node<'t>>, Option<&'t str>)> {
    let mut nodes = Vec::new();
    while let Some(piece) = pieces.next() {
        let Node::Action(action) = piece else {
            nodes.push(piece);
            continue;
        };
        match split_keyword(action).0 {
            "else" | "end" => return Some((nodes, Some(action))),
            "if" | "with" | "range" => nodes.push(block(pieces, action, depth + 1)?),
            _ => nodes.push(piece),
        }
    }
    Some((nodes, None))
}

fn block<'t>(
    pieces: &mut impl Iterator<Item = Node<'t>>,
    opening: &'t str,
    depth: usize,
) -> Option<Node<'t>> {
    if depth > limits::NESTING {
        return None;
    }
    let (keyword, pipeline) = split_keyword(opening);
    let (body, closing) = nodes_until_end(pieces, depth)?;
    let otherwise = match split_keyword(closing?) {
        ("end", _) => Vec::new(),
        (_, "") => nodes_until_end(pieces, depth)?.0,
        (_, chained) => vec![block(pieces, chained, depth + 1)?],
    };
    Some(Node::Block {
        keyword,
        pipeline,
        body,
        otherwise,
    })
}

fn split_keyword(action: &str) -> (&str, &str) {
    let end = action.find(|letter: char| !letter.is_ascii_alphanumeric());
    let (keyword, rest) = action.split_at(end.unwrap_or(action.len()));
    (keyword, rest.trim())
}

/// The first place outside quotes and parentheses at which the rest of the text passes the test.
fn find_outside(text: &str, is_wanted: impl Fn(&str) -> bool) -> Option<usize> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0_usize);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            _ if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) if open == letter => quote = None,
            (Some(_), _) => {}
            (None, '"' | '`' | '\'') => quote = Some(letter),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            (None, _) if depth == 0 && is_wanted(&text[at..]) => return Some(at),
            (None, _) => {}
        }
    }
    None
}

fn split_outside(mut text: &str, separators: &[char]) -> Vec<String> {
    let mut parts = Vec::new();
    while let Some(at) = find_outside(text, |rest| rest.starts_with(separators)) {
        parts.push(text[..at].to_owned());
        text = &text[at + 1..];
    }
    parts.push(text.to_owned());
    parts.retain(|part| !part.trim().is_empty());
    parts
}

struct Renderer<'r> {
    variables: &'r Variables,
    /// What `.` is within `with` and `range`.
    dot: Option<Value>,
    /// The template's own `$name`s.
    locals: HashMap<String, Value>,
    /// What a condition that cannot be decided is taken to be.
    guess: bool,
    has_guessed: bool,
}

impl<'r> Renderer<'r> {
    fn new(variables: &'r Variables, guess: bool) -> Self {
        Self {
            variables,
            dot: None,
            locals: HashMap::new(),
            guess,
            has_guessed: false,
        }
    }

    fn write(&mut self, run: &mut Run, nodes: &[Node], output: &mut String) {
        for node in nodes {
            let written = output.len();
            match node {
                Node::Text(text) => output.push_str(text),
                Node::Action(action) => {
                    let (names, pipeline) = declaration(action);
                    let value = self.pipeline(run, pipeline, 0);
                    match names.first() {
                        Some(&name) => {
                            self.locals.insert(name.to_owned(), value);
                        }
                        None => output.push_str(&text_of(&value)),
                    }
                }
                Node::Block {
                    keyword,
                    pipeline,
                    body,
                    otherwise,
                } => {
                    if !self.write_block(run, keyword, pipeline, body, output) {
                        self.write(run, otherwise, output);
                    }
                }
            }
            if !run
                .walker
                .spend(0, limits::cost::WORD + output.len() - written)
            {
                return;
            }
        }
    }

    /// Says whether the body was taken.
    fn write_block(
        &mut self,
        run: &mut Run,
        keyword: &str,
        pipeline: &str,
        body: &[Node],
        output: &mut String,
    ) -> bool {
        let (names, pipeline) = declaration(pipeline);
        let value = self.pipeline(run, pipeline, 0);
        let truth = truth_of(&value);
        self.has_guessed |= truth.is_none();
        if !truth.unwrap_or(self.guess) {
            return false;
        }
        let rounds: Vec<(Value, Value)> = match (keyword, value) {
            ("range", Value::Array(items)) => (0_usize..).map(Value::from).zip(items).collect(),
            ("range", Value::Object(map)) => {
                let entries = map.into_iter();
                entries.map(|(key, it)| (import(&key).into(), it)).collect()
            }
            (_, single) => vec![(Value::Null, single)],
        };
        let outer = self.dot.clone();
        for (key, item) in rounds {
            for (name, value) in names.iter().rev().zip([item.clone(), key]) {
                self.locals.insert((*name).to_owned(), value);
            }
            if keyword != "if" {
                self.dot = Some(item);
            }
            self.write(run, body, output);
        }
        self.dot = outer;
        true
    }

    /// Each stage's result is the last argument of the next.
    fn pipeline(&mut self, run: &mut Run, text: &str, depth: usize) -> Value {
        if depth > limits::NESTING {
            run.cannot_check("a template in a Taskfile that nests too deeply");
            return Value::Null;
        }
        let mut result = None;
        for stage in split_outside(text, &['|']) {
            let words = split_outside(&stage, &[' ', '\t', '\n']);
            let mut arguments = Vec::new();
            for word in words.iter().skip(1) {
                arguments.push(self.operand(run, word, Vec::new(), depth));
            }
            arguments.extend(result);
            let first = words.first().map_or("", String::as_str);
            let value = self.operand(run, first, arguments, depth);
            if !run
                .walker
                .spend(0, limits::cost::WORD + text_of(&value).len())
            {
                return Value::Null;
            }
            result = Some(value);
        }
        result.unwrap_or_default()
    }

    fn operand(&mut self, run: &mut Run, word: &str, arguments: Vec<Value>, depth: usize) -> Value {
        if let Some((inner, path)) = word.strip_prefix('(').and_then(|it| it.rsplit_once(')')) {
            return member(&self.pipeline(run, inner, depth + 1), path);
        }
        if word.starts_with(['.', '$']) {
            return self.lookup(run, word);
        }
        if word.starts_with('`') {
            return word.trim_matches('`').into();
        }
        match serde_json::from_str(word) {
            Ok(Value::String(text)) => import(&text).into(),
            Ok(literal) => literal,
            Err(_) => functions::call(run, word, &arguments).unwrap_or_else(|| {
                let given: String = arguments.iter().map(text_of).collect();
                run.unknown(&["{{", word, " …}}"].concat(), &given).into()
            }),
        }
    }

    fn lookup(&self, run: &mut Run, word: &str) -> Value {
        let (start, path) = word.split_once('.').unwrap_or((word, ""));
        match (start, &self.dot) {
            ("", Some(dot)) => member(dot, path),
            ("" | "$", _) => {
                let (name, path) = path.split_once('.').unwrap_or((path, ""));
                match self.variables.get(name) {
                    Some(value) => member(value, path),
                    None => functions::environment(run, name),
                }
            }
            (local, _) => member(self.locals.get(local).unwrap_or(&Value::Null), path),
        }
    }
}

/// Splits `$key, $item := pipeline` into the names and the pipeline.
fn declaration(action: &str) -> (Vec<&str>, &str) {
    match find_outside(action, |rest| rest.starts_with('=')) {
        Some(at) if action.starts_with('$') => {
            let names = action[..at].trim_end_matches(':').split(',');
            (names.map(str::trim).collect(), &action[at + 1..])
        }
        _ => (Vec::new(), action),
    }
}

/// A member of something unknown is as unknown.
fn member(mut value: &Value, path: &str) -> Value {
    for name in path.split('.').filter(|name| !name.is_empty()) {
        if value.as_str().is_none_or(is_known) {
            value = &value[name];
        }
    }
    value.clone()
}
