//! Go: the `testing` package and testify.

use std::collections::HashSet;

use super::MarkKind::{Focus, Recovery, Retry, Skip};
use super::{Function, Outline, Reach, is_asserting};
use crate::base::words::lists;
use crate::workflows::guard::strength::Strength;
use crate::workflows::guard::tokens::{Kind, Tokens};

const FAILURES: &str = "Error Errorf Fatal Fatalf Fail FailNow";

pub fn read(tokens: &Tokens, source: &str, outline: &mut Outline) {
    build_tags(tokens, source, outline);
    for at in 0..tokens.len() {
        if tokens.code(at) == "func"
            && (at == 0 || tokens.line(at - 1) < tokens.line(at))
            && tokens.parents(at).next().is_none()
        {
            function(tokens, at, outline);
        }
        if tokens.spell(at, "] struct {") && tokens.code(tokens.past(at + 2)) == "{" {
            outline
                .cases
                .extend(tokens.items(tokens.inside(tokens.past(at + 2))));
        }
        if !tokens.starts_chain(at) {
            continue;
        }
        let (words, end) = tokens.chain(at);
        let is_tester = |name: &str| lists("t b f tb tt T c s suite", name);
        match words[..] {
            _ if tokens.before(end) != ")" => {}
            [.., on, "Skip" | "Skipf" | "SkipNow"] if is_tester(on) => {
                outline.mark_call(tokens, at, Skip, &words.join("."))
            }
            ["time", "Sleep"] | ["retry", _] => {
                outline.mark_call(tokens, at, Retry, &words.join("."))
            }
            [name @ ("FIt" | "FDescribe" | "FContext")] => {
                outline.mark(Focus, name, tokens.line(at), Reach::Around(at), false)
            }
            ["recover"]
                if !tokens.parents(at).next().is_some_and(|open| {
                    tokens.holds(tokens.inside(open), FAILURES)
                        || tokens.holds(tokens.inside(open), "panic assert require")
                }) =>
            {
                outline.mark_call(tokens, at, Recovery, "recover");
            }
            [on, "Run"] if is_tester(on) && tokens.is(at + 4, Kind::Text) => {
                outline.cases.push(at + 4..at + 5)
            }
            [.., on, last] if is_tester(on) && lists(FAILURES, last) => {
                failure(tokens, at, end, outline)
            }
            [_, "New"] => {}
            [first, ..]
                if lists("require is qt", first)
                    || words
                        .iter()
                        .any(|word| is_asserting(word) || *word == "Require")
                    || matches!(
                        words[..],
                        [
                            "s" | "suite",
                            "Equal"
                                | "True"
                                | "False"
                                | "NoError"
                                | "Nil"
                                | "NotNil"
                                | "Len"
                                | "Contains"
                        ]
                    ) =>
            {
                outline.assert(at..end, Strength::of_call(tokens, at..end));
            }
            _ => {}
        }
    }
}

fn function(tokens: &Tokens, start: usize, outline: &mut Outline) {
    let at = if tokens.code(start + 1) == "(" {
        tokens.past(start + 1)
    } else {
        start + 1
    };
    let mut braces = tokens
        .top(at..tokens.len())
        .filter(|&open| tokens.code(open) == "{");
    let Some(open) = braces.find(|&open| !lists("interface struct", tokens.before(open))) else {
        return;
    };
    let name = tokens.code(at).to_owned();
    let rest = name.strip_prefix("Test").or(name.strip_prefix("Fuzz"));
    let is_test = rest.is_some_and(|rest| rest != "Main" && !rest.starts_with(char::is_lowercase));
    if name == "TestMain" && hides_tests(tokens, open) {
        // It governs the whole package, and its own file may hold no test.
        outline.mark(Skip, "TestMain", tokens.line(at), Reach::Around(at), false);
    }
    outline.functions.push(Function {
        name,
        is_test,
        at,
        span: start..tokens.past(open),
        body: tokens.inside(open),
    });
}

/// Whether the `TestMain` whose body starts at `open` runs no test, or exits 0 whatever they did.
fn hides_tests(tokens: &Tokens, open: usize) -> bool {
    !tokens.holds(tokens.inside(open), "m Run") || always_exits_0(tokens, open)
}

fn always_exits_0(tokens: &Tokens, open: usize) -> bool {
    // The variables whose last use set them to 0, under no condition.
    let mut zeroed = HashSet::new();
    for at in tokens.inside(open) {
        let is_top = tokens.parents(at).next() == Some(open);
        if is_top && tokens.spell(at, "os . Exit (") && tokens.code(at + 5) == ")" {
            let status = tokens.code(at + 4);
            if status == "0" || zeroed.contains(status) {
                return true;
            }
        }
        if is_top && (tokens.spell(at + 1, "= 0") || tokens.spell(at + 1, ":= 0")) {
            zeroed.insert(tokens.code(at));
        } else {
            zeroed.remove(tokens.code(at));
        }
    }
    false
}

/// The assertion is the condition that leads to the failure, and not its message.
fn failure(tokens: &Tokens, at: usize, end: usize, outline: &mut Outline) {
    let block = tokens
        .parents(at)
        .next()
        .and_then(|open| Some((tokens.keyword(open)?, open)));
    match block.filter(|(keyword, _)| tokens.code(*keyword) == "if") {
        Some((keyword, _))
            if outline
                .assertions
                .last()
                .is_some_and(|last| last.span.start == keyword) => {}
        Some((keyword, open)) => {
            let start = tokens
                .top(keyword..open)
                .filter(|&at| tokens.code(at) == ";")
                .last()
                .unwrap_or(keyword);
            outline.assert(keyword..open, Strength::of_failure(tokens, start + 1..open));
        }
        None => outline.assert(at..end, Strength::Partial),
    }
}

/// Each term of a build constraint is one more reason for the file's tests not to run.
fn build_tags(tokens: &Tokens, source: &str, outline: &mut Outline) {
    let header = source.lines().zip(1..tokens.line(0));
    let mut tags = header.filter_map(|(text, line)| {
        Some((
            text.strip_prefix("//go:build ")
                .or(text.strip_prefix("// +build "))?,
            line,
        ))
    });
    if let Some((tag, line)) = tags.next() {
        for term in tag.split("&&") {
            outline.mark(
                Skip,
                &format!("//go:build {}", tag.trim()),
                line,
                Reach::Tests(0..tokens.len()),
                term.trim() != "ignore",
            );
        }
    }
}
