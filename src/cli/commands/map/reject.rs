//! `regress map reject`: the user's word that tests do not belong to a token.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::Context;
use super::subject::{TypedFile, TypedToken, parse_text};
use crate::workflows::verdict::Stop;

/// Say that tests do not belong to a use case or domain
#[derive(Debug, clap::Args)]
pub struct Reject {
    /// `UC-<id>` or `domain-<name>`, with or without `<repo>:`
    #[arg(value_parser = TypedToken::parse)]
    token: TypedToken,

    /// Files, none of whose tests belong to it
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Why they do not
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    reason: Option<String>,
}

impl Reject {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let (store, product) = context.locked_product(self.token.prefix.as_deref())?;
        let (token, _) = self.token.find(&product, super::SEE_LIST)?;
        let (mut tests, mut lines) = (Vec::new(), Vec::new());
        store.update(|draft| {
            draft.sync(&product.strategy, &product.inventory)?;
            for typed in &self.files {
                let file = TypedFile::locate(typed, &context.cwd, draft)?;
                // A file that the map knows may be gone.
                let mut here = draft.tests_in(&file.repo, &file.path);
                if here.is_empty() {
                    file.require()?;
                    here.push(draft.add_test(&file.repo, &file.path));
                }
                for test in &here {
                    draft.reject(test, &token, self.reason.as_deref());
                }
                tests.append(&mut here);
                lines.push(format!("Rejected {file} for {token}"));
            }
            Ok(())
        })?;
        context.answer(&json!({"token": token, "tests": tests}), lines);
        Ok(ExitCode::SUCCESS)
    }
}
