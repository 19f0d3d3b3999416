//! What `--json` prints.

use std::io::{self, Write};

/// One line of JSON in ASCII alone, since JSON itself lets some characters through that drive a terminal.
pub fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    let text = serde_json::to_string(value)?;
    let mut rest = text.as_str();
    while let Some((start, character)) = rest.char_indices().find(|(_, character)| *character > '~')
    {
        let (plain, tail) = rest.split_at(start);
        out.write_all(plain.as_bytes())?;
        character
            .encode_utf16(&mut [0; 2])
            .iter()
            .try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
        rest = tail.split_at(character.len_utf8()).1;
    }
    writeln!(out, "{rest}")
}
