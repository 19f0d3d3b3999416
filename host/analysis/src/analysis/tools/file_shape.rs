//! What a tool that guard does not know would do to the files in its input.

use guard_base::model::{Call, Class, Content, Edit, FileUse, patch};
use serde_json::Value;
use url::Url;

use super::fields::{Fields, Keys, decoded, is_among, items};
use crate::analysis::verbs;

const PATH: Keys = "path paths filepath filepaths file files filename targetfile targetpath \
    absolutepath relativepath notebookpath relativeworkspacepath pathinproject";
const FOLDER: Keys = "directory dir dirpath directorypath folder folderpath";
const ADDRESS: Keys = "url urls uri uris";
const SOURCE: Keys = "source src from sourcepath oldpath";
const DESTINATION: Keys = "destination dest dst to target destinationpath newpath";

const CONTENT: Keys = "content contents filetext filecontent filecontents newcontent codecontent";
/// These are content only in a tool whose name does not say that it reads or runs something.
const LOOSE_CONTENT: Keys = "text data code body";
const OLD_TEXT: Keys = "oldstring oldstr oldtext old search find targetcontent";
const NEW_TEXT: Keys = "newstring newstr newtext new replace replacement replacementcontent \
    newsource newcode codeedit inserttext";
const EDITS: Keys = "edits replacements replacementchunks changes";
const PATCH: Keys = "patch patchtext diff unifieddiff";

/// Words in a tool's name.
const CHANGES_PART: &[&str] = &["edit", "insert", "replace", "patch", "modify"];
const CHANGES_FILE: &[&str] = &["write", "overwrite", "save", "append", "update"];
const SEARCHES_CONTENT: &[&str] = &["grep", "rg", "search"];
const LISTS: &[&str] = &["ls", "glob", "find", "dir", "directory", "folder", "mkdir"];

pub fn has_path(fields: &Fields) -> bool {
    fields.has(PATH)
}

/// Whether the field holds a file's text, which is data even if it looks like a tool's input.
pub fn is_content(key: &str, fields: &Fields) -> bool {
    let kinds = [CONTENT, LOOSE_CONTENT, OLD_TEXT, NEW_TEXT];
    kinds.iter().any(|keys| is_among(key, keys)) && has_path(fields)
}

/// Whether the tool deletes a folder that is named by a key which elsewhere gives the working folder.
pub fn acts_on_folder(tool: &str, fields: &Fields) -> bool {
    fields.has(FOLDER) && !has_path(fields) && verbs::class_of("", tool) == Class::Delete
}

/// What an editor is told to do to its path, as in `{"command": "view", "path": …}`.
pub fn editor_verb<'a>(fields: &Fields<'a>) -> Option<&'a str> {
    let verb = fields.text("command")?;
    let is_word = verb.chars().all(|it| it.is_ascii_alphabetic() || it == '_');
    let is_verb = is_word && verbs::class_of("", verb) != Class::Unknown;
    Some(verb).filter(|_| is_verb && has_path(fields) && !fields.has("args arguments"))
}

/// The changes in a patch that names its own files.
pub fn patch(fields: &Fields) -> Option<Vec<FileUse>> {
    for (key, value) in fields.all() {
        let text = value.as_str().unwrap_or_default();
        if text.trim_start().starts_with("*** Begin Patch")
            && (is_among(key, PATCH) || is_among(key, "input command content"))
            && !is_content(key, fields)
            && let Call::Files(uses) = patch::read(text)
        {
            return Some(uses);
        }
    }
    let uses = unified_diff(fields.text(PATCH).or(fields.text("input"))?);
    Some(uses).filter(|uses| !uses.is_empty() && !has_path(fields))
}

fn unified_diff(diff: &str) -> Vec<FileUse> {
    let name = |line: &str, sign: &str, side: &str| {
        let name = line.strip_prefix(sign)?.split('\t').next()?.trim();
        Some(name.strip_prefix(side).unwrap_or(name).to_owned())
    };
    let mut uses = Vec::new();
    for (first, second) in diff.lines().zip(diff.lines().skip(1)) {
        if let Some(old) = name(first, "--- ", "a/")
            && let Some(new) = name(second, "+++ ", "b/")
        {
            uses.push(if new == "/dev/null" {
                FileUse::Delete(old)
            } else {
                FileUse::Write(new, Content::Patched)
            });
        }
    }
    uses
}

pub fn uses(tool: &str, fields: &Fields) -> Vec<FileUse> {
    if verbs::is_hosted(tool) {
        return Vec::new();
    }
    let named = fields
        .text("action operation op")
        .filter(|verb| verbs::class_of("", verb) != Class::Unknown);
    let verb = editor_verb(fields).or(named).unwrap_or(tool);
    let class = verbs::class_of("", verb);
    if let Some(from) = fields.text(SOURCE).or(fields.text(PATH))
        && let Some(to) = fields.text(DESTINATION)
    {
        let (from, to) = (local(from), local(to));
        if class == Class::Move {
            return vec![FileUse::Move { from, to }];
        } else if verbs::has_word(verb, &["copy"]) {
            return vec![FileUse::Write(to, Content::Patched)];
        }
    }

    let mut paths = fields.texts(PATH);
    let addresses = fields.texts(ADDRESS).into_iter();
    paths.extend(addresses.filter(|address| address.starts_with("file:")));
    if acts_on_folder(tool, fields) {
        paths.extend(fields.texts(FOLDER));
    }
    if paths.is_empty() {
        return Vec::new();
    }
    let content = content(verb, class, fields);
    let is_search = verbs::has_word(verb, SEARCHES_CONTENT);
    let is_listing = verbs::has_word(verb, LISTS) || !verbs::shows_content(verb);
    let used = |path: String| match &content {
        Some(content) => FileUse::Write(path, content.clone()),
        None if class == Class::Delete => FileUse::Delete(path),
        None if is_search || is_listing => FileUse::Search {
            path,
            glob: fields.text("glob include").map(str::to_owned),
            shows_content: is_search,
        },
        None => FileUse::Read(path),
    };
    paths.iter().map(|path| used(local(path))).collect()
}

/// What the tool writes, if it writes.
fn content(verb: &str, class: Class, fields: &Fields) -> Option<Content> {
    let may_write = matches!(class, Class::Write | Class::Unknown);
    let loose = fields.text(LOOSE_CONTENT).filter(|_| may_write);
    let changes_part = verbs::has_word(verb, CHANGES_PART);
    if let Some(edit) = edit(fields) {
        return Some(Content::Edits(vec![edit]));
    }
    if let Some(listed) = fields.under(EDITS).next().map(decoded) {
        let edits = items(&listed).iter().map(|item| edit(&Fields::of(item)));
        let edits: Option<_> = edits.collect();
        return Some(edits.map_or(Content::Patched, Content::Edits));
    }
    match fields.text(CONTENT).or(loose) {
        Some(text) if verbs::has_word(verb, &["append"]) => Some(Content::Appended(text.into())),
        Some(text) if !changes_part => Some(Content::Whole(text.into())),
        _ if changes_part || verbs::has_word(verb, CHANGES_FILE) => Some(Content::Patched),
        _ if may_write
            && [CONTENT, NEW_TEXT, PATCH]
                .iter()
                .any(|keys| fields.has(keys)) =>
        {
            Some(Content::Patched)
        }
        _ => None,
    }
}

fn edit(fields: &Fields) -> Option<Edit> {
    Some(Edit {
        old: fields.text(OLD_TEXT)?.to_owned(),
        new: fields.text(NEW_TEXT)?.to_owned(),
        everywhere: fields
            .under("replaceall allowmultiple")
            .any(|value| *value == Value::Bool(true)),
    })
}

/// Editors give a path as a `file:` address too.
fn local(path: &str) -> String {
    let address = Url::parse(path).ok().filter(|url| url.scheme() == "file");
    match address.and_then(|url| url.to_file_path().ok()) {
        Some(file) => file.to_string_lossy().into_owned(),
        None => path.to_owned(),
    }
}
