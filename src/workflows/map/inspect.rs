//! What the map says of tokens and files, and whether any scoped run would be in doubt.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::subject::{SEE_LIST, TypedToken};
use crate::base::error::InputError;
use crate::base::files;
use crate::model::note::Note;
use crate::usecases::Product;
use crate::usecases::inventory::InventoryItem;
use crate::usecases::testmap::review::{Link, LinkState};
use crate::usecases::testmap::{self, Doubt, Freshness};
use crate::workflows::repos;
use crate::workflows::verdict::Stop;

/// What the map says of one token.
#[derive(Serialize)]
pub struct TokenState {
    pub token: String,
    pub title: String,
    pub freshness: LinkState,
    /// Its relationships, also those that do not run.
    pub tests: Vec<Link>,
    pub doubts: Vec<String>,
}

impl TokenState {
    fn new(token: String, item: &InventoryItem, freshness: Option<&Freshness>) -> Self {
        let (tests, doubts) = match freshness {
            Some(fresh) => (fresh.links(&token), fresh.tests_of(&token).doubts),
            None => (Vec::new(), vec![Doubt::UnknownToken]),
        };
        let states = (tests.iter().map(|link| link.state)).chain(doubts.iter().map(Doubt::state));
        Self {
            token,
            title: item.title(),
            freshness: states.fold(LinkState::Current, LinkState::max),
            tests,
            doubts: doubts.iter().map(Doubt::to_string).collect(),
        }
    }
}

/// The tokens in scope, each with the tests that would run.
pub struct TokenList(pub Vec<TokenState>);

pub fn list(cwd: &Path, note: &dyn Fn(Note)) -> Result<TokenList, Stop> {
    let mut tokens = Vec::new();
    for product in repos::products(cwd)? {
        let states = |freshness: Option<&Freshness>| {
            let state = |(token, item)| TokenState::new(token, item, freshness);
            Vec::from_iter(product.tokens().map(state))
        };
        // The tokens are worth listing even if the map cannot be used.
        let reviewed = product.review(|_, fresh| states(Some(fresh)));
        tokens.extend(reviewed.unwrap_or_else(|error| {
            note(Note::warning(error.to_string()));
            states(None)
        }));
    }
    for token in &mut tokens {
        token.tests.retain(|link| link.state.runs());
    }
    Ok(TokenList(tokens))
}

pub enum Shown {
    Token(TokenState),
    /// The file as typed, and the relationships whose test or evidence it is.
    File(PathBuf, Vec<Link>),
}

pub fn show_token(cwd: &Path, typed: &TypedToken) -> Result<Shown, Stop> {
    let product = repos::product(cwd, typed.prefix.as_deref())?;
    let (token, item) = typed.find(&product, SEE_LIST)?;
    let state = product.review(|_, fresh| TokenState::new(token, item, Some(fresh)))?;
    Ok(Shown::Token(state))
}

pub fn show_file(cwd: &Path, typed: &Path) -> Result<Shown, Stop> {
    let real = files::real_path(&cwd.join(typed));
    let mut links = Vec::new();
    for product in repos::products(cwd)? {
        product.review(|map, fresh| {
            let is_it = |repo: &str, file: &str| {
                map.path_of(&product.root, repo, file).as_ref() == Some(&real)
            };
            let all = product.tokens().flat_map(|(token, _)| fresh.links(&token));
            links.extend(all.filter(|link| {
                link.place.iter().any(|it| is_it(&it.repo, &it.file))
                    || link.evidence.iter().any(|it| is_it(&it.repo, &it.file))
            }));
        })?;
    }
    if links.is_empty() && !real.is_file() {
        let next_step = "Give a token, or a file's path from the current folder.";
        return Err(InputError::new(typed, "is neither a token nor a file", next_step).into());
    }
    Ok(Shown::File(typed.to_owned(), links))
}

pub struct MapCheck {
    pub repo: String,
    pub problems: Vec<MapProblem>,
}

#[derive(Serialize)]
pub struct MapProblem {
    pub kind: LinkState,
    pub message: String,
    /// The tokens that it puts in doubt.
    pub tokens: Vec<String>,
}

pub fn check(cwd: &Path) -> Result<MapCheck, Stop> {
    let product = repos::product(cwd, None)?;
    let problems = if product.root.join(testmap::PATH).symlink_metadata().is_ok() {
        product.review(|_, fresh| problems(&product, fresh))?
    } else {
        vec![MapProblem {
            kind: LinkState::Missing,
            message: format!("there is no {}", testmap::PATH),
            tokens: Vec::new(),
        }]
    };
    let repo = product.id;
    Ok(MapCheck { repo, problems })
}

/// Each doubt once, the worst first.
fn problems(product: &Product, fresh: &Freshness) -> Vec<MapProblem> {
    let mut problems: Vec<MapProblem> = Vec::new();
    let mut add = |doubt: Doubt, token: Option<String>| {
        let message = doubt.to_string();
        match problems.iter_mut().find(|known| known.message == message) {
            Some(known) => known.tokens.extend(token),
            None => problems.push(MapProblem {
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
        for doubt in fresh.general_doubts() {
            add(doubt, None);
        }
    }
    problems.sort_by_key(|problem| std::cmp::Reverse(problem.kind));
    problems
}
