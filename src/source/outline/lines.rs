//! An outline for those who think in lines, as runners, coverage and diffs do.

use std::ops::RangeInclusive;
use std::path::Path;

use regex::regex;

use super::{Grammar, Outline, Span};

impl Outline {
    /// The first and the last line of `span`, counted from 1.
    pub fn lines(&self, span: &Span) -> RangeInclusive<usize> {
        self.line(span.start)..=self.line(span.end.saturating_sub(1).max(span.start))
    }
}

/// The `text` of `file` with its lines in place. In a language with no grammar, only whole lines of comment are known.
pub fn without_comments(file: &Path, text: &str) -> String {
    let Some(grammar) = Grammar::of(file) else {
        let comment = regex!(r"(?m)^[ \t]*(?:#(?:[ !#].*)?|//.*|/\*.*|\* .*)$");
        return comment.replace_all(text, "").into_owned();
    };
    let (mut code, mut copied) = (String::new(), 0);
    for comment in Outline::shared(grammar, text).comments() {
        // Such a comment is an instruction to Go's compiler.
        if comment.start >= copied && !text[comment.clone()].starts_with("//go:") {
            code.push_str(&text[copied..comment.start]);
            code.extend(text[comment.clone()].matches('\n'));
            copied = comment.end;
        }
    }
    code + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::outline::NodeKind;

    #[test]
    fn a_function_spans_exactly_itself_in_each_language() {
        for (file, before, function, after) in [
            (
                "a.jsx",
                "const a = <p>image/*</p>;\n",
                "export async function f() {\n  return `}${'}'}`;\n}",
                " // */\n",
            ),
            (
                "a.ts",
                "class A {\n  ",
                "@log\n  private f<T>(a: { b: T }) {\n    return /}/;\n  }",
                "\n}\n",
            ),
            (
                "a.py",
                "class A:\n",
                "    @a\n    def f(self):\n        return '''\ndef g():\n'''",
                "\n        # later\n\nb = 1\n",
            ),
            (
                "a.go",
                "package a\n// f does.\n",
                "func (a *A) f() string {\n\treturn `\n}\nfunc g() {`\n}",
                "\n",
            ),
            (
                "a.rs",
                "/* /* */ { */\n",
                "#[inline]\npub fn f<'a>() {\n    (r#\"\"}\"#, '}');\n}",
                "\n",
            ),
            (
                "A.java",
                "class A {\n  ",
                "@Override\n  public String f() {\n    return \"\"\"\n}\"\"\";\n  }",
                "\n}\n",
            ),
            ("a.rb", "# a\n", "def f\n  <<~TEXT\nend\n  TEXT\nend", "\n"),
            (
                "a.php",
                "<?php\n",
                "#[Pure]\nfunction f() {\n  return <<<TEXT\n}\nTEXT;\n}",
                "\n",
            ),
        ] {
            let grammar = Grammar::of(Path::new(file)).unwrap();
            let outline = Outline::parse(grammar, &[before, function, after].concat());
            let mut found = outline.definitions.iter();
            let found = found
                .rfind(|it| outline.node(it.node).is(NodeKind::Function))
                .unwrap();
            assert_eq!(
                (&*found.name, outline.text(&found.span)),
                ("f", function.trim_start())
            );
            assert_eq!(outline.lines(&found.span).count(), function.lines().count());
        }
    }

    #[test]
    fn only_comments_are_taken_out() {
        let code = |file, text| without_comments(Path::new(file), text);
        assert_eq!(
            code("a.js", "/* a\nb */ c(`\n// d`); // e"),
            "\n c(`\n// d`); "
        );
        assert_eq!(code("a.sh", "# a\nb # c"), "\nb # c");
    }
}
