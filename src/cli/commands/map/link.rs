//! `regress map link`: the user's word that tests belong to a token.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::subject::{TypedFile, TypedToken, parse_text};
use super::{Context, Product};
use crate::base::error::InputError;
use crate::base::files;
use crate::model::note::Note;
use crate::model::target::Placement;
use crate::project::strategy;
use crate::source::language::test_files;
use crate::usecases::inventory::{Inventory, Register};
use crate::usecases::testmap::edit::Draft;
use crate::usecases::testmap::{self, Area, names};
use crate::workflows::verdict::Stop;

/// Say that tests belong to a use case or domain
#[derive(Debug, clap::Args)]
pub struct Link {
    /// `UC-<id>` or `domain-<name>`, with or without `<repo>:`
    #[arg(value_parser = TypedToken::parse)]
    token: TypedToken,

    /// Files with tests, in any repo of the strategy
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// One test in FILE; in a source file, only that test runs
    #[arg(long, value_name = "NAME", value_parser = parse_text)]
    test: Option<String>,

    /// Why they belong to it
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    reason: Option<String>,

    /// Add the token to the inventory under this title, if it is not there
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    title: Option<String>,
}

impl Link {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let (store, mut product) = context.locked_product(self.token.prefix.as_deref())?;
        let mut lines = Vec::new();
        if let Some(title) = &self.title
            && product.inventory.find(&self.token.name).is_none()
        {
            // A call that is going to stop must leave the inventory as it is.
            let mut trial = store.draft()?;
            trial.sync(&product.strategy, &product.inventory)?;
            self.locate(&product, &context.cwd, &trial)?;
            let (name, register) = (&self.token.name, Register::of(&self.token.name));
            store.write(
                register.file,
                &register.with_row(&product.root, name, title)?,
            )?;
            product.inventory = Inventory::load(&product.root)?;
            lines.push(format!("Added {}:{name} to {}", product.id, register.file));
        }
        let (token, item) = self
            .token
            .find(&product, "To add it, give `--title TITLE`.")?;
        let document = evidence_file(&product.root, &item.defining_file(&product.root));
        let name = self.test.as_deref();
        let tests = store.update(|draft| {
            draft.sync(&product.strategy, &product.inventory)?;
            let mut tests = Vec::new();
            for (file, placement) in self.locate(&product, &context.cwd, draft)? {
                let test = draft.add(&file.repo, &file.path, name, placement);
                draft.confirm(&test, &token, &document, self.reason.as_deref());
                draft.record(&file.repo, &file.path);
                let name = name.map(|name| format!(" \"{name}\"")).unwrap_or_default();
                lines.push(format!("Linked {file}{name} to {token}"));
                tests.push(test);
            }
            draft.record(&product.id, &document);
            Ok(tests)
        })?;
        context.answer(&json!({"token": token, "tests": tests}), lines);
        context.console.note(&Note::new(format!(
            "`regress {token}` runs its tests. Once all tests are linked, say so with `regress map stamp`."
        )));
        Ok(ExitCode::SUCCESS)
    }

    /// The files, each of which a scoped run could reach.
    fn locate(
        &self,
        product: &Product,
        cwd: &Path,
        draft: &Draft,
    ) -> Result<Vec<(TypedFile<'_>, Placement)>, InputError> {
        let areas = product.areas();
        let mut found = Vec::new();
        for typed in &self.files {
            let file = TypedFile::locate(typed, cwd, draft)?;
            file.require()?;
            if !areas.iter().any(|area| area.holds(&file.real)) {
                let cause = "lies under no row of the strategy, so it could not run";
                return Err(file.error(cause, "Add a row under `## Test Locations`."));
            }
            let placement = self.placement(&file, &areas)?;
            found.push((file, placement));
        }
        Ok(found)
    }

    fn placement(&self, file: &TypedFile, areas: &[Area]) -> Result<Placement, InputError> {
        let usual = testmap::placement(Path::new(&file.path));
        if names::is_prose(&file.path) {
            return Ok(Placement::Documentation);
        }
        let Some(name) = &self.test else {
            return Ok(usual);
        };
        let bytes = files::read_bytes(&file.real, testmap::LIMIT)?;
        if !names::holds(&files::decode(bytes.unwrap_or_default()), name) {
            return Err(file.error(&format!("has no test `{name}`"), "Check `--test`."));
        }
        let path = Path::new(&file.path);
        let root = file.real.ancestors().nth(path.iter().count());
        // A row's patterns may also cover sources, for the tests embedded in them.
        let is_listed = areas.iter().any(|area| area.has_test_file(&file.real))
            && !path.iter().any(|folder| folder == "src" || folder == "lib");
        let is_named = root.is_some_and(|root| test_files::is_test(&file.real, root));
        Ok(if is_listed || is_named {
            usual
        } else {
            Placement::Embedded
        })
    }
}

/// The token's `document`, relative to `root`. The strategy stands in for one that is missing or lies outside the repo.
fn evidence_file(root: &Path, document: &Path) -> String {
    let real = files::real_path(document);
    let inside = real.strip_prefix(root).ok().filter(|_| real.is_file());
    inside
        .and_then(Path::to_str)
        .unwrap_or(strategy::PATH)
        .to_owned()
}
