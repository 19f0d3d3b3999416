//! An amount of disk space, as people write it.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

/// A number of bytes. It is read from "5 GB", "500MiB" or a bare number, and shown rounded, as "1.5 GiB".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Written")]
pub struct Size(pub u64);

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a size such as \"5 GB\", or a number of bytes"
)]
enum Written {
    Bytes(u64),
    Text(String),
}

/// Each decimal unit is a thousand times the last, and each binary one 1024 times.
const UNITS: [(&str, &str); 5] = [
    ("B", "B"),
    ("kB", "KiB"),
    ("MB", "MiB"),
    ("GB", "GiB"),
    ("TB", "TiB"),
];

impl TryFrom<Written> for Size {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::Bytes(bytes) => Ok(Self(bytes)),
            Written::Text(text) => parse(&text)
                .ok_or_else(|| format!("`{text}` is not a size, such as `5 GB` or `500 MiB`")),
        }
    }
}

fn parse(text: &str) -> Option<Size> {
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    let factor = bytes_in(&text[number.len()..])?;
    let bytes = number.trim().parse::<f64>().ok()? * factor as f64;
    if !(0.0..u64::MAX as f64).contains(&bytes) {
        return None;
    }
    Some(Size(bytes.round() as u64))
}

/// A unit may be in any case, and may lack its `B`.
fn bytes_in(unit: &str) -> Option<u64> {
    let is = |name: &str| {
        unit.eq_ignore_ascii_case(name) || unit.eq_ignore_ascii_case(name.trim_end_matches('B'))
    };
    for (power, (decimal, binary)) in (0..).zip(UNITS) {
        if is(decimal) {
            return Some(1000_u64.pow(power));
        }
        if is(binary) {
            return Some(1024_u64.pow(power));
        }
    }
    None
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.max(1).ilog(1024) as usize).min(UNITS.len() - 1);
        let number = format!("{:.1}", self.0 as f64 / 1024_f64.powi(power as i32));
        let (_, unit) = UNITS[power];
        write!(formatter, "{} {unit}", number.trim_end_matches(".0"))
    }
}

impl JsonSchema for Size {
    fn schema_name() -> Cow<'static, str> {
        "Size".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "integer"], "minimum": 0})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, bytes) in [
            ("5 GB", 5_000_000_000),
            ("500MiB", 500 << 20),
            (" 1.5 gib ", 3 << 29),
            ("2G", 2_000_000_000),
            ("64Ki", 64 << 10),
            ("12", 12),
            ("0 B", 0),
        ] {
            assert_eq!(parse(text), Some(Size(bytes)), "{text}");
        }
        for text in ["", "GB", "-1 GB", "1,5 GB", "5 GX", "nan B", "1e30 TB"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn sizes_are_shown_rounded() {
        let shown = [0, 1023, 1024, 3 << 29, 100 << 20].map(|bytes| Size(bytes).to_string());
        assert_eq!(shown, ["0 B", "1023 B", "1 KiB", "1.5 GiB", "100 MiB"]);
    }
}
