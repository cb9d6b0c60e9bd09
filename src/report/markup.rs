//! Foreign text inside XML and HTML.

use std::fmt::{self, Display, Write};

use super::clean;

/// Any value as the content of an element or of a quoted attribute.
pub struct Text<T>(pub T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, line) in self.0.to_string().lines().enumerate() {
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
