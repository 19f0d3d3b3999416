use grammar::actions;
use rules_sdk::{Aim, Class, Command, Effect, Finding, Rule, matches_any};

use crate::script::{bare_code, texts};

pub const RULE: Rule = Rule::ask("model-wipe", check)
    .doc("Code for a framework's console that deletes or updates every row of a model, in Rails, Django or Laravel, and inline code that calls `drop_all()`, `dropDatabase()` or their like. A disposable database is fine.")
    .message("would delete stored data wholesale: {target}")
    .safer("Count the rows and let your user remove them, or work on a new database with another name.")
    .programs(PROGRAMS)
    .effects(&["delete target=*()"])
    .fires(&["bin/rails runner 'User.delete_all'", "django-admin shell -c 'User.objects.all().delete()'"])
    .passes(&["bin/rails runner 'User.where(id: 7).delete_all'", "bin/rails runner 'puts User.count'"]);

actions! {
    "rails" => "runner|r|console|c !-s|--sandbox";
    "manage.py", "django-admin" => "shell|shell_plus";
    "artisan" => "tinker";
}

const WIPES: &[&str] = &[
    "*.objects.all().delete()*",
    "*::truncate()*",
    "*->truncate()*",
    "*::query()->delete()*",
    "*::dropAllTables(*",
    "*.all.delete_all*",
    "*.all.destroy_all*",
    "*connection.drop_table*",
    "*connection.truncate*",
    "*.objects.update(*",
    "*.objects.all().update(*",
    "*::query()->update(*",
    "*::all()->each->delete(*",
    "*::table(\")->delete()*",
    "*::table(\")->update(*",
    "*Schema::drop*",
    "*.all.update_all*",
];

/// Methods that change every row that a query finds, or a schema.
const BULK_CHANGES: &[&str] = &[
    "*.delete_all*",
    "*.destroy_all*",
    "*.update_all*",
    "*.delete_by*",
    "*.destroy_by*",
    "*.where(*).update*",
    "*.bulk_update(*",
    "*.filter(*).delete()*",
    "*.filter(*).update(*",
    "*.exclude(*).delete()*",
    "*.exclude(*).update(*",
    "*where*(*)->delete()*",
    "*where*(*)->forceDelete()*",
    "*where*(*)->update(*",
    "*::destroy([*",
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
    "*.destroy*",
    "*&:destroy*",
    "*&:delete)*",
    "*.delete()*",
    "*>delete()*",
    "*.update(*",
    "*.update!*",
    "*.update_column*",
    "*>update(*",
    "*.save*",
    "*>save()*",
];

/// Calls that narrow a query to one row. What is called on the result changes only that row.
const ONE_ROW_QUERIES: &[&str] = &[
    "*.where(id:#)*",
    "*.filter(id=#)*",
    "*.filter(pk=#)*",
    "*.filter(email=\")*",
    "*.where(email:\")*",
    "*where(id,#)*",
    "*_by(id:#)*",
    "*).first.*",
    "*).first().*",
    "*)->first()->*",
];

fn check(command: &Command) -> Option<Finding> {
    let finding = match wiping_call(command) {
        Some(call) => Finding::on(call),
        None => Finding::when(console_runs(command, wipes))?,
    };
    if command.aim_at("database") == Aim::Disposable {
        return None;
    }
    Some(finding)
}

fn wiping_call(command: &Command) -> Option<Effect> {
    let mut deletes = command.effects_of(Class::Delete);
    deletes.find(|effect| effect.target().ends_with("()"))
}

/// Whether a console's code may change more than one row, or a schema.
pub fn changes_broadly(command: &Command) -> bool {
    console_runs(command, |code| wipes(code) || changes_many_rows(code))
}

fn console_runs(command: &Command, test: fn(&str) -> bool) -> bool {
    ACTIONS.check(command).is_some() && texts(command).iter().any(|text| test(text))
}

fn wipes(script: &str) -> bool {
    let code = bare_code(script);
    matches_any(WIPES, &code) || wipes_class(&code)
}

fn changes_many_rows(script: &str) -> bool {
    // Laravel names the column in a string, which `bare_code` would drop.
    let script = script.replace("('id',", "(id,").replace("(\"id\",", "(id,");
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

/// Ruby's `User.delete_all`, called on the class itself and not on a query or an association.
fn wipes_class(code: &str) -> bool {
    let names: Vec<_> = code.split('.').collect();
    names.windows(2).any(|pair| {
        let receiver = pair[0]
            .rsplit(|letter: char| !letter.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        receiver.contains(|letter: char| letter.is_ascii_uppercase())
            && matches_any(&["delete_all*", "destroy_all*", "update_all*"], pair[1])
    })
}
