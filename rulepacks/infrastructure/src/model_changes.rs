//! Whether code for a framework's console may change more than one row.

use rules_sdk::matches_any;

use crate::script::{bare_code, first_name, is_in_name};

/// Methods that change every row that a query finds, or a schema.
const BULK_CHANGES: &[&str] = &[
    "*.delete_all*",
    "*.destroy_all*",
    "*.update_all*",
    "*.delete_by*",
    "*.destroy_by*",
    "*.where(*).update*",
    "*.all.update*",
    "*.all().delete()*",
    "*.all().update(*",
    "*(&:destroy*",
    "*(&:delete)*",
    "*(&:save*",
    "*->each->delete(*",
    "*.bulk_update(*",
    "*.filter*(*).delete(*",
    "*.filter*(*).update(*",
    "*.exclude(*).delete()*",
    "*.exclude(*).update(*",
    "*where*(*)->delete()*",
    "*where*(*)->forceDelete()*",
    "*where*(*)->update(*",
    "*::destroy([*",
    "*.destroy([*",
    "*.delete([*",
    "*Rails.cache.clear*",
    "*Sidekiq::*.clear*",
    "*.remove_column*",
    "*.add_column*",
    "*.drop_table*",
];

/// What changes a row. On a query, or on a loop's variable, it changes many.
const CHANGING_METHODS: &[&str] = &[
    "destroy",
    "delete",
    "forceDelete",
    "save",
    "update",
    "update_column*",
    "update_attribute*",
];

/// What comes before the variable of a loop or a block.
const LOOP_STARTS: &[&str] = &["for ", "{|", " do|", ")do|", "as $", "function(", "fn("];

const QUERIES: &[&str] = &["*where(*", "*.filter(*", "*.exclude(*", "*.all", "*all()"];
const ONE_RESULT: &[&str] = &[
    "*first", "*.first!", "*.last", "*.last()", "*.take", "*.get(*", "*.find*",
];

/// Calls that narrow a query to one row. What is called on the result changes only that row.
const ONE_ROW_QUERIES: &[&str] = &[
    "*.where(id:#)*",
    "*.filter(id=#)*",
    "*.filter(pk=#)*",
    "*.filter(email=\")*",
    "*.filter(username=\")*",
    "*.where(email:\")*",
    "*where(id,#)*",
    "*where(id,\")*",
    "*_by(id:#)*",
    "*.limit(one)*",
];

pub fn changes_many_rows(script: &str) -> bool {
    // The variables that stand for many rows.
    let mut names: Vec<&str> = Vec::new();
    let statements = statements(script);
    for code in &statements {
        if let Some(value) = code[first_name(code).len()..].strip_prefix('=') {
            names.retain(|name| *name != first_name(code));
            if is_query(value) {
                names.push(first_name(code));
            }
        }
        for name in loop_variables(code) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let is_bulk = matches_any(BULK_CHANGES, code) && !matches_any(ONE_ROW_QUERIES, code);
        if is_bulk || updates_class(code) || names.iter().any(|name| changes(code, name)) {
            return true;
        }
    }
    false
}

/// The bare code of each statement, with a `#` for each number.
fn statements(script: &str) -> Vec<String> {
    // Laravel names the column in a string, which `bare_code` would drop.
    let mut script = script
        .replace("first()", "first")
        .replace(".limit(1)", ".limit(one)");
    for key in ["('id',", "(\"id\",", "('email',", "(\"email\","] {
        script = script.replace(key, "(id,");
    }
    let mut statements: Vec<String> = Vec::new();
    for line in script.split(['\n', ';']) {
        let code = without_numbers(&bare_code(line));
        match statements.last_mut() {
            // A line that starts with a method goes on with the statement before it.
            Some(last) if code.starts_with(['.', '-']) => last.push_str(&code),
            _ => statements.push(code),
        }
    }
    statements
}

fn is_query(code: &str) -> bool {
    matches_any(QUERIES, code)
        && !matches_any(ONE_RESULT, code)
        && !matches_any(ONE_ROW_QUERIES, code)
}

fn loop_variables(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for start in LOOP_STARTS {
        if let Some(index) = code.find(start) {
            // The `$` belongs to the name.
            let name = first_name(&code[index + start.trim_end_matches('$').len()..]);
            if !name.is_empty() {
                names.push(name);
            }
        }
    }
    names
}

/// Whether the code changes what the variable holds or finds, as `user.save()` and `find(id).destroy` do.
fn changes(code: &str, variable: &str) -> bool {
    code.match_indices(variable).any(|(index, _)| {
        let after = &code[index + variable.len()..];
        let after = after.strip_prefix(')').unwrap_or(after);
        let call = after.strip_prefix('.').or(after.strip_prefix("->"));
        !code[..index].ends_with(is_in_name)
            && call.is_some_and(|call| {
                matches_any(CHANGING_METHODS, first_name(call)) && !call.starts_with("update({")
            })
    })
}

/// Rails' `User.update(admin: true)` changes every row, unless an id comes first.
fn updates_class(code: &str) -> bool {
    let arguments = code[first_name(code).len()..].strip_prefix(".update(");
    code.starts_with(|letter: char| letter.is_ascii_uppercase())
        && arguments.is_some_and(|rest| rest[first_name(rest).len()..].starts_with(':'))
}

/// Digits within a name stay.
fn without_numbers(code: &str) -> String {
    let mut result = String::new();
    for letter in code.chars() {
        if !letter.is_ascii_digit() || result.ends_with(is_in_name) {
            result.push(letter);
        } else if !result.ends_with('#') {
            result.push('#');
        }
    }
    result
}
