//! JavaScript and TypeScript: Jest, Vitest, Mocha, Jasmine, AVA, tap, Playwright and `node:test`.

use super::MarkKind::{Focus, Retry, Skip};
use super::{Function, Outline, Reach, is_asserting};
use crate::base::words::lists;
use crate::workflows::guard::strength::Strength;
use crate::workflows::guard::tokens::{Kind, Span, Tokens};

const TESTS: &str = "it test specify xit xtest xspecify fit";
const GROUPS: &str = "describe context suite xdescribe xcontext fdescribe";
const HOOKS: &str = "before after beforeEach afterEach beforeAll afterAll";
const SKIPS: &str =
    "skip skipIf runIf todo fixme failing fails fail xit xtest xspecify xdescribe xcontext";
const MODIFIERS: &str = "only each for concurrent sequential serial parallel describe";
const NOT_ASSERTIONS: &str = "test skip todo end log comment teardown timeout context mock diagnostic before after beforeEach afterEach extend any anything objectContaining arrayContaining stringContaining stringMatching addSnapshotSerializer";

pub fn read(tokens: &Tokens, outline: &mut Outline) {
    for at in 0..tokens.len() {
        if lists("function const", tokens.before(at)) {
            helper(tokens, at, outline);
        }
        if !tokens.starts_chain(at) {
            continue;
        }
        let (mut words, mut end) = tokens.chain(at);
        if words.last() == Some(&"each") && tokens.is(end, Kind::Text) {
            end = tokens.past(end + 1);
        }
        if let ["t" | "tap" | "Deno" | "QUnit", "test", ..] = words[..] {
            words.remove(0);
        }
        let call = tokens
            .leading(end)
            .next()
            .filter(|&open| tokens.code(open) == "(");
        let label = words.join(".");
        match (&words[..], call) {
            ([first, rest @ ..], Some(call))
                if lists(TESTS, first) || lists(GROUPS, first) || lists(HOOKS, first) =>
            {
                if rest.iter().all(|word| {
                    [SKIPS, MODIFIERS, HOOKS]
                        .iter()
                        .any(|known| lists(known, word))
                }) {
                    declaration(tokens, at..end, call, &words, outline);
                } else if rest.ends_with(&["configure"]) {
                    let group = tokens
                        .parents(at)
                        .next()
                        .map_or(0..tokens.len(), |open| tokens.inside(open));
                    options(tokens, call + 1, group, outline);
                }
            }
            (
                [
                    "this" | "t" | "ctx" | "context" | "testInfo",
                    "skip" | "todo",
                ]
                | ["pending" | "skip"],
                Some(_),
            ) => {
                outline.mark_call(tokens, at, Skip, &label);
            }
            (["this", "retries"] | ["jest", "retryTimes"], Some(_)) => {
                let group = tokens
                    .parents(at)
                    .next()
                    .and_then(|open| tokens.parents(open).next());
                let start = group.and_then(|open| tokens.leading(open).next());
                let reach = start
                    .zip(group)
                    .map_or(0..tokens.len(), |(start, open)| start..tokens.past(open));
                outline.mark(Retry, &label, tokens.line(at), Reach::Tests(reach), true);
            }
            (
                ["sleep" | "delay" | "retry" | "pRetry"] | [.., "waitForTimeout" | "sleep"],
                Some(_),
            ) => {
                outline.mark_call(tokens, at, Retry, &label);
            }
            (["setTimeout" | "wait"] | ["cy", "wait"], Some(call))
                if is_pause(tokens, at, call) =>
            {
                outline.mark_call(tokens, at, Retry, &label);
            }
            ([first, rest @ ..], _) => {
                let is_own = is_asserting(first) || (lists("t tap", first) && rest.len() == 1);
                let is_chained = rest.iter().any(|word| lists("should expect assert", word));
                let is_other = rest.first().is_some_and(|word| lists(NOT_ASSERTIONS, word));
                if (is_own && !is_other && tokens.holds(at..end, "(")) || is_chained {
                    outline.assert(at..end, Strength::of_call(tokens, at..end));
                }
            }
            _ => {}
        }
    }
}

/// A timer that is awaited, as opposed to one that does something later.
fn is_pause(tokens: &Tokens, at: usize, call: usize) -> bool {
    let in_promise = tokens
        .parents(at)
        .take(2)
        .any(|open| tokens.before(open) == "Promise" || tokens.before(open) == ">");
    tokens.is(call + 1, Kind::Number) || in_promise
}

fn helper(tokens: &Tokens, at: usize, outline: &mut Outline) {
    let arrow =
        (tokens.top(at..tokens.len()).take(6)).find(|&at| lists("=> function ;", tokens.code(at)));
    let open = match arrow {
        _ if tokens.before(at) == "function" && tokens.is(at, Kind::Word) => tokens.find(at, "{ ;"),
        Some(arrow) if tokens.code(arrow) == "=>" => Some(arrow + 1),
        _ => None,
    };
    // A function inside a test is a part of that test.
    let is_nested = (outline.functions.last()).is_some_and(|outer| outer.span.contains(&at));
    if let Some(open) = open.filter(|&open| tokens.code(open) == "{" && !is_nested) {
        let (name, span) = (tokens.code(at).to_owned(), at..tokens.past(open));
        outline.functions.push(Function {
            name,
            is_test: false,
            at,
            span,
            body: tokens.inside(open),
        });
    }
}

/// A test, a group or a hook, whose arguments open at `call`.
fn declaration(tokens: &Tokens, span: Span, call: usize, words: &[&str], outline: &mut Outline) {
    let (at, label) = (span.start, words.join("."));
    let has = |names| words.iter().any(|word| lists(names, word));
    let arguments = tokens.items(tokens.inside(call));
    let title = arguments.first().cloned().unwrap_or_default();
    let body = arguments
        .get(1)
        .map_or(0..0, |second| second.start..span.end);
    let is_titled = tokens.is(title.start, Kind::Text);
    let has_code = arguments
        .iter()
        .skip(1)
        .any(|item| !tokens.is(item.start, Kind::Text));
    if !is_titled && !has_code && !has(HOOKS) {
        if has(SKIPS) {
            // Playwright's `test.skip(condition, reason)`.
            let is_mild = !arguments.is_empty() && tokens.code(title.start) != "true";
            let reach = match outline.functions.last() {
                Some(test) if test.span.contains(&at) => Reach::Around(at),
                _ => Reach::Tests(
                    tokens
                        .parents(at)
                        .next()
                        .map_or(0..tokens.len(), |open| tokens.inside(open)),
                ),
            };
            outline.mark(Skip, &label, tokens.line(at), reach, is_mild);
        }
        return;
    }
    let reach = || Reach::Tests(span.clone());
    if has(SKIPS) || (!has_code && !has(HOOKS)) {
        outline.mark(
            Skip,
            &label,
            tokens.line(at),
            reach(),
            !has_code || has("skipIf runIf"),
        );
    }
    if has("only fit fdescribe") {
        outline.mark(Focus, &label, tokens.line(at), reach(), false);
    }
    for argument in &arguments {
        options(tokens, argument.start, span.clone(), outline);
    }
    if let Some(table) = tokens
        .top(span.clone())
        .find(|&at| tokens.spell(at, "each ( ["))
    {
        outline.cases.extend(tokens.items(tokens.inside(table + 2)));
    }
    if has(HOOKS) {
        outline.functions.push(Function {
            name: label,
            is_test: false,
            at,
            span,
            body: tokens.inside(call),
        });
    } else if !has(GROUPS) {
        let name = tokens.essence(title).join(" ");
        outline.functions.push(Function {
            name,
            is_test: true,
            at,
            span,
            body,
        });
    }
}

/// An argument such as `{ skip: true }`.
fn options(tokens: &Tokens, open: usize, tests: Span, outline: &mut Outline) {
    if tokens.code(open) != "{" {
        return;
    }
    for option in tokens.items(tokens.inside(open)) {
        let (key, value) = (tokens.code(option.start), tokens.code(option.start + 2));
        let kind = match key {
            _ if lists("false 0", value) => continue,
            "skip" | "todo" | "fails" | "ignore" => Skip,
            "only" => Focus,
            "retry" | "retries" => Retry,
            _ => continue,
        };
        let is_mild = kind == Retry || (kind == Skip && !matches!(value, "true" | ""));
        outline.mark(
            kind,
            key,
            tokens.line(option.start),
            Reach::Tests(tests.clone()),
            is_mild,
        );
    }
}
