//! Makes foreign text (output, file names, table cells) safe to show.

use serde::Serialize;
use serde_json::Value;

use crate::base::secrets;

/// Markers that GitHub Actions, Azure Pipelines and TeamCity obey anywhere in a line, after `##`.
const INLINE_COMMANDS: [&str; 3] = ["[", "vso[", "teamcity["];

/// `bytes` as one line: no escapes, no control characters, and nothing that a CI system would obey.
pub fn line(bytes: &[u8]) -> String {
    without_commands(printable(&String::from_utf8_lossy(bytes)))
}

/// `text` as one line with no escapes, no control characters and no secrets, for a file that no CI system reads as a log.
pub fn printable(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in anstream::adapter::strip_str(text).flat_map(str::chars) {
        match character {
            '\t' => plain.push_str("    "),
            '\n' | '\r' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => plain.push(' '),
            // These reorder the text around them, or hide at the start of it.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => {}
            _ if character.is_control() => {}
            _ => plain.push(character),
        }
    }
    secrets::masked(plain.trim_end()).into_owned()
}

/// [`line`] for text.
pub fn text(text: &str) -> String {
    line(text.as_bytes())
}

/// [`text`] that cannot be taken for a gate result either.
pub fn harmless(line: &str) -> String {
    without_gate_label(&text(line))
}

fn without_commands(mut line: String) -> String {
    let body = line.trim_start_matches(|c: char| c.is_whitespace() || c == '|');
    if body.starts_with("::") {
        line.insert(line.len() - body.len() + 1, ' ');
    }
    if !line.contains("##") {
        return line;
    }
    INLINE_COMMANDS.iter().fold(line, |line, marker| {
        line.replace(&format!("##{marker}"), &format!("## {marker}"))
    })
}

/// Keeps a search for the gate's label from finding it in text that is no verdict.
pub fn without_gate_label(line: &str) -> String {
    line.replace("Gate result:", "Gate result :")
        .replace("gate result:", "gate result :")
}

/// `document` as JSON text, with secrets masked, and with nothing that a CI system would obey in its log.
pub fn json(document: &impl Serialize) -> String {
    // Our documents hold nothing that JSON cannot express.
    let mut text = serde_json::to_string_pretty(document).unwrap_or_default();
    // A tree of a large result is costly, and few results hold a secret.
    if secrets::may_be_in_json(&text) {
        text = format!("{:#}", masked_tree(document));
    }
    without_json_commands(&text)
}

/// [`json`] on one line.
pub fn json_line(document: &impl Serialize) -> String {
    without_json_commands(&masked_tree(document).to_string())
}

fn without_json_commands(text: &str) -> String {
    text.replace("##", r"#\u0023") + "\n"
}

fn masked_tree(document: &impl Serialize) -> Value {
    let mut tree = serde_json::to_value(document).unwrap_or_default();
    mask_strings(&mut tree);
    tree
}

fn mask_strings(value: &mut Value) {
    /// Fields that hold one of our own words, or a name that programs look up.
    const FIXED: [&str; 14] = [
        "outcome",
        "result",
        "status",
        "kind",
        "mode",
        "severity",
        "verdict",
        "relation",
        "type",
        "regression_risk",
        "repo",
        "file",
        "cwd",
        "root",
    ];
    match value {
        Value::String(text) => *text = secrets::masked(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(mask_strings),
        Value::Object(fields) => (fields.iter_mut())
            .filter(|(name, value)| !(value.is_string() && FIXED.contains(&name.as_str())))
            .for_each(|(_, value)| mask_strings(value)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ordinary_text_is_kept() {
        for kept in ["  at std::error::Error — é 日本", "## Heading", "a[0]::b"] {
            assert_eq!(text(kept), kept);
        }
    }

    #[test]
    fn escapes_go_and_commands_are_broken_up() {
        assert_eq!(
            line(b"\x1b[31mred\x1b[0m\x1b]0;title\x07\xff\r"),
            "red\u{fffd}"
        );
        assert_eq!(text("  :\x1b[m:error::x"), "  : :error::x");
        assert_eq!(text("a #\0#[error] ##vso[x]"), "a ## [error] ## vso[x]");
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn nothing_harmful_is_left(input in "[:#\\[ |m\x1b\r\n\t\0\u{9b}\u{2028}]{0,16}") {
            let line = text(&input);
            prop_assert!(!line.contains(|c: char| c.is_control() || c == '\u{2028}'), "control");
            prop_assert!(!line.contains("##["));
            prop_assert!(!line.trim_start_matches([' ', '|']).starts_with("::"));
        }
    }
}
