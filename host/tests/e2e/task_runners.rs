//! Compares what guard finds in a justfile with what `just --dry-run` prints.
