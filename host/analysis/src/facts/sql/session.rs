//! The statements of one connection in their order: what is rolled back, and what the call itself made.

use std::collections::HashSet;

use guard_base::model::Sql;
use sqlparser::tokenizer::Token;

use super::Origin;
use super::dialect::Dialect;
use super::split::{Piece, pieces};
use super::statement::Reader;
use super::words::{added_columns, assigned_columns, is, is_at, names_after_verb, says, summary};

/// After `BEGIN`, these tell a transaction from a block.
const TRANSACTION_WORDS: &str = "transaction tran work immediate exclusive deferred isolation read";

#[derive(Clone)]
pub struct Statement {
    pub kind: Sql,
    /// Such as `DROP TABLE users`.
    pub summary: String,
    /// The database that it acts on, if the SQL itself names one.
    pub database: Option<String>,
    /// It comes from a schema or migration file, and leaves the database itself in place.
    pub is_setup: bool,
}

/// The names of what was not there before this call.
#[derive(Default)]
pub struct Made {
    pub tables: HashSet<String>,
    /// Each with its table.
    pub columns: HashSet<(String, String)>,
    pub databases: HashSet<String>,
    /// The database in use is one of those, so all its tables are new too.
    pub is_database_new: bool,
    /// The database's file is missing. A statement that needs an existing table still counts,
    /// since it shows that its sender expects one.
    pub starts_empty: bool,
}

impl Made {
    fn forget_tables(&mut self) {
        self.tables.clear();
        self.columns.clear();
        self.is_database_new = false;
        self.starts_empty = false;
    }
}

pub struct Session<'a> {
    dialect: &'a Dialect<'a>,
    pub statements: Vec<Statement>,
    pub made: Made,
    /// The position of the first statement that a `ROLLBACK` would take back.
    transaction_start: Option<usize>,
    /// The database that `USE` or its like has switched to.
    database: Option<String>,
}

impl<'a> Session<'a> {
    pub fn new(dialect: &'a Dialect<'a>, made: Made) -> Self {
        Self {
            dialect,
            statements: Vec::new(),
            made,
            transaction_start: None,
            database: None,
        }
    }

    pub fn read(&mut self, text: &str, origin: Origin) {
        let reader = Reader::new(self.dialect, origin == Origin::Guessed);
        for piece in pieces(text, self.dialect) {
            match piece {
                Piece::Statement(tokens) if origin != Origin::Generator => {
                    self.run(&tokens, reader.kind(&tokens), origin);
                }
                Piece::Statement(query) | Piece::Generator(query) => {
                    let summary = "statements that a query makes".to_owned();
                    self.record(reader.kind_of_results(&query), summary, origin);
                }
                Piece::Connect(database) => {
                    self.transaction_start = None;
                    self.switch_to(database);
                }
                // A `ROLLBACK` in one branch may not be the one that runs.
                Piece::Branch => self.transaction_start = None,
                Piece::Unfinished => self.record(Sql::Unknown, String::new(), origin),
            }
        }
    }

    fn run(&mut self, tokens: &[Token], kind: Sql, origin: Origin) {
        self.follow_transaction(tokens);
        if kind == Sql::Read && is_at(tokens, 0, "use attach") {
            self.switch_to(names_after_verb(tokens).concat());
        }
        let names = names_after_verb(tokens);
        let names_database = is_at(tokens, 1, "database")
            || (is_at(tokens, 1, "schema") && self.dialect.calls_databases_schemas());
        let is_own = self.follow_made(tokens, &names, names_database)
            || self.follow_columns(tokens, &names.concat());

        let may_leave = self.dialect.calls_databases_schemas() && names.concat().contains('.');
        let is_in_new_database = self.made.is_database_new
            && !names_database
            && !may_leave
            && !is_at(tokens, 1, "user role owned tablespace");

        let count = self.statements.len();
        self.record(
            if is_own || is_in_new_database {
                kind.min(Sql::Add)
            } else {
                kind
            },
            summary(tokens),
            origin,
        );
        let Some(statement) = self.statements.get_mut(count) else {
            return;
        };
        statement.is_setup &= !is_at(tokens, 1, "database schema");
        if names_database {
            statement.database = names.into_iter().next();
        } else if let Some((database, rest)) = names.iter().find_map(|name| name.split_once('.'))
            && (rest.contains('.') || self.dialect.calls_databases_schemas())
        {
            statement.database = Some(database.to_owned());
        }
    }

    fn record(&mut self, kind: Sql, mut summary: String, origin: Origin) {
        if kind == Sql::Unknown && origin == Origin::Guessed {
            return;
        }
        if summary.is_empty() {
            summary.push('…');
        }
        self.statements.push(Statement {
            kind,
            summary,
            database: self.database.clone(),
            is_setup: origin == Origin::Setup,
        });
    }

    fn switch_to(&mut self, database: String) {
        self.made.forget_tables();
        self.database = Some(database);
    }

    fn follow_transaction(&mut self, tokens: &[Token]) {
        let begins = is_at(tokens, 0, "begin start")
            && (tokens.len() == 1 || is_at(tokens, 1, TRANSACTION_WORDS));
        let changes_schema = is_at(tokens, 0, "drop truncate alter create rename");
        if begins && self.dialect.has_transactions() {
            // In MySQL, a second `BEGIN` commits the first.
            self.transaction_start = Some(self.statements.len());
        } else if is_at(tokens, 0, "rollback abort") && !says(tokens, "to") {
            self.made.forget_tables();
            if let Some(start) = self.transaction_start.take() {
                for statement in &mut self.statements[start..] {
                    statement.kind = Sql::Read;
                }
            }
        } else if is_at(tokens, 0, "end")
            || says(tokens, "commit")
            || (changes_schema && self.dialect.commits_on_schema_change())
        {
            self.transaction_start = None;
        }
    }

    /// Keeps track of what the call has made, and says whether the statement changes only that.
    fn follow_made(&mut self, tokens: &[Token], names: &[String], names_database: bool) -> bool {
        let starts_empty = self.made.starts_empty;
        let made = if names_database {
            &mut self.made.databases
        } else {
            &mut self.made.tables
        };
        if is_at(tokens, 0, "create") {
            let start = &tokens[..tokens.len().min(4)];
            // With `IF NOT EXISTS`, it may have been there before.
            let is_new =
                starts_empty || !says(start, "if replace") || says(start, "temp temporary");
            if is_new && says(start, "table database schema") {
                made.extend(names.iter().cloned());
            }
            return false;
        }
        if !is_at(tokens, 0, "drop truncate delete update alter") {
            return false;
        }
        if starts_empty && is_at(tokens, 0, "drop") && says(tokens, "exists") {
            return true;
        }
        let is_verb = |token: &&Token| is(token, "drop truncate delete update");
        let reaches_further = says(tokens, "join") || tokens.iter().filter(is_verb).count() > 1;
        let is_own = !reaches_further && names.iter().all(|name| made.contains(name));
        if is_at(tokens, 0, "drop") || says(tokens, "rename") {
            for name in names {
                made.remove(name);
            }
        }
        is_own
    }

    /// Keeps track of added columns, and says whether the statement only fills those in.
    fn follow_columns(&mut self, tokens: &[Token], table: &str) -> bool {
        let of_table = |column: String| (table.to_owned(), column);
        if is_at(tokens, 0, "alter") {
            let added = added_columns(tokens).into_iter().map(of_table);
            self.made.columns.extend(added);
            return false;
        }
        if !is_at(tokens, 0, "update") || self.made.columns.is_empty() {
            return false;
        }
        let assigned = assigned_columns(tokens);
        !assigned.is_empty()
            && assigned
                .into_iter()
                .all(|column| self.made.columns.contains(&of_table(column)))
    }
}
