//! Telling a database that matters from a throwaway, by its name.

use super::names;

/// Whether a file of this name is a database, and is not named as a throwaway.
pub fn is_database(name: &str) -> bool {
    names::DATABASE_FILES.matches(name) && !is_throwaway(name)
}

/// Whether a word of the name, such as `test`, says that the file will not be missed.
pub fn is_throwaway(name: &str) -> bool {
    name.split(['.', '-', '_'])
        .any(|word| names::THROWAWAY_WORDS.matches(word))
}
