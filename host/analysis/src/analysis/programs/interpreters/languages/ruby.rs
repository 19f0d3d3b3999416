//! Lowers Ruby.

use tree_sitter::Node;

use super::super::expr::Expr;
use super::lowering::{Lowering, children, fields, unescape, unescape_quotes};

pub fn lower(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "identifier" | "constant" | "global_variable" | "instance_variable" | "self" => {
            Expr::name(code.text(node))
        }
        "integer" | "true" | "false" | "hash_key_symbol" => Expr::text(code.text(node)),
        "nil" => Expr::Null,
        "simple_symbol" => Expr::text(code.text(node).trim_start_matches(':')),
        "string" | "bare_string" | "regex" => string(code, node),
        "chained_string" => Expr::Concat(code.all(node)),
        "subshell" => Expr::name("`").call(vec![string(code, node)]),
        "heredoc_beginning" => code
            .heredoc(node, "heredoc_body")
            .map_or(Expr::Unknown, |body| string(code, body)),
        "heredoc_body" => Expr::Unknown,
        "array"
        | "string_array"
        | "left_assignment_list"
        | "right_assignment_list"
        | "destructured_parameter" => Expr::List(code.all(node)),
        "hash" => code.map(node),
        "pair" => code.pair(node),
        "splat_argument" | "splat_parameter" => code.first(node).spread(),
        "scope_resolution" if node.child_by_field_name("scope").is_some() => code
            .field(node, "scope")
            .member(code.field_text(node, "name")),
        "element_reference" => {
            let mut parts = code.all(node).into_iter();
            parts
                .next()
                .unwrap_or_default()
                .member("[]")
                .call(parts.collect())
        }
        "call" => call(code, node),
        "block_argument" => match code.first(node) {
            Expr::Text(method) => Expr::function(
                vec![Expr::name("it")],
                Expr::name("it").member(&method).call(vec![]),
            ),
            function => function,
        },
        "binary" => code.binary(node),
        "unary" if matches!(code.field_text(node, "operator"), "!" | "not") => {
            code.field(node, "operand").negated()
        }
        "unary" => code.field(node, "operand").binary("", Expr::Unknown),
        "unless" => code.field(node, "condition").negated().if_else(
            code.field(node, "consequence"),
            code.field(node, "alternative"),
        ),
        "case" => case(code, node),
        "begin" => code.attempt(node, &["rescue"], "ensure"),
        "rescue" | "rescue_modifier" | "until" | "until_modifier" | "in_clause" => {
            code.block(node).perhaps()
        }
        "class" | "module" => {
            // A class may be opened again.
            let bases = vec![code.field(node, "superclass"), code.field(node, "name")];
            let class = Expr::Class(bases, Box::new(code.field(node, "body")));
            code.field(node, "name").assign(class)
        }
        "assignment" | "operator_assignment" => code.assignment(node),
        "optional_parameter" | "keyword_parameter" => {
            code.field(node, "name").assign(code.field(node, "value"))
        }
        "if" | "elsif" | "conditional" => code.conditional(node),
        "if_modifier" => code
            .field(node, "condition")
            .if_else(called(code.field(node, "body")), Expr::Unknown),
        "unless_modifier" => code
            .field(node, "condition")
            .negated()
            .if_else(called(code.field(node, "body")), Expr::Unknown),
        "while" | "while_modifier" => code
            .field(node, "condition")
            .while_loop(code.field(node, "body")),
        "for" => code
            .field(node, "value")
            .for_loop(code.field(node, "pattern"), code.field(node, "body")),
        "block" | "do_block" if node.child_by_field_name("parameters").is_none() => {
            let body = Expr::Block(vec![
                Expr::name("_1").assign(Expr::name("it")),
                code.field(node, "body"),
            ]);
            Expr::function(vec![Expr::name("it")], body)
        }
        "block" | "do_block" => code.function(node),
        "lambda" => {
            let body = node
                .child_by_field_name("body")
                .map_or(Expr::Unknown, |block| code.field(block, "body"));
            Expr::function(code.all_in(node, "parameters"), body)
        }
        "method" | "singleton_method" => code.field(node, "name").assign(code.function(node)),
        "return" => code.first(node).returned(),
        "next" => Expr::Continue,
        "program" | "body_statement" | "block_body" | "then" | "else" | "do" => {
            Expr::block(code.all(node).into_iter().map(called).collect())
        }
        _ => code.block(node),
    }
}

/// A name that stands alone as a statement is a call.
fn called(statement: Expr) -> Expr {
    if matches!(statement, Expr::Name(_)) {
        statement.call(vec![])
    } else {
        statement
    }
}

fn case(code: &mut Lowering, node: Node) -> Expr {
    let mut cases = Vec::new();
    let mut otherwise = Expr::Unknown;
    for clause in children(node) {
        if clause.kind() == "when" {
            let values = fields(clause, "pattern").into_iter().map(|pattern| {
                // Any other pattern is more than a test for equality.
                match pattern.named_child(0).map(|inner| inner.kind()) {
                    Some("string" | "simple_symbol" | "integer" | "nil") => code.expr(pattern),
                    _ => Expr::Block(vec![code.expr(pattern), Expr::Unknown]),
                }
            });
            let values: Vec<_> = values.collect();
            cases.push((values, code.field(clause, "body")));
        } else if clause.kind() == "else" {
            otherwise = code.expr(clause);
        }
    }
    code.field(node, "value").switch(cases, otherwise)
}

fn string(code: &mut Lowering, node: Node) -> Expr {
    let mut parts = children(node);
    parts.retain(|part| part.kind() != "heredoc_end");
    let is_plain = code.text(node).starts_with('\'') || code.text(node).starts_with("%q");
    code.string_of(
        &parts,
        "interpolation",
        if is_plain { unescape_quotes } else { unescape },
    )
}

fn call(code: &mut Lowering, node: Node) -> Expr {
    let method = code.field_text(node, "method");
    let callee = match node.child_by_field_name("receiver") {
        Some(receiver) if matches!(method, "call" | "") => code.expr(receiver),
        Some(receiver) => code.expr(receiver).member(method),
        None => Expr::name(method),
    };
    let mut arguments = node
        .child_by_field_name("arguments")
        .map(|list| code.arguments(list, "pair"))
        .unwrap_or_default();
    if let Some(block) = node.child_by_field_name("block") {
        arguments.push(code.expr(block));
    }
    match (method, arguments.as_slice()) {
        ("loop", [Expr::Function(block)]) => Expr::text("true").while_loop(block.body.clone()),
        ("raise" | "fail", _) => Expr::Block(vec![callee.call(arguments), Expr::Raise]),
        _ => callee.call(arguments),
    }
}
