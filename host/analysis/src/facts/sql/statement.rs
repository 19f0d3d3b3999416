//! What one statement does, in SQL or in its relatives CQL and Cypher.
//!
//! A statement about rows is parsed, since its condition decides. Any other is known by its first
//! keywords, which every vendor shares although no parser knows all that may follow them.

use guard_base::model::Sql;
use sqlparser::ast::Expr;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::dialect::Dialect;
use super::prose::is_prose;
use super::rows;
use super::split::{Piece, creates_routine, pieces};
use super::words::{
    find_outermost, is, is_at, names_after_verb, says, text_of_strings, within_parentheses,
};

/// What holds data or grants access to it. An index, a view or a function can be made again.
const HOLDERS: &str = "table tables database schema keyspace tablespace owned user role \
    materialized stream catalog";

/// No column depends on these, so `CASCADE` takes no data with them.
const HOLD_NOTHING: &str = "view index trigger policy rule";

/// What `ALTER TABLE ... DROP` can take without losing a value.
const CONSTRAINTS: &str =
    "constraint index key default not foreign primary check identity expression unique";

const READING_VERBS: &str = "show pragma analyze analyse vacuum checkpoint check listen unlisten \
    notify help lock unlock fetch close reset discard savepoint release deallocate summarize attach \
    detach install status exit quit exists consistency tracing paging";

const ALTERING_VERBS: &str = "grant revoke comment rename kill flush reindex cluster optimize \
    repair reassign purge shutdown";

/// These do nothing themselves, but other statements may stand within them.
const CONTROL_WORDS: &str = "start commit rollback abort end elsif else for foreach while loop \
    raise perform return exception when assert get print";

const CHANGING_VERBS: &str =
    "drop truncate delete update insert merge alter create grant revoke execute exec";

/// Functions that act on the server although a `SELECT` calls them.
const ALTERING_FUNCTIONS: &str =
    "setval pg_terminate_backend pg_drop_replication_slot pg_promote drop_chunks";

const READING_PROCEDURES: &str = "sp_help sp_helptext sp_helpindex sp_helpdb sp_columns sp_tables \
    sp_databases sp_spaceused sp_who sp_who2";

/// A longer statement is read by its keywords, since its syntax tree may be too deep for the stack.
const MOST_PARSED_TOKENS: usize = 4_000;

/// How deeply SQL is followed into strings that hold more SQL.
const MOST_NESTED_STRINGS: usize = 4;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    dialect: &'a Dialect<'a>,
    /// The text may be no SQL at all, so a verb in the middle of it means nothing.
    may_be_prose: bool,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(dialect: &'a Dialect<'a>, may_be_prose: bool) -> Self {
        Self {
            dialect,
            may_be_prose,
            depth: 0,
        }
    }

    pub fn kind(self, tokens: &[Token]) -> Sql {
        if self.may_be_prose && is_prose(tokens) {
            return Sql::Unknown;
        }
        let may_hold_more = self.dialect.needs_no_semicolons() && !creates_routine(tokens);
        match self.understood(tokens) {
            Some(kind) if !may_hold_more => kind,
            Some(kind) => kind.max(self.gravest_within(tokens)),
            None if is_at(tokens, 0, "update delete merge") => self
                .unparsed_change(tokens)
                .max(self.gravest_within(tokens)),
            None if is_at(tokens, 0, "select with if begin use declare set") => {
                self.gravest_within(tokens)
            }
            None if self.may_be_prose => Sql::Unknown,
            None if is_at(tokens, 0, CONTROL_WORDS) => self.gravest_within(tokens),
            None => self.gravest_within(tokens).max(Sql::Unknown),
        }
    }

    /// What the results of a query such as `SELECT 'DROP TABLE ' || name` do when they are run.
    pub fn kind_of_results(self, query: &[Token]) -> Sql {
        let columns = find_outermost(query, "from").unwrap_or(query.len());
        self.kind_of_strings(&query[..columns])
    }

    fn understood(self, tokens: &[Token]) -> Option<Sql> {
        let Token::Word(verb) = tokens.first()? else {
            return self.query(tokens);
        };
        Some(match verb.value.to_ascii_lowercase().as_str() {
            "select" | "with" | "values" | "table" | "from" => self.query(tokens)?,
            "update" | "delete" | "merge" => self.parsed(tokens)?,
            "insert" | "replace" | "upsert" => insert(tokens),
            "truncate" => Sql::ChangeAllRows,
            "drop" => drop(tokens),
            "alter" if is_at(tokens, 1, "session") => Sql::Read,
            "alter" => self.alter(tokens),
            "create" => self.create(tokens),
            "explain" | "describe" | "desc" => self.explain(tokens),
            "exec" | "execute" if is_at(tokens, 1, READING_PROCEDURES) => Sql::Read,
            "do" | "execute" | "exec" | "call" => self.kind_of_strings(tokens),
            "match" => cypher(tokens),
            "copy" if says(tokens, "delete update") => self.gravest_within(tokens).max(Sql::Add),
            "copy" | "load" | "import" | "refresh" => Sql::Add,
            "prepare" if is_at(tokens, 2, "from") => self.kind_of_strings(tokens),
            "set" if is_at(tokens, 1, "global persist password") => Sql::Alter,
            "vacuum" if says(tokens, "full") => Sql::Alter,
            _ if is_at(tokens, 0, ALTERING_VERBS) => Sql::Alter,
            _ if is_at(tokens, 0, READING_VERBS) => Sql::Read,
            _ => return None,
        })
    }

    fn query(self, tokens: &[Token]) -> Option<Sql> {
        if says(tokens, CHANGING_VERBS) {
            self.parsed(tokens)
        } else if says(tokens, ALTERING_FUNCTIONS) {
            Some(Sql::Alter)
        } else {
            Some(Sql::Read)
        }
    }

    fn parser(self, tokens: &[Token]) -> Option<Parser<'a>> {
        if tokens.len() > MOST_PARSED_TOKENS {
            return None;
        }
        Some(Parser::new(&*self.dialect.grammar).with_tokens(tokens.to_vec()))
    }

    fn parsed(self, tokens: &[Token]) -> Option<Sql> {
        let mut parser = self.parser(tokens)?;
        let statement = parser.parse_statement().ok()?;
        if parser.peek_token().token != Token::EOF {
            return None;
        }
        rows::of_statement(&statement)
    }

    /// The gravest statement that starts anywhere among tokens that do not parse as one.
    fn gravest_within(self, tokens: &[Token]) -> Sql {
        let mut gravest = Sql::Read;
        for index in 0..tokens.len() {
            if !starts_statement(tokens, index) {
                continue;
            }
            // `ALTER` and `MERGE` have verbs within them.
            let enders = if is_at(tokens, index, "alter merge") {
                "create merge"
            } else {
                CHANGING_VERBS
            };
            let limit = tokens.len().min(index + MOST_PARSED_TOKENS + 1);
            let ends = |next: &usize| {
                let starts_alter =
                    is_at(tokens, *next, "alter") && is_at(tokens, next + 1, "table");
                starts_alter || (is_at(tokens, *next, enders) && starts_statement(tokens, *next))
            };
            let end = (index + 1..limit).find(ends).unwrap_or(limit);
            let inner = within_parentheses(&tokens[index..end]);
            gravest = gravest.max(match self.understood(inner) {
                Some(kind) => kind,
                None => self.unparsed_change(inner),
            });
            // The verbs that follow these are parts of them.
            if is_at(inner, 0, "grant revoke merge") {
                break;
            }
        }
        gravest
    }

    /// An `UPDATE`, a `DELETE` or a `MERGE` in a syntax that the parser does not know.
    fn unparsed_change(self, tokens: &[Token]) -> Sql {
        if is_at(tokens, 0, "update") && !tokens.contains(&Token::Eq) {
            return Sql::Unknown;
        }
        let after = |keyword: &str| self.expression_after(tokens, keyword);
        let is_joined = find_outermost(tokens, "merge join").is_some();
        let condition = after("where");
        if condition.is_none() && find_outermost(tokens, "where").is_some() {
            return Sql::ChangeRows;
        }
        let table = names_after_verb(tokens).concat();
        let limit = after("limit top");
        rows::of_change(&table, condition.as_ref(), limit.as_ref(), is_joined)
    }

    fn expression_after(self, tokens: &[Token], keywords: &str) -> Option<Expr> {
        let start = find_outermost(tokens, keywords)? + 1;
        let mut expression = self.parser(&tokens[start..])?.parse_expr().ok()?;
        while let Expr::Nested(inner) = expression {
            expression = *inner;
        }
        Some(expression)
    }

    fn create(self, tokens: &[Token]) -> Sql {
        let replaces = is_at(tokens, 2, "replace") && is_at(tokens, 3, "table database schema");
        let is_derived = self.dialect.holds_derived_tables() && says(tokens, "as");
        if replaces && !is_derived {
            Sql::Drop
        } else if is_at(tokens, 1, "temp temporary") {
            Sql::Add
        } else {
            Sql::Alter
        }
    }

    fn alter(self, tokens: &[Token]) -> Sql {
        if !is_at(tokens, 1, "table") {
            return Sql::Alter;
        }
        let mut gravest = Sql::Alter;
        for (index, token) in tokens.iter().enumerate() {
            if is(token, "drop") && !is_at(tokens, index + 1, CONSTRAINTS) {
                return Sql::Drop;
            }
            if is(token, "truncate") {
                gravest = Sql::ChangeAllRows;
            }
            // ClickHouse changes rows with `ALTER TABLE`.
            if is(token, "delete update") && starts_statement(tokens, index) {
                gravest = gravest.max(self.unparsed_change(&tokens[index..]));
            }
        }
        gravest
    }

    /// `EXPLAIN ANALYZE` really runs its statement.
    fn explain(self, tokens: &[Token]) -> Sql {
        let analyzes = (0..tokens.len()).any(|index| {
            is_at(tokens, index, "analyze analyse") && !is_at(tokens, index + 1, "false off")
        });
        if analyzes {
            self.gravest_within(tokens)
        } else {
            Sql::Read
        }
    }

    /// The gravest statement in the strings, as in `DO $$ … $$` and `EXECUTE '…'`.
    fn kind_of_strings(self, tokens: &[Token]) -> Sql {
        let inner = Self {
            may_be_prose: false,
            depth: self.depth + 1,
            ..self
        };
        if inner.depth > MOST_NESTED_STRINGS {
            return Sql::Unknown;
        }
        let mut gravest: Option<Sql> = None;
        for piece in pieces(&text_of_strings(tokens), self.dialect) {
            gravest = gravest.max(Some(match piece {
                Piece::Statement(tokens) => inner.kind(&tokens),
                _ => Sql::Unknown,
            }));
        }
        gravest.unwrap_or(Sql::Unknown)
    }
}

/// Whether a verb stands here as such, and not as in `ON DELETE CASCADE`, `FOR UPDATE` or `TRUNCATE(price, 2)`.
fn starts_statement(tokens: &[Token], index: usize) -> bool {
    let is_clause = tokens[..index]
        .last()
        .is_some_and(|before| *before == Token::Period || is(before, "on for do key as"));
    let is_prepared = is_at(tokens, 0, "prepare");
    let has_object = match tokens.get(index + 1) {
        Some(Token::LParen) => is_at(tokens, index, "exec execute"),
        Some(Token::Comma | Token::Eq | Token::RParen) | None => false,
        Some(_) => true,
    };
    is_at(tokens, index, CHANGING_VERBS) && has_object && (!is_clause || is_prepared)
}

fn insert(tokens: &[Token]) -> Sql {
    let replaces_rows = tokens
        .iter()
        .take(3)
        .any(|token| is(token, "replace upsert"))
        || find_outermost(tokens, "update").is_some();
    if is_at(tokens, 1, "overwrite") {
        Sql::ChangeAllRows
    } else if replaces_rows && find_outermost(tokens, "select").is_some() {
        Sql::ChangeRows
    } else {
        Sql::Add
    }
}

fn drop(tokens: &[Token]) -> Sql {
    let cascades = is_at(tokens, tokens.len() - 1, "cascade");
    if is_at(tokens, 1, "temporary") {
        Sql::Add
    } else if is_at(tokens, 1, HOLDERS) || (cascades && !is_at(tokens, 1, HOLD_NOTHING)) {
        Sql::Drop
    } else {
        Sql::Alter
    }
}

fn cypher(tokens: &[Token]) -> Sql {
    let has_filter = says(tokens, "where limit") || tokens.contains(&Token::LBrace);
    if says(tokens, "delete") && !has_filter {
        Sql::ChangeAllRows
    } else if says(tokens, "delete set remove") {
        Sql::ChangeRows
    } else {
        Sql::Read
    }
}
