//! Making unknown text, and saying where it flows.

use std::path::PathBuf;

use guard_base::model::{Extent, Mark};

use super::Run;
use crate::analysis::unknown::{self, Empty, Listing, Shape, Source, Unknown};

impl Run<'_, '_> {
    /// The text with each unknown part spelled out, such as `$DIR`.
    pub fn show(&self, text: &str) -> String {
        self.walker.unknowns.show(text)
    }

    /// What a word most likely is, and what it is if all that may be empty in it is empty.
    pub fn likely_and_emptied(&self, word: &str) -> [String; 2] {
        [
            self.walker.likely(word, &self.scope),
            self.walker.emptied(word, &self.scope),
        ]
    }

    /// A new unknown value, computed from some text.
    pub fn unknown(&mut self, spelling: &str, made_from: &str) -> String {
        self.walker.derived(spelling, Empty::Never, made_from)
    }

    /// Unknown output of this command, computed from some text.
    pub fn output_from(&mut self, text: &str) -> String {
        self.output_shaped(Shape::Opaque, text)
    }

    /// The names of the files within an extent, to print or to pass as a word.
    pub fn listing(&mut self, root: PathBuf, extent: Extent) -> String {
        self.output_shaped(
            Shape::Listing(Listing {
                root,
                extent,
                bare: false,
            }),
            "",
        )
    }

    pub(in crate::analysis) fn output_shaped(&mut self, shape: Shape, text: &str) -> String {
        let spelling = self.show(&format!(
            "$({}{})",
            self.program,
            if self.args.is_empty() { "" } else { " …" }
        ));
        let empty = if matches!(shape, Shape::Listing(_)) {
            Empty::Never
        } else {
            Empty::Possibly
        };
        let source = Some(Source {
            command: self.index,
            effect: None,
        });
        let made_from = unknown::parts(text).collect();
        self.walker.unknown(Unknown {
            shape,
            source,
            made_from,
            ..Unknown::new(spelling, empty)
        })
    }

    /// What the latest effect yields, such as the body of a response. That effect is marked with where it flows.
    pub fn result_of_effect(&mut self) -> String {
        self.effect_result(Shape::Opaque, "")
    }

    pub(super) fn effect_result(&mut self, shape: Shape, text: &str) -> String {
        let source = Some(Source {
            command: self.index,
            effect: self.command().effects.len().checked_sub(1),
        });
        let spelling = self.show(&format!("$({} …)", self.program));
        let made_from = unknown::parts(text).collect();
        self.walker.unknown(Unknown {
            shape,
            source,
            made_from,
            ..Unknown::new(spelling, Empty::Possibly)
        })
    }

    /// Says that the text is uploaded, run as code, saved or shown, so that its sources are marked.
    pub fn flow(&mut self, text: &str, mark: Mark) {
        if mark == Mark::RunAsCode && !self.scope.is_from_disk() {
            self.walker.require_whole(text);
        }
        self.walker.flow(text, mark);
    }
}
