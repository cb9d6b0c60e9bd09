//! `regress map check`: whether any scoped run would be in doubt.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;

use super::{Context, Product};
use crate::base::text;
use crate::report::columns;
use crate::usecases::testmap::review::State;
use crate::usecases::testmap::{self, Doubt, Freshness};
use crate::workflows::verdict::{Exit, Stop};

/// Exit 1 if the map has anything stale, missing or unassessed
#[derive(Debug, clap::Args)]
pub struct Check {}

#[derive(Serialize)]
struct Problem {
    kind: State,
    message: String,
    /// The tokens that it puts in doubt.
    tokens: Vec<String>,
}

impl Check {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let product = context.product(None)?;
        let problems = if product.root.join(testmap::PATH).symlink_metadata().is_ok() {
            product.review(&product.map()?, |fresh| problems(&product, fresh))?
        } else {
            vec![Problem {
                kind: State::Missing,
                message: format!("there is no {}", testmap::PATH),
                tokens: Vec::new(),
            }]
        };
        let mut lines = columns::align(problems.iter().map(|problem| {
            let message = match &problem.tokens[..] {
                [] => problem.message.clone(),
                tokens => format!("{}: {}", text::some_of(tokens, 3), problem.message),
            };
            [problem.kind.word(), message]
        }));
        let id = &product.id;
        lines.push(match problems.len() {
            0 => format!("The test map of {id} is fresh."),
            count => format!(
                "The test map of {id} has {}. Run `regress map trace`, or `regress map link`, `reject` and `stamp`.",
                text::count(count, "problem")
            ),
        });
        let answer = json!({"repo": id, "fresh": problems.is_empty(), "problems": problems});
        context.answer(&answer, lines);
        Ok(Exit::failed_if(!problems.is_empty()).into())
    }
}

/// Each doubt once, the worst first.
fn problems(product: &Product, fresh: &Freshness) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    let mut add = |doubt: Doubt, token: Option<String>| {
        let message = doubt.to_string();
        match problems.iter_mut().find(|known| known.message == message) {
            Some(known) => known.tokens.extend(token),
            None => problems.push(Problem {
                kind: doubt.state(),
                message,
                tokens: Vec::from_iter(token),
            }),
        }
    };
    for (token, _) in product.tokens() {
        for doubt in fresh.tests_of(&token).doubts {
            add(doubt, Some(token.clone()));
        }
    }
    if product.inventory.items.is_empty() {
        fresh
            .general_doubts()
            .into_iter()
            .for_each(|doubt| add(doubt, None));
    }
    problems.sort_by_key(|problem| std::cmp::Reverse(problem.kind));
    problems
}
