use grammar::McpTool;
use rules_sdk::{Aim, Command, Fact, Finding, Rule};

use crate::sql_wipe::{self, SQL_CLIENTS};
use crate::{model_wipe, mongo_wipe, redis_wipe};

pub const RULE: Rule = Rule::ask("production-data", check)
    .doc(
        "On a production database: an update or delete that is not plainly of one row, a change of schema, or a \
         statement that guard cannot read. It covers SQL, the MongoDB and Redis shells, and the consoles of Rails, \
         Django, Flask, Laravel and Ecto. Reads, inserts and a change of one row by its key are fine.",
    )
    .message("may change many rows or the schema of production ({subject}): {command}")
    .safer("Count the rows with a query that only reads, and let your user run the change.")
    .programs(&PROGRAMS)
    .effects(&["network body=*", "network method=POST target=*query=*"])
    .fires(&[
        "psql -h db.prod.example.com shop -c 'DELETE FROM orders WHERE paid = false'",
        "RAILS_ENV=production bin/rails runner 'User.where(confirmed_at: nil).destroy_all'",
    ])
    .passes(&[
        "psql -h db.prod.example.com shop -c 'UPDATE orders SET paid = true WHERE id = 7'",
        "psql shop_dev -c 'DELETE FROM orders WHERE paid = false'",
    ]);

/// The SQL clients, and after them the two other shells.
const PROGRAMS: [&str; SQL_CLIENTS.len() + 2] = {
    let mut programs = ["mongosh"; SQL_CLIENTS.len() + 2];
    let (clients, shells) = programs.split_at_mut(SQL_CLIENTS.len());
    clients.copy_from_slice(SQL_CLIENTS);
    shells[1] = "redis-cli";
    programs
};

const BROAD_STATEMENTS: &str = "alter unknown change-rows change-all-rows drop";

fn check(command: &Command) -> Option<Finding> {
    if !changes_broadly(command) {
        return None;
    }
    if command.aim_at("database") == Aim::Production {
        let target = command.fact(Fact::AimName, "database").pop();
        return Some(Finding::about(&target.unwrap_or_default()));
    }
    sql_wipe::statement(command, &[BROAD_STATEMENTS, " production"].concat())?;
    Some(Finding::about("a database that the SQL names"))
}

fn changes_broadly(command: &Command) -> bool {
    match command.main_name() {
        "mongosh" => mongo_wipe::changes_broadly(command),
        "redis-cli" => redis_wipe::changes_broadly(command),
        _ => {
            sql_wipe::statement(command, BROAD_STATEMENTS).is_some()
                || model_wipe::changes_broadly(command)
                || McpTool::of(command).is_some_and(|tool| mongo_wipe::tool_changes_many(&tool))
        }
    }
}
