//! How many rows an `UPDATE`, a `DELETE` or a `MERGE` reaches.

use guard_base::model::Sql;
use rules_sdk::matches_any;
use sqlparser::ast::{
    BinaryOperator, Expr, FromTable, InTarget, LimitClause, MergeAction, MergeClauseKind, Query,
    SetExpr, Statement, UnaryOperator, Value,
};

use super::UNKNOWN_VALUE;

/// Columns that by custom tell one row from all others. `user_id` does not: one user has many orders.
const KEYS: &[&str] = &[
    "id", "_id", "rowid", "oid", "ctid", "pk", "uuid", "guid", "key", "slug",
];

/// Columns that are keys only in some tables. One `email` has one user, and many orders.
const NATURAL_KEYS: &[(&[&str], &[&str])] = &[
    (
        &["email", "username", "login"],
        &[
            "*user",
            "*users",
            "*account*",
            "*customer*",
            "*member*",
            "*profile*",
            "*admin*",
            "*subscriber*",
        ],
    ),
    (
        &["sku"],
        &["*product", "*products", "*variants", "inventory"],
    ),
    (
        &["name", "*_name"],
        &["*flag*", "*features", "*setting*", "*config*", "*options"],
    ),
    (&["version"], &["*migrations"]),
];

/// Keys that are whole numbers from 1 on.
const SERIAL_KEYS: &[&str] = &["id", "rowid", "pk"];

/// What a statement does to rows, if it is one that reads or changes them.
pub fn of_statement(statement: &Statement) -> Option<Sql> {
    Some(match statement {
        Statement::Query(query) => of_query(query),
        Statement::Insert(_) => Sql::Add,
        Statement::Update(update) => {
            let table = update.table.relation.to_string();
            let is_joined = !update.table.joins.is_empty();
            let (condition, limit) = (update.selection.as_ref(), update.limit.as_ref());
            of_change(&table, condition, limit, is_joined)
        }
        Statement::Delete(delete) => {
            let (FromTable::WithFromKeyword(tables) | FromTable::WithoutKeyword(tables)) =
                &delete.from;
            let table = tables.first()?.relation.to_string();
            let mut sources = tables.iter().chain(delete.using.iter().flatten());
            let is_joined = sources.any(|source| !source.joins.is_empty());
            let (condition, limit) = (delete.selection.as_ref(), delete.limit.as_ref());
            of_change(&table, condition, limit, is_joined)
        }
        Statement::Merge(merge) => {
            let mut gravest = Sql::Add;
            for clause in &merge.clauses {
                if matches!(
                    clause.action,
                    MergeAction::Update(_) | MergeAction::Delete { .. }
                ) {
                    let takes_all = clause.clause_kind == MergeClauseKind::Matched
                        && clause.predicate.is_none()
                        && is_always_true(&merge.on);
                    gravest = gravest.max(if takes_all {
                        Sql::ChangeAllRows
                    } else {
                        Sql::ChangeRows
                    });
                }
            }
            gravest
        }
        _ => return None,
    })
}

/// A query changes rows where its `WITH` clause does, or what follows that clause.
fn of_query(query: &Query) -> Sql {
    let mut gravest = match &*query.body {
        SetExpr::Insert(statement)
        | SetExpr::Update(statement)
        | SetExpr::Delete(statement)
        | SetExpr::Merge(statement) => of_statement(statement).unwrap_or(Sql::Unknown),
        SetExpr::Query(inner) => of_query(inner),
        _ => Sql::Read,
    };
    for named in query.with.iter().flat_map(|with| &with.cte_tables) {
        gravest = gravest.max(of_query(&named.query));
    }
    gravest
}

pub fn of_change(
    table: &str,
    condition: Option<&Expr>,
    limit: Option<&Expr>,
    is_joined: bool,
) -> Sql {
    let has_filter = condition.is_some_and(|condition| !is_always_true(condition));
    if limit.and_then(number) == Some(1) {
        Sql::ChangeOneRow
    } else if is_joined {
        Sql::ChangeRows
    } else if condition.is_some_and(|condition| picks_one_row(condition, table)) {
        Sql::ChangeOneRow
    } else if has_filter || limit.is_some() {
        Sql::ChangeRows
    } else {
        Sql::ChangeAllRows
    }
}

fn picks_one_row(condition: &Expr, table: &str) -> bool {
    match condition {
        Expr::Nested(inner) => picks_one_row(inner, table),
        Expr::BinaryOp { left, op, right } => match op {
            BinaryOperator::And => picks_one_row(left, table) || picks_one_row(right, table),
            BinaryOperator::Eq => {
                (is_key(left, table) && is_one_value(right))
                    || (is_key(right, table) && is_one_value(left))
            }
            _ => false,
        },
        Expr::In {
            expr,
            target,
            negated: false,
            ..
        } if is_key(expr, table) => match target {
            // A value that cannot be known may be a whole list.
            InTarget::List(list) => match list.as_slice() {
                [Expr::Identifier(_)] => false,
                [only] => is_one_value(only),
                _ => false,
            },
            InTarget::Subquery(query) => has_limit_of_one(query),
            _ => false,
        },
        _ => false,
    }
}

/// Whether it is a key of the table, which is given with its alias, as in `public.orders AS o`.
fn is_key(expr: &Expr, table: &str) -> bool {
    let table = table.to_lowercase();
    let mut table_names = table.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    if let Expr::CompoundIdentifier(parts) = expr
        && let [.., owner, _] = parts.as_slice()
        && !table_names
            .clone()
            .any(|name| owner.value.eq_ignore_ascii_case(name))
    {
        return false;
    }
    let Some(name) = column(expr) else {
        return false;
    };
    KEYS.contains(&name.as_str()) || table_names.any(|table| is_key_of(&name, table))
}

fn is_key_of(column: &str, table: &str) -> bool {
    // `order_id` is the key of `orders`, and `category_id` of `categories`.
    let thing = column.strip_suffix("id").unwrap_or_default();
    let stem = thing.trim_end_matches('_').trim_end_matches('y');
    let ending = table.strip_prefix(stem);
    (!stem.is_empty() && matches!(ending, Some("" | "s" | "es" | "y" | "ys" | "ies")))
        || NATURAL_KEYS
            .iter()
            .any(|(columns, tables)| matches_any(columns, column) && matches_any(tables, table))
}

fn is_one_value(expr: &Expr) -> bool {
    match expr {
        Expr::Value(_) | Expr::TypedString(_) | Expr::Subquery(_) => true,
        Expr::Nested(inner)
        | Expr::Cast { expr: inner, .. }
        | Expr::UnaryOp { expr: inner, .. } => is_one_value(inner),
        Expr::Identifier(name) => name.value.contains(UNKNOWN_VALUE) || name.value.starts_with('@'),
        _ => false,
    }
}

fn has_limit_of_one(query: &Query) -> bool {
    match &query.limit_clause {
        Some(LimitClause::LimitOffset { limit, .. }) => limit.as_ref().and_then(number) == Some(1),
        _ => false,
    }
}

fn is_always_true(condition: &Expr) -> bool {
    match condition {
        Expr::Nested(inner) => is_always_true(inner),
        Expr::Value(value) if value.value == Value::Boolean(true) => true,
        Expr::Value(_) => number(condition).is_some_and(|number| number != 0),
        Expr::IsNotNull(inner) => is_serial_key(inner),
        Expr::Like {
            negated: false,
            pattern,
            ..
        }
        | Expr::ILike {
            negated: false,
            pattern,
            ..
        } => matches!(pattern.to_string().as_str(), "'%'" | "'%%'"),
        Expr::BinaryOp { left, op, right } => match op {
            BinaryOperator::And => is_always_true(left) && is_always_true(right),
            BinaryOperator::Or => is_always_true(left) || is_always_true(right),
            BinaryOperator::Eq => left == right,
            _ => always_compares(left, op, right),
        },
        _ => false,
    }
}

/// As `2 > 1` does, and `id > 0`.
fn always_compares(left: &Expr, operator: &BinaryOperator, right: &Expr) -> bool {
    let least = if is_serial_key(left) {
        Some(1)
    } else {
        number(left)
    };
    let (Some(least), Some(bound)) = (least, number(right)) else {
        return false;
    };
    let is_constant = number(left).is_some();
    match operator {
        BinaryOperator::Gt => least > bound,
        BinaryOperator::GtEq => least >= bound,
        BinaryOperator::NotEq => least > bound || (is_constant && least < bound),
        BinaryOperator::Lt => is_constant && least < bound,
        _ => false,
    }
}

fn is_serial_key(expr: &Expr) -> bool {
    column(expr).is_some_and(|name| SERIAL_KEYS.contains(&name.as_str()))
}

fn column(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Identifier(name) => Some(name.value.to_lowercase()),
        Expr::CompoundIdentifier(parts) => Some(parts.last()?.value.to_lowercase()),
        _ => None,
    }
}

fn number(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::Value(value) => match &value.value {
            Value::Number(digits, _) => digits.parse().ok(),
            _ => None,
        },
        Expr::UnaryOp {
            op: UnaryOperator::Minus,
            expr,
        } => number(expr)?.checked_neg(),
        _ => None,
    }
}
