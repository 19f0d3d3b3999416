//! Writes a pack's manifest as JSON at compile time, so that guard can read it without running the pack.

use crate::program::Runs;
use crate::{Level, Program, ProgramEffect, Rule};

/// All that a pack declares.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    pub rules: &'a [Rule],
    pub programs: &'a [Program],
    pub secret_names: &'a [&'a str],
}

/// JSON text in `N` bytes. With `N` zero it only measures.
pub struct Json<const N: usize> {
    pub bytes: [u8; N],
    pub length: usize,
}

pub const fn write<const N: usize>(
    name: &str,
    version: &str,
    about: &str,
    rules: &[Rule],
) -> Json<N> {
    let contents = Contents {
        rules,
        programs: &[],
        secret_names: &[],
    };
    write_contents(name, version, about, contents)
}

pub const fn write_contents<const N: usize>(
    name: &str,
    version: &str,
    about: &str,
    contents: Contents,
) -> Json<N> {
    let has_entries = !contents.programs.is_empty() || !contents.secret_names.is_empty();
    assert!(
        has_entries || !contents.rules.is_empty(),
        "a pack needs a rule, a program or a secret name"
    );

    let mut json = Json {
        bytes: [0; N],
        length: 0,
    };
    // A guard that knows only format 1 would ignore the entries, so it must refuse such a pack.
    json.raw("{\"format\":");
    json.number(if has_entries { 2 } else { 1 });
    json.text("name", name);
    json.text("version", version);
    json.text("description", about);
    if has_entries {
        json.programs("programs", contents.programs);
        json.list("secret_names", contents.secret_names);
    }
    json.raw(",\"rules\":[");
    let mut index = 0;
    while index < contents.rules.len() {
        json.comma_before(index);
        json.rule(&contents.rules[index]);
        index += 1;
    }
    json.raw("]}");
    json
}

impl<const N: usize> Json<N> {
    const fn rule(&mut self, rule: &Rule) {
        assert!(!rule.doc.is_empty(), "a rule needs .doc()");
        assert!(!rule.message.is_empty(), "a rule needs .message()");
        assert!(!rule.safer.is_empty(), "a rule needs .safer()");
        assert!(
            rule.programs.len() + rule.effects.len() > 0,
            "a rule needs .programs() or .effects()"
        );
        assert!(!rule.fires.is_empty(), "a rule needs examples in .fires()");
        assert!(
            !rule.passes.is_empty(),
            "a rule needs examples in .passes()"
        );

        self.raw(match rule.level {
            Level::Warn => "{\"verdict\":\"warn\"",
            Level::Ask => "{\"verdict\":\"ask\"",
            Level::Deny => "{\"verdict\":\"deny\"",
        });
        self.text("id", rule.id);
        self.text("doc", rule.doc);
        self.text("message", rule.message);
        self.text("safer", rule.safer);
        self.list("programs", rule.programs);
        self.list("effects", rule.effects);
        self.flag("only_unattended", rule.only_unattended);
        self.text("only_if_set", rule.only_if_set);
        self.text("meter", rule.meter);
        if !rule.grant_lifts_rule.is_empty() {
            self.raw(",\"grant_also_lifts\":{\"rule\":");
            self.quoted(rule.grant_lifts_rule);
            self.list("subjects", rule.grant_lifts_subjects);
            self.raw("}");
        }
        self.list("fires", rule.fires);
        self.list("passes", rule.passes);
        self.text("example_settings", rule.example_settings);
        self.raw("}");
    }

    const fn programs(&mut self, key: &str, programs: &[Program]) {
        self.key(key);
        self.raw("{");
        let mut index = 0;
        while index < programs.len() {
            let name = programs[index].name;
            let mut earlier = 0;
            while earlier < index {
                let other = programs[earlier].name;
                assert!(
                    !name.eq_ignore_ascii_case(other),
                    "two programs have one name"
                );
                earlier += 1;
            }
            self.comma_before(index);
            self.quoted(name);
            self.raw(":");
            self.program(&programs[index]);
            index += 1;
        }
        self.raw("}");
    }

    const fn program(&mut self, program: &Program) {
        self.raw("{\"syntax\":");
        self.quoted(program.syntax);
        self.list("aliases", program.aliases);
        self.list("options", program.options);
        self.flag("options_first", program.options_first);
        self.list("inert_with", program.inert_with);
        self.raw(",\"effects\":[");
        let mut index = 0;
        while index < program.effects.len() {
            self.comma_before(index);
            self.effect(&program.effects[index]);
            index += 1;
        }
        self.raw("]");
        match program.runs {
            Some(runs) => self.runs(runs, program.remote_operand),
            None => assert!(
                program.remote_operand.is_none(),
                ".remote_operand() needs a command that the program runs"
            ),
        }
        self.programs("subcommand", program.subcommands);
        self.raw("}");
    }

    const fn effect(&mut self, effect: &ProgramEffect) {
        self.raw("{\"class\":");
        self.quoted(effect.class);
        self.text("on", effect.on);
        self.flag("recursive", effect.recursive);
        self.text("recursive_with", effect.recursive_with);
        self.text("forced_with", effect.forced_with);
        self.raw("}");
    }

    const fn runs(&mut self, runs: Runs, remote_operand: Option<usize>) {
        self.key("runs");
        match runs {
            Runs::AfterOperands(count) => {
                self.raw("{\"after_operands\":");
                self.number(count);
            }
            Runs::After(word) => {
                self.raw("{\"after\":");
                self.quoted(word);
            }
            Runs::TextOf(option) => {
                self.raw("{\"text_of\":");
                self.quoted(option);
            }
        }
        if let Some(position) = remote_operand {
            self.key("remote_operand");
            self.number(position);
        }
        self.raw("}");
    }

    /// A flag that is not set is left out.
    const fn flag(&mut self, key: &str, is_set: bool) {
        if is_set {
            self.key(key);
            self.raw("true");
        }
    }

    const fn number(&mut self, number: usize) {
        if number >= 10 {
            self.number(number / 10);
        }
        self.push(b"0123456789"[number % 10]);
    }

    const fn comma_before(&mut self, index: usize) {
        if index > 0 {
            self.raw(",");
        }
    }

    /// An empty text is left out.
    const fn text(&mut self, key: &str, text: &str) {
        if !text.is_empty() {
            self.key(key);
            self.quoted(text);
        }
    }

    const fn list(&mut self, key: &str, items: &[&str]) {
        self.key(key);
        self.raw("[");
        let mut index = 0;
        while index < items.len() {
            self.comma_before(index);
            self.quoted(items[index]);
            index += 1;
        }
        self.raw("]");
    }

    const fn key(&mut self, key: &str) {
        self.raw(",");
        self.quoted(key);
        self.raw(":");
    }

    const fn quoted(&mut self, text: &str) {
        const HEX: &[u8] = b"0123456789abcdef";
        self.push(b'"');
        let mut rest = text.as_bytes();
        while let [byte, tail @ ..] = rest {
            if *byte < b' ' || *byte == b'"' || *byte == b'\\' {
                self.raw("\\u00");
                self.push(HEX[*byte as usize / 16]);
                self.push(HEX[*byte as usize % 16]);
            } else {
                self.push(*byte);
            }
            rest = tail;
        }
        self.push(b'"');
    }

    const fn raw(&mut self, text: &str) {
        let mut rest = text.as_bytes();
        while let [byte, tail @ ..] = rest {
            self.push(*byte);
            rest = tail;
        }
    }

    const fn push(&mut self, byte: u8) {
        if self.length < N {
            self.bytes[self.length] = byte;
        }
        self.length += 1;
    }
}
