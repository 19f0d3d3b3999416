//! Whether a piece of SQL, or of its relatives CQL and Cypher, destroys data wholesale.

mod tokens;

pub use tokens::Dialect;
use tokens::Token;

/// What holds data or grants access to it. An index, a view or a function can be made again.
const HOLDERS: &[&str] = &[
    "table",
    "tables",
    "database",
    "schema",
    "keyspace",
    "tablespace",
    "owned",
    "user",
    "role",
    "materialized",
    "stream",
    "catalog",
];

/// What `ALTER TABLE ... DROP` can take without losing a value.
const CONSTRAINTS: &[&str] = &[
    "constraint",
    "index",
    "key",
    "default",
    "not",
    "foreign",
    "primary",
    "check",
    "identity",
    "expression",
    "unique",
];

/// Sets the bit that makes a letter lower case, in four bytes at once.
const LOWER_CASE_BITS: u32 = 0x2020_2020;

/// Whether the text is worth tokenizing. A dump of inserts can be long enough to use up the pack's fuel.
pub fn may_destroy(text: &str) -> bool {
    text.as_bytes().windows(4).any(|start| {
        let lower_case =
            u32::from_ne_bytes([start[0], start[1], start[2], start[3]]) | LOWER_CASE_BITS;
        matches!(
            &lower_case.to_ne_bytes(),
            b"drop" | b"trun" | b"dele" | b"upda" | b"repl"
        )
    })
}

pub fn destroys_data(text: &str, dialect: Dialect) -> bool {
    let statements = tokens::statements(text, dialect);
    let mut own_tables = Vec::new();
    let mut can_roll_back = false;
    let mut destroys = false;
    for statement in &statements {
        match statement.as_slice() {
            [first, rest @ ..]
                if first.is_any(&["begin", "start"])
                    && rest
                        .iter()
                        .all(|word| word.is_any(&["transaction", "work"])) =>
            {
                can_roll_back = dialect == Dialect::Standard;
            }
            [first] if first.is("rollback") => {
                if can_roll_back {
                    destroys = false;
                }
                can_roll_back = false;
            }
            [first, ..] if first.is_any(&["commit", "end"]) => can_roll_back = false,
            [_, or, replace, table, ..]
                if or.is("or") && replace.is("replace") && table.is("table") =>
            {
                destroys = true
            }
            [first, rest @ ..] if first.is("create") => own_tables.extend(new_table(rest)),
            [first, .., last]
                if first.is_any(&["drop", "truncate", "delete"])
                    && is_only(statement, last, &own_tables) => {}
            _ => destroys |= is_destructive(statement, dialect),
        }
        if destroys && !can_roll_back {
            return true;
        }
    }
    destroys
}

/// Whether it selects statements that would destroy data if they were run: `SELECT 'DROP TABLE ' || name`.
pub fn generates_wipe(text: &str, dialect: Dialect) -> bool {
    tokens::statements(text, dialect).iter().any(|statement| {
        let mut columns = statement.iter().take_while(|word| !word.is("from"));
        columns.next().is_some_and(|first| first.is("select"))
            && columns
                .any(|word| matches!(word, Token::Literal(start) if destroys_data(&[start, " x"].concat(), dialect)))
    })
}

/// The table that a `CREATE` makes, if it is sure not to have been there before.
fn new_table<'a>(words: &[Token<'a>]) -> Option<&'a str> {
    match words {
        [temporary, table, name, ..]
            if temporary.is_any(&["temp", "temporary"]) && table.is("table") =>
        {
            name.name()
        }
        _ => None,
    }
}

/// Whether the statement names one table and no more, and that is among these.
fn is_only(statement: &[Token], last: &Token, tables: &[&str]) -> bool {
    last.name().is_some_and(|name| tables.contains(&name))
        && statement.iter().all(|word| {
            word == last
                || word.is_any(&[
                    "drop", "truncate", "delete", "table", "from", "if", "exists",
                ])
        })
}

fn is_destructive(statement: &[Token], dialect: Dialect) -> bool {
    let Some(first) = statement.first() else {
        return false;
    };
    let says = |keywords: &[&str]| statement.iter().any(|word| word.is_any(keywords));
    if first.is_any(&["do", "execute", "exec"]) {
        let runs =
            |word: &Token| matches!(word, Token::Literal(body) if destroys_data(body, dialect));
        return statement.iter().any(runs);
    }
    if first.is("match") {
        return says(&["delete"])
            && !says(&["where", "limit"])
            && !statement.contains(&Token::Symbol(b'{'));
    }
    if first.is("alter")
        && statement
            .windows(2)
            .any(|pair| pair[0].is("drop") && !pair[1].is_any(CONSTRAINTS))
    {
        return statement.get(1).is_some_and(|kind| kind.is("table"));
    }
    let may_change = first.is_any(&[
        "drop", "truncate", "delete", "update", "alter", "with", "if", "begin", "use", "for",
        "declare",
    ]) || (first.is("explain") && says(&["analyze"]));
    may_change
        && (0..statement.len()).any(|index| starts_wipe(&statement[..index], &statement[index..]))
}

fn starts_wipe(before: &[Token], words: &[Token]) -> bool {
    let [verb, next, rest @ ..] = words else {
        return false;
    };
    if verb.is("drop") {
        return next.is_any(HOLDERS) || rest.last().is_some_and(|last| last.is("cascade"));
    }
    if verb.is("truncate") {
        return next.name().is_some();
    }
    // As in `ON DELETE CASCADE`, `FOR UPDATE` and `DO UPDATE SET`.
    let is_clause = before
        .last()
        .is_some_and(|word| word.is_any(&["on", "for", "do", "key"]));
    !is_clause && verb.is_any(&["delete", "update"]) && reaches_every_row(&words[1..])
}

fn reaches_every_row(words: &[Token]) -> bool {
    let mut depth = 0;
    for (index, word) in words.iter().enumerate() {
        match word {
            Token::Symbol(b'(') => depth += 1,
            Token::Symbol(b')') if depth == 0 => break,
            Token::Symbol(b')') => depth -= 1,
            _ if depth == 0 && word.is("where") => return is_always_true(&words[index + 1..]),
            _ if depth == 0 && word.is_any(&["join", "limit"]) => return false,
            _ => {}
        }
    }
    true
}

fn is_always_true(words: &[Token]) -> bool {
    let condition = words
        .iter()
        .take_while(|word| !word.is_any(&["returning", "order"]));
    let condition: Vec<_> = condition
        .filter(|word| !matches!(word, Token::Symbol(b'(' | b')')))
        .copied()
        .collect();
    condition
        .split(|word| word.is("or"))
        .any(|branch| branch.split(|word| word.is("and")).all(filters_nothing))
}

fn filters_nothing(test: &[Token]) -> bool {
    use Token::{Literal, Symbol};
    match test {
        [only] => only.is("true") || *only == Literal("1"),
        [left, Symbol(b'='), right] if left == right => true,
        [_, like, Literal("%")] => like.is_any(&["like", "ilike"]),
        [key, Symbol(b'>'), Literal("0")]
        | [key, Symbol(b'>'), Symbol(b'=' | b'-'), Literal("0" | "1")] => {
            key.is_any(&["id", "rowid"]) || matches!(key, Literal(_))
        }
        [key, is, not, null] => {
            key.is_any(&["id", "rowid"]) && is.is("is") && not.is("not") && null.is("null")
        }
        _ => false,
    }
}
