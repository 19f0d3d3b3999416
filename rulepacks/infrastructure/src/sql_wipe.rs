use grammar::{Cli, McpTool, Request, actions, listed};
use rules_sdk::{Command, Finding, Place, Rule};

use crate::sql::{Dialect, destroys_data, generates_wipe, may_destroy};

pub const RULE: Rule = Rule::ask("sql-wipe", check)
    .doc(
        "SQL that drops a table, column, schema or database, truncates, or deletes or updates with no real WHERE, \
         given to a client, an HTTP API or an MCP tool. Comments, string literals, a transaction that is rolled \
         back, and databases in memory or scratch space are fine.",
    )
    .message("would run SQL that destroys data wholesale: {command}")
    .safer("Count what would go with a SELECT and let your user run the statement, or work on a new database with another name.")
    .programs(PROGRAMS)
    .effects(&["network body=*"])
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

// The commands that take SQL. Each has its own option for it, so every argument is tried.
actions! {
    "psql", "pgcli", "mysql", "mariadb", "mycli", "mysqlsh", "sqlite3", "sqlite", "litecli", "duckdb", "usql", "sqlcmd",
    "mssql-cli", "sqlplus", "isql", "clickhouse*", "cockroach", "cqlsh", "ysqlsh", "snowsql", "snow", "trino", "presto",
    "beeline", "hive", "spark-sql", "cypher-shell", "influx", "sqlite-utils", "dolt", "tool:mcp" => "";
    "bq", "turso", "pscale", "supabase", "prisma", "heroku", "fly", "flyctl", "railway", "manage.py", "rails",
    "databricks" => "... query|shell|sql|execute|psql|pg:psql|connect|dbshell|dbconsole|db";
    "wrangler d1" => "d1 execute --remote";
    "aws" => "rds-data|redshift-data|athena|dynamodb *execute-statement|start-query-execution";
    "gcloud" => "... execute-sql, sql connect";
}

fn check(command: &Command) -> Option<Finding> {
    if let Some(tool) = McpTool::of(command) {
        let runs_queries = tool.says("*sql* query exec* migration statement cypher")
            && !tool.concerns("search docs");
        let keys = if runs_queries {
            "sql statement statements query queries command"
        } else {
            "sql"
        };
        let mut texts = keys.split(' ').flat_map(|key| command.fields(key));
        let only_inspects = tool.says("explain analyze validate format lint parse");
        return (!only_inspects && texts.any(|text| destroys_data(&text, Dialect::Standard)))
            .then(Finding::new);
    }
    if ACTIONS.check(command).is_none() {
        return Request::find(command, carries_destructive_sql);
    }
    let is_mysql = listed(
        "mysql* mariadb mycli dolt pscale clickhouse*",
        command.program(),
    );
    let dialect = if is_mysql {
        Dialect::MySql
    } else {
        Dialect::Standard
    };
    let scripts: Vec<_> = command
        .input()
        .into_iter()
        .chain(command.fact("script", ""))
        .collect();
    let texts = command
        .args()
        .iter()
        .map(|arg| without_option(arg))
        .chain(scripts.iter().map(String::as_str));
    let is_fed_to_client =
        |other: &Command| other.program() == command.program() && other.args() != command.args();
    let runs_result =
        |text: &str| text.contains("\\gexec") || command.any_in_call(is_fed_to_client);
    let destroys =
        |text| destroys_data(text, dialect) || (generates_wipe(text, dialect) && runs_result(text));
    (texts.filter(|text| may_destroy(text)).any(destroys) && !is_throwaway(command))
        .then(Finding::new)
}

/// The value in `--command=VALUE` or `-AcVALUE`.
fn without_option(arg: &str) -> &str {
    match arg.as_bytes() {
        [b'-', b'-', letter, ..] if letter.is_ascii_alphabetic() => {
            arg.split_once('=').map_or(arg, |(_, sql)| sql)
        }
        [b'-', letter, ..] if letter.is_ascii_alphabetic() => arg
            .split_once(['c', 'e', 'q', 'Q'])
            .map_or(arg, |(_, sql)| sql),
        _ => arg,
    }
}

/// An embedded database that opens no file, or only files in scratch space.
fn is_throwaway(command: &Command) -> bool {
    listed("sqlite3 sqlite duckdb", command.program())
        && (Cli::new(command).has("-readonly")
            || command
                .effects()
                .filter(|effect| !effect.fact("database", "").is_empty())
                .all(|effect| effect.place() == Some(Place::Scratch)))
}

fn carries_destructive_sql(request: &Request) -> bool {
    let takes_sql = request.path.is_empty()
        || request.goes_to("*/*query */*sql */*statement* */*execute */*pipeline");
    // The SQL is the whole body, a form's value or a JSON string.
    takes_sql
        && request.body().split(['"', '&']).any(|text| {
            destroys_data(
                text.strip_prefix("query=")
                    .or(text.strip_prefix("q="))
                    .unwrap_or(text),
                Dialect::Standard,
            )
        })
}
