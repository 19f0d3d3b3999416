//! zsh's patterns: groups, ranges of numbers, and what the option `extendedglob` adds.

use std::cell::Cell;
use std::collections::BTreeSet;

use guard_base::model::Pattern as Wildcard;

use crate::analysis::limits::{self, cost};

/// What makes a word a pattern, without `extendedglob` and with it.
const SPECIAL: &str = "*?[(<";
const EXTENDED: &str = "*?[(<^~#";

pub fn has_special(text: &str, extended: bool) -> bool {
    let special = if extended { EXTENDED } else { SPECIAL };
    text.contains(|character| special.contains(character))
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if EXTENDED.contains(character) || "\\)|".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// The bounds of `<1-5>`, given what is between the angle brackets.
pub fn number_range(inside: &str) -> Option<(u64, u64)> {
    let (low, high) = inside.split_once('-')?;
    let bound = |text: &str, open| match text {
        "" => Some(open),
        digits => digits.parse().ok(),
    };
    Some((bound(low, 0)?, bound(high, u64::MAX)?))
}

/// The parts of a pattern between the separators that are neither quoted nor within brackets.
pub fn split(pattern: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            // A `~` at either end excludes nothing, as in `*~`.
            '~' if at == 0 || at + 1 == pattern.len() => {}
            _ if character == separator && depth == 0 => {
                parts.push(&pattern[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&pattern[start..]);
    parts
}

enum Node {
    Character(char),
    AnyCharacter,
    AnyText,
    Class(Wildcard),
    Number(u64, u64),
    Group(Vec<Choice>),
    Not(Vec<Node>),
    /// With whether it may also be absent.
    Repeated(Box<Node>, bool),
}

/// One side of a `|`, with the patterns after each `~`.
struct Choice {
    wanted: Vec<Node>,
    unwanted: Vec<Vec<Node>>,
}

/// A pattern in which `*` also matches `/` and a leading dot.
pub struct Pattern {
    nodes: Vec<Node>,
    ignores_case: bool,
    work: Cell<usize>,
}

type Positions = BTreeSet<usize>;

impl Pattern {
    pub fn new(text: &str, extended: bool) -> Self {
        let nodes = if extended && split(text, '~').len() > 1 {
            vec![group(text, extended, 0)]
        } else {
            sequence(text, extended, 0)
        };
        Self {
            nodes,
            ignores_case: text.contains("(#i)"),
            work: Cell::new(0),
        }
    }

    /// What matching has cost since the last call. Matching stops where that alone would use up the walk's budget.
    pub fn take_cost(&self) -> usize {
        self.work.take()
    }

    pub fn matches(&self, text: &str) -> bool {
        let text: Vec<_> = text.chars().collect();
        self.ends_from(&text, 0).contains(&text.len())
    }

    /// Each position at which a match from this one can end.
    pub fn ends_from(&self, text: &[char], start: usize) -> Positions {
        self.ends(&self.nodes, text, start)
    }

    /// What each outermost group matches in a text that matches.
    pub fn captures(&self, text: &str) -> Vec<String> {
        let text: Vec<_> = text.chars().collect();
        let (mut captures, mut start) = (Vec::new(), 0);
        for (index, node) in self.nodes.iter().enumerate() {
            let rest = &self.nodes[index + 1..];
            let fits = |end: &usize| self.ends(rest, &text, *end).contains(&text.len());
            let Some(end) = self.step(node, &text, start).into_iter().rfind(fits) else {
                break;
            };
            if matches!(node, Node::Group(_)) {
                captures.push(text[start..end].iter().collect());
            }
            start = end;
        }
        captures
    }

    /// The one text that it matches, if it has nothing special.
    pub fn literal(&self) -> Option<String> {
        let character = |node: &Node| match node {
            Node::Character(character) if !self.ignores_case => Some(*character),
            _ => None,
        };
        self.nodes.iter().map(character).collect()
    }

    pub fn starts_with_dot(&self) -> bool {
        starts_with_dot(&self.nodes)
    }

    /// Plain wildcards that together match at least as much.
    pub fn wildcards(&self) -> Vec<String> {
        wildcards(&self.nodes)
    }

    fn ends(&self, nodes: &[Node], text: &[char], start: usize) -> Positions {
        let mut positions = Positions::from([start]);
        for node in nodes {
            let Some(&first) = positions.first() else {
                break;
            };
            positions = match node {
                Node::AnyText => self.step(node, text, first),
                _ => positions
                    .iter()
                    .flat_map(|&at| self.step(node, text, at))
                    .collect(),
            };
        }
        positions
    }

    fn step(&self, node: &Node, text: &[char], at: usize) -> Positions {
        let mut ends = Positions::new();
        if self.work.get() > limits::EXPANDED_BYTES {
            return ends;
        }
        match (node, text.get(at)) {
            (Node::AnyText, _) => ends.extend(at..=text.len()),
            (Node::AnyCharacter, Some(_)) => ends.extend([at + 1]),
            (Node::Character(wanted), Some(next))
                if wanted == next || (self.ignores_case && wanted.eq_ignore_ascii_case(next)) =>
            {
                ends.insert(at + 1);
            }
            (Node::Class(class), Some(next)) if class.matches(&next.to_string()) => {
                ends.insert(at + 1);
            }
            (Node::Number(low, high), _) => {
                let mut number = 0_u64;
                let digits = text[at..].iter().map_while(|digit| digit.to_digit(10));
                for (index, digit) in digits.enumerate() {
                    number = number.saturating_mul(10).saturating_add(digit.into());
                    if (*low..=*high).contains(&number) {
                        ends.insert(at + index + 1);
                    }
                }
            }
            (Node::Group(choices), _) => {
                for choice in choices {
                    let mut wanted = self.ends(&choice.wanted, text, at);
                    for unwanted in &choice.unwanted {
                        wanted = &wanted - &self.ends(unwanted, text, at);
                    }
                    ends.extend(wanted);
                }
            }
            (Node::Not(nodes), _) => {
                let unwanted = self.ends(nodes, text, at);
                ends.extend((at..=text.len()).filter(|end| !unwanted.contains(end)));
            }
            (Node::Repeated(inner, may_be_absent), _) => {
                let mut pending = vec![at];
                while let Some(start) = pending.pop() {
                    let reached = self.step(inner, text, start);
                    pending.extend(reached.difference(&ends));
                    ends.extend(reached);
                }
                if *may_be_absent {
                    ends.insert(at);
                }
            }
            _ => {}
        }
        self.work.set(self.work.get() + cost::LOOKUP + ends.len());
        ends
    }
}

fn group(inside: &str, extended: bool, depth: usize) -> Node {
    let choice = |text: &str| {
        let parts = if extended {
            split(text, '~')
        } else {
            vec![text]
        };
        let mut parts = parts.iter().map(|part| sequence(part, extended, depth + 1));
        Choice {
            wanted: parts.next().unwrap_or_default(),
            unwanted: parts.collect(),
        }
    };
    Node::Group(split(inside, '|').into_iter().map(choice).collect())
}

fn sequence(mut text: &str, extended: bool, depth: usize) -> Vec<Node> {
    if depth > limits::WORD_NESTING || text.len() > limits::TRIMMED_BYTES {
        return vec![Node::AnyText];
    }
    let mut nodes = Vec::new();
    while let Some(character) = text.chars().next() {
        let mut rest = &text[character.len_utf8()..];
        let node = if character == '\\'
            && let Some(quoted) = rest.chars().next()
        {
            rest = &rest[quoted.len_utf8()..];
            Node::Character(quoted)
        } else if character == '('
            && let Some(end) = group_end(rest)
        {
            let inside = &rest[..end];
            rest = &rest[end + 1..];
            if inside.starts_with('#') {
                text = rest;
                continue;
            }
            group(inside, extended, depth)
        } else if character == '['
            && let Some(end) = class_end(text)
        {
            rest = &text[end..];
            Node::Class(Wildcard::new(&text[..end]))
        } else if character == '<'
            && let Some((inside, after)) = rest.split_once('>')
            && let Some((low, high)) = number_range(inside)
        {
            rest = after;
            Node::Number(low, high)
        } else if character == '^' && extended {
            Node::Not(sequence(std::mem::take(&mut rest), extended, depth + 1))
        } else if character == '#'
            && extended
            && let Some(last) = nodes.pop()
        {
            match last {
                Node::Repeated(inner, _) => Node::Repeated(inner, false),
                other => Node::Repeated(Box::new(other), true),
            }
        } else {
            match character {
                '*' => Node::AnyText,
                '?' => Node::AnyCharacter,
                other => Node::Character(other),
            }
        };
        nodes.push(node);
        text = rest;
    }
    nodes
}

/// Where the `)` is that closes a group, given the text after its `(`.
pub fn group_end(text: &str) -> Option<usize> {
    let mut open = 0;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'(' => open += 1,
            b')' if open == 0 => return Some(at),
            b')' => open -= 1,
            _ => {}
        }
    }
    None
}

/// The length of the `[…]` with which the text starts.
fn class_end(text: &str) -> Option<usize> {
    let first = if text[1..].starts_with(['!', '^']) {
        2
    } else {
        1
    };
    let mut closers = text.match_indices(']').map(|(at, _)| at);
    let is_in_name = |at: usize| text[..at].ends_with(':') && text[..at].contains("[:");
    Some(closers.find(|&at| at > first && !is_in_name(at))? + 1)
}

fn starts_with_dot(nodes: &[Node]) -> bool {
    match nodes.first() {
        Some(Node::Character('.')) => true,
        Some(Node::Group(choices)) => choices.iter().any(|choice| starts_with_dot(&choice.wanted)),
        _ => false,
    }
}

fn wildcards(nodes: &[Node]) -> Vec<String> {
    let mut all = vec![String::new()];
    for node in nodes {
        let mut endings = match node {
            Node::Character(character) => vec![escape(&character.to_string())],
            Node::AnyCharacter => vec!["?".to_owned()],
            Node::Class(class) => vec![class.text().to_owned()],
            Node::Number(..) => vec!["[0-9]*".to_owned()],
            Node::Group(choices) => choices
                .iter()
                .flat_map(|choice| wildcards(&choice.wanted))
                .collect(),
            Node::AnyText | Node::Not(_) | Node::Repeated(..) => vec!["*".to_owned()],
        };
        if all.len() * endings.len() > limits::ALTERNATIVES {
            endings = vec!["*".to_owned()];
        }
        all = all
            .iter()
            .flat_map(|start| endings.iter().map(move |ending| format!("{start}{ending}")))
            .collect();
    }
    all
}
