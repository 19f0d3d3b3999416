//! Lowers JavaScript and TypeScript.

use std::rc::Rc;

use tree_sitter::Node;

use super::super::expr::{Expr, own_member};
use super::lowering::{Lowering, children, fields, unescape};

pub fn lower(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "null" | "undefined" => Expr::Null,
        "meta_property" => Expr::name(code.text(node)),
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
        "array" => Expr::List(code.all(node)),
        "array_pattern" => array_pattern(code, node),
        "object" | "object_pattern" => code.map(node),
        "pair" | "pair_pattern" => code.pair(node),
        "object_assignment_pattern" => Expr::Map(vec![(
            code.field_text(node, "left").into(),
            code.assignment(node),
        )]),
        "spread_element" | "rest_pattern" => code.first(node).spread(),
        "member_expression" => member(code, node),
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
        "binary_expression" if tests_for_main(code, node) => {
            Expr::name("__name__").binary(code.field_text(node, "operator"), Expr::text("__main__"))
        }
        "binary_expression" => code.binary(node),
        "update_expression" => code.field(node, "argument").update("+=", Expr::text("1")),
        "unary_expression" if code.text(node).starts_with('-') => {
            Expr::Concat(vec![Expr::text("-"), code.field(node, "argument")])
        }
        "unary_expression" if code.text(node).starts_with('!') => {
            code.field(node, "argument").negated()
        }
        "unary_expression" => code.field(node, "argument").binary("", Expr::Unknown),
        "assignment_expression" | "augmented_assignment_expression" | "assignment_pattern" => {
            code.assignment(node)
        }
        "lexical_declaration" | "variable_declaration" => declaration(code, node),
        "if_statement" | "ternary_expression" => code.conditional(node),
        "for_in_statement" => {
            let pattern = code.field(node, "left");
            let declaration = pattern.clone().declare(Expr::Unknown);
            let rounds = code
                .field(node, "right")
                .for_loop(pattern, code.field(node, "body"));
            Expr::Block(vec![declaration, rounds])
        }
        "for_statement" => {
            let round = Expr::Block(vec![
                code.field(node, "increment"),
                code.field(node, "body"),
            ]);
            let start = code.field(node, "initializer");
            // An unknown condition lets the body run, whatever its first test gives.
            let condition = Expr::Block(vec![code.field(node, "condition"), Expr::Unknown]);
            Expr::Block(vec![start, condition.while_loop(round)])
        }
        "while_statement" => code
            .field(node, "condition")
            .while_loop(code.field(node, "body")),
        "do_statement" => code.block(node).perhaps(),
        "switch_statement" => switch(code, node),
        "try_statement" => code.attempt(node, &["catch_clause"], "finally_clause"),
        "throw_statement" => Expr::Block(vec![code.block(node), Expr::Raise]),
        "export_statement" => export(code, node),
        "required_parameter" | "optional_parameter" => parameter(code, node),
        "as_expression" | "satisfies_expression" => code.first(node),
        "type_assertion" => code.optional(children(node).pop()),
        "type_annotation"
        | "type_alias_declaration"
        | "interface_declaration"
        | "ambient_declaration"
        | "enum_declaration" => Expr::Unknown,
        "import_require_clause" => {
            let module = Expr::name("require").call(vec![code.field(node, "source")]);
            code.first(node).assign(module)
        }
        "arrow_function" if node.child_by_field_name("parameter").is_some() => Expr::function(
            vec![code.field(node, "parameter")],
            code.field(node, "body"),
        ),
        "arrow_function" | "function_expression" | "generator_function" => code.function(node),
        "function_declaration" | "generator_function_declaration" => {
            code.field(node, "name").declare(code.function(node))
        }
        "method_definition" => {
            let name = code.field_text(node, "name");
            let method = Expr::name(&own_member(name)).assign(code.function(node));
            Expr::Map(vec![(name.into(), method)])
        }
        "field_definition" | "public_field_definition" => {
            let name = [
                code.field_text(node, "property"),
                code.field_text(node, "name"),
            ]
            .concat();
            Expr::name(&own_member(&name)).assign(code.field(node, "value"))
        }
        "class" => class(code, node),
        "class_declaration" | "abstract_class_declaration" => {
            Expr::name(code.field_text(node, "name")).assign(class(code, node))
        }
        "return_statement" => code.first(node).returned(),
        "continue_statement" => Expr::Continue,
        "import_statement" => import(code, node),
        "program" | "statement_block" => Expr::hoisted(code.all(node)),
        _ => code.block(node),
    }
}

/// A pattern may skip items, as in `[, , folder]`.
fn array_pattern(code: &mut Lowering, node: Node) -> Expr {
    let mut patterns = Vec::new();
    let mut previous = "";
    for child in node.children(&mut node.walk()) {
        match (previous, child.kind()) {
            (_, "comment") => continue,
            ("[" | ",", ",") => patterns.push(Expr::Unknown),
            _ if child.is_named() => patterns.push(code.expr(child)),
            _ => {}
        }
        previous = child.kind();
    }
    Expr::List(patterns)
}

/// In TypeScript, a constructor's parameter with a modifier is a field.
fn parameter(code: &mut Lowering, node: Node) -> Expr {
    let pattern = match node.child(0).map(|first| first.kind()) {
        Some("accessibility_modifier" | "readonly") => {
            Expr::name(&own_member(code.field_text(node, "pattern")))
        }
        _ => code.field(node, "pattern"),
    };
    match node.child_by_field_name("value") {
        Some(default) => pattern.assign(code.expr(default)),
        None => pattern,
    }
}

/// What a CommonJS module exports is kept in variables of its own.
fn member(code: &mut Lowering, node: Node) -> Expr {
    let name = code.field_text(node, "property");
    match (code.field_text(node, "object"), name) {
        ("module", "exports") => Expr::name("default"),
        ("module.exports" | "exports", _) => Expr::name(&format!("exports.{name}")),
        ("import.meta", "main") => Expr::name("__name__").binary("==", Expr::text("__main__")),
        _ => code.field(node, "object").member(name),
    }
}

/// Whether this compares the module with the one that Node was started on.
fn tests_for_main(code: &Lowering, node: Node) -> bool {
    let sides = [
        code.field_text(node, "left"),
        code.field_text(node, "right"),
    ];
    let has = |text: &str| {
        sides
            .iter()
            .any(|side| side.len() < 80 && side.contains(text))
    };
    matches!(
        code.field_text(node, "operator"),
        "==" | "===" | "!=" | "!=="
    ) && (sides.contains(&"require.main")
        || (has("process.argv[1]") && (has("import.meta") || has("__filename"))))
}

fn class(code: &mut Lowering, node: Node) -> Expr {
    let heritage = children(node)
        .into_iter()
        .find(|child| child.kind() == "class_heritage");
    let bases = heritage.map(|heritage| code.all(heritage));
    Expr::Class(
        bases.unwrap_or_default(),
        Box::new(code.field(node, "body")),
    )
}

fn switch(code: &mut Lowering, node: Node) -> Expr {
    let mut cases = Vec::new();
    let mut values = Vec::new();
    let mut otherwise = Expr::Unknown;
    for case in node
        .child_by_field_name("body")
        .map(children)
        .unwrap_or_default()
    {
        let statements: Vec<_> = fields(case, "body")
            .into_iter()
            .map(|it| code.expr(it))
            .collect();
        match case.child_by_field_name("value") {
            None => otherwise = Expr::Block(statements),
            // An empty case falls through to the next.
            Some(value) if statements.is_empty() => values.push(code.expr(value)),
            Some(value) => {
                values.push(code.expr(value));
                cases.push((std::mem::take(&mut values), Expr::Block(statements)));
            }
        }
    }
    code.field(node, "value").switch(cases, otherwise)
}

fn export(code: &mut Lowering, node: Node) -> Expr {
    if let Some(source) = node.child_by_field_name("source") {
        return Expr::Include(Box::new(Expr::name("import").call(vec![code.expr(source)])));
    }
    let exported = code.block(node);
    if code.text(node).starts_with("export default") {
        Expr::name("default").assign(exported)
    } else {
        exported
    }
}

/// In inline TypeScript's `const name: Type = value`, the parser skips the name and declares the type.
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
            let value = child.child_by_field_name("value");
            let value = value.map_or(Expr::Null, |value| code.expr(value));
            assignments.push(code.optional(name).declare(value));
        }
    }
    Expr::Block(assignments)
}

fn import(code: &mut Lowering, node: Node) -> Expr {
    if code.text(node).starts_with("import type ") {
        return Expr::Unknown;
    }
    if node.child_by_field_name("source").is_none() {
        return code.block(node);
    }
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
