//! Lowers Perl. A variable keeps its sigil, and a function loses its package.

use tree_sitter::Node;

use super::super::expr::Expr;
use super::lowering::{Lowering, children, fields, unescape, unescape_quotes};

/// The functions that take `$_` when they are given nothing.
const TAKE_TOPIC: [&str; 8] = [
    "-f", "-d", "print", "say", "unlink", "glob", "chomp", "eval",
];

pub fn lower(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "scalar" => variable(code, node, "$"),
        "array" => variable(code, node, "@").spread(),
        "hash" => variable(code, node, "%"),
        "filehandle" if node.named_child_count() > 0 => variable(code, node, "$"),
        "bareword" if code.text(node) == "fork" => call("fork", Vec::new()),
        "filehandle" | "bareword" => Expr::name(code.text(node)),
        "number" | "autoquoted_bareword" => Expr::text(code.text(node)),
        "string_literal" => content(code, node, unescape_quotes),
        "interpolated_string_literal" => content(code, node, unescape),
        "command_string" => Expr::name("`").call(vec![content(code, node, unescape)]),
        "fileglob_expression" => Expr::name("glob").call(vec![content(code, node, unescape)]),
        "heredoc_token" => code
            .heredoc(node, "heredoc_content")
            .map_or(Expr::Unknown, |body| string(code, body, unescape)),
        "heredoc_content" | "use_statement" | "quoted_regexp" | "pod" => Expr::Unknown,
        "quoted_word_list" => Expr::List(
            code.field_text(node, "content")
                .split_whitespace()
                .map(Expr::text)
                .collect(),
        )
        .spread(),
        "list_expression" => Expr::List(code.all(node)),
        "anonymous_array_expression" => Expr::List(items(code.block(node))),
        "anonymous_hash_expression" => hash(items(code.block(node))),
        "hash_element_expression" => container(code, node, "%").index(code.field(node, "key")),
        "array_element_expression" => container(code, node, "@").index(code.field(node, "index")),
        "variable_declaration" if node.child_by_field_name("variable").is_none() => {
            Expr::List(code.all(node))
        }
        "assignment_expression" => code.assignment(node),
        "readline_expression" if node.named_child_count() == 0 => {
            Expr::name("readline").call(vec![Expr::name("ARGV")])
        }
        "readline_expression" => Expr::name("readline").call(code.all(node)),
        "match_regexp" => topic().binary("=~", Expr::text(code.field_text(node, "content"))),
        // Blanking what follows `=` is how people list the names in a `.env` file.
        "substitution_regexp" if code.field_text(node, "content").starts_with("=.") => {
            topic().assign(Expr::Unknown)
        }
        "function" => call(code.text(node), Vec::new()),
        "function_call_expression"
        | "ambiguous_function_call_expression"
        | "func0op_call_expression"
        | "func1op_call_expression" => function_call(code, node),
        "method_call_expression" => code
            .field(node, "invocant")
            .member(code.field_text(node, "method"))
            .call(arguments(code, node)),
        "eval_expression"
            if node
                .named_child(0)
                .is_none_or(|child| child.kind() != "block") =>
        {
            call("eval", code.all(node))
        }
        "binary_expression"
        | "lowprec_logical_expression"
        | "equality_expression"
        | "relational_expression" => code.binary(node),
        "unary_expression" | "logical_not_expression" => code.field(node, "operand").negated(),
        "conditional_expression" => code.field(node, "condition").if_else(
            code.field(node, "consequent"),
            code.field(node, "alternative"),
        ),
        "postfix_conditional_expression" => {
            let is_unless = node
                .child(1)
                .is_some_and(|keyword| keyword.kind() == "unless");
            let mut condition = code.field(node, "condition");
            if is_unless {
                condition = condition.negated();
            }
            condition.if_else(code.first(node), Expr::Unknown)
        }
        "conditional_statement" if code.text(node).starts_with("if") => {
            let others = children(node)
                .into_iter()
                .find(|child| matches!(child.kind(), "elsif" | "else"));
            code.field(node, "condition")
                .if_else(code.field(node, "block"), code.optional(others))
        }
        "loop_statement" => loop_condition(code, node).while_loop(code.field(node, "block")),
        "postfix_loop_expression" => loop_condition(code, node).while_loop(code.first(node)),
        "for_statement" => {
            let pattern = node
                .child_by_field_name("variable")
                .map_or_else(topic, |name| code.expr(name));
            list(code, node).for_loop(pattern, code.field(node, "block"))
        }
        "postfix_for_expression" => list(code, node).for_loop(topic(), code.first(node)),
        "map_grep_expression" if code.text(node).starts_with("grep") => list(code, node).for_loop(
            topic(),
            code.field(node, "callback").if_else(topic(), Expr::Unknown),
        ),
        "map_grep_expression" => list(code, node).for_loop(topic(), code.field(node, "callback")),
        "subroutine_declaration_statement" => {
            code.field(node, "name")
                .assign(subroutine(code, node, Expr::name("@_").spread()))
        }
        "anonymous_subroutine_expression" => subroutine(code, node, topic()),
        "return_expression" => code.first(node).returned(),
        "loopex_expression" => Expr::Continue,
        "source_file" => Expr::hoisted(code.all(node)),
        _ => code.block(node),
    }
}

/// Perl's default variable.
fn topic() -> Expr {
    Expr::name("$_")
}

fn variable(code: &Lowering, node: Node, sigil: &str) -> Expr {
    match node.named_child(0).map_or("", |name| code.text(name)) {
        "File::Find::name" => topic(),
        name => Expr::name(&[sigil, name].concat()),
    }
}

fn container(code: &mut Lowering, element: Node, sigil: &str) -> Expr {
    match element.named_child(0) {
        Some(name) if name.kind() == "container_variable" => variable(code, name, sigil),
        reference => code.optional(reference),
    }
}

fn content(code: &mut Lowering, node: Node, decode: fn(&str) -> String) -> Expr {
    node.child_by_field_name("content")
        .map_or(Expr::text(""), |content| string(code, content, decode))
}

fn string(code: &mut Lowering, node: Node, decode: fn(&str) -> String) -> Expr {
    let mut parts = children(node);
    let end = parts
        .pop_if(|part| part.kind() == "heredoc_end")
        .map_or(node.end_byte(), |end| end.start_byte());
    parts.retain(|part| !part.kind().starts_with("escape"));
    code.string(node.start_byte()..end, &parts, decode)
}

fn items(list: Expr) -> Vec<Expr> {
    match list {
        Expr::List(items) => items,
        Expr::Block(nothing) if nothing.is_empty() => nothing,
        item => vec![item],
    }
}

fn hash(items: Vec<Expr>) -> Expr {
    let mut items = items.into_iter();
    let mut entries = Vec::new();
    while let Some(key) = items.next() {
        entries.push(match key {
            Expr::Text(key) => (key, items.next().unwrap_or_default()),
            other => ("".into(), other),
        });
    }
    Expr::Map(entries)
}

/// Perl flattens every list.
fn list(code: &mut Lowering, node: Node) -> Expr {
    let parts = fields(node, "list")
        .into_iter()
        .flat_map(|part| items(code.expr(part)));
    Expr::List(parts.map(Expr::spread).collect())
}

fn arguments(code: &mut Lowering, node: Node) -> Vec<Expr> {
    fields(node, "arguments")
        .into_iter()
        .flat_map(|part| items(code.expr(part)))
        .collect()
}

fn function_call(code: &mut Lowering, node: Node) -> Expr {
    let name = code.field_text(node, "function");
    let mut arguments = if node.kind().starts_with("func1op") {
        code.all(node)
    } else {
        arguments(code, node)
    };
    if let Some(handle) = children(node)
        .into_iter()
        .find(|child| child.kind() == "indirect_object")
    {
        if arguments.is_empty() {
            arguments.push(topic());
        }
        return code.block(handle).member(name).call(arguments);
    }
    match name {
        "open" | "opendir" if !arguments.is_empty() => {
            let handle = arguments.remove(0);
            handle.assign(call(name, arguments))
        }
        "push" | "shift" if matches!(arguments.first(), Some(Expr::Spread(_))) => {
            match arguments.remove(0) {
                Expr::Spread(array) => array.member(name).call(arguments),
                other => other,
            }
        }
        _ => call(name, arguments),
    }
}

fn call(name: &str, mut arguments: Vec<Expr>) -> Expr {
    let name = name.rsplit([':', '&']).next().unwrap_or(name);
    if arguments.is_empty() && TAKE_TOPIC.contains(&name) {
        arguments.push(topic());
    }
    match name {
        "shift" => Expr::name("@_").member(name).call(arguments),
        _ => Expr::name(name).call(arguments),
    }
}

/// `while (<FILE>)` sets `$_`.
fn loop_condition(code: &mut Lowering, node: Node) -> Expr {
    match code.field(node, "condition") {
        read @ Expr::Call(..) => topic().assign(read),
        condition => condition,
    }
}

fn subroutine(code: &mut Lowering, node: Node, parameter: Expr) -> Expr {
    let signature = children(node)
        .into_iter()
        .find(|child| child.kind() == "signature");
    let parameters = match signature {
        Some(signature) => code.all(signature),
        None => vec![parameter],
    };
    Expr::function(parameters, code.field(node, "body"))
}
