//! What the lowerings of all languages share.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU16;
use std::ops::Range;

use guard_base::model::Fact;
use tree_sitter::Node;

use super::super::expr::Expr;

const MAX_DEPTH: usize = 200;

pub struct Lowered {
    pub expr: Expr,
    /// Name and value, such as `("import", "os")`.
    pub facts: BTreeSet<(&'static str, String)>,
    /// Nothing was left out for nesting too deeply.
    pub is_whole: bool,
    /// The parts of the source that the grammar could make no sense of, each on a line of its own.
    pub unread: String,
}

pub struct Lowering<'a> {
    source: &'a str,
    root: Node<'a>,
    lower: fn(&mut Lowering, Node) -> Expr,
    facts: BTreeSet<(&'static str, String)>,
    is_whole: bool,
    depth: usize,
    /// The grammar's number for each field, which it finds only by a slow search.
    field_ids: RefCell<BTreeMap<&'static str, Option<NonZeroU16>>>,
}

impl<'a> Lowering<'a> {
    pub fn of(source: &'a str, root: Node<'a>, lower: fn(&mut Lowering, Node) -> Expr) -> Lowered {
        let mut lowering = Self {
            source,
            root,
            lower,
            facts: BTreeSet::new(),
            is_whole: true,
            depth: 0,
            field_ids: RefCell::default(),
        };
        let expr = lowering.expr(root);
        Lowered {
            expr,
            facts: lowering.facts,
            is_whole: lowering.is_whole,
            unread: unparsed_text(source, root),
        }
    }

    pub fn expr(&mut self, node: Node) -> Expr {
        self.deeper(|this| (this.lower)(this, node))
    }

    /// Every way into a nested node leads through here.
    pub fn deeper(&mut self, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.depth == MAX_DEPTH {
            self.is_whole = false;
            return Expr::Unknown;
        }
        self.depth += 1;
        let expr = lower(self);
        self.depth -= 1;
        expr
    }

    pub fn note(&mut self, fact: Fact, value: &str) {
        self.facts.insert((fact.into(), value.to_owned()));
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn child<'tree>(&self, node: Node<'tree>, field: &'static str) -> Option<Node<'tree>> {
        let mut ids = self.field_ids.borrow_mut();
        let id = *ids
            .entry(field)
            .or_insert_with(|| node.language().field_id_for_name(field));
        node.child_by_field_id(id?.get())
    }

    pub fn field_text(&self, node: Node, field: &'static str) -> &'a str {
        self.child(node, field).map_or("", |child| self.text(child))
    }

    pub fn field(&mut self, node: Node, field: &'static str) -> Expr {
        self.optional(self.child(node, field))
    }

    pub fn optional(&mut self, node: Option<Node>) -> Expr {
        node.map_or(Expr::Unknown, |node| self.expr(node))
    }

    pub fn first(&mut self, node: Node) -> Expr {
        self.optional(children(node).first().copied())
    }

    pub fn all(&mut self, node: Node) -> Vec<Expr> {
        children(node)
            .into_iter()
            .map(|child| self.expr(child))
            .collect()
    }

    /// The children of a field, such as a function's parameters.
    pub fn all_in(&mut self, node: Node, field: &'static str) -> Vec<Expr> {
        self.child(node, field)
            .map(|list| self.all(list))
            .unwrap_or_default()
    }

    pub fn block(&mut self, node: Node) -> Expr {
        Expr::block(self.all(node))
    }

    pub fn binary(&mut self, node: Node) -> Expr {
        self.field(node, "left")
            .binary(self.field_text(node, "operator"), self.field(node, "right"))
    }

    pub fn assignment(&mut self, node: Node) -> Expr {
        self.field(node, "left")
            .update(self.field_text(node, "operator"), self.field(node, "right"))
    }

    pub fn conditional(&mut self, node: Node) -> Expr {
        self.field(node, "condition").if_else(
            self.field(node, "consequence"),
            self.field(node, "alternative"),
        )
    }

    pub fn function(&mut self, node: Node) -> Expr {
        Expr::function(self.all_in(node, "parameters"), self.field(node, "body"))
    }

    /// Sorts the children into a body, its handlers, and the clause that runs in any case.
    pub fn attempt(&mut self, node: Node, handler_kinds: &[&str], final_kind: &str) -> Expr {
        let (mut body, mut handlers, mut last) = (Vec::new(), Vec::new(), Expr::Unknown);
        for child in children(node) {
            if handler_kinds.contains(&child.kind()) {
                handlers.push(self.expr(child).perhaps());
            } else if child.kind() == final_kind {
                last = self.expr(child);
            } else {
                body.push(self.expr(child));
            }
        }
        Expr::Try(Box::new([Expr::Block(body), Expr::Block(handlers), last]))
    }

    /// A key and its value, as a map of one entry.
    pub fn pair(&mut self, node: Node) -> Expr {
        let key = match self.field(node, "key") {
            Expr::Text(key) => key,
            _ => "".into(),
        };
        Expr::Map(vec![(key, self.field(node, "value"))])
    }

    /// Merges children that are maps of one entry. Anything else is kept under an empty key.
    pub fn map(&mut self, node: Node) -> Expr {
        let entries = self.all(node).into_iter().flat_map(|child| match child {
            Expr::Map(entries) => entries,
            Expr::Name(name) => vec![(name.clone(), Expr::Name(name))],
            other => vec![("".into(), other)],
        });
        Expr::Map(entries.collect())
    }

    /// A call's arguments, with those of the keyword kind gathered into one map.
    pub fn arguments(&mut self, list: Node, keyword_kind: &str) -> Vec<Expr> {
        let mut arguments = Vec::new();
        let mut keywords = Vec::new();
        for child in children(list) {
            match self.expr(child) {
                Expr::Map(entries) if child.kind() == keyword_kind => keywords.extend(entries),
                argument => arguments.push(argument),
            }
        }
        if !keywords.is_empty() {
            arguments.push(Expr::Map(keywords));
        }
        arguments
    }

    /// The string in a range of the source, with code in some places. `decode` reads what lies between.
    pub fn string(
        &mut self,
        range: Range<usize>,
        code: &[Node],
        decode: impl Fn(&str) -> String,
    ) -> Expr {
        let source = self.source;
        let literal =
            |range: Range<usize>| Expr::text(&decode(source.get(range).unwrap_or_default()));
        let mut parts = Vec::new();
        let mut start = range.start;
        for &node in code {
            parts.extend([literal(start..node.start_byte()), self.expr(node)]);
            start = node.end_byte();
        }
        let last = literal(start..range.end);
        if parts.is_empty() {
            return last;
        }
        parts.push(last);
        Expr::Concat(parts)
    }

    /// The string that these nodes spell, of which those of one kind are code.
    pub fn string_of(
        &mut self,
        parts: &[Node],
        code_kind: &str,
        decode: impl Fn(&str) -> String,
    ) -> Expr {
        let range =
            parts.first().map_or(0, Node::start_byte)..parts.last().map_or(0, Node::end_byte);
        let code: Vec<_> = parts
            .iter()
            .copied()
            .filter(|part| part.kind() == code_kind)
            .collect();
        self.string(range, &code, decode)
    }

    /// The body of a heredoc, which starts on the line after its opening word.
    pub fn heredoc(&self, opening: Node, kind: &str) -> Option<Node<'a>> {
        let start = opening.end_byte() + self.source.get(opening.end_byte()..)?.find('\n')? + 1;
        let inner = self.root.descendant_for_byte_range(start, start + 1);
        std::iter::successors(inner, Node::parent).find(|node| node.kind() == kind)
    }
}

fn unparsed_text(source: &str, root: Node) -> String {
    let mut text = String::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if node.is_error() {
            text.push_str(source.get(node.byte_range()).unwrap_or_default());
            text.push('\n');
        } else if node.has_error() {
            pending.extend(node.children(&mut node.walk()));
        }
    }
    text
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

pub fn fields<'tree>(node: Node<'tree>, field: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(field, &mut node.walk())
        .filter(Node::is_named)
        .collect()
}

/// Reads the escapes of a double-quoted string.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        let (character, length) = read_escape(escape).unwrap_or(('\\', 0));
        plain.push_str(before);
        plain.push(character);
        rest = &escape[length..];
    }
    plain + rest
}

/// The character that the text after a backslash stands for, and how many bytes spell it.
fn read_escape(escape: &str) -> Option<(char, usize)> {
    let (digits, radix) = match escape.chars().next()? {
        'n' => return Some(('\n', 1)),
        't' => return Some(('\t', 1)),
        '\n' => return Some((' ', 1)),
        quoted @ ('\\' | '\'' | '"' | '`' | '$' | '@' | '#' | '/') => return Some((quoted, 1)),
        'x' => (1..3, 16),
        'u' => (1..5, 16),
        '0'..='3' => (0..3, 8),
        _ => return None,
    };
    let length = digits.end;
    let code = u32::from_str_radix(escape.get(digits)?, radix).ok()?;
    Some((char::from_u32(code)?, length))
}

/// Reads the escapes of a single-quoted string in Ruby or Perl.
pub fn unescape_quotes(text: &str) -> String {
    text.replace("\\'", "'").replace("\\\\", "\\")
}
