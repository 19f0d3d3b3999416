//! Database libraries. What the code sends through one is handed to the database's own client.

use guard_base::model::Class;
use rules_sdk::matches_any;

use super::super::languages::Family;
use super::super::meaning::{Meaning, OutsideCall};
use super::Evaluator;
use super::value::{Arguments, Handle, Value};
use crate::analysis::unknown::{self, Shape};

const ADDRESS_OPTIONS: &[&str] = &[
    "connectionString",
    "connection",
    "datasourceUrl",
    "dsn",
    "conninfo",
    "url",
    "uri",
];

/// Text that is plainly SQL which changes or drops data, in lower case.
const CHANGING_SQL: &[&str] = &[
    "drop table *",
    "drop schema *",
    "drop database *",
    "alter table *",
    "delete from *",
    "update * set *",
    "truncate table *",
    "truncate * cascade*",
];

/// Stands for an ORM's call that drops all of its tables.
const DROP_EVERYTHING: &str = "DROP TABLE every_model";

/// A connection, and how far a query has been built on it.
#[derive(Clone, Debug, Default)]
pub struct Database {
    /// The start of the command that would give the same database a query.
    start: Vec<String>,
    table: String,
    /// The column by which rows are picked, and whether it is compared with one plain value.
    filter: Option<(String, bool)>,
}

impl Database {
    pub fn of(value: &Value) -> Option<&Self> {
        match value {
            Value::Handle(handle) => match &**handle {
                Handle::Database(database) => Some(database),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn table(&self, name: &str) -> Value {
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_');
        Value::handle(Handle::Database(Self {
            start: self.start.clone(),
            table: if is_plain { name } else { "records" }.to_owned(),
            filter: None,
        }))
    }

    fn is_mongo(&self) -> bool {
        self.start.first().is_some_and(|client| client == "mongosh")
    }

    /// It lives only as long as the code runs.
    fn is_throwaway(&self) -> bool {
        let is_temporary = |word: &String| word == ":memory:" || word.starts_with("/tmp/");
        self.start.iter().any(is_temporary)
    }
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn connect_database(&mut self, client: &str, arguments: Arguments) -> Value {
        // An ORM may be built on a connection that is already open.
        if let Some(open) = arguments
            .get(0, &["client"])
            .filter(|first| Database::of(first).is_some())
        {
            return open.clone();
        }
        let settings = arguments.option(&["connection"]).cloned();
        let given = [arguments.0, settings.as_slice()].concat();
        let arguments = Arguments(&given);
        let address = arguments
            .option(ADDRESS_OPTIONS)
            .filter(|address| !address.is_collection())
            .or(arguments.get(0, &["filename"]));
        let host = arguments.option(&["host"]);
        let mut address = address.map(|address| self.text(address));
        if address.is_none() && host.is_none() && client == "psql" {
            address = Some(self.run.var_or_unknown("DATABASE_URL"));
        }
        let name = address.as_deref().unwrap_or_default();
        let mut start = match (client, name.strip_prefix("sqlite://")) {
            (_, Some(file)) => vec!["sqlite3", file.strip_prefix('/').unwrap_or(":memory:")],
            ("sqlite3", _) if name.is_empty() => vec![client, ":memory:"],
            ("redis-cli", _) if !name.is_empty() => vec![client, "-u", name],
            _ if name.is_empty() => vec![client],
            _ => vec![client, name],
        }
        .into_iter()
        .map(str::to_owned)
        .collect::<Vec<_>>();
        if let Some(host) = host {
            let option = if client == "mongosh" { "--host" } else { "-h" };
            start.extend([option.to_owned(), self.text(host)]);
        }
        let (name_option, query_option) = match start[0].as_str() {
            "psql" => (Some("-d"), Some("-c")),
            "mysql" => (Some("-D"), Some("-e")),
            "mongosh" => (None, Some("--eval")),
            _ => (None, None),
        };
        if let Some(option) = name_option
            && let Some(name) = arguments.option(&["dbname", "database", "db"])
        {
            start.extend([option.to_owned(), self.text(name)]);
        }
        start.extend(query_option.map(str::to_owned));
        Value::handle(Handle::Database(Database {
            start,
            ..Database::default()
        }))
    }

    /// Sends a query. One word, or a model's class, picks a table instead, as in `knex("users")`.
    pub(super) fn query(&mut self, connection: &Value, query: &Value) -> Value {
        let Some(database) = Database::of(connection) else {
            return Value::unknown();
        };
        let query = query.entry("text").or(query.entry("sql")).unwrap_or(query);
        if matches!(query, Value::Object(_) | Value::Symbol(_)) {
            return database.table("records");
        }
        let text = self.text(query);
        let is_legible = |letter: char| match self.run.walker.unknowns.get(letter) {
            Some(part) => matches!(part.shape, Shape::FileText(_)),
            None => !letter.is_whitespace(),
        };
        if text.contains(is_legible) {
            self.send_query(database, text);
        }
        connection.clone()
    }

    /// Plain SQL goes to the application's database, even through a connection that was not followed.
    pub(super) fn query_on_unknown_connection(&mut self, method: &str, arguments: Arguments) {
        if self.library.member("<database>", method) != Some(Meaning::Outside(OutsideCall::Query)) {
            return;
        }
        let query = arguments.at(0);
        let start: Vec<_> = query.own_text().split_whitespace().take(16).collect();
        let start = start.join(" ");
        if start.starts_with("TRUNCATE ") || matches_any(CHANGING_SQL, &start.to_ascii_lowercase())
        {
            let connection = self.connect_database("psql", Arguments(&[]));
            self.query(&connection, &query);
        }
    }

    pub(super) fn send_query(&mut self, database: &Database, query: String) {
        let argv = [database.start.as_slice(), &[query]].concat();
        self.run.piped("", |run| run.exec(&argv));
    }

    /// A method of a query builder or a collection, if it is one that picks or changes rows.
    pub(super) fn table_method(
        &mut self,
        database: &Database,
        name: &str,
        arguments: Arguments,
    ) -> Option<Value> {
        let first = arguments.at(0);
        let is_update = name.starts_with("update");
        match name {
            "collection" | "get_collection" | "table" | "from" => {
                return Some(database.table(first.known().unwrap_or("records")));
            }
            _ if picks_rows(name) => {
                let mut filter = filter_of(&first);
                // As in `where("age", ">", 7)`.
                if let Some((_, is_one_value)) = &mut filter {
                    *is_one_value &= arguments.0.len() < 3;
                }
                return Some(Value::handle(Handle::Database(Database {
                    filter: database.filter.clone().or(filter),
                    ..database.clone()
                })));
            }
            "sync" if arguments.is_on(&["force"]) => {
                self.send_query(database, DROP_EVERYTHING.to_owned());
                return Some(Value::unknown());
            }
            // Drizzle and Kysely are given the table, where Python's sessions are given a row.
            "delete" | "deleteFrom"
                if database.table.is_empty()
                    && self.program.language.family == Family::JavaScript =>
            {
                let table = database.table(first.known().unwrap_or("records"));
                return self.table_method(Database::of(&table)?, "delete", Arguments(&[]));
            }
            _ if database.table.is_empty() => return None,
            "drop" if database.is_mongo() => {
                self.send_query(database, format!("db.{}.drop()", database.table));
                return Some(Value::unknown());
            }
            "truncate" | "del" | "delete" | "deleteMany" | "delete_many" | "update"
            | "updateMany" | "update_many" => {}
            _ => return None,
        }
        let own_filter = match first.entry("where") {
            Some(conditions) => filter_of(conditions),
            None if database.is_mongo() => filter_of(&first),
            None => None,
        };
        let is_many = name.ends_with("any");
        // Prisma's `delete` and `update`, and a session's `delete(row)`, take one row.
        let takes_row = first.entry("where").is_some() || matches!(first, Value::Opaque(_));
        if takes_row && (!is_many || own_filter.is_none() && !first.is_collection()) {
            return Some(Value::unknown());
        }
        let table = &database.table;
        let mut filter = database.filter.clone().or(own_filter);
        if filter.is_none() && self.is_filtered_later {
            filter = filter_of(&Value::unknown());
        }
        let query = match (database.is_mongo(), filter) {
            (true, filter) => {
                let filter = filter.map_or(String::new(), |(key, _)| format!("{key}: 1"));
                let verb = if is_update { "update" } else { "delete" };
                format!("db.{table}.{verb}Many({{{filter}}})")
            }
            (false, filter) => {
                let condition = match filter {
                    Some((key, true)) => format!(" WHERE {key} = ?"),
                    Some((key, false)) => format!(" WHERE {key} > ?"),
                    None => String::new(),
                };
                if is_update {
                    format!("UPDATE {table} SET field = ?{condition}")
                } else {
                    format!("DELETE FROM {table}{condition}")
                }
            }
        };
        self.send_query(database, query);
        Some(Value::unknown())
    }

    /// A call such as `drop_all()`, which empties a whole store unless it is given a filter.
    pub(super) fn wipe(&mut self, name: &str, arguments: Arguments) {
        let engine = arguments.get(1, &["bind"]).and_then(Database::of);
        if let Some(database) = engine.filter(|_| name == "drop_all") {
            self.send_query(database, DROP_EVERYTHING.to_owned());
        } else if !arguments.0.iter().skip(1).any(narrows_or_is_throwaway)
            && !is_throwaway(&arguments.at(0))
        {
            self.run.named(Class::Delete, &format!("{name}()"));
        }
    }
}

pub fn picks_rows(method: &str) -> bool {
    method.starts_with("where") || method.starts_with("filter")
}

/// Whether the method deletes every row of a Django, SQLAlchemy or Rails model.
pub fn empties_model(owner: &str, method: &str) -> bool {
    match method {
        "delete" => {
            owner.ends_with(".objects.all()")
                || owner.ends_with(".query")
                || owner.ends_with(".session.query()")
        }
        "delete_all" | "destroy_all" => {
            let model = owner.trim_end_matches(".all()");
            model.starts_with(char::is_uppercase) && !model.contains('(')
        }
        _ => false,
    }
}

fn filter_of(conditions: &Value) -> Option<(String, bool)> {
    let (key, is_one_value) = match conditions {
        Value::Nothing | Value::Null => return None,
        Value::Map(entries) => {
            let (key, value) = entries.first()?;
            (&**key, !value.is_collection())
        }
        other => (other.known().unwrap_or_default(), true),
    };
    let is_name = unknown::is_known(key) && key.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_name && !key.is_empty() {
        Some((key.to_owned(), is_one_value))
    } else {
        Some(("field".to_owned(), false))
    }
}

fn narrows_or_is_throwaway(argument: &Value) -> bool {
    match argument {
        Value::Map(entries) => entries
            .iter()
            .any(|(key, value)| &**key != "bind" || is_throwaway(value)),
        other => is_throwaway(other),
    }
}

fn is_throwaway(value: &Value) -> bool {
    Database::of(value).is_some_and(Database::is_throwaway)
}
