//! Cuts the definitions out of a long Python file, so that only those that are used need be parsed.

/// A top-level function or class that has no decorator.
pub struct Definition<'a> {
    pub name: &'a str,
    pub code: &'a str,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// The file without them.
    pub rest: String,
}

/// Gives nothing if the file seems to end inside a string, since its parts cannot be told then.
pub fn outline(source: &str) -> Option<Outline<'_>> {
    let mut starts = vec![0];
    let mut open_quotes = None;
    let mut position = 0;
    for line in source.split_inclusive('\n') {
        let starts_statement = line.starts_with(|it: char| it.is_alphabetic() || "_@".contains(it));
        if starts_statement && open_quotes.is_none() {
            starts.push(position);
        }
        open_quotes = quotes_after(line, open_quotes);
        position += line.len();
    }
    if open_quotes.is_some() {
        return None;
    }
    starts.push(source.len());

    let mut outline = Outline::default();
    let mut is_decorated = false;
    for bounds in starts.windows(2) {
        let code = &source[bounds[0]..bounds[1]];
        match defined_name(code) {
            Some(name) if !is_decorated => outline.definitions.push(Definition { name, code }),
            _ => outline.rest.push_str(code),
        }
        is_decorated = code.starts_with('@');
    }
    Some(outline)
}

fn defined_name(statement: &str) -> Option<&str> {
    let keywords = ["def ", "async def ", "class "];
    let rest = keywords
        .iter()
        .find_map(|word| statement.strip_prefix(word))?;
    Some(rest.split(['(', ':', '[']).next()?.trim())
}

/// The quotes of the string that is still open at the end of the line.
fn quotes_after(line: &str, mut open: Option<&'static str>) -> Option<&'static str> {
    let mut rest = line;
    while let Some(at) = rest.find(['"', '\'', '\\', '#']) {
        rest = &rest[at..];
        let mut length = 1;
        match open {
            None if rest.starts_with('#') => break,
            None => {
                let kinds = ["\"\"\"", "'''", "\"", "'"];
                open = kinds.into_iter().find(|quotes| rest.starts_with(quotes));
                length = open.map_or(1, str::len);
            }
            Some(quotes) if rest.starts_with(quotes) => (open, length) = (None, quotes.len()),
            Some(_) if rest.starts_with('\\') => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
            }
            Some(_) => {}
        }
        rest = &rest[length..];
    }
    open.filter(|quotes| quotes.len() == 3 || line.ends_with("\\\n"))
}
