//! The texts that a command sends as SQL.

use guard_base::model::{Class, Command, Effect, Fact, Mark, Target};
use rules_sdk::matches_any;
use serde_json::Value;

use super::{Origin, notes};

/// A tool with one of these in its name only looks at a statement.
const INSPECTING_TOOLS: &[&str] = &[
    "*explain*",
    "*analyze*",
    "*validate*",
    "format*",
    "*_format",
    "*lint*",
    "*parse*",
];
const QUERYING_TOOLS: &[&str] = &[
    "*sql*",
    "*query*",
    "*exec*",
    "*migration*",
    "*statement*",
    "*cypher*",
    "*transaction*",
];
const DATABASE_SERVERS: &[&str] = &["*sql*", "*postgres*", "*database*", "*db", "db*", "pg*"];
const SEARCHING_TOOLS: &[&str] = &["*search*", "*docs*", "*logs*"];
const QUERY_FIELDS: &[&str] = &[
    "*sql*",
    "statement",
    "statements",
    "query",
    "queries",
    "command",
];

const QUERY_PATHS: &[&str] = &["", "*query", "*sql", "*statement*", "*execute", "*pipeline"];

/// The dialects that an MCP server's name gives away.
const SERVER_DIALECTS: &[(&[&str], &str)] = &[
    (&["*postgres*", "*supabase*", "*neon*"], "postgres"),
    (&["*mysql*", "*mariadb*", "*planetscale*"], "mysql"),
    (&["*mssql*", "*sqlserver*"], "mssql"),
    (&["*bigquery*"], "bigquery"),
    (&["*clickhouse*"], "clickhouse"),
    (&["*snowflake*"], "snowflake"),
];

pub fn dialect_name(command: &Command) -> &str {
    if let Some((server, _)) = mcp_names(command) {
        for (servers, dialect) in SERVER_DIALECTS {
            if matches_any(servers, &server) {
                return dialect;
            }
        }
    }
    command.noted(notes::DIALECT, "").next().unwrap_or_default()
}

pub fn texts(command: &Command) -> Vec<(Origin, String)> {
    if let Some((server, tool)) = mcp_names(command) {
        return of_tool(command, &server, &tool);
    }
    let mut texts = Vec::new();
    for (name, key, text) in &command.facts {
        if *name == notes::TEXT
            && let Ok(origin) = key.parse::<Origin>()
        {
            texts.push((origin, text.clone()));
        }
    }
    for effect in command.effects.iter().filter(|effect| takes_sql(effect)) {
        // With `GET`, it is a search or a query that may only read.
        if let Target::Url(url) = &effect.target
            && effect.noted(Fact::Method) == Some("POST")
        {
            let queries = url.query_pairs().filter(|(key, _)| key == "query");
            texts.extend(queries.map(|(_, sql)| (Origin::Guessed, sql.into_owned())));
        }
        for (name, body) in &effect.facts {
            if *name == Fact::Body.name() {
                texts.extend(of_body(body).into_iter().map(|sql| (Origin::Guessed, sql)));
            }
        }
    }
    texts
}

/// The names of the MCP server and its tool, in lower case.
fn mcp_names(command: &Command) -> Option<(String, String)> {
    match command.args.as_slice() {
        [server, tool] if command.program == "tool:mcp" => {
            Some((server.text.to_lowercase(), tool.text.to_lowercase()))
        }
        _ => None,
    }
}

fn of_tool(command: &Command, server: &str, tool: &str) -> Vec<(Origin, String)> {
    let is_set = |field| command.noted(Fact::Field, field).any(|it| it == "true");
    let only_inspects = matches_any(INSPECTING_TOOLS, tool) && !is_set("analyze");
    if only_inspects || is_set("dry_run") || is_set("dryRun") {
        return Vec::new();
    }
    let runs_queries = (matches_any(QUERYING_TOOLS, tool) || matches_any(DATABASE_SERVERS, server))
        && !matches_any(SEARCHING_TOOLS, tool)
        && !server.contains("docs");
    let fields = if runs_queries { QUERY_FIELDS } else { &["sql"] };
    let mut texts = Vec::new();
    for (name, key, text) in &command.facts {
        let key = key.to_lowercase();
        if *name != Fact::Field.name() || !matches_any(fields, &key) {
            continue;
        }
        let is_surely_sql = key == "sql" || (tool.contains("_sql") && key == "query");
        let origin = if is_surely_sql {
            Origin::Given
        } else {
            Origin::Guessed
        };
        texts.push((origin, text.clone()));
    }
    texts
}

/// Whether it is a request to another host, at a path where databases take queries.
fn takes_sql(effect: &Effect) -> bool {
    let path = match &effect.target {
        Target::Url(url) => url.path().trim_end_matches('/').to_ascii_lowercase(),
        _ => String::new(),
    };
    effect.class == Class::Network
        && !effect.marks.has(Mark::Loopback)
        && matches_any(QUERY_PATHS, &path)
}

/// The SQL is a string in JSON, a form's value or the whole body.
fn of_body(body: &str) -> Vec<String> {
    let Ok(json) = serde_json::from_str::<Value>(body) else {
        let mut texts = Vec::new();
        for part in body.split(['"', '&']) {
            let value = part.strip_prefix("query=").or(part.strip_prefix("q="));
            texts.push(value.unwrap_or(part).to_owned());
        }
        return texts;
    };
    let mut texts = Vec::new();
    let mut pending = vec![json];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => texts.push(text),
            Value::Array(items) => pending.extend(items.into_iter().rev()),
            Value::Object(members) => pending.extend(members.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    texts
}
