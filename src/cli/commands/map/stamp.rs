//! `regress map stamp`: the user's word that the map is complete as of now.

use std::collections::BTreeSet;
use std::process::ExitCode;

use serde_json::json;

use super::Context;
use crate::base::text;
use crate::model::note::Note;
use crate::usecases::testmap::{Doubt, Loss};
use crate::workflows::verdict::{Stop, StopKind};

/// Say that the map is complete as of now
#[derive(Debug, clap::Args)]
pub struct Stamp {}

impl Stamp {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let (store, product) = context.locked_product(None)?;
        let doubts = product.review(&product.map()?, |fresh| {
            let of_each = product.tokens().flat_map(|(token, _)| {
                let doubts = fresh.tests_of(&token).doubts.into_iter();
                doubts.map(move |doubt| (token.clone(), doubt))
            });
            of_each.collect::<Vec<_>>()
        })?;
        let (mut missing, mut warnings) = (Vec::new(), Vec::new());
        for (token, doubt) in doubts {
            match doubt {
                Doubt::Stale {
                    test,
                    loss: loss @ Loss::Symbol { .. },
                } => {
                    warnings.push(format!("{token}: {test} stays mapped, though {loss}."));
                }
                Doubt::Stale { .. } => missing.push(format!("  {token}: {doubt}")),
                Doubt::Unresolved { .. } | Doubt::NoRow(_) => {
                    warnings.push(format!("{token}: {doubt}."))
                }
                _ => {}
            }
        }
        if !missing.is_empty() {
            let problem =
                "The map is not stamped, because tests or evidence that it names are missing:";
            let hint = "Restore them, or run `regress map link`, `regress map reject` or `regress map trace`.";
            return Err(Stop::new(StopKind::InvalidInput, problem)
                .with(missing)
                .with([hint]));
        }
        let unavailable = store.update(|draft| {
            draft.sync(&product.strategy, &product.inventory)?;
            draft.stamp(&BTreeSet::new(), &BTreeSet::new())
        })?;
        warnings.extend(unavailable.iter().map(|repo| {
            format!("The repo `{repo}` is unavailable, so its locations stay as they were.")
        }));
        for warning in warnings {
            context.console.note(&Note::warning(warning));
        }
        let tokens: Vec<_> = product.tokens().map(|(token, _)| token).collect();
        let line = format!(
            "Stamped the test map of {} for {}.",
            product.id,
            text::count(tokens.len(), "token")
        );
        let answer = json!({"repo": product.id, "tokens": tokens, "unavailableRepos": unavailable});
        context.answer(&answer, [line]);
        Ok(ExitCode::SUCCESS)
    }
}
