use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use super::Mark;

/// A set of marks.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Marks(u64);

impl Marks {
    pub fn has(self, mark: Mark) -> bool {
        self.0 & Self::from(mark).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Mark> {
        Mark::ALL
            .iter()
            .copied()
            .filter(move |&mark| self.has(mark))
    }

    /// The mark if the condition holds, else nothing.
    pub fn when(condition: bool, mark: Mark) -> Self {
        if condition {
            mark.into()
        } else {
            Self::default()
        }
    }
}

impl From<Mark> for Marks {
    fn from(mark: Mark) -> Self {
        Self(1 << mark as u32)
    }
}

impl<Other: Into<Self>> BitOr<Other> for Marks {
    type Output = Self;

    fn bitor(self, other: Other) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<Other: Into<Self>> BitOrAssign<Other> for Marks {
    fn bitor_assign(&mut self, other: Other) {
        *self = *self | other;
    }
}

impl fmt::Debug for Marks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_set()
            .entries(self.iter().map(Mark::name))
            .finish()
    }
}
