//! Standard input and output of the command that is being walked.

use std::mem;
use std::rc::Rc;

#[derive(Default)]
pub struct Streams {
    input: Rc<str>,
    output: String,
}

impl Streams {
    pub fn input(&self) -> Rc<str> {
        Rc::clone(&self.input)
    }

    pub fn print(&mut self, text: &str) {
        self.output.push_str(text);
    }

    /// Returns the input that was there before.
    pub fn replace_input(&mut self, input: Rc<str>) -> Rc<str> {
        mem::replace(&mut self.input, input)
    }

    /// Returns what has been printed so far.
    pub fn replace_output(&mut self, output: String) -> String {
        mem::replace(&mut self.output, output)
    }
}
