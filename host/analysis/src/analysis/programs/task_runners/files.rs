//! Finding and reading the files that hold recipes.

use std::path::{Path, PathBuf};

use guard_base::system::paths;
use serde_json::Value;
use tree_sitter::{Language, Node, Parser, Tree};

use crate::analysis::limits::cost;
use crate::analysis::programs::package_file;
use crate::analysis::run::Run;
use crate::analysis::unknown::{self, import};
use crate::facts::aim;

pub fn word(path: &Path) -> String {
    import(&path.to_string_lossy())
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A path from a recipe's file, which is relative to `folder` unless it is absolute or starts with `~`.
pub fn within(run: &Run, folder: &str, path: &str) -> String {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => word(&run.machine().home) + rest,
        _ if path.starts_with('/') => path.to_owned(),
        _ if path.is_empty() => folder.to_owned(),
        _ => format!("{folder}/{path}"),
    }
}

/// An absolute path without its `.` and `..`. A relative one leads to the same place as it is.
pub fn clean(path: &str) -> String {
    if path.starts_with('/') {
        paths::lexical(Path::new(path)).display().to_string()
    } else {
        path.to_owned()
    }
}

/// The first of these files that the folder has.
pub fn first_in(run: &Run, folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let disk = &run.walker.disk;
    names
        .iter()
        .map(|name| folder.join(name))
        .find(|file| disk.exists(file) && !disk.is_folder(file))
}

/// The same in the folder or in the nearest one above it.
pub fn nearest(run: &Run, folder: &Path, names: &[&str]) -> Option<PathBuf> {
    folder
        .ancestors()
        .find_map(|folder| first_in(run, folder, names))
}

/// A file's text with Unix line ends. What runs from here on is the file's, and not the agent's.
pub fn read(run: &mut Run, file: &Path) -> Option<String> {
    let text = package_file::read(run, file)?;
    if !run.walker.spend(1, cost::PARSED_BYTE * text.len()) {
        return None;
    }
    run.walker.count_followed_file();
    run.scope.submitted = false;
    run.scope.followed = true;
    Some(import(&text.replace("\r\n", "\n")))
}

/// What a parser has made of the file. Where it has failed, the text counts as unread code.
pub fn parsed<Error>(
    run: &mut Run,
    file: &Path,
    text: &str,
    result: Result<Value, Error>,
) -> Option<Value> {
    let Ok(mut value) = result else {
        leave_unparsed(run, file, text);
        return None;
    };
    import_strings(&mut value);
    Some(value)
}

pub fn leave_unparsed(run: &mut Run, file: &Path, text: &str) {
    let what = format!("a part of {} that does not parse", word(file));
    run.walker.leave_unread(&what, text);
}

/// An escape in a string must not pose as an unknown part.
fn import_strings(value: &mut Value) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => *text = import(text),
            Value::Array(items) => pending.extend(items),
            Value::Object(entries) => pending.extend(entries.values_mut()),
            _ => {}
        }
    }
}

/// A list's items, where a single value may stand for a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn syntax_tree(language: &Language, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    parser.parse(text, None)
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

pub fn text_of<'t>(source: &'t str, node: Node) -> &'t str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// Empty where the node lacks that field.
pub fn field_text<'t>(source: &'t str, node: Node, field: &str) -> &'t str {
    node.child_by_field_name(field)
        .map_or("", |child| text_of(source, child))
}

/// Exports the settings of a file such as `.env`. With `overrides`, they replace what the environment has.
pub fn load_env_file(run: &mut Run, file: &str, overrides: bool) {
    if !run.exists(file) {
        return;
    }
    run.load_env_file(file, overrides);
    // A value that may be a secret stays unknown. Its variable must not look misspelt, and so empty.
    let text = run.path(file).and_then(|path| aim::read_text(&path));
    for (name, value) in aim::variables_in(&text.unwrap_or_default()) {
        if !value.is_empty() && run.walker.spend(1, 0) && run.var(name).is_none() {
            let hidden = run.var_or_unknown(name);
            run.scope.fill(unknown::parts(&hidden));
            run.set_var(name, &hidden);
        }
    }
}
