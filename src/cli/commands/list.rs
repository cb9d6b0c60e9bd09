//! `regress list`: the tokens in scope.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;

use super::{Context, Product};
use crate::model::note::Note;
use crate::report::columns;
use crate::usecases::inventory::Item;
use crate::usecases::testmap::review::{Link, State};
use crate::usecases::testmap::{Doubt, Freshness};
use crate::workflows::verdict::Stop;

/// List the use cases and domains, with their tests and freshness
#[derive(Debug, clap::Args)]
pub struct List {}

/// What the map says of one token.
#[derive(Serialize)]
pub struct Entry {
    pub token: String,
    pub title: String,
    pub freshness: State,
    /// Its relationships, also those that do not run.
    pub tests: Vec<Link>,
    pub doubts: Vec<String>,
}

impl Entry {
    pub fn new(token: String, item: &Item, freshness: Option<&Freshness>) -> Self {
        let (tests, doubts) = match freshness {
            Some(fresh) => (fresh.links(&token), fresh.tests_of(&token).doubts),
            None => (Vec::new(), vec![Doubt::UnknownToken]),
        };
        let states = (tests.iter().map(|link| link.state)).chain(doubts.iter().map(Doubt::state));
        Self {
            token,
            title: item.title(),
            freshness: states.fold(State::Current, State::max),
            tests,
            doubts: doubts.iter().map(Doubt::to_string).collect(),
        }
    }
}

impl List {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let products = context.products()?;
        let mut entries: Vec<_> = (products.iter())
            .flat_map(|product| entries(product, context))
            .collect();
        for entry in &mut entries {
            entry.tests.retain(|link| link.state.runs());
        }
        let header = ["TOKEN", "TESTS", "FRESHNESS", "TITLE"].map(str::to_owned);
        let rows = entries.iter().map(|entry| {
            let (token, title) = (entry.token.clone(), entry.title.clone());
            [
                token,
                entry.tests.len().to_string(),
                entry.freshness.word(),
                title,
            ]
        });
        let lines = if entries.is_empty() {
            vec!["No use cases or domains yet. Add one with `regress map link UC-01 FILE --title TITLE`.".to_owned()]
        } else {
            columns::align([header].into_iter().chain(rows))
        };
        context.answer(&json!({ "tokens": entries }), lines);
        Ok(ExitCode::SUCCESS)
    }
}

/// The tokens are worth listing even if the map cannot be used.
fn entries(product: &Product, context: &Context) -> Vec<Entry> {
    let with = |freshness: Option<&Freshness>| {
        let entry = |(token, item)| Entry::new(token, item, freshness);
        product.tokens().map(entry).collect()
    };
    let reviewed = (product.map()).and_then(|map| product.review(&map, |fresh| with(Some(fresh))));
    reviewed.unwrap_or_else(|error| {
        context.console.note(&Note::warning(error.to_string()));
        with(None)
    })
}
