use grammar::actions;
use rules_sdk::{Class, Command, Finding, Rule, matches_any};

use crate::script::bare_code;

pub const RULE: Rule = Rule::ask("model-wipe", check)
    .doc("Code for a framework's console that deletes every row of a model, in Rails, Django or Laravel, and inline code that calls `drop_all()`, `dropDatabase()` or their like.")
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
];

fn check(command: &Command) -> Option<Finding> {
    if let Some(call) = command
        .effects_of(Class::Delete)
        .find(|effect| effect.target().ends_with("()"))
    {
        return Some(Finding::on(call));
    }
    let _matched = ACTIONS.check(command)?;
    let input = command.input();
    let mut scripts = command
        .args()
        .iter()
        .chain(&input)
        .map(|script| bare_code(script));
    Finding::when(scripts.any(|code| matches_any(WIPES, &code) || wipes_class(&code)))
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
            && matches_any(&["delete_all*", "destroy_all*"], pair[1])
    })
}
