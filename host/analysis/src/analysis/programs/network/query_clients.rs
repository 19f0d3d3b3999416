//! The programs that send queries to a database, and where each takes them from.

use rules_sdk::{Syntax, matches_any};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    /// SQL, with `sqlparser`'s name for the dialect.
    Sql(&'static str),
    /// A framework's console, whose code may hold SQL in strings.
    Console,
    /// MongoDB's JavaScript, or Redis's commands.
    Other,
}

pub struct Client {
    programs: &'static [&'static str],
    /// It sends queries only with one of these among its arguments, if any are given.
    subcommands: &'static [&'static str],
    pub language: Language,
    /// Options that hold a query are also spelled `--sql`, and those that name a file of them `--file`.
    /// Any other word that looks like a query is tried too.
    pub syntax: Syntax,
    /// It reaches a server on this machine, unless it is given a host.
    pub is_local_by_default: bool,
}

const HOSTED: Client = Client {
    programs: &[],
    subcommands: &[],
    language: Language::Sql("generic"),
    syntax: Syntax::exact("-c|-e|-q|--command|--execute|--query|--sql= -f|--filename|--file="),
    is_local_by_default: false,
};

const fn hosted(programs: &'static [&'static str], dialect: &'static str) -> Client {
    Client {
        programs,
        language: Language::Sql(dialect),
        ..HOSTED
    }
}

/// A program with many subcommands, of which a few send SQL.
const fn platform(
    programs: &'static [&'static str],
    subcommands: &'static [&'static str],
    dialect: &'static str,
) -> Client {
    Client {
        subcommands,
        syntax: Syntax::exact("--command|--query|--sql= -f|--file="),
        ..hosted(programs, dialect)
    }
}

const CLIENTS: &[Client] = &[
    Client {
        syntax: Syntax::exact(
            "-c|--command|--sql= -f|--file= -h|--host= -p= -d|--dbname= -U= -v= -o= -F= -P= -L=",
        ),
        is_local_by_default: true,
        ..hosted(&["psql", "pgcli", "ysqlsh"], "postgres")
    },
    Client {
        syntax: Syntax::exact(
            "-e|--execute|--init-command|--sql= --file= -h|--host= -u= -D|--database= -P= -S= -p=?",
        ),
        is_local_by_default: true,
        ..hosted(&["mysql", "mycli"], "mysql")
    },
    Client {
        syntax: Syntax::single_dash("-cmd|-e|--sql= -init|--file="),
        is_local_by_default: true,
        ..hosted(&["sqlite3", "litecli", "sqlite-utils"], "sqlite")
    },
    Client {
        syntax: Syntax::single_dash("-cmd|-c|-s|--sql= -init|-f|--file="),
        is_local_by_default: true,
        ..hosted(&["duckdb"], "duckdb")
    },
    Client {
        syntax: Syntax::exact("-Q|-q|--query|--sql= -i|--input-file|--file= -S= -U= -P= -d="),
        ..hosted(&["sqlcmd", "mssql-cli"], "mssql")
    },
    Client {
        syntax: Syntax::exact("-q|--query|--sql= --queries-file|--file= -h= -u= -d="),
        ..hosted(&["clickhouse", "clickhouse-client"], "clickhouse")
    },
    Client {
        syntax: Syntax::exact(
            "-q|--query|--sql= -f|--filename|--file= -c= -a= -u= -d= -s= -r= -w=",
        ),
        ..hosted(&["snowsql", "snow"], "snowflake")
    },
    hosted(&["cockroach"], "postgres"),
    hosted(&["sqlplus"], "oracle"),
    hosted(&["beeline", "hive", "spark-sql"], "hive"),
    platform(&["mysqlsh", "dolt"], &[], "mysql"),
    hosted(&["usql", "cqlsh", "trino", "presto"], "generic"),
    platform(&["isql", "cypher-shell", "influx"], &[], "generic"),
    platform(&["bq"], &["query"], "bigquery"),
    platform(&["turso"], &["shell"], "sqlite"),
    platform(&["wrangler"], &["execute"], "sqlite"),
    platform(&["pscale"], &["shell"], "mysql"),
    platform(&["wp"], &["query"], "mysql"),
    platform(&["drush"], &["sql:query", "sql-query", "sqlq"], "mysql"),
    platform(&["databricks"], &["sql", "query", "execute"], "databricks"),
    platform(&["supabase"], &["query", "execute"], "postgres"),
    platform(
        &["console", "symfony"],
        &["*:query:sql", "dbal:run-sql"],
        "generic",
    ),
    platform(&["prisma"], &["execute"], "generic"),
    platform(&["gcloud"], &["execute-sql", "connect"], "generic"),
    platform(
        &["aws"],
        &[
            "execute-statement",
            "batch-execute-statement",
            "start-query-execution",
        ],
        "generic",
    ),
    Client {
        subcommands: &["pg:psql", "psql", "connect"],
        ..hosted(&["heroku", "fly", "flyctl", "railway"], "postgres")
    },
    Client {
        subcommands: &["dbshell", "dbconsole", "db"],
        ..platform(
            &["manage.py", "django-admin", "rails", "artisan"],
            &[],
            "generic",
        )
    },
    Client {
        programs: &[
            "manage.py",
            "django-admin",
            "flask",
            "rails",
            "artisan",
            "mix",
        ],
        subcommands: &[
            "shell",
            "shell_plus",
            "runner",
            "r",
            "console",
            "c",
            "tinker",
            "run",
        ],
        language: Language::Console,
        syntax: Syntax::exact("-c|--command|--execute|--sql= -e="),
        ..HOSTED
    },
    Client {
        programs: &["mongosh", "redis-cli"],
        language: Language::Other,
        syntax: Syntax::exact("--eval|--sql= -f|--file= -h= -u= -p= -a="),
        ..HOSTED
    },
];

pub fn find(program: &str, args: &[String]) -> Option<&'static Client> {
    CLIENTS.iter().find(|client| {
        client.programs.contains(&program)
            && (client.subcommands.is_empty()
                || args.iter().any(|arg| matches_any(client.subcommands, arg)))
    })
}
