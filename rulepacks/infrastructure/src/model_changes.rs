//! Whether code for a framework's console may change more than one row.

use rules_sdk::matches_any;

use crate::script::bare_code;

/// Methods that change every row that a query finds, or a schema.
const BULK_CHANGES: &[&str] = &[
    "*.delete_all*",
    "*.destroy_all*",
    "*.update_all*",
    "*.delete_by*",
    "*.destroy_by*",
    "*.where(*).update*",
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

/// A loop over rows, and then what changes one of them.
const LOOPS: &[&str] = &[
    "each",
    "in_batches",
    ".map",
    ".objects.filter(",
    ".objects.all(",
];
const ROW_CHANGES: &[&str] = &[
    "*.destroy",
    "*.destroy!*",
    "*.destroy}*",
    "*.destroy;*",
    "*.destroyend*",
    "*.destroyif*",
    "*.destroyunless*",
    "*&:destroy*",
    "*&:delete)*",
    "*.delete()*",
    "*>delete()*",
    "*.update(*",
    "*.update!*",
    "*.update_column*",
    "*>update(*",
    "*.save",
    "*.save!*",
    "*.save(*",
    "*.save}*",
    "*.save;*",
    "*>save()*",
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
    "*).first",
    "*).first.*",
    "*).first()*",
    "*)->first()*",
];

pub fn changes_many_rows(script: &str) -> bool {
    // Laravel names the column in a string, which `bare_code` would drop.
    let mut script = script.to_owned();
    for key in ["('id',", "(\"id\",", "('email',", "(\"email\","] {
        script = script.replace(key, "(id,");
    }
    // A line that starts with a method goes on with the statement before it.
    let mut statements: Vec<String> = Vec::new();
    for line in script.split(['\n', ';']) {
        let code = without_numbers(&bare_code(line));
        match statements.last_mut() {
            Some(last) if code.starts_with(['.', '-']) => last.push_str(&code),
            _ => statements.push(code),
        }
    }
    statements.retain(|code| !matches_any(ONE_ROW_QUERIES, code));
    let code = statements.join(";");
    let loop_start = LOOPS.iter().filter_map(|start| code.find(start)).min();
    statements
        .iter()
        .any(|code| matches_any(BULK_CHANGES, code))
        || loop_start.is_some_and(|start| matches_any(ROW_CHANGES, &code[start..]))
}

/// The code with a `#` for each number. `limit(1)` reads as `first`.
fn without_numbers(code: &str) -> String {
    let mut result = String::new();
    for letter in code.replace(".limit(1)", ".first").chars() {
        if !letter.is_ascii_digit() {
            result.push(letter);
        } else if !result.ends_with('#') {
            result.push('#');
        }
    }
    result
}
