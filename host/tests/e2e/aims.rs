//! Where a command is aimed, and what config may say about that.
