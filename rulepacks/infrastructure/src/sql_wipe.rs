use std::sync::OnceLock;

use grammar::{Cli, McpTool, Request, actions};
use rules_sdk::{Command, Fact, Finding, Place, Rule, matches_any};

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
    "psql", "pgcli", "mysql", "mycli", "mysqlsh", "sqlite3", "litecli", "duckdb", "usql", "sqlcmd",
    "mssql-cli", "sqlplus", "isql", "clickhouse*", "cockroach", "cqlsh", "ysqlsh", "snowsql", "snow", "trino",
    "presto", "beeline", "hive", "spark-sql", "cypher-shell", "influx", "sqlite-utils", "dolt", "tool:mcp" => "";
    "bq", "turso", "pscale", "supabase", "prisma", "heroku", "fly", "railway", "manage.py", "rails",
    "databricks" => "... query|shell|sql|execute|psql|pg:psql|connect|dbshell|dbconsole|db";
    "wrangler d1" => "d1 execute --remote";
    "aws" => "rds-data|redshift-data|athena|dynamodb *execute-statement|start-query-execution";
    "gcloud" => "... execute-sql, sql connect";
}

const MYSQL_CLIENTS: &[&str] = &["mysql*", "mycli", "dolt", "pscale", "clickhouse*"];

fn check(command: &Command) -> Option<Finding> {
    if let Some(tool) = McpTool::of(command) {
        return Finding::when(tool_destroys(command, &tool));
    }
    if ACTIONS.check(command).is_none() {
        return Request::find(command, carries_destructive_sql);
    }
    Finding::when(client_destroys(command) && !is_throwaway(command))
}

fn tool_destroys(command: &Command, tool: &McpTool) -> bool {
    if tool.says(&["explain", "analyze", "validate", "format", "lint", "parse"]) {
        return false;
    }
    let runs_queries = tool.says(&[
        "*sql*",
        "query",
        "exec*",
        "migration",
        "statement",
        "cypher",
    ]) && !tool.concerns(&["search", "docs"]);
    let keys: &[&str] = if runs_queries {
        &[
            "sql",
            "statement",
            "statements",
            "query",
            "queries",
            "command",
        ]
    } else {
        &["sql"]
    };
    keys.iter()
        .flat_map(|key| command.fields(key))
        .any(|text| destroys_data(&text, Dialect::Standard))
}

fn client_destroys(command: &Command) -> bool {
    let dialect = if matches_any(MYSQL_CLIENTS, command.main_name()) {
        Dialect::MySql
    } else {
        Dialect::Standard
    };
    let mut scripts = command.fact(Fact::Script, "");
    scripts.extend(command.input());
    let arguments = command.args().iter().map(|arg| without_option(arg));
    let texts = arguments.chain(scripts.iter().map(String::as_str));
    for text in texts.filter(|text| may_destroy(text)) {
        if destroys_data(text, dialect) {
            return true;
        }
        if generates_wipe(text, dialect)
            && (text.contains("\\gexec") || may_feed_another_run(command))
        {
            return true;
        }
    }
    false
}

/// How a call uses one database client.
struct ClientUse {
    program: String,
    first_args: Vec<String>,
    has_other_args: bool,
}

/// Whether the call also runs this client with other arguments, as `psql -c 'SELECT …' | psql` does.
fn may_feed_another_run(command: &Command) -> bool {
    // Each call gets a fresh instance of the pack, so this is worked out once for each call.
    static USES: OnceLock<Vec<ClientUse>> = OnceLock::new();
    let uses = USES.get_or_init(|| client_uses(command));
    uses.iter()
        .any(|used| used.program == command.main_name() && used.has_other_args)
}

fn client_uses(command: &Command) -> Vec<ClientUse> {
    let mut uses: Vec<ClientUse> = Vec::new();
    command.visit_call(|other| {
        if let Some(used) = uses
            .iter_mut()
            .find(|used| used.program == other.main_name())
        {
            used.has_other_args |= used.first_args != other.args();
        } else if ACTIONS.concern(other) {
            uses.push(ClientUse {
                program: other.main_name().to_owned(),
                first_args: other.args().to_vec(),
                has_other_args: false,
            });
        }
    });
    uses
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
    matches_any(&["sqlite3", "duckdb"], command.main_name())
        && (Cli::new(command).has(&["-readonly"])
            || command
                .effects()
                .filter(|effect| effect.has_fact(Fact::Database))
                .all(|effect| effect.place() == Some(Place::Scratch)))
}

fn carries_destructive_sql(request: &Request) -> bool {
    let takes_sql = request.path.is_empty()
        || request.goes_to(&[
            "*/*query",
            "*/*sql",
            "*/*statement*",
            "*/*execute",
            "*/*pipeline",
        ]);
    if !takes_sql {
        return false;
    }
    // The SQL is the whole body, a form's value or a JSON string.
    request.body().split(['"', '&']).any(|text| {
        let sql = text
            .strip_prefix("query=")
            .or(text.strip_prefix("q="))
            .unwrap_or(text);
        destroys_data(sql, Dialect::Standard)
    })
}
