//! Writes a pack's manifest as JSON at compile time, so that guard can read it without running the pack.

use crate::{Level, Rule};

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
    let mut json = Json {
        bytes: [0; N],
        length: 0,
    };
    json.raw("{\"format\":1");
    json.text("name", name);
    json.text("version", version);
    json.text("description", about);
    json.raw(",\"rules\":[");
    let mut index = 0;
    while index < rules.len() {
        json.raw(if index == 0 { "" } else { "," });
        json.rule(&rules[index]);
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
        self.raw(if rule.only_unattended {
            ",\"only_unattended\":true"
        } else {
            ""
        });
        self.text("only_if_set", rule.only_if_set);
        self.text("meter", rule.meter);
        self.list("fires", rule.fires);
        self.list("passes", rule.passes);
        self.text("example_settings", rule.example_settings);
        self.raw("}");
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
            self.raw(if index == 0 { "" } else { "," });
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
