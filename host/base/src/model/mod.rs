//! The plain data that flows from a front end, through the analysis, to a verdict.

#![forbid(unsafe_code)]

mod claude_tools;
mod command;
mod effect;
mod ground;
mod invocation;
mod marks;
pub mod patch;
mod pattern;
mod selection;
mod stakes;
mod verdict;

pub use claude_tools::MissingField;
pub use command::{Analysis, Command, Problem, Word};
pub use effect::{Content, Edit, Effect, Extent, FileTarget, GitScope, Target};
pub use ground::Ground;
pub use invocation::{Call, FileUse, Invocation};
pub use marks::Marks;
pub use pattern::Pattern;
pub use rules_sdk::{Aim, Class, Fact, Loss, Mark, Place, Sql, State};
pub use selection::{Choice, Selection, Test};
pub use stakes::{AtStake, StakeKind, Stakes};
pub use verdict::{Decision, Finding, Source, Verdict};
