//! The words of a text that may be a path, an import or a program. No language is parsed, so there are too many.

use std::collections::BTreeSet;

use regex::regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    /// Code, in which names stand in quotes.
    Source,
    /// A script, settings or data, in which any word may be a name.
    Other,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub text: String,
    /// It starts a string, as an import does.
    pub may_be_import: bool,
    /// It starts from the file's folder, and not from where the tests run.
    pub is_from_file: bool,
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn of(text: &str, kind: TextKind) -> BTreeSet<Mention> {
    let text = joined(text);
    let starts_programs =
        regex!("Command|cargo_bin|child_process|execa|spawn|ProcessBuilder").is_match(&text);
    let is_part = |c: char| c.is_alphanumeric() || "_@.~+-/".contains(c);
    let mut found = BTreeSet::new();
    for line in text.lines() {
        let first_quote = line.find(QUOTES);
        if kind == TextKind::Source && first_quote.is_none() && !line.contains('/') {
            continue;
        }
        let comment = comment_in(line).filter(|_| kind == TextKind::Source);
        let mut end = 0;
        for piece in line.split_inclusive(|c| !is_part(c)) {
            let (start, word) = (end, piece.trim_end_matches(|c| !is_part(c)));
            end += piece.len();
            let before = &line[..start];
            let is_quoted = before.ends_with(QUOTES);
            let counts = match comment {
                // It may hold a doctest, or a directive with a quoted path.
                Some(at) if at <= start => before.ends_with(['"', '\'']),
                _ if is_quoted || kind == TextKind::Other || word.contains('/') => true,
                _ => starts_programs && first_quote.is_some_and(|at| at < start),
            };
            // A variable stands for some folder.
            let word = match word.find('/') {
                Some(at) if before.ends_with('$') => &word[at..],
                _ => word,
            };
            let near = &before[before.floor_char_boundary(start.saturating_sub(80))..];
            if !counts || word.trim_matches('/').is_empty() || is_punctuation(word, near) {
                continue;
            }
            let from_file = regex!(
                r#"(\bfrom|\bimport|\brequire\()[ (]*["']$|__dirname, *["']$|include\w*!\("$"#
            );
            found.insert(Mention {
                text: word.to_owned(),
                may_be_import: is_quoted || kind == TextKind::Other || before.ends_with(':'),
                is_from_file: word.starts_with('.') && from_file.is_match(near),
            });
        }
    }
    found
}

/// Where a comment starts in `line`, unless it instructs a tool.
fn comment_in(line: &str) -> Option<usize> {
    let start = regex!(r#"^\s*(//|/\*|\* )|^[^"'`]*\s//"#).find(line)?;
    let is_directive = line.contains("//go:") || line.contains("#cgo");
    (!is_directive).then(|| start.end() - 2)
}

/// Whether `word` is mere dots and slashes, and the text `before` it shows that no folder is opened by it.
fn is_punctuation(word: &str, before: &str) -> bool {
    let is_compared = regex!(
        r#"(?i)((prefix|suffix|contains|starts_?with|ends_?with|includes)\([^()]*|[=!]= *)["']$"#
    );
    match word.trim_matches(['.', '/']).is_empty() {
        true if is_compared.is_match(before) => true,
        true => {
            word.matches('.').count() == 1
                && word != "./"
                && !regex!("(?i)walk|dir|glob").is_match(before)
        }
        false => false,
    }
}

/// `text` with `"..", "a"` and `"..").join("a"` written as one path.
fn joined(text: &str) -> String {
    let steps = regex!(
        r#"["'](?:/?\.\./?)+(?:["']\s*(?:,|\)\s*\.(?:join|resolve)\()\s*["'](?:/?\.\./?)+)*(?:["']\s*(?:,|\)\s*\.(?:join|resolve)\()\s*["']\w[\w.-]*)?["']"#
    );
    let joint = regex!(r#"["'][^"']*["']"#);
    let join = |found: &regex::Captures| {
        let (open, rest) = found[0].split_at(1);
        let (inner, close) = rest.split_at(rest.len() - 1);
        format!("{open}{}{close}", joint.replace_all(inner, "/"))
    };
    steps.replace_all(text, join).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(source: &str) -> Vec<String> {
        let found = of(source, TextKind::Source).into_iter();
        found.map(|mention| mention.text).collect()
    }

    #[test]
    fn a_path_is_found_as_far_as_it_is_written_out() {
        assert_eq!(
            words(r#"ReadFile("../price/price.go")"#),
            ["../price/price.go"]
        );
        assert_eq!(words(r#"Join("..", "..", "data", name)"#), ["../../data"]);
        assert_eq!(words(r#"dir.join("..").join("base")"#), ["../base"]);
        assert_eq!(words("read(`../${name}/a`)"), ["../", "/a"]);
        assert_eq!(words(r#"file("$rootDir/core")"#), ["/core"]);
    }

    #[test]
    fn code_is_no_path() {
        assert!(words("let price = &all[..]; // price").is_empty());
        assert!(words(r#"strings.Split(name, ".")"#).is_empty());
        assert!(words(r#"strings.HasPrefix(name, "../")"#).is_empty());
        assert!(words("pay() // as in ../price/price.go").is_empty());
    }
}
