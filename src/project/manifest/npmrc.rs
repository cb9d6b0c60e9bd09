//! `.npmrc`, by the grammar of npm's `ini` package. Parsers of common INI refuse its bare keys, and split at a `:`.

/// The value that counts for `key`: the last one outside any section. A bare key means `true`.
pub fn value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let is_header = |line: &str| line.starts_with('[') && line.trim_end().ends_with(']');
    let lines = text.split(['\r', '\n']).take_while(|line| !is_header(line));
    let entries = lines.map(|line| line.split_once('=').unwrap_or((line, "true")));
    let (_, value) = entries.filter(|(name, _)| plain(name) == key).last()?;
    Some(plain(value))
}

/// A key or value without its quotes, or else without its comment.
fn plain(text: &str) -> &str {
    let text = text.trim();
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let uncommented = text.split(['#', ';']).next().unwrap_or(text).trim();
    inside('"').or(inside('\'')).unwrap_or(uncommented)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_reads_as_npm_reads_it() {
        for (text, value) in [
            ("//host/:_auth=x\na", Some("true")),
            ("a=true\r\n a = false ; later", Some("false")),
            ("\"a\"='b#c'", Some("b#c")),
            ("; a=true\n#a", None),
            ("[other]\na=true", None),
        ] {
            assert_eq!(super::value(text, "a"), value, "{text}");
        }
    }
}
