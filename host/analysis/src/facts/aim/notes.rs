//! What the analysis notes on a command about its environment.

/// Something earlier has put the variables of a secret file or store into its environment.
pub const LOADED: &str = "env-loaded";
/// The hook's own environment does not reach it.
pub const ISOLATED: &str = "env-isolated";
/// The call has given the inherited variable that the key names this value, which is empty if it is unset.
pub const REPLACED: &str = "env-replaced";
/// It passes on the variables of the file at this path, where they are not yet set.
pub const ENV_FILE: &str = "env-file";
/// It passes on the variables of the file at this path, whether or not they are set.
pub const OVERRIDING_FILE: &str = "env-overriding-file";
