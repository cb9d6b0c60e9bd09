//! The forms in which a code span names a file or a function.

/// `refund`, or `SelectionResult.refund` with the owner `SelectionResult`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MentionedName {
    /// A class, object, module or package.
    pub owner: Option<String>,
    pub own: String,
}

impl MentionedName {
    /// Reads `refund(amount)`, `SelectionResult.refund`, `SelectionResult#refund`, `SelectionResult::refund` or `(*SelectionResult).Refund`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut text = text.trim();
        for keyword in ["export ", "async ", "function ", "def ", "func "] {
            text = text.strip_prefix(keyword).unwrap_or(text);
        }
        let text = match text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((receiver, method)) => {
                let owner = receiver.rsplit([' ', '*']).next()?;
                format!("{owner}.{}", method.trim_start())
            }
            None => text.to_owned(),
        };
        let path = text.split('(').next()?;
        let mut parts =
            (path.rsplit(['.', '#', ':'])).filter(|part| !["", "prototype"].contains(part));
        let is_word = |part: &str| {
            part.chars()
                .all(|c| c.is_alphanumeric() || "_$".contains(c))
        };
        parts.clone().all(is_word).then_some(())?;
        Some(Self {
            own: parts.next()?.to_owned(),
            owner: parts.next().map(str::to_owned),
        })
    }
}

/// Splits `src/account.js:refund` or `src/account.js#refund`. A line number is no name.
pub fn path_and_name(span: &str) -> (&str, Option<MentionedName>) {
    let (path, rest) = span
        .trim()
        .split_once([':', '#'])
        .unwrap_or((span.trim(), ""));
    let is_line = |name: &MentionedName| {
        (name.own.trim_start_matches('L')).starts_with(|c: char| c.is_ascii_digit())
    };
    (
        path.trim_start_matches("./"),
        MentionedName::parse(rest).filter(|name| !is_line(name)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_read_as_each_language_writes_it() {
        let name = |text| {
            MentionedName::parse(text).map(|name| (name.owner.unwrap_or_default(), name.own))
        };
        for text in [
            "SelectionResult.refund",
            "shop.SelectionResult.refund(amount, 0.5)",
            "SelectionResult#refund",
            "SelectionResult::refund",
            "SelectionResult.prototype.refund",
            "(*SelectionResult).refund",
            "func (a *SelectionResult) refund(sum int)",
        ] {
            assert_eq!(
                name(text),
                Some(("SelectionResult".into(), "refund".into())),
                "{text}"
            );
        }
        for text in ["POST /refund", "npm test", "a-b", "()", ""] {
            assert_eq!(name(text), None, "{text}");
        }
    }
}
