//! `regress map show`: the tests of a token, or the tokens of a file.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::super::list::Entry;
use super::Context;
use super::subject::TypedToken;
use crate::base::error::InputError;
use crate::base::files;
use crate::report::columns;
use crate::usecases::testmap::review::Link;
use crate::workflows::verdict::Stop;

/// Show the relationships of a token or a file, with their evidence
#[derive(Debug, clap::Args)]
pub struct Show {
    /// A token, a file with tests, or a file that is evidence
    #[arg(value_name = "TOKEN|FILE")]
    subject: PathBuf,
}

impl Show {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let word = self.subject.to_str().filter(|_| !self.subject.is_file());
        match word.and_then(|word| TypedToken::parse(word).ok()) {
            Some(token) => show_token(&token, context)?,
            None => show_file(&self.subject, context)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show_token(typed: &TypedToken, context: &Context) -> Result<(), Stop> {
    let product = context.product(typed.prefix.as_deref())?;
    let (token, item) = typed.find(&product, super::SEE_LIST)?;
    let entry = product.review(&product.map()?, |fresh| {
        Entry::new(token, item, Some(fresh))
    })?;
    let heading = format!("{}  {}", entry.token, entry.title);
    let mut lines = vec![heading.trim_end().to_owned()];
    lines.extend(table(&entry.tests, |link| match &link.place {
        Some(place) => place.to_string(),
        None => format!("{} (gone)", link.test),
    }));
    lines.extend(
        entry
            .doubts
            .iter()
            .map(|doubt| format!("In doubt: {doubt}.")),
    );
    context.answer(&entry, lines);
    Ok(())
}

fn show_file(typed: &Path, context: &Context) -> Result<(), Stop> {
    let real = files::real_path(&context.cwd.join(typed));
    let mut links = Vec::new();
    for product in context.products()? {
        let map = product.map()?;
        let is_it =
            |repo: &str, file: &str| map.path_of(&product.root, repo, file).as_ref() == Some(&real);
        let all = product.review(&map, |fresh| {
            let of_each = product.tokens().flat_map(|(token, _)| fresh.links(&token));
            of_each.collect::<Vec<_>>()
        })?;
        links.extend(all.into_iter().filter(|link| {
            link.place
                .iter()
                .any(|place| is_it(&place.repo, &place.file))
                || link
                    .evidence
                    .iter()
                    .any(|item| is_it(&item.repo, &item.file))
        }));
    }
    if links.is_empty() && !real.is_file() {
        let next_step = "Give a token, or a file's path from the current folder.";
        return Err(InputError::new(typed, "is neither a token nor a file", next_step).into());
    }
    let mut lines = vec![typed.display().to_string()];
    lines.extend(table(&links, |link| match &link.place {
        Some(place) => format!("{}  {place}", link.token),
        None => link.token.clone(),
    }));
    context.answer(
        &json!({"file": typed.to_string_lossy(), "tests": links}),
        lines,
    );
    Ok(())
}

/// A line for each link, with its reason and evidence below it.
fn table(links: &[Link], label: fn(&Link) -> String) -> Vec<String> {
    if links.is_empty() {
        return vec!["  No relationships.".to_owned()];
    }
    let rows = links.iter().flat_map(|link| {
        let source = format!("{:?}", link.source).to_lowercase();
        let evidence = (link.evidence.iter()).map(|item| item.to_string());
        let details = link.reason.clone().into_iter().chain(evidence);
        let details = details.map(|detail| [String::new(), String::new(), format!("  {detail}")]);
        [[link.state.word(), source, label(link)]]
            .into_iter()
            .chain(details)
    });
    let lines = columns::align(rows).into_iter();
    lines.map(|line| format!("  {line}")).collect()
}
