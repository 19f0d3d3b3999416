//! What `--json` prints.

use std::io::{self, Write};

/// One line of JSON in ASCII alone, since JSON itself lets some characters through that drive a terminal.
pub fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    let mut line = String::new();
    for character in serde_json::to_string(value)?.chars() {
        if character <= '~' {
            line.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            line.push_str(&format!("\\u{unit:04x}"));
        }
    }
    writeln!(out, "{line}")
}
