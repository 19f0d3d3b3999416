//! What the SQL that a command sends would do. The analysis only notes its text, which is read when a pack asks.

mod dialect;
mod prose;
mod rows;
mod session;
mod sources;
mod split;
mod statement;
mod words;

use std::rc::Rc;

use dialect::Dialect;
use guard_base::model::{Aim, Analysis, Class, Command, Sql};
use rules_sdk::Syntax;
pub(super) use session::Statement;
use session::{Made, Session};
use strum::{EnumString, IntoStaticStr};

use super::Facts;

/// What the analysis notes on a command that sends SQL.
pub mod notes {
    /// A text. The key is its [`Origin`](super::Origin).
    pub const TEXT: &str = "sql-text";
    /// `sqlparser`'s name for the client's dialect.
    pub const DIALECT: &str = "sql-dialect";
    /// The name of the database that the client's arguments choose.
    pub const DATABASE: &str = "sql-database";
    /// Present if the database is a file that is not there yet.
    pub const IS_MISSING: &str = "sql-is-missing";
    /// Present if the database is on this machine.
    pub const IS_LOCAL: &str = "sql-is-local";
}

/// The start of the name that stands in a text for a value that cannot be known.
pub const UNKNOWN_VALUE: &str = "unknown_value_";

/// How many statements a pack is given in one answer.
const MOST_CHOSEN: usize = 1_000;

/// How many of the commands before one are searched for what they made, and how many of those are read.
const EARLIER_COMMANDS: usize = 64;
const EARLIER_CLIENTS: usize = 8;

const CREATEDB: Syntax = Syntax::gnu(
    "-h|--host= -p|--port= -U|--username= -O|--owner= -T|--template= -E|--encoding= -l|--locale=",
);

/// Where a text comes from.
#[derive(Clone, Copy, PartialEq, EnumString, IntoStaticStr)]
pub enum Origin {
    /// The client takes it as SQL.
    Given,
    /// It may be anything else, so only what is understood counts.
    Guessed,
    /// A project's schema or migration file.
    Setup,
    /// A query whose results the client takes as SQL.
    Generator,
}

/// The statements that a key asks for. Its words are kinds of statement, and at most one of these:
///
/// - `ad-hoc` leaves out what sets up a database on this machine, or names a disposable one there;
/// - `elsewhere` keeps those that themselves name a database that is not disposable;
/// - `production` keeps those that themselves name a production database.
pub(super) fn chosen(
    facts: &Facts,
    analysis: &Analysis,
    command: &Command,
    key: &str,
) -> Vec<Statement> {
    let words: Vec<&str> = key.split(' ').collect();
    let kinds: Vec<Sql> = words.iter().copied().filter_map(Sql::from_name).collect();
    let is_local = command.noted(notes::IS_LOCAL, "").next().is_some();

    let mut chosen = Vec::new();
    for statement in remembered(facts, analysis, command).iter() {
        if !kinds.is_empty() && !kinds.contains(&statement.kind) {
            continue;
        }
        let database = statement.database.as_deref();
        let named = database.map(|name| facts.aim_of_database(name));
        let is_wanted = if words.contains(&"ad-hoc") && is_local {
            !statement.is_setup && named != Some(Aim::Disposable)
        } else if words.contains(&"elsewhere") {
            named.is_some_and(|aim| aim != Aim::Disposable)
        } else if words.contains(&"production") {
            named == Some(Aim::Production)
        } else {
            true
        };
        if is_wanted {
            chosen.push(statement.clone());
        }
        if chosen.len() == MOST_CHOSEN {
            break;
        }
    }
    chosen
}

fn remembered(facts: &Facts, analysis: &Analysis, command: &Command) -> Rc<[Statement]> {
    let Some(position) = analysis.commands.element_offset(command) else {
        return statements(analysis, command).into();
    };
    let mut known = facts.statements.borrow_mut();
    let entry = known.entry(position);
    Rc::clone(entry.or_insert_with(|| statements(analysis, command).into()))
}

fn statements(analysis: &Analysis, command: &Command) -> Vec<Statement> {
    let (statements, _) = read(command, Made::default());
    if statements.iter().all(|it| it.kind < Sql::ChangeAllRows) {
        return statements;
    }
    let made = made_before(analysis, command);
    if made.tables.is_empty() && made.columns.is_empty() && made.databases.is_empty() {
        return statements;
    }
    read(command, made).0
}

fn read(command: &Command, mut made: Made) -> (Vec<Statement>, Made) {
    made.starts_empty = command.noted(notes::IS_MISSING, "").next().is_some();
    let dialect = Dialect::named(sources::dialect_name(command));
    let mut session = Session::new(&dialect, made);
    for (origin, text) in sources::texts(command) {
        session.read(&text, origin);
    }
    (session.statements, session.made)
}

/// Whether the command may make a database or a table, which later commands are then free to change.
fn may_create(command: &Command) -> bool {
    command.program == "createdb" || command.noted(notes::DIALECT, "").next().is_some()
}

/// Whether what it would make may be there already, so that only its success shows that it is new.
pub fn creation_may_fail(command: &Command) -> bool {
    may_create(command) && command.noted(notes::IS_MISSING, "").next().is_none()
}

/// What earlier commands of the call have made on the same server.
fn made_before(analysis: &Analysis, command: &Command) -> Made {
    let earlier = analysis.surely_before(command).take(EARLIER_COMMANDS);
    let clients: Vec<&Command> = earlier
        .filter(|it| may_create(it))
        .take(EARLIER_CLIENTS)
        .collect();

    let mut made = Made::default();
    for client in clients.into_iter().rev() {
        if servers(client) != servers(command) {
            continue;
        }
        if client.program == "createdb" {
            let name = CREATEDB.parse(&client.args).operand(0);
            made.databases.extend(name.map(str::to_lowercase));
        } else if connection(client) == connection(command) {
            made = read(client, made).1;
        } else {
            let (_, elsewhere) = read(client, Made::default());
            made.databases.extend(elsewhere.databases);
        }
    }
    let mut chosen = command.noted(notes::DATABASE, "");
    made.is_database_new = chosen.any(|name| made.databases.contains(&name.to_lowercase()));
    made
}

fn servers(command: &Command) -> Vec<String> {
    let effects = command.effects.iter();
    let connections = effects.filter(|effect| effect.class == Class::Network);
    connections.map(|it| it.target.to_string()).collect()
}

/// The arguments that are not SQL, which choose the database.
fn connection(command: &Command) -> Vec<&str> {
    let words = command.args.iter().map(|word| word.text.as_str());
    words.filter(|word| !word.contains(' ')).collect()
}
