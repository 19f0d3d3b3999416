//! A call as text. What a file tool would write is shown only to a person who approves the call.

use serde_json::Value;

use crate::model::{Call, Content, FileUse};

/// Fields of a tool's input that hold what it writes into a file.
const CONTENT_FIELDS: [&str; 20] = [
    "content",
    "contents",
    "file_text",
    "new_string",
    "old_string",
    "new_str",
    "old_str",
    "new_source",
    "newString",
    "oldString",
    "new_text",
    "old_text",
    "newText",
    "oldText",
    "CodeContent",
    "patchText",
    "edits",
    "patch",
    "diff",
    "data",
];
const MAX_FIELD_CHARS: usize = 300;

/// Words of a command that puts its input into a file, and of one that runs it.
const FILE_WRITERS: [&str; 6] = ["tee", "dd", "sponge", "patch", "apply", "apply_patch"];
const INTERPRETERS: [&str; 5] = ["sh", "bash", "python", "python3", "node"];

/// The whole call, for a person to read.
pub fn whole(call: &Call) -> String {
    match call {
        Call::Shell(text) => text.clone(),
        Call::Argv(words) => {
            let quoted =
                |word: &str| shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into);
            words
                .iter()
                .map(|word| quoted(&word.to_string_lossy()))
                .collect::<Vec<_>>()
                .join(" ")
        }
        Call::Files(uses) => uses.iter().map(file_use).collect::<Vec<_>>().join("\n"),
        Call::Fetch(urls) => urls.join(" "),
        Call::Mcp {
            server,
            tool,
            input,
        } => format!("{server}/{tool} {input}"),
        Call::Other(input) => input.to_string(),
    }
}

/// The whole call, and what it would write.
pub fn for_approval(call: &Call) -> String {
    let Call::Files(uses) = call else {
        return whole(call);
    };
    let with_content = |used: &FileUse| match used {
        FileUse::Write(_, content) => format!("{}\n{}", file_use(used), as_diff(content)),
        _ => file_use(used) + "\n",
    };
    uses.iter()
        .map(with_content)
        .collect::<String>()
        .trim_end()
        .to_owned()
}

fn as_diff(content: &Content) -> String {
    let marked = |sign: char, text: &str| {
        text.lines()
            .map(|line| format!("{sign} {line}\n"))
            .collect::<String>()
    };
    match content {
        Content::Whole(text) | Content::Appended(text) => marked('+', text),
        Content::Edits(edits) => edits
            .iter()
            .map(|edit| marked('-', &edit.old) + &marked('+', &edit.new))
            .collect(),
        _ => "(guard cannot show this change)\n".to_owned(),
    }
}

/// The call with none of JSON's or a shim's quoting, for patterns to match.
pub fn plain(call: &Call) -> String {
    let lines = |input| {
        let mut texts = Vec::new();
        collect_texts(input, &mut texts);
        texts.join("\n")
    };
    match call {
        Call::Argv(words) => words
            .iter()
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" "),
        Call::Mcp {
            server,
            tool,
            input,
        } => format!("{server}/{tool}\n{}", lines(input)),
        Call::Other(input) => lines(input),
        other => whole(other),
    }
}

/// The call without any file's content, and whether something was left out for that.
pub(super) fn for_log(call: &Call) -> (String, bool) {
    match call {
        Call::Shell(text) if text.contains("<<") => {
            let kept = without_file_heredocs(text);
            let is_cut = kept != *text;
            (kept, is_cut)
        }
        Call::Mcp {
            server,
            tool,
            input,
        } => {
            let kept = without_content(input);
            (format!("{server}/{tool} {kept}"), kept != *input)
        }
        Call::Other(input) => {
            let kept = without_content(input);
            (kept.to_string(), kept != *input)
        }
        other => (whole(other), false),
    }
}

fn file_use(used: &FileUse) -> String {
    match used {
        FileUse::Read(path) => format!("read {path}"),
        FileUse::Search { path, .. } => format!("search {path}"),
        FileUse::Write(path, _) => format!("write {path}"),
        FileUse::Delete(path) => format!("delete {path}"),
        FileUse::Move { from, to } => format!("move {from} to {to}"),
    }
}

fn collect_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => {
            for item in items {
                collect_texts(item, texts);
            }
        }
        Value::Object(fields) => {
            for field in fields.values() {
                collect_texts(field, texts);
            }
        }
        _ => {}
    }
}

fn without_content(value: &Value) -> Value {
    let field = |(name, value): (&String, &Value)| {
        let is_left_out =
            CONTENT_FIELDS.contains(&name.as_str()) || crate::facts::secrets::is_secret_name(name);
        (
            name.clone(),
            if is_left_out {
                "[left out]".into()
            } else {
                without_content(value)
            },
        )
    };
    match value {
        Value::String(text) if text.len() > MAX_FIELD_CHARS => {
            format!("[{} bytes left out]", text.len()).into()
        }
        Value::Array(items) => items.iter().map(without_content).collect(),
        Value::Object(fields) => fields.iter().map(field).collect(),
        other => other.clone(),
    }
}

/// A heredoc that is code, such as Python or SQL, stays: it is what the call did.
fn without_file_heredocs(text: &str) -> String {
    let mut kept = String::new();
    let mut lines = text.split_inclusive('\n');
    while let Some(line) = lines.next() {
        kept.push_str(line);
        if let Some(delimiter) = heredoc_delimiter(line)
            && fills_a_file(line)
        {
            let left_out = lines
                .by_ref()
                .take_while(|line| line.trim() != delimiter)
                .count();
            kept.push_str(&format!("[{left_out} lines left out]\n{delimiter}\n"));
        }
    }
    kept
}

fn heredoc_delimiter(line: &str) -> Option<&str> {
    let rest = line
        .split_once("<<")?
        .1
        .trim_start_matches(['-', ' ', '\'', '"', '\\']);
    rest.split(|character: char| character.is_whitespace() || "'\";&|<>)".contains(character))
        .next()
        .filter(|word| !word.is_empty())
}

/// Whether the command that gets the line's heredoc writes it to a file, or is a `cat` whose output ends in one.
fn fills_a_file(line: &str) -> bool {
    let line = line.replace("2>&1", "");
    let Some((before, after)) = line.split_once("<<") else {
        return false;
    };
    let before = before
        .rsplit([';', '&', '|', '('])
        .next()
        .unwrap_or_default();
    let after = after.split([';', '&']).next().unwrap_or_default();
    let (own, later) = after.split_once('|').unwrap_or((after, ""));
    let names = |text: &str, programs: &[&str]| {
        let mut words =
            text.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.any(|word| programs.contains(&word))
    };
    let writes = |text: &str| names(text, &FILE_WRITERS);
    let is_quoted = ['"', '\'']
        .iter()
        .any(|quote| before.matches(*quote).count() % 2 == 1);
    let is_saved = [before, own, later].iter().any(|text| text.contains('>')) || writes(later);
    !is_quoted
        && (writes(before) || (names(before, &["cat"]) && is_saved && !names(later, &INTERPRETERS)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_heredoc_is_left_out_only_if_it_fills_a_file() {
        let logged = |text: &str| for_log(&Call::Shell(text.to_owned()));
        let (text, is_cut) = logged("cat > a <<-'END'\none\ntwo\n\tEND\nls");
        assert_eq!(
            (text.as_str(), is_cut),
            ("cat > a <<-'END'\n[2 lines left out]\nEND\nls", true)
        );
        for line in [
            "cd a && cat <<E | sudo tee b",
            "git -C a apply <<E",
            "ssh h 'cat > a' <<E",
            "cat <<E | base64 -d > a",
            "sudo -u a tee b <<E",
            "cat <<E>a",
            "cat>a <<E",
        ] {
            assert_eq!(
                logged(&format!("{line}\nprivate\nE\n")).0,
                format!("{line}\n[1 lines left out]\nE\n")
            );
        }
        for line in [
            "git commit -m 'apply a << b'",
            "echo $((1<<3)) | tee a",
            "python3 - <<E | tee a",
            "cat <<E 2>&1 | sh",
        ] {
            assert!(!logged(&format!("{line}\nrun\nE\n")).1, "{line}");
        }
        for text in [
            "psql <<EOF\nselect 1;\nEOF",
            "tee a <<< b\nls",
            "git commit -m \"$(cat <<'EOF'\nHi\nEOF\n)\"",
        ] {
            assert_eq!(logged(text), (text.to_owned(), false));
        }
    }

    #[test]
    fn a_tools_content_is_left_out() {
        let input = json!({"files": [{"path": "a", "content": "private"}]});
        let (text, _) = for_log(&Call::Mcp {
            server: "fs".into(),
            tool: "write".into(),
            input,
        });
        assert_eq!(
            text,
            r#"fs/write {"files":[{"path":"a","content":"[left out]"}]}"#
        );
    }
}
