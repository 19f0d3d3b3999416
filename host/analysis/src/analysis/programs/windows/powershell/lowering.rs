//! Parses an outline with the grammar, and turns its tree into an [`Expr`].

use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::syntax::{Block, Expr, Jump, Parameter};
use crate::analysis::limits;

struct Lowering<'a> {
    text: &'a str,
    held: &'a mut [Option<Expr>],
    depth: usize,
}

/// Nothing if the outline does not parse. What its stand-ins stand for is taken from `held`.
pub fn block(parser: &mut Parser, outline: &str, held: &mut [Option<Expr>]) -> Option<Block> {
    let mut lowering = Lowering {
        text: outline,
        held,
        depth: 0,
    };
    // Most blocks hold only commands, and need no parser.
    let is_command = |line: &str| {
        line.strip_prefix('c')
            .is_some_and(|it| it.parse::<usize>().is_ok())
    };
    let lines = || {
        outline
            .split(['\n', ';'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
    };
    if lines().all(is_command) {
        let commands = lines().map(|line| lowering.take(line)).collect();
        return Some(Block::of(Expr::sequence(commands)));
    }

    // The grammar wants a statement after `param(…)`.
    let text = format!("{outline}\n;\n");
    lowering.text = &text;
    // The parser reports every hundred steps.
    let mut reports_left = 100 + text.len();
    let mut progress = |_: &ParseState| {
        if reports_left == 0 {
            return ControlFlow::Break(());
        }
        reports_left -= 1;
        ControlFlow::Continue(())
    };
    parser.reset();
    let tree = parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut progress)),
    )?;
    let root = tree.root_node();
    if root.has_error() {
        return None;
    }
    let mut block = Block::of(Expr::nothing());
    for node in children(root) {
        if node.kind() == "param_block" {
            block.attributes = lowering.text_in(node, "attribute_list").to_owned();
            block.parameters = lowering.parameters(node);
        } else {
            block.body = lowering.expr(node);
        }
    }
    Some(block)
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    let named = node.named_children(&mut cursor);
    named
        .filter(|child| child.kind() != "empty_statement")
        .collect()
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node)
        .into_iter()
        .find(|child| child.kind() == kind)
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default().trim()
    }

    fn text_in(&self, node: Node, kind: &str) -> &'a str {
        child(node, kind).map_or("", |child| self.text(child))
    }

    fn variable_name(&self, node: Node) -> String {
        self.text(node).trim_matches(['$', '{', '}']).to_owned()
    }

    fn take(&mut self, stand_in: &str) -> Expr {
        let number = stand_in.trim_matches(|letter: char| !letter.is_ascii_digit());
        let held = number
            .parse::<usize>()
            .ok()
            .and_then(|at| self.held.get_mut(at)?.take());
        held.unwrap_or_else(Expr::nothing)
    }

    fn each(&mut self, nodes: &[Node]) -> Vec<Expr> {
        nodes.iter().map(|node| self.expr(*node)).collect()
    }

    fn boxed(&mut self, node: Node) -> Box<Expr> {
        self.expr(node).into()
    }

    fn expr(&mut self, mut node: Node) -> Expr {
        // The grammar wraps each value in one node for every level of precedence.
        while node.kind().ends_with("expression")
            && node.child_count() == 1
            && let Some(inner) = node.named_child(0)
        {
            node = inner;
        }
        if self.depth >= 2 * limits::NESTING {
            // All that it may hold stays unread, which is an ask if the code may destroy.
            let held = self.held.iter_mut().filter_map(Option::take).collect();
            return Expr::Unread(self.text(node).to_owned(), held);
        }
        self.depth += 1;
        let parts = children(node);
        let expr = match self.statement(node, &parts) {
            Some(statement) => statement,
            None => self.value(node, &parts),
        };
        self.depth -= 1;
        expr
    }

    fn statement(&mut self, node: Node, parts: &[Node]) -> Option<Expr> {
        Some(match (node.kind(), parts) {
            ("command" | "string_literal" | "script_block_expression", _) => {
                self.take(self.text(node))
            }
            ("statement_block", _) => match self.take(self.text(node)) {
                Expr::Block(block) => Expr::Body(block),
                other => other,
            },
            ("pipeline", [first, others @ ..]) if !others.is_empty() => {
                let first = self.boxed(*first);
                let mut links = Vec::new();
                for [sign, next] in others.as_chunks::<2>().0 {
                    links.push((self.text(*sign) == "&&", self.expr(*next)));
                }
                Expr::Chain(first, links)
            }
            ("pipeline_chain", [_, _, ..]) => Expr::Pipeline(self.each(parts)),
            ("assignment_expression", [target, sign, value @ ..]) => {
                let value = Expr::sequence(self.each(value));
                Expr::Assign(
                    self.boxed(*target),
                    self.text(*sign).to_owned(),
                    value.into(),
                )
            }
            ("if_statement", _) => {
                let mut clauses = vec![node];
                clauses.extend(child(node, "elseif_clauses").into_iter().flat_map(children));
                clauses.extend(child(node, "else_clause"));
                let mut branches = Vec::new();
                for clause in clauses {
                    let condition = match child(clause, "pipeline") {
                        Some(condition) => self.expr(condition),
                        None => Expr::Variable("true".to_owned()),
                    };
                    branches.push((condition, self.expr(child(clause, "statement_block")?)));
                }
                Expr::If(branches)
            }
            ("foreach_statement", [.., variable, items, body]) => Expr::ForEach(
                self.variable_name(*variable),
                self.boxed(*items),
                self.boxed(*body),
            ),
            (
                "for_statement" | "while_statement" | "do_statement" | "catch_clause"
                | "trap_statement",
                _,
            ) => {
                let mut steps = Vec::new();
                for part in parts {
                    let step = self.expr(*part);
                    steps.push(if part.kind() == "statement_block" {
                        Expr::Perhaps(step.into())
                    } else {
                        Expr::Unary("[void]".to_owned(), step.into())
                    });
                }
                if matches!(node.kind(), "while_statement" | "do_statement") {
                    Expr::Repeated(Expr::Sequence(steps).into())
                } else {
                    Expr::Sequence(steps)
                }
            }
            ("try_statement", [body, handlers @ ..]) => {
                let mut steps = vec![Expr::Try(self.boxed(*body))];
                steps.extend(self.each(handlers));
                Expr::Sequence(steps)
            }
            ("function_statement", _) => {
                let Expr::Block(mut block) = self.take(self.text_in(node, "script_block")) else {
                    return None;
                };
                if let Some(declaration) = child(node, "function_parameter_declaration") {
                    Rc::get_mut(&mut block)?
                        .parameters
                        .extend(self.parameters(declaration));
                }
                let name = self.text_in(node, "function_name").rsplit(':').next()?;
                Expr::Function(name.to_owned(), block)
            }
            ("flow_control_statement", _) => {
                let jump = match self.text(node.child(0)?) {
                    "return" => Jump::Return,
                    "throw" => Jump::Throw,
                    "exit" => Jump::Exit,
                    _ => Jump::Loop,
                };
                Expr::Jump(jump, Expr::sequence(self.each(parts)).into())
            }
            _ => return None,
        })
    }

    fn value(&mut self, node: Node, parts: &[Node]) -> Expr {
        let sign = |position| {
            node.child(position)
                .map_or("", |sign| self.text(sign))
                .to_owned()
        };
        let (first_sign, second_sign) = (sign(0), sign(1));
        match (node.kind(), parts) {
            ("variable", _) => Expr::Variable(self.variable_name(node)),
            ("integer_literal" | "real_literal" | "simple_name", _) => {
                Expr::Text(self.text(node).to_owned())
            }
            ("type_literal", _) => {
                let name = self.text(node).trim_matches(['[', ']']);
                Expr::Type(name.trim_start_matches("system.").to_owned())
            }
            ("array_literal_expression", _) => Expr::List(self.each(parts)),
            ("array_expression", _) => Expr::Sequence(self.each(parts)),
            ("hash_literal_expression", _) => {
                let mut entries = Vec::new();
                for entry in parts.iter().copied().flat_map(children) {
                    if let [key, value @ ..] = children(entry).as_slice() {
                        entries.push((self.expr(*key), Expr::sequence(self.each(value))));
                    }
                }
                Expr::Table(entries)
            }
            ("member_access", [owner, name]) => {
                Expr::Member(self.boxed(*owner), self.member_name(*name))
            }
            ("invokation_expression", [owner, name, arguments]) => {
                let arguments: Vec<_> = children(*arguments)
                    .into_iter()
                    .flat_map(children)
                    .collect();
                Expr::Method(
                    self.boxed(*owner),
                    self.member_name(*name),
                    self.each(&arguments),
                )
            }
            ("invokation_foreach_expression", [owner, block]) => Expr::Method(
                self.boxed(*owner),
                "foreach".to_owned(),
                vec![self.expr(*block)],
            ),
            ("element_access", [owner, index]) => {
                Expr::Index(self.boxed(*owner), self.boxed(*index))
            }
            ("cast_expression" | "expression_with_unary_operator", [.., operand])
                if node.child_count() == 2 =>
            {
                Expr::Unary(first_sign, self.boxed(*operand))
            }
            (kind, [counter]) if kind.ends_with("crement_expression") => Expr::Assign(
                self.boxed(*counter),
                "++".to_owned(),
                Expr::nothing().into(),
            ),
            (kind, [left, .., right])
                if kind.ends_with("expression") && node.child_count() == 3 =>
            {
                Expr::Binary(self.boxed(*left), second_sign, self.boxed(*right))
            }
            _ => Expr::sequence(self.each(parts)),
        }
    }

    fn member_name(&mut self, node: Node) -> String {
        match self.expr(node) {
            Expr::Text(name) => name.to_lowercase(),
            _ => String::new(),
        }
    }

    fn parameters(&mut self, owner: Node) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for node in child(owner, "parameter_list")
            .into_iter()
            .flat_map(children)
        {
            if let Some(variable) = child(node, "variable") {
                parameters.push(Parameter {
                    name: self.variable_name(variable),
                    attributes: self.text_in(node, "attribute_list").to_owned(),
                    default: child(node, "script_parameter_default").map(|value| self.expr(value)),
                });
            }
        }
        parameters
    }
}
