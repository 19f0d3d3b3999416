//! The kinds of SQL, and what differs between them.

use sqlparser::dialect::{self, GenericDialect};
use sqlparser::tokenizer::{Token, Tokenizer};

/// A kind of SQL, by `sqlparser`'s name for it.
pub struct Dialect<'a> {
    name: &'a str,
    pub grammar: Box<dyn dialect::Dialect>,
}

impl<'a> Dialect<'a> {
    pub fn named(name: &'a str) -> Self {
        let grammar = dialect::dialect_from_str(name).unwrap_or_else(|| Box::new(GenericDialect));
        Self { name, grammar }
    }

    /// Nothing if the text ends within a string or a comment.
    pub fn tokenize(&self, text: &str) -> Option<Vec<Token>> {
        Tokenizer::new(&*self.grammar, text).tokenize().ok()
    }

    pub fn has_transactions(&self) -> bool {
        !matches!(self.name, "clickhouse" | "hive" | "spark" | "databricks")
    }

    /// Whether a `DROP` or a `TRUNCATE` commits the transaction that it stands in.
    pub fn commits_on_schema_change(&self) -> bool {
        matches!(self.name, "mysql" | "oracle" | "snowflake")
    }

    /// Whether `shop.orders` names a database, and not a schema within one.
    pub fn calls_databases_schemas(&self) -> bool {
        matches!(self.name, "mysql" | "clickhouse")
    }

    /// Whether its tables are usually worked out from files, so that replacing one loses nothing.
    pub fn holds_derived_tables(&self) -> bool {
        self.name == "duckdb"
    }

    /// Whether a line of this one word sends what came before it.
    pub fn ends_batch(&self, word: &str) -> bool {
        matches!(
            (self.name, word),
            ("mssql" | "generic", "go") | ("oracle" | "generic", "/")
        )
    }

    /// Whether statements may follow each other with no `;` between them.
    pub fn needs_no_semicolons(&self) -> bool {
        self.name == "mssql"
    }
}
