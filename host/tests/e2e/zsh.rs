//! Compares guard's expansion of zsh words with the real zsh's.
