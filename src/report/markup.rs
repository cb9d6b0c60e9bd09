//! How the templates write a value into HTML or XML. `askama.toml` makes this the escaper of both.

use std::fmt::{self, Write};

use super::clean;

/// Escapes for the content of an element or of a quoted attribute. Unlike askama's own escaper, it also masks secrets
/// and drops control characters. It sees a `Display` piece by piece, so a template should hand it text as one string.
#[derive(Clone, Copy)]
pub struct Escaper;

impl askama::filters::Escaper for Escaper {
    fn write_escaped_str<W: Write>(&self, mut f: W, text: &str) -> fmt::Result {
        for (index, line) in text.lines().enumerate() {
            if index > 0 {
                // A bare line break would read as a space in an XML attribute.
                f.write_str("&#10;")?;
            }
            for character in clean::printable(line).chars() {
                match character {
                    '&' => f.write_str("&amp;"),
                    '<' => f.write_str("&lt;"),
                    '>' => f.write_str("&gt;"),
                    '"' => f.write_str("&quot;"),
                    // XML forbids these, even as references.
                    '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
                    _ => f.write_char(character),
                }?;
            }
        }
        Ok(())
    }
}
