use rules_sdk::{Class, Command, Effect, Fact, Finding, Loss, Mark, Rule};

pub const RULE: Rule = Rule::ask("database-file", check)
    .doc(
        "Deleting or replacing a database file of the project by its name, when git has no copy of it as it is. \
         One that is named as a throwaway, such as `test.db`, is fine.",
    )
    .message("would destroy the database {target}, of which git has no copy")
    .safer("Work on a database under a new name, or ask your user whether these rows may go.")
    .effects(&["delete", "write replaces"])
    .fires(&["mv notes.txt app.db && rm app.db"])
    .passes(&["rm -f missing.db", "mv notes.txt test.db && rm test.db", "rm notes.txt"]);

fn check(command: &Command) -> Option<Finding> {
    command.effects().find(destroys_database).map(Finding::on)
}

fn destroys_database(effect: &Effect) -> bool {
    let destroys = effect.class() == Class::Delete || effect.has(Mark::Replaces);
    // Sweeps, and what a database client does, have rules of their own.
    destroys
        && !effect.has(Mark::Sweeping)
        && !effect.has(Mark::IfEmpty)
        && effect.has_fact(Fact::DatabaseFile)
        && !effect.has_fact(Fact::Database)
        && effect.loss() == Loss::Work
}
