use grammar::actions;
use rules_sdk::{Aim, Class, Command, Effect, Finding, Rule, matches_any};

use crate::model_changes::changes_many_rows;
use crate::script::{bare_code, is_in_name, texts};

pub const RULE: Rule = Rule::ask("model-wipe", check)
    .doc("Code for a framework's console that deletes or updates every row of a model, in Rails, Django, Flask, Laravel or Ecto, and inline code that calls `drop_all()`, `dropDatabase()` or their like. A disposable database is fine.")
    .message("would delete stored data wholesale: {target}")
    .safer("Count the rows and let your user remove them, or work on a new database with another name.")
    .programs(PROGRAMS)
    .effects(&["delete target=*()"])
    .fires(&["bin/rails runner 'User.delete_all'", "django-admin shell -c 'User.objects.all().delete()'"])
    .passes(&["bin/rails runner 'User.where(id: 7).delete_all'", "bin/rails runner 'puts User.count'"]);

actions! {
    "rails" => "runner|r|console|c !-s|--sandbox";
    "manage.py", "django-admin", "flask shell" => "... shell|shell_plus";
    "mix run" => "run";
    "artisan" => "tinker";
}

const WIPES: &[&str] = &[
    "*.objects.all().delete()*",
    "*::truncate()*",
    "*->truncate()*",
    "*::query()->delete()*",
    "*::dropAllTables(*",
    "*::query()->forceDelete()*",
    "*.objects.filter().delete()*",
    "*.query.delete()*",
    "*.query.update(*",
    "*.drop_all()*",
    "*].each(&:delete_all)*",
    "*].each(&:destroy_all)*",
    "*connection.drop_table*",
    "*connection.truncate*",
    "*.objects.update(*",
    "*.objects.all().update(*",
    "*::query()->update(*",
    "*::all()->each->delete(*",
    "*::table(\")->delete()*",
    "*::table(\")->update(*",
    "*Schema::drop*",
];

/// What wipes a table when it is called on a Rails model's class, or on a scope that narrows nothing.
const CLASS_WIPES: &[&str] = &[
    "delete_all*",
    "destroy_all*",
    "update_all*",
    "each(&:destroy*",
    "find_each(&:destroy*",
];
const WHOLE_SCOPES: &[&str] = &["all", "unscoped", "in_batches"];

fn check(command: &Command) -> Option<Finding> {
    let finding = match wiping_call(command) {
        Some(call) => Finding::on(call),
        None => Finding::when(console_runs(command, wipes))?,
    };
    match command.aim_at("database") {
        Aim::Disposable => None,
        Aim::Unknown if is_in_test_environment(command) => None,
        _ => Some(finding),
    }
}

/// Rails and Ecto keep a test database apart, unless a URL overrides it.
fn is_in_test_environment(command: &Command) -> bool {
    let is_test = |name| command.env(name).is_some_and(|value| value == "test");
    let is_chosen = command.main_name() == "rails"
        && command.args().windows(2).any(|pair| pair == ["-e", "test"]);
    (is_test("RAILS_ENV") || is_test("MIX_ENV") || is_chosen)
        && command.env("DATABASE_URL").is_none()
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
    matches_any(WIPES, &code)
        || wipes_class(&code)
        || wipes_ecto_schema(&code)
        || wipes_named_query(script)
}

/// Ruby's `User.delete_all`, called on the class itself and not on a query or an association.
fn wipes_class(code: &str) -> bool {
    let calls = code.split('.');
    let calls: Vec<&str> = calls.filter(|call| !WHOLE_SCOPES.contains(call)).collect();
    (1..calls.len()).any(|index| {
        let receiver = calls[index - 1].rsplit(|letter| !is_in_name(letter)).next();
        let (method, next) = (calls[index], calls.get(index + 1).unwrap_or(&""));
        let destroys_each = matches_any(
            &["each{|*", "find_each{|*", "each do|*", "find_each do|*"],
            method,
        ) && !method.contains("if")
            && matches_any(
                &["destroy}*", "destroy!}*", "destroy end*", "destroy!end*"],
                next,
            );
        let is_model = |name: &str| {
            name.starts_with(|letter: char| letter.is_ascii_uppercase()) && !name.ends_with("Repo")
        };
        receiver.is_some_and(is_model) && (matches_any(CLASS_WIPES, method) || destroys_each)
    })
}

/// Django's `rows = User.objects.all()`, followed by `rows.delete()`.
fn wipes_named_query(script: &str) -> bool {
    if !script.contains(".objects.all()") {
        return false;
    }
    let mut whole_tables: Vec<&str> = Vec::new();
    for statement in script.split(['\n', ';']).map(str::trim) {
        if let Some((name, call)) = statement.split_once('.')
            && whole_tables.contains(&name)
            && matches_any(&["delete()*", "update(*"], call)
        {
            return true;
        }
        if let Some((name, value)) = statement.split_once('=') {
            whole_tables.retain(|known| *known != name.trim());
            if value.ends_with(".objects.all()") {
                whole_tables.push(name.trim());
            }
        }
    }
    false
}

/// Elixir's `Repo.delete_all(Shop.User)`, given a schema and not a query.
fn wipes_ecto_schema(code: &str) -> bool {
    let mut calls = code.split("Repo.").skip(1);
    calls.any(|call| {
        let argument = call
            .strip_prefix("delete_all(")
            .or(call.strip_prefix("update_all("));
        let argument = argument.and_then(|rest| rest.split([',', ')']).next());
        argument.is_some_and(|name| {
            name.starts_with(|letter: char| letter.is_ascii_uppercase()) && !name.contains('|')
        })
    })
}
