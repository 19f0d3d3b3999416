//! Reads the text of one justfile into a [`Justfile`].

use std::collections::HashMap;
use std::env::consts;
use std::path::Path;
use std::rc::Rc;

use tree_sitter::{Node, Tree};

use super::super::files::{self, children, field_text, text_of};
use super::syntax::{Attribute, Dependency, Expr, Justfile, Parameter, Recipe};
use crate::analysis::limits;
use crate::analysis::unknown::import;

/// Attributes that keep an item to some systems.
const SYSTEMS: [&str; 8] = [
    "linux",
    "macos",
    "unix",
    "windows",
    "openbsd",
    "freebsd",
    "netbsd",
    "dragonfly",
];

/// In a file with an error, how many unindented lines one assignment may span.
const MOST_PIECES: usize = 16;

impl Justfile {
    pub fn parse(text: &str, file: &Path) -> Self {
        let mut justfile = Self::default();
        let text = format!("{text}\n");
        if !justfile.add(&text, file) {
            justfile.add_piece_by_piece(&text, file);
        }
        justfile
    }

    /// Adds the text's items, unless it has an error.
    fn add(&mut self, source: &str, file: &Path) -> bool {
        let Some(tree) = whole_tree(source) else {
            return false;
        };
        let reader = Reader { source, file };
        for item in children(tree.root_node()) {
            reader.item(item, self);
        }
        true
    }

    /// The grammar may be older than the file, so an item that it rejects must not spoil the others.
    fn add_piece_by_piece(&mut self, text: &str, file: &Path) {
        let mut starts = Vec::new();
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            if !line.starts_with(char::is_whitespace) {
                starts.push(offset);
            }
            offset += line.len();
        }
        starts.push(text.len());

        let mut attributes = String::new();
        let mut next = 0;
        while let Some(&[start, end]) = starts.get(next..next + 2) {
            let piece = &text[start..end];
            next += 1;
            if piece.starts_with('[') {
                if whole_tree(&format!("{piece}x:\n")).is_some() {
                    attributes.push_str(piece);
                }
            } else if !piece.starts_with('#') {
                let is_assignment = piece.lines().next().is_some_and(|it| it.contains(":="));
                let most = if is_assignment { MOST_PIECES } else { 1 };
                let mut ends = starts[next..].iter().take(most);
                match ends
                    .position(|&end| self.add(&(attributes.clone() + &text[start..end]), file))
                {
                    Some(further) => next += further,
                    None => self.add_unread(piece, is_assignment),
                }
                attributes.clear();
            }
        }
    }

    fn add_unread(&mut self, piece: &str, is_assignment: bool) {
        let mut words = piece.trim_start_matches('@').split([' ', ':', '\n']);
        let name = words.next().unwrap_or_default().to_owned();
        if !is_assignment && self.default_recipe.is_none() && piece.contains(':') {
            self.default_recipe = Some(name.clone());
        }
        self.unread.push((name, piece.to_owned()));
    }
}

fn whole_tree(source: &str) -> Option<Tree> {
    files::syntax_tree(&codebook_tree_sitter_just::LANGUAGE.into(), source)
        .filter(|tree| !tree.root_node().has_error())
}

struct Reader<'t> {
    source: &'t str,
    file: &'t Path,
}

impl Reader<'_> {
    fn item(&self, node: Node, justfile: &mut Justfile) {
        let attributes = self.attributes(node);
        if !is_for_this_system(&attributes) {
            return;
        }
        let name = field_text(self.source, node, "name").to_owned();
        match node.kind() {
            "recipe" => {
                let recipe = self.recipe(node, attributes);
                if justfile.default_recipe.is_none() || recipe.attribute("default").is_some() {
                    justfile.default_recipe = Some(name.clone());
                }
                justfile.recipes.insert(name, Rc::new(recipe));
            }
            "alias" => {
                let target = field_text(self.source, node, "target");
                justfile.aliases.insert(name, target.to_owned());
            }
            "assignment" => {
                let is_exported = token(node, "export").is_some();
                justfile.assigned.push((name.clone(), is_exported));
                let value = self.field(node, "value").unwrap_or_default();
                justfile.variables.insert(name, value);
            }
            "function_definition" => {
                let parameters = self.parameters(node).into_iter().map(|it| it.name);
                let body = self.field(node, "body").unwrap_or_default();
                justfile
                    .functions
                    .insert(name, (parameters.collect(), body));
            }
            "setting" => {
                let value = self.field(node, "value");
                let value = value.unwrap_or_else(|| Expr::Text("true".to_owned()));
                justfile.settings.insert(name, value);
            }
            "import" => justfile.imports.extend(self.field(node, "path")),
            "module" => {
                let folder = files::word(files::folder_of(self.file));
                justfile
                    .modules
                    .insert(name, (folder, self.field(node, "path")));
            }
            _ => {}
        }
    }

    fn attributes(&self, item: Node) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        for node in of_kind(item, "attributes").flat_map(children) {
            let mut keywords = HashMap::new();
            for keyword in of_kind(node, "keyword_argument") {
                let name = field_text(self.source, keyword, "name").to_owned();
                keywords.insert(name, self.field(keyword, "value").unwrap_or_default());
            }
            attributes.push(Attribute {
                name: field_text(self.source, node, "name").to_owned(),
                arguments: node
                    .children_by_field_name("argument", &mut node.walk())
                    .map(|argument| self.expr(argument, 0))
                    .collect(),
                keywords,
            });
        }
        attributes
    }

    fn recipe(&self, node: Node, attributes: Vec<Attribute>) -> Recipe {
        let mut recipe = Recipe {
            name: field_text(self.source, node, "name").to_owned(),
            attributes,
            parameters: self.parameters(node),
            ..Recipe::default()
        };
        let later_from = token(node, "&&").map_or(usize::MAX, |it| it.start_byte());
        for dependency in of_kind(node, "dependency") {
            let arguments = children(dependency).into_iter().skip(1);
            recipe.dependencies.push(Dependency {
                path: field_text(self.source, dependency, "name").to_owned(),
                arguments: arguments.map(|it| self.expr(it, 0)).collect(),
                is_later: dependency.start_byte() > later_from,
            });
        }
        let mut indent = None;
        for line in of_kind(node, "recipe_body").flat_map(children) {
            let before = self.source.get(..line.start_byte()).unwrap_or_default();
            let start = before.rfind('\n').map_or(0, |newline| newline + 1);
            let text = &self.source[start..];
            let own_indent = text.len() - text.trim_start_matches([' ', '\t']).len();
            let indent = own_indent.min(*indent.get_or_insert(own_indent));
            if line.kind() == "shebang" {
                recipe.shebang = Some(self.shebang(line));
            } else {
                recipe.lines.push(self.line(line, start + indent));
            }
        }
        recipe
    }

    fn parameters(&self, node: Node) -> Vec<Parameter> {
        let parameter = |node: Node, repeats: Option<char>| Parameter {
            name: field_text(self.source, node, "name").to_owned(),
            default: self.field(node, "default"),
            is_exported: token(node, "$").is_some(),
            repeats,
        };
        let mut parameters: Vec<_> = of_kind(node, "parameter")
            .map(|it| parameter(it, None))
            .collect();
        for variadic in of_kind(node, "variadic_parameter") {
            let sign = text_of(self.source, variadic).chars().next();
            parameters.extend(of_kind(variadic, "parameter").map(|it| parameter(it, sign)));
        }
        parameters
    }

    /// The grammar sees no `{{…}}` in a shebang, so it is read again as an ordinary line.
    fn shebang(&self, node: Node) -> Expr {
        let command = text_of(self.source, node).trim_start_matches("#!");
        let mut again = Justfile::default();
        again.add(&format!("x:\n  env {command}\n"), self.file);
        let line = again.recipes.get("x").and_then(|it| it.lines.first());
        line.cloned().unwrap_or_default()
    }

    /// The first and last parts are always text.
    fn line(&self, node: Node, mut start: usize) -> Expr {
        let text = |start: usize, end: usize| {
            let text = self.source.get(start..end).unwrap_or_default();
            let first_line = text.lines().next().unwrap_or_default();
            Expr::Text(first_line.replace("{{{{", "{{"))
        };
        let mut parts = Vec::new();
        for interpolation in of_kind(node, "interpolation") {
            parts.push(text(start, interpolation.start_byte()));
            parts.push(self.expr(interpolation, 0));
            start = interpolation.end_byte();
        }
        parts.push(text(start, node.end_byte()));
        Expr::Concat(parts)
    }

    fn field(&self, node: Node, field: &str) -> Option<Expr> {
        Some(self.expr(node.child_by_field_name(field)?, 0))
    }

    fn expr(&self, node: Node, depth: usize) -> Expr {
        if depth == limits::DEPTH {
            return Expr::TooDeep;
        }
        let operands = |node: Node| -> Vec<Expr> {
            let nodes = children(node).into_iter();
            nodes.map(|child| self.expr(child, depth + 1)).collect()
        };
        let text = text_of(self.source, node);
        match node.kind() {
            "identifier" => Expr::Name(text.to_owned()),
            "boolean" => Expr::Text(text.to_owned()),
            "string" => match text.strip_prefix('x') {
                Some(literal) => Expr::Expanded(string(literal)),
                None => Expr::Text(string(text)),
            },
            "format_string" => Expr::Concat(operands(node)),
            "string_content" => Expr::Text(text.replace("{{{{", "{{")),
            "escape_sequence" => Expr::Text(unescape(text)),
            "backtick" => Expr::Backtick(text.trim_matches('`').to_owned()),
            "list" => Expr::List(operands(node)),
            "interpolation" | "parenthesized_expression" | "starred_argument" => {
                operands(node).pop().unwrap_or_default()
            }
            "if_expression" => Expr::Call("if".to_owned(), operands(node)),
            "binary_expression" | "unary_expression" => {
                let operator = field_text(self.source, node, "operator");
                Expr::Call(operator.to_owned(), operands(node))
            }
            "assert_expression" => {
                let condition = operands(node).into_iter().next().unwrap_or_default();
                let failure = Expr::Call("error".to_owned(), Vec::new());
                let parts = vec![condition, Expr::Text(String::new()), failure];
                Expr::Call("if".to_owned(), parts)
            }
            "function_call" => {
                let arguments = node.child_by_field_name("arguments");
                match field_text(self.source, node, "name") {
                    "source_file" => Expr::Text(files::word(self.file)),
                    "source_directory" | "source_dir" => {
                        Expr::Text(files::word(files::folder_of(self.file)))
                    }
                    name => {
                        Expr::Call(name.to_owned(), arguments.map(operands).unwrap_or_default())
                    }
                }
            }
            _ => Expr::Unknown,
        }
    }
}

fn of_kind<'t>(node: Node<'t>, kind: &'static str) -> impl Iterator<Item = Node<'t>> {
    children(node)
        .into_iter()
        .filter(move |child| child.kind() == kind)
}

fn token<'t>(node: Node<'t>, spelling: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk())
        .find(|child| child.kind() == spelling)
}

fn is_for_this_system(attributes: &[Attribute]) -> bool {
    let names = attributes.iter().map(|attribute| attribute.name.as_str());
    let systems: Vec<_> = names.filter(|name| SYSTEMS.contains(name)).collect();
    systems.is_empty() || systems.contains(&consts::OS) || systems.contains(&consts::FAMILY)
}

/// The value of a string in any of the four kinds of quotes.
fn string(literal: &str) -> String {
    let is_indented = literal.starts_with("'''") || literal.starts_with("\"\"\"");
    let quotes = if is_indented { 3 } else { 1 };
    let inner = literal.get(quotes..literal.len().saturating_sub(quotes));
    let mut text = inner.unwrap_or_default().to_owned();
    if is_indented {
        text = unindent(&text);
    }
    if literal.starts_with('"') {
        text = unescape(&text);
    }
    text
}

fn unindent(text: &str) -> String {
    let text = text.strip_prefix('\n').unwrap_or(text);
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let indent = filled.map(indent_of).min().unwrap_or(0);
    text.split_inclusive('\n')
        .map(|line| &line[indent.min(indent_of(line))..])
        .collect()
}

/// just's escapes are a few of Rust's.
fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            plain.push(letter);
            continue;
        }
        match letters.next() {
            Some('n') => plain.push('\n'),
            Some('r') => plain.push('\r'),
            Some('t') => plain.push('\t'),
            Some('u') => {
                let digits: String = letters
                    .by_ref()
                    .skip(1)
                    .take_while(|&it| it != '}')
                    .collect();
                let code = u32::from_str_radix(&digits, 16).ok();
                plain.extend(code.and_then(char::from_u32));
            }
            Some('\n') | None => {}
            Some(other) => plain.push(other),
        }
    }
    import(&plain)
}
