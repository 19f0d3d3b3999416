//! The coding agents that guard knows.
