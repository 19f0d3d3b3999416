//! Bounds on the work that one call can cause. `docs/limits.md` says what happens at each.

/// Shell text in one call, or in one script.
pub const TEXT_BYTES: usize = 4 << 20;
/// Words and operators in one text. Each takes some hundred bytes once it is parsed.
pub const TOKENS: usize = 300_000;
/// All the text that expansion may produce in one call.
pub const EXPANDED_BYTES: usize = 128 << 20;
/// Commands walked in one call, loops and scripts included.
pub const STEPS: usize = 50_000;
/// Words that one word may expand to.
pub const WORDS: usize = 10_000;
/// Blocks within blocks in one text.
pub const NESTING: usize = 48;
/// Subshells and `case`s within each other, on which the parser's time doubles with each level.
pub const AMBIGUOUS_NESTING: usize = 10;
/// Substitutions or braces within each other in one word.
pub const WORD_NESTING: usize = 12;
/// Blocks, wrappers, functions and scripts within each other.
pub const DEPTH: usize = 96;

/// Past these, the rest is abridged, and a command that is given it is an ask.
pub const VALUES: usize = 256;
pub const ALTERNATIVES: usize = 64;
pub const TRIMMED_BYTES: usize = 4096;
/// How deeply a function or script is followed into itself with new arguments, and how often in one call.
pub const RECURSION: usize = 16;
pub const RECURSIVE_CALLS: usize = 256;

/// Folders looked at in search of a JavaScript workspace's packages. Past that, the call is an ask.
pub const WORKSPACE_FOLDERS: usize = 20_000;
/// How much is followed of a script on disk that has too many words to parse. The rest makes the call an ask.
pub const LONG_SCRIPT_BYTES: usize = 256 << 10;
/// In a word or heredoc of more parts than this, a substitution that changes nothing is walked only once.
pub const EXACT_PARTS: usize = 1_000;

/// Past this many commands or bytes, a script on disk is followed with one value for each word.
pub const THOROUGH_STEPS: usize = 3_000;
pub const THOROUGH_BYTES: usize = 16 << 20;

/// Past these, guard reasons about the whole set instead of each member.
pub const GLOB_MATCHES: usize = 256;
pub const GLOB_ENTRIES_READ: usize = 20_000;
pub const NUMBER_RANGE: u64 = 32;
pub const DIRECTORIES: usize = 8;

/// Problems of one kind that are reported for one call.
pub const PROBLEMS_OF_A_KIND: usize = 8;

/// What work other than text costs, in the bytes of [`EXPANDED_BYTES`].
pub mod cost {
    /// Going one level deeper.
    pub const NESTING: usize = 64;
    /// Looking at one entry of a table, or at one byte in a slow search.
    pub const LOOKUP: usize = 16;
    /// Parsing one byte.
    pub const PARSED_BYTE: usize = 4;
    /// Keeping a word, besides its text.
    pub const WORD: usize = 32;
    /// Expanding a word, besides its text.
    pub const EXPANSION: usize = 256;
    /// Splitting off a field.
    pub const FIELD: usize = 128;
    pub const FACT: usize = 64;
    pub const EFFECT: usize = 256;
    pub const FOLDER_ENTRY: usize = 64;
}
