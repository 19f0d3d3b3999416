//! Recording what the program does.

use std::path::PathBuf;
use std::rc::Rc;

use guard_base::model::{Class, Content, Effect, Extent, Mark, Marks, Problem, Target};

use super::Run;
use crate::analysis::disk::Entry;
use crate::analysis::limits::cost;
use crate::analysis::target::Reach;
use crate::analysis::unknown::{self, Shape, is_known};

impl Run<'_, '_> {
    pub fn effect(&mut self, class: Class, target: Target) -> &mut Effect {
        self.record(Effect::new(class, target))
    }

    /// An effect on something that is not a file or a URL.
    pub fn named(&mut self, class: Class, name: &str) -> &mut Effect {
        self.effect(class, Target::Named(self.show(name)))
    }

    /// An effect on the file that a word names, with the marks that follow from its spelling and its path.
    pub fn file(&mut self, class: Class, word: &str, reach: Reach) -> &mut Effect {
        let effect = self.walker.file_effect(class, word, reach, &self.scope);
        let is_repeat = match effect.file() {
            Some(file) if effect.marks.has(Mark::EveryEntry) => {
                !self.swept.insert((class, file.path.clone()))
            }
            _ => false,
        };
        if word.is_empty() || is_repeat {
            return &mut self.dropped;
        }
        if matches!(class, Class::Delete | Class::Move)
            && let Some(file) = effect.file()
            && matches!(file.extent, Extent::Entry | Extent::Tree)
        {
            self.change_disk(file.path.clone(), Entry::Removed);
        }
        self.record(effect)
    }

    fn record(&mut self, effect: Effect) -> &mut Effect {
        self.walker.spend(0, cost::EFFECT);
        self.command().effects.push_mut(effect)
    }

    /// Reads a file, or standard input for `-`, and returns what it holds.
    pub fn read(&mut self, word: &str) -> String {
        match word {
            "-" | "/dev/stdin" | "/dev/fd/0" => return self.input().to_string(),
            "" | "/dev/null" => return String::new(),
            _ => {}
        }
        let is_secret = self
            .file(Class::Read, word, Reach::File)
            .marks
            .has(Mark::Secret);
        match (self.written(word), self.path(word)) {
            (Some(text), _) if !is_secret || is_known(&text) => text.to_string(),
            (None, Some(path)) if !is_secret => self.effect_result(Shape::FileText(path), ""),
            (None, _) if is_secret => self.secret_content(word),
            _ => self.result_of_effect(),
        }
    }

    /// Reads a file or a whole folder, and returns what it holds.
    pub fn read_tree(&mut self, word: &str) -> String {
        let read = self.file(Class::Read, word, Reach::Tree);
        let is_secret = read.marks.has(Mark::Secret);
        match self.written(word) {
            None if is_secret => self.secret_content(word),
            written => self.effect_result(Shape::Opaque, &written.unwrap_or_default()),
        }
    }

    /// Replaces a file's content.
    pub fn write(&mut self, word: &str, text: &str) -> &mut Effect {
        self.store(word, text, true)
    }

    pub fn append(&mut self, word: &str, text: &str) -> &mut Effect {
        self.store(word, text, false)
    }

    /// Replaces a file's content or appends to it.
    pub fn store(&mut self, word: &str, text: &str, replaces: bool) -> &mut Effect {
        match word {
            "" | "/dev/null" => return &mut self.dropped,
            "/dev/stdout" | "/dev/fd/1" => self.print(text),
            "/dev/stderr" | "/dev/fd/2" | "/dev/tty" => self.flow(text, Mark::Shown),
            _ => {
                let mut effect =
                    self.walker
                        .file_effect(Class::Write, word, Reach::File, &self.scope);
                if !effect.marks.has(Mark::Secret) {
                    self.flow(text, Mark::Saved);
                }
                self.remember(word, text, replaces);
                if is_known(text) {
                    let content = if replaces {
                        Content::Whole
                    } else {
                        Content::Appended
                    };
                    effect.content = Some(content(text.into()));
                } else {
                    effect.note(crate::facts::written::WRITTEN_IN_PART, text);
                }
                let is_new = self.scope.absent.is_some()
                    && self.scope.absent == self.walker.local_path(word, &self.scope).ok();
                return self
                    .record(effect)
                    .mark(Marks::when(replaces && !is_new, Mark::Replaces));
            }
        }
        &mut self.dropped
    }

    /// Keeps what a file now holds, for the commands that follow.
    pub(in crate::analysis) fn remember(&mut self, word: &str, text: &str, replaces: bool) {
        if self.walker.unknowns.assumption().is_some() {
            return;
        }
        let Some(path) = self.path(word) else {
            return;
        };
        if replaces || self.walker.disk.written(&path).is_none() {
            let kept = !replaces && self.walker.disk.exists(&path);
            let old = if kept {
                self.output_shaped(Shape::FileText(path.clone()), "") + "\n"
            } else {
                String::new()
            };
            self.walker
                .disk
                .set(path.clone(), Entry::File(Rc::new(old)));
        }
        self.walker.disk.append(&path, text);
    }

    /// Says that a folder now exists, so that a later `cd` into it succeeds.
    pub fn creates_folder(&mut self, word: &str) {
        let Some(path) = self.path(word) else { return };
        for folder in path.ancestors() {
            self.change_disk(folder.to_owned(), Entry::Folder);
        }
    }

    pub(in crate::analysis) fn change_disk(&mut self, path: PathBuf, entry: Entry) {
        if self.walker.unknowns.assumption().is_none() {
            self.walker.disk.set(path, entry);
        }
    }

    /// Writes to standard output. Print nothing to say that the program is silent.
    pub fn print(&mut self, text: &str) {
        self.printed = true;
        for part in unknown::parts(text) {
            if let Some(unknown) = self.walker.unknowns.get(part)
                && matches!(unknown.shape, Shape::SecretVariable)
            {
                let name = unknown.spelling.clone();
                self.named(Class::Read, &name).mark(Mark::Secret);
                let value = self.result_of_effect();
                return self.print(&text.replace(part, &value));
            }
        }
        self.walker.spend(0, text.len());
        self.walker.streams.print(text);
    }

    /// Notes a fact about the command for packs to read.
    pub fn note(&mut self, name: impl Into<&'static str>, key: &str, value: &str) {
        let fact = (name.into(), key.to_owned(), self.show(value));
        self.command().facts.push(fact);
    }

    /// Says that something that would run cannot be checked, which makes the call an ask.
    pub fn cannot_check(&mut self, what: &str) {
        self.walker.report(Problem::Unreadable(self.show(what)));
    }
}
