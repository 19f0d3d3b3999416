//! Lowers Python, and notes which modules it imports and which builtins it calls.

use guard_base::model::Fact;
use tree_sitter::Node;

use super::super::expr::{Expr, getter_of, own_member};
use super::lowering::{Lowering, children, fields, unescape};

/// The builtins that reach code or files.
const NOTED_BUILTINS: [&str; 6] = [
    "exec",
    "eval",
    "compile",
    "__import__",
    "open",
    "breakpoint",
];

/// How many of the packages above an imported module are noted, counting the module itself.
const MOST_IMPORT_LEVELS: usize = 4;

pub fn lower(code: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "identifier" => Expr::name(code.text(node)),
        "integer" => Expr::text(code.text(node)),
        "none" => Expr::Null,
        "dictionary_splat_pattern" => Expr::Keywords(Box::new(code.first(node))),
        "true" | "false" => Expr::text(node.kind()),
        "unary_operator"
            if node
                .named_child(0)
                .is_some_and(|operand| operand.kind() == "integer") =>
        {
            Expr::text(code.text(node))
        }
        "string" => string(code, node),
        "concatenated_string" => Expr::Concat(code.all(node)),
        "interpolation" => code.field(node, "expression"),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Expr::List(code.all(node)),
        "dictionary" => code.map(node),
        "pair" => code.pair(node),
        "keyword_argument" => Expr::Map(vec![(
            code.field_text(node, "name").into(),
            code.field(node, "value"),
        )]),
        "list_splat" | "list_splat_pattern" => code.first(node).spread(),
        "attribute" => code
            .field(node, "object")
            .member(code.field_text(node, "attribute")),
        "subscript" => subscript(code, node),
        "call" => call(code, node),
        "binary_operator" | "boolean_operator" => code.binary(node),
        "comparison_operator" => match <[Expr; 2]>::try_from(code.all(node)) {
            Ok([left, right]) => left.binary(code.field_text(node, "operators"), right),
            Err(chain) => Expr::Block(chain).negated(),
        },
        "not_operator" => code.first(node).negated(),
        "assignment" | "augmented_assignment" => code.assignment(node),
        "named_expression" | "default_parameter" | "typed_default_parameter" => {
            code.field(node, "name").assign(code.field(node, "value"))
        }
        "typed_parameter" => code.first(node),
        "as_pattern" => code.field(node, "alias").assign(code.first(node)),
        "if_statement" => if_statement(code, node),
        "conditional_expression" => match <[Expr; 3]>::try_from(code.all(node)) {
            Ok([consequence, condition, alternative]) => {
                condition.if_else(consequence, alternative)
            }
            Err(parts) => Expr::Block(parts),
        },
        "for_statement" => {
            let rounds = code
                .field(node, "right")
                .for_loop(code.field(node, "left"), code.field(node, "body"));
            Expr::Block(vec![rounds, code.field(node, "alternative")])
        }
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => {
            comprehension(code, node, children(node).get(1..).unwrap_or_default())
        }
        "while_statement" => code
            .field(node, "condition")
            .while_loop(code.field(node, "body")),
        "lambda" => code.function(node),
        "function_definition" => function(code, node),
        "class_definition" => {
            let bases = code.all_in(node, "superclasses");
            let class = Expr::Class(bases, Box::new(code.field(node, "body")));
            code.field(node, "name").assign(class)
        }
        "decorated_definition" => decorated(code, node),
        "global_statement" | "nonlocal_statement" => {
            let outer = |name: Node| Expr::Outer(code.text(name).into());
            Expr::Block(children(node).into_iter().map(outer).collect())
        }
        "try_statement" => code.attempt(
            node,
            &["except_clause", "except_group_clause"],
            "finally_clause",
        ),
        "raise_statement" => Expr::Block(vec![code.block(node), Expr::Raise]),
        "match_statement" => match_statement(code, node),
        "return_statement" => code.first(node).returned(),
        "yield" => code.first(node).returned().perhaps(),
        "break_statement" => Expr::Break,
        "continue_statement" => Expr::Continue,
        "import_statement" | "import_from_statement" => import(code, node),
        _ => code.block(node),
    }
}

fn if_statement(code: &mut Lowering, node: Node) -> Expr {
    let mut cases = Vec::new();
    let mut otherwise = Expr::Unknown;
    for clause in [node].into_iter().chain(fields(node, "alternative")) {
        if clause.kind() == "else_clause" {
            otherwise = code.expr(clause);
        } else {
            cases.push((
                code.field(clause, "condition"),
                code.field(clause, "consequence"),
            ));
        }
    }
    Expr::first_of(cases, otherwise)
}

fn match_statement(code: &mut Lowering, node: Node) -> Expr {
    let mut cases = Vec::new();
    let mut otherwise = Expr::Unknown;
    for clause in node
        .child_by_field_name("body")
        .map(children)
        .unwrap_or_default()
    {
        let body = Expr::Block(vec![
            code.field(clause, "guard"),
            code.field(clause, "consequence"),
        ]);
        let pattern = clause
            .named_child(0)
            .and_then(|pattern| pattern.named_child(0));
        match pattern {
            None => otherwise = body,
            Some(union) if union.kind() == "union_pattern" => cases.push((code.all(union), body)),
            Some(pattern) => cases.push((vec![code.expr(pattern)], body)),
        }
    }
    code.field(node, "subject").switch(cases, otherwise)
}

fn decorated(code: &mut Lowering, node: Node) -> Expr {
    let mut parts = code.all(node);
    let definition = parts.pop().unwrap_or_default();
    let name = definition.bound_name().cloned().unwrap_or_default();
    let is_property = children(node)
        .first()
        .is_some_and(|first| code.text(*first).ends_with("property"));
    if is_property && let Expr::Assign(_, getter) = definition {
        return Expr::name(&getter_of(&name)).assign(*getter);
    }
    Expr::Block(vec![definition, Expr::Decorate(name, parts)])
}

fn string(code: &mut Lowering, node: Node) -> Expr {
    let mut parts = children(node);
    let prefix = parts.first().map_or("", |&start| code.text(start));
    parts.retain(|part| !matches!(part.kind(), "string_start" | "string_end"));
    code.string_of(&parts, "interpolation", |text| {
        let text = if prefix.contains(['r', 'R']) {
            text.to_owned()
        } else {
            unescape(text)
        };
        if prefix.contains(['f', 'F']) {
            text.replace("{{", "{").replace("}}", "}")
        } else {
            text
        }
    })
}

fn subscript(code: &mut Lowering, node: Node) -> Expr {
    let object = code.field(node, "value");
    match node.child_by_field_name("subscript") {
        Some(slice) if slice.kind() == "slice" => {
            let mut bounds = code.all(slice);
            if code.text(slice).starts_with(':') {
                bounds.insert(0, Expr::text("0"));
            }
            object.member("slice").call(bounds)
        }
        key => object.index(code.optional(key)),
    }
}

fn call(code: &mut Lowering, node: Node) -> Expr {
    let spelled = code.field_text(node, "function");
    let name = ["builtins.", "__builtins__."]
        .iter()
        .find_map(|module| spelled.strip_prefix(module))
        .unwrap_or(spelled);
    if NOTED_BUILTINS.contains(&name) {
        code.note(Fact::Call, name);
    }
    let arguments = match node.child_by_field_name("arguments") {
        Some(list) if list.kind() == "argument_list" => code.arguments(list, "keyword_argument"),
        generator => vec![code.optional(generator)],
    };
    code.field(node, "function").call(arguments)
}

fn comprehension(code: &mut Lowering, node: Node, clauses: &[Node]) -> Expr {
    let Some((&clause, rest)) = clauses.split_first() else {
        return code.field(node, "body");
    };
    let inner = code.deeper(|code| comprehension(code, node, rest));
    if clause.kind() == "if_clause" {
        return code.first(clause).if_else(inner, Expr::Unknown);
    }
    let is_nested = rest.iter().any(|clause| clause.kind() == "for_in_clause");
    code.field(clause, "right").for_loop(
        code.field(clause, "left"),
        if is_nested { inner.spread() } else { inner },
    )
}

fn function(code: &mut Lowering, node: Node) -> Expr {
    let name = code.field_text(node, "name");
    let mut parameters = code.all_in(node, "parameters");
    let is_method =
        matches!(parameters.first(), Some(Expr::Name(first)) if matches!(&**first, "self" | "cls"));
    let name = if is_method {
        parameters.remove(0);
        own_member(name)
    } else {
        name.to_owned()
    };
    Expr::name(&name).assign(Expr::function(parameters, code.field(node, "body")))
}

fn import(code: &mut Lowering, node: Node) -> Expr {
    let from = code.field_text(node, "module_name");
    note_import(code, from);
    if children(node)
        .iter()
        .any(|child| child.kind() == "wildcard_import")
    {
        return Expr::Include(Box::new(Expr::Module(from.into())));
    }
    let bindings = fields(node, "name").into_iter().map(|imported| {
        let name = code.text(imported.child_by_field_name("name").unwrap_or(imported));
        let full = if from.is_empty() || from.ends_with('.') {
            [from, name].concat()
        } else {
            [from, name].join(".")
        };
        note_import(code, &full);
        match (code.field_text(imported, "alias"), name.split_once('.')) {
            ("", Some((package, _))) => Expr::name(package).assign(Expr::Module(package.into())),
            ("", None) => Expr::name(name).assign(Expr::Module(full.into())),
            (alias, _) => Expr::name(alias).assign(Expr::Module(full.into())),
        }
    });
    Expr::Block(bindings.collect())
}

/// Importing `a.b` imports `a` too.
fn note_import(code: &mut Lowering, module: &str) {
    let ends = module
        .match_indices('.')
        .map(|(end, _)| end)
        .chain([module.len()]);
    for end in ends.take(MOST_IMPORT_LEVELS) {
        if end > 0 {
            code.note(Fact::Import, &module[..end]);
        }
    }
}
