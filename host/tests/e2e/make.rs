//! Compares what guard finds in a Makefile with what `make -n` prints.
