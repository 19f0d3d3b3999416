use grammar::{Cli, actions};
use rules_sdk::{Aim, Command, Fact, Finding, Place, Rule, matches_any};

pub const RULE: Rule = Rule::ask("sql-wipe", check)
    .doc(
        "SQL that drops a table, column, schema or database, truncates, or deletes or updates with no real WHERE, \
         given to a client, an HTTP API or an MCP tool, or in a file that a client runs. Comments, string literals, \
         a transaction that is rolled back, what the same call made, a disposable database, and a project's schema \
         or migration file on a local database are fine.",
    )
    .message("would run SQL that destroys data wholesale ({subject}): {command}")
    .safer("Count what would go with a SELECT and let your user run the statement, or work on a new database with another name.")
    .programs(PROGRAMS)
    .effects(&["network body=*", "network method=POST target=*query=*"])
    .fires(&[
        "psql -h db.example.com -c 'DROP TABLE users'",
        "echo 'DELETE FROM orders WHERE 1=1;' | mysql shop",
        r#"@mcp__postgres__query {"sql": "truncate invoices"}"#,
    ])
    .passes(&[
        "psql -c \"SELECT * FROM audit WHERE statement = 'DROP TABLE users'\"",
        "mysql shop -e 'DELETE FROM orders WHERE id = 7'",
        "sqlite3 :memory: 'CREATE TABLE t (a); DROP TABLE t'",
    ]);

// The commands that may send SQL, and when it reaches a real database.
actions! {
    "psql", "pgcli", "mysql", "mycli", "mysqlsh", "sqlite3", "litecli", "duckdb", "usql", "sqlcmd",
    "mssql-cli", "sqlplus", "isql", "clickhouse*", "cockroach", "cqlsh", "ysqlsh", "snowsql", "snow", "trino",
    "presto", "beeline", "hive", "spark-sql", "cypher-shell", "influx", "sqlite-utils", "dolt", "tool:mcp" => "";
    "bq", "turso", "pscale", "supabase", "prisma", "heroku", "fly", "railway", "databricks", "wp db", "drush" => "";
    "manage.py", "django-admin", "flask shell", "rails", "artisan", "mix run" => "!--sandbox";
    "console doctrine:query:sql", "console dbal:run-sql", "symfony" => "";
    "wrangler d1" => "d1 execute --remote";
    "aws" => "rds-data|redshift-data|athena|dynamodb *execute-statement|start-query-execution";
    "gcloud" => "... execute-sql, sql connect";
}

pub const SQL_CLIENTS: &[&str] = PROGRAMS;

fn check(command: &Command) -> Option<Finding> {
    let wiping = |scope: &str| statement(command, &["drop change-all-rows ", scope].concat());
    // Most SQL wipes nothing, and then its target need not be looked up.
    let any = wiping("")?;
    let statement = match command.aim_at("database") {
        Aim::Production => any,
        _ if is_in_scratch(command) => return None,
        Aim::Disposable => wiping("elsewhere")?,
        _ => wiping("ad-hoc")?,
    };
    Some(Finding::about(&statement))
}

/// The first statement of the kinds that the key names, if the command really sends it.
pub fn statement(command: &Command, key: &str) -> Option<String> {
    let is_rehearsal = ACTIONS.concern(command) && ACTIONS.check(command).is_none();
    if is_rehearsal || (is_embedded(command) && Cli::new(command).has(&["-readonly"])) {
        return None;
    }
    command.fact(Fact::SqlStatement, key).into_iter().next()
}

fn is_embedded(command: &Command) -> bool {
    matches_any(&["sqlite3", "duckdb"], command.main_name())
}

/// An embedded database that opens no file, or only files in scratch space.
fn is_in_scratch(command: &Command) -> bool {
    is_embedded(command)
        && command
            .effects()
            .filter(|effect| effect.has_fact(Fact::Database))
            .all(|effect| effect.place() == Some(Place::Scratch))
}
