//! Reading other people's text, and keeping it from driving a terminal or flooding a message.

/// A file's text, in UTF-8 or in the UTF-16 that Windows tools save.
pub fn decode(bytes: &[u8]) -> String {
    // Code in UTF-16 always has NUL bytes, so a mark alone must not hide plain text.
    if !bytes.contains(&0) {
        return decode_as_shell(bytes);
    }
    let units: Vec<u16> = match bytes.as_chunks::<2>().0 {
        [[0xff, 0xfe], rest @ ..] => rest.iter().copied().map(u16::from_le_bytes).collect(),
        [[0xfe, 0xff], rest @ ..] => rest.iter().copied().map(u16::from_be_bytes).collect(),
        _ => return decode_as_shell(bytes),
    };
    String::from_utf16_lossy(&units).replace('\0', "")
}

/// A shell knows no UTF-16. It skips NUL bytes, and runs what is left.
pub fn decode_as_shell(bytes: &[u8]) -> String {
    let byte_order_marks: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
    let bytes = byte_order_marks
        .iter()
        .find_map(|mark| bytes.strip_prefix(*mark))
        .unwrap_or(bytes);
    String::from_utf8_lossy(bytes).replace('\0', "")
}

/// One line of at most `limit` characters, in which control and direction characters are spelled out.
pub fn printable(text: &str, limit: usize) -> String {
    if text.len() <= limit && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut line = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == limit {
            line.push('…');
            break;
        }
        let is_invisible = matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
        if character.is_control() || is_invisible {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// A file's new text, with the CRLF of its old one, which `toml_edit` does not keep.
pub fn with_line_ends_of(old: &str, new: String) -> String {
    if old.contains("\r\n") {
        new.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        new
    }
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn escapes_and_newlines_stay_text() {
        assert_eq!(
            printable("a\x1b[2J\nb\u{202e}é", 99),
            r"a\u{1b}[2J\nb\u{202e}é"
        );
        assert_eq!(printable("abcdef", 3), "abc…");
    }
}
