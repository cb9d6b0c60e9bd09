//! Plain text as a value of `-k`, which pytest reads as an expression.

use itertools::Itertools;

use super::{configured_options, measures_coverage, options_in_variable};
use crate::base::shell::Word;
use crate::runners::RunnerCall;

pub fn call(call: &RunnerCall, text: &str) -> Option<Vec<Word>> {
    let typed = (call.arguments).words_where(|argument| argument.is_option("-k"));
    if typed.iter().any(|word| word.expands) {
        return None;
    }
    let configured = configured_options(call);
    let in_variable = options_in_variable(&call.command.scope);
    // The last one that is given holds.
    let all = [&call.arguments, &in_variable, &configured];
    let value = match all.into_iter().find_map(|options| options.value("-k")) {
        Some(own) if !own.trim().is_empty() => format!("({own}) and {}", expression(text)?),
        _ => expression(text)?,
    };
    let mut options = vec!["-k", &value];
    options.extend(measures_coverage(call).then_some("--cov-fail-under=0"));
    Some(call.with_options("-k", &options))
}

/// An expression has no quotes, so it asks for each piece of `text` that it can hold.
fn expression(text: &str) -> Option<String> {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && !"_+-.[]".contains(c));
    let pieces = pieces.flat_map(|piece| match piece {
        "and" | "or" | "not" => [&piece[..piece.len() - 1], &piece[1..]],
        _ => [piece.trim_start_matches('-'), ""],
    });
    Some(pieces.filter(|piece| !piece.is_empty()).join(" and ")).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_of_the_text_is_an_operator() {
        assert_eq!(expression("adds[1-2]").unwrap(), "adds[1-2]");
        assert_eq!(expression("Cart::adds").unwrap(), "Cart and adds");
        assert_eq!(expression("not (a)").unwrap(), "no and ot and a");
        assert_eq!(expression("()"), None);
    }
}
