//! Names that mark a file as a secret, or as something that a tool makes again.
