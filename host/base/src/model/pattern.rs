//! Shell patterns, as `case`, `find -name` and each step of a glob read them.

/// A pattern in which `*` also matches `/` and a leading dot.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    mode: gix::glob::wildmatch::Mode,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            mode: gix::glob::wildmatch::Mode::empty(),
        }
    }

    pub fn ignoring_case(text: &str) -> Self {
        Self {
            mode: gix::glob::wildmatch::Mode::IGNORE_CASE,
            ..Self::new(text)
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, text: &str) -> bool {
        self.text == text || gix::glob::wildmatch(self.text.as_str().into(), text.into(), self.mode)
    }
}
