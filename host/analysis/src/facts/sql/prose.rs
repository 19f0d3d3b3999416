//! Tells SQL from a sentence that starts with one of its verbs, such as "delete my account".

use sqlparser::tokenizer::Token;

use super::words::{is, is_at, says};

/// What `CREATE`, `ALTER` and `DROP` are followed by.
const OBJECTS: &str = "table database schema keyspace tablespace owned user role materialized \
    stream catalog index unique view function procedure trigger type sequence extension policy \
    constraint or temp temporary unlogged";

const TRUNCATE_WORDS: &str = "table only if exists cascade restrict restart continue identity on";

pub fn is_prose(tokens: &[Token]) -> bool {
    if is_at(tokens, 0, "create alter drop") {
        !is_at(tokens, 1, OBJECTS) || tokens.len() < 3
    } else if is_at(tokens, 0, "delete") {
        !says(tokens, "from where")
    } else if is_at(tokens, 0, "update") {
        !says(tokens, "set")
    } else if is_at(tokens, 0, "truncate") {
        !is_at(tokens, 1, "table")
            && (!matches!(tokens.get(1), Some(Token::Word(_))) || has_adjacent_names(&tokens[1..]))
    } else if is_at(tokens, 0, "grant revoke") {
        !says(tokens, "on")
    } else if is_at(tokens, 0, "merge") {
        !says(tokens, "using")
    } else {
        is_at(
            tokens,
            0,
            "comment kill flush cluster optimize repair purge shutdown rename",
        ) && !says(tokens, "table")
    }
}

fn has_adjacent_names(tokens: &[Token]) -> bool {
    let is_name = |token: &Token| matches!(token, Token::Word(_)) && !is(token, TRUNCATE_WORDS);
    tokens.windows(2).any(|pair| pair.iter().all(is_name))
}
