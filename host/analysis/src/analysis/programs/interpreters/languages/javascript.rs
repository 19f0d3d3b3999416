//! Lowers JavaScript.

use std::rc::Rc;

use tree_sitter::Node;

use super::super::expr::{Expr, own_member};
use super::lowering::{Lowering, children, unescape};

pub fn lower(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "identifier"
        | "this"
        | "import"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => Expr::name(code.text(node)),
        "number" | "true" | "false" | "property_identifier" => Expr::text(code.text(node)),
        "string" | "template_string" => {
            code.string_of(&children(node), "template_substitution", unescape)
        }
        "regex" => Expr::text(code.field_text(node, "pattern")),
        "array" | "array_pattern" => Expr::List(code.all(node)),
        "object" | "object_pattern" => code.map(node),
        "pair" | "pair_pattern" => code.pair(node),
        "object_assignment_pattern" => Expr::Map(vec![(
            code.field_text(node, "left").into(),
            code.assignment(node),
        )]),
        "spread_element" | "rest_pattern" => code.first(node).spread(),
        "member_expression" => code
            .field(node, "object")
            .member(code.field_text(node, "property")),
        "subscript_expression" => code.field(node, "object").index(code.field(node, "index")),
        "call_expression" => {
            let arguments = match node.child_by_field_name("arguments") {
                Some(list) if list.kind() == "arguments" => code.all(list),
                template => vec![code.optional(template)],
            };
            code.field(node, "function").call(arguments)
        }
        "new_expression" => code
            .field(node, "constructor")
            .call(code.all_in(node, "arguments")),
        "binary_expression" => code.binary(node),
        "unary_expression" if code.text(node).starts_with('-') => {
            Expr::Concat(vec![Expr::text("-"), code.field(node, "argument")])
        }
        "unary_expression" => code.field(node, "argument").negated(),
        "assignment_expression" | "augmented_assignment_expression" | "assignment_pattern" => {
            code.assignment(node)
        }
        "lexical_declaration" | "variable_declaration" => declaration(code, node),
        "if_statement" | "ternary_expression" => code.conditional(node),
        "for_in_statement" => code
            .field(node, "right")
            .for_loop(code.field(node, "left"), code.field(node, "body")),
        "arrow_function" if node.child_by_field_name("parameter").is_some() => Expr::function(
            vec![code.field(node, "parameter")],
            code.field(node, "body"),
        ),
        "arrow_function" | "function_expression" | "generator_function" => code.function(node),
        "function_declaration" | "generator_function_declaration" => {
            code.field(node, "name").assign(code.function(node))
        }
        "method_definition" => {
            Expr::name(&own_member(code.field_text(node, "name"))).assign(code.function(node))
        }
        "class_declaration" => Expr::Block(vec![
            code.field(node, "body"),
            code.field(node, "name").assign(Expr::class("constructor")),
        ]),
        "return_statement" => code.first(node).returned(),
        "continue_statement" => Expr::Continue,
        "import_statement" => import(code, node),
        "program" | "statement_block" => Expr::hoisted(code.all(node)),
        _ => code.block(node),
    }
}

/// In TypeScript's `const name: Type = value`, the parser skips the name and declares the type.
fn declaration(code: &mut Lowering, node: Node) -> Expr {
    let mut skipped = None;
    let mut assignments = Vec::new();
    for child in children(node) {
        if child.is_error() {
            skipped = child
                .named_child(0)
                .filter(|name| name.kind() == "identifier");
            assignments.push(code.block(child));
        } else {
            let name = skipped.take().or_else(|| child.child_by_field_name("name"));
            assignments.push(code.optional(name).assign(code.field(child, "value")));
        }
    }
    Expr::Block(assignments)
}

fn import(code: &mut Lowering, node: Node) -> Expr {
    let module = Expr::name("import").call(vec![code.field(node, "source")]);
    let clauses = children(node)
        .into_iter()
        .filter(|child| child.kind() == "import_clause")
        .flat_map(children);
    let bindings = clauses.map(|clause| {
        let pattern = match clause.kind() {
            "named_imports" => Expr::Map(
                children(clause)
                    .into_iter()
                    .map(|name| named_import(code, name))
                    .collect(),
            ),
            _ => code.expr(clause),
        };
        pattern.assign(module.clone())
    });
    let mut statements: Vec<_> = bindings.collect();
    statements.push(module);
    Expr::Block(statements)
}

fn named_import(code: &Lowering, node: Node) -> (Rc<str>, Expr) {
    let name = code.field_text(node, "name");
    let variable = match code.field_text(node, "alias") {
        "" => name,
        alias => alias,
    };
    (name.into(), Expr::name(variable))
}
