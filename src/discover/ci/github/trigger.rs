//! When GitHub starts a workflow, a job or a step.

use serde_json::Value;

use crate::discover::ci::Trigger;
use crate::project::manifest::yaml;

/// For parentheses in a condition.
const MAX_NESTING: usize = 16;

/// What a term of a condition asks for, written without spaces. The first match counts.
const SIGNS: &[(Trigger, &str)] = &[
    (
        Trigger::Occasion,
        "event_name=='schedule' event_name=='release' event_name=='workflow_dispatch' event.schedule== ref_type=='tag' \
         'refs/tags failure() pull_request.merged action=='closed'",
    ),
    (
        Trigger::OptIn,
        "event.label. .labels action=='labeled' event.comment. event_name=='issue_comment' review.state inputs. vars. \
         head_commit.message pull_request.title pull_request.body",
    ),
    (
        Trigger::Push,
        "event_name=='push' ref=='refs/ ref_name==' (github.ref,'refs/heads",
    ),
];

/// The most usual of the events in a workflow's `on`.
pub fn of_workflow(workflow: &Value) -> Trigger {
    let events = events(workflow).map(|(event, filter)| of_event(event, filter));
    events.min().unwrap_or_default()
}

/// Whether a change starts `workflow` itself, and not only through another that calls it.
pub fn is_for_changes(workflow: &Value) -> bool {
    events(workflow).any(|(event, filter)| {
        event != "workflow_call" && of_event(event, filter) < Trigger::Occasion
    })
}

fn events(workflow: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let listed = yaml::items(&workflow["on"]).into_iter();
    let listed = listed.filter_map(|event| Some((event.as_str()?, &Value::Null)));
    listed.chain(yaml::entries(&workflow["on"]).map(|(event, filter)| (event.as_str(), filter)))
}

fn of_event(event: &str, filter: &Value) -> Trigger {
    let has = |key| filter.get(key).is_some();
    match event {
        "pull_request" | "pull_request_target" => {
            let of_type = |name: &Value| match name.as_str() {
                Some("opened" | "synchronize" | "reopened" | "ready_for_review") => {
                    Trigger::PullRequest
                }
                Some("closed") => Trigger::Occasion,
                _ => Trigger::OptIn,
            };
            let types = yaml::items(&filter["types"]).into_iter();
            types.map(of_type).min().unwrap_or_default()
        }
        "merge_group" | "workflow_call" => Trigger::PullRequest,
        "push" if !has("tags") || has("branches") || has("branches-ignore") => Trigger::Push,
        _ => Trigger::Occasion,
    }
}

/// What the `if` of a job or step asks for; `None` if it is never met. `known` gives the value of a name.
pub fn of_condition(
    job_or_step: &Value,
    known: &dyn Fn(&str) -> Option<String>,
) -> Option<Trigger> {
    let condition = yaml::scalar(&job_or_step["if"]).unwrap_or_default();
    let bare: String = condition.split_whitespace().collect();
    of_expression(&bare.replace("${{", "").replace("}}", ""), known, 0)
}

fn of_expression(
    text: &str,
    known: &dyn Fn(&str) -> Option<String>,
    depth: usize,
) -> Option<Trigger> {
    let inner = |part| of_expression(part, known, depth + 1);
    if depth > MAX_NESTING {
        Some(Trigger::PullRequest)
    } else if let alternatives @ [_, _, ..] = &operands(text, "||")[..] {
        alternatives.iter().copied().filter_map(inner).min()
    } else if let demands @ [_, _, ..] = &operands(text, "&&")[..] {
        (demands.iter()).try_fold(Trigger::PullRequest, |most, part| {
            Some(most.max(inner(part)?))
        })
    } else if let Some(group) = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
        inner(group)
    } else {
        of_term(text, known)
    }
}

/// The parts of `text` between those `operator`s that stand outside parentheses.
fn operands<'a>(text: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if depth == 0 && at >= start && text[at..].starts_with(operator) {
            parts.push(&text[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

fn of_term(term: &str, known: &dyn Fn(&str) -> Option<String>) -> Option<Trigger> {
    if let Some(is_met) = truth(term, known) {
        return is_met.then_some(Trigger::PullRequest);
    }
    if term.contains("event_name!='pull_request") {
        return Some(Trigger::Push);
    }
    // What is asked not to be so is mostly not so.
    let is_negated = term.starts_with('!')
        || term.ends_with("==false")
        || (term.contains("!=") && !term.ends_with("!=''"));
    let is_in_term = |signs: &str| signs.split_whitespace().any(|sign| term.contains(sign));
    let asked = SIGNS
        .iter()
        .find(|(_, signs)| !is_negated && is_in_term(signs));
    Some(asked.map_or(Trigger::PullRequest, |(trigger, _)| *trigger))
}

/// The value of a `term` that holds only literals and known names.
fn truth(term: &str, known: &dyn Fn(&str) -> Option<String>) -> Option<bool> {
    let value = |operand: &str| match operand {
        "true" | "false" => Some(operand.to_owned()),
        _ if operand.starts_with('\'') => Some(operand.trim_matches('\'').to_owned()),
        _ => known(operand).map(|value| value.split_whitespace().collect()),
    };
    if let Some((left, right)) = term.split_once("==") {
        Some(value(left)? == value(right)?)
    } else if let Some((left, right)) = term.split_once("!=") {
        Some(value(left)? != value(right)?)
    } else {
        let is_set = !["", "false"].contains(&&*value(term.trim_start_matches('!'))?);
        Some(is_set != term.starts_with('!'))
    }
}

#[cfg(test)]
mod tests {
    use super::Trigger::*;
    use super::*;

    #[test]
    fn a_condition_says_when_a_job_runs() {
        let known = |name: &str| (name == "inputs.lint").then(|| "true".to_owned());
        for (condition, trigger) in [
            ("${{ false }}", None),
            ("!inputs.lint", None),
            ("inputs.lint == true", Some(PullRequest)),
            ("inputs.deep", Some(OptIn)),
            (
                "contains(github.event.pull_request.labels.*.name, 'e2e')",
                Some(OptIn),
            ),
            (
                "!contains(github.event.pull_request.labels.*.name, 'skip')",
                Some(PullRequest),
            ),
            (
                "github.event_name == 'push' || github.actor != 'bot'",
                Some(PullRequest),
            ),
            ("github.event_name == 'push' && (a || b)", Some(Push)),
            ("startsWith(github.ref, 'refs/tags/')", Some(Occasion)),
        ] {
            let job = serde_json::json!({ "if": condition });
            assert_eq!(of_condition(&job, &known), trigger, "{condition}");
        }
    }
}
