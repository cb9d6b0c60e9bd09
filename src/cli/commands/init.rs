//! `regress init`: whichever of the strategy, the inventory and the map a repo lacks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;

use super::{Context, Product};
use crate::base::error::InputError;
use crate::base::git::Listing;
use crate::base::secrets::looks_secret;
use crate::base::shell::{self, Item, Node, Word};
use crate::base::words::mentions;
use crate::base::{files, text};
use crate::discover;
use crate::model::note::Note;
use crate::project::Repo;
use crate::project::config::Config;
use crate::project::strategy::{self, Prerequisites, Row, template};
use crate::report::columns;
use crate::usecases::inventory::{Inventory, REGISTERS};
use crate::usecases::testmap;
use crate::usecases::testmap::edit::Store;
use crate::workflows::verdict::Stop;

/// Write a test strategy, an inventory and a test map, where there are none
#[derive(Debug, clap::Args)]
pub struct Init {}

#[derive(Serialize)]
struct File {
    path: &'static str,
    written: bool,
}

impl Init {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let repo = context.repo(None)?;
        let store = Store::lock(&repo.root)?;
        let inventory = Inventory::load(&repo.root)?;
        let mut files = Vec::new();
        let mut is_due = |path| {
            let written = !store.has(path);
            files.push(File { path, written });
            written
        };
        if is_due(strategy::PATH) {
            store.write(strategy::PATH, new_strategy(&repo, context)?.as_bytes())?;
        }
        // A strategy that cannot be used stops the call here, before anything is built on it.
        let product = Product::open(repo.root)?;
        for register in REGISTERS {
            if register.items(&inventory).next().is_none() && is_due(register.file) {
                store.write(register.file, register.template().as_bytes())?;
            }
        }
        let rows = testmap::test_files(&product.strategy, &product.root);
        let tests: BTreeSet<_> = (rows.iter())
            .flat_map(|row| row.files.iter().map(|file| row.root.join(file)))
            .collect();
        if is_due(testmap::PATH) {
            write_map(&store, &product, &tests)?;
        }
        let lines = summary(&product, &files, &tests, &context.cwd);
        let answer = json!({"repo": product.id, "files": files, "testFiles": tests.len()});
        context.answer(&answer, lines);
        Ok(ExitCode::SUCCESS)
    }
}

fn new_strategy(repo: &Repo, context: &Context) -> Result<String, InputError> {
    let root = &repo.root;
    let listing = Listing::read(root).map_err(|error| error.in_repo(root))?;
    let config = Config::load(root)?;
    let mut row = Row {
        location: PathBuf::from("."),
        repo: template::id_for(&repo.name),
        layers: Vec::new(),
        test_files: discover::test_globs(root, listing.files()),
        command: config.command.map(|command| command.trim().to_owned()),
        run_from: files::normalize(&config.dir.unwrap_or_default()),
        prerequisites: Prerequisites::default(),
    };
    if row.command.is_none() {
        discover_command(root, &mut row, context)?;
    }
    leave_secrets_out(&mut row, context);
    if row.command.is_some() || !row.test_files.is_empty() {
        row.layers.push("Unit".to_owned());
    }
    template::render(&row).ok_or_else(|| {
        let cause = "the folder or the test files that were found cannot be put in a table";
        InputError::new(&root.join(strategy::PATH), cause, "Write it by hand.")
    })
}

fn discover_command(root: &Path, row: &mut Row, context: &Context) -> Result<(), InputError> {
    let discovery = discover::discover(&files::normalize(&root.join(&row.run_from)))?;
    let note = |text: String| context.console.note(&Note::new(text));
    for found in &discovery.suggestions {
        let dir = files::relative(&found.dir, root);
        note(format!(
            "`{}` in {} may deserve a row in the strategy.",
            found.command,
            dir.display()
        ));
    }
    for suite in &discovery.left_out {
        note(format!(
            "Left out of the command: {suite}. It may deserve a row in the strategy."
        ));
    }
    if let Some(found) = discovery.chosen {
        row.command = Some(found.command);
        row.run_from = files::relative(&found.dir, root);
        // Their values have no place in a file, so the environment must bring them.
        row.prerequisites.env_vars = found.secrets.into_keys().collect();
    }
    Ok(())
}

/// The strategy is committed, so its command reads each secret from a variable that is a prerequisite.
fn leave_secrets_out(row: &mut Row, context: &Context) {
    let Some(command) = &mut row.command else {
        return;
    };
    let items = shell::parse(command).unwrap_or_default();
    for Secret {
        written,
        lead,
        name,
    } in secrets_in(&items)
    {
        let names = &mut row.prerequisites.env_vars;
        if !command.contains(&written) {
            continue;
        }
        let name = name.unwrap_or_else(|| format!("TEST_SECRET_{}", names.len() + 1));
        *command = command.replace(&written, &format!("{lead}\"${name}\""));
        context.console.note(&Note::new(format!(
            "The command holds a secret, which is not written to the strategy. Set {name} instead."
        )));
        names.extend((!names.contains(&name)).then_some(name));
    }
}

/// A word of a command that holds a secret.
struct Secret {
    written: String,
    /// What stands before the value, such as `API_TOKEN=`.
    lead: String,
    /// The variable that it sets.
    name: Option<String>,
}

fn secrets_in(items: &[Item]) -> Vec<Secret> {
    let of_variable = |(name, value): &(String, Word), written: String| {
        (!value.expands && !value.text.is_empty() && looks_secret(name, &value.text)).then(|| {
            Secret {
                written,
                lead: format!("{name}="),
                name: Some(name.clone()),
            }
        })
    };
    let mut secrets = Vec::new();
    for item in items {
        let simple = match &item.node {
            Node::Simple(simple) => simple,
            Node::Subshell(inner) | Node::Group(inner) | Node::Branches(inner) => {
                secrets.extend(secrets_in(inner));
                continue;
            }
        };
        for set @ (name, value) in &simple.assignments {
            secrets.extend(of_variable(set, format!("{name}={}", value.raw)));
        }
        for (before, word) in simple.words.iter().zip(simple.words.iter().skip(1)) {
            let (option, value) = (word.text.split_once('='))
                .filter(|(option, _)| option.starts_with('-'))
                .unwrap_or((&before.text, &word.text));
            let is_named_so = option.starts_with("--")
                && !value.starts_with('-')
                && mentions(option, "token password secret");
            if let Some(set) = word.assignment() {
                secrets.extend(of_variable(&set, word.raw.clone()));
            } else if !word.expands && (is_named_so || looks_secret("", &word.text)) {
                let (written, lead) = if value == word.text {
                    (
                        format!("{} {}", before.raw, word.raw),
                        format!("{} ", before.raw),
                    )
                } else {
                    (word.raw.clone(), format!("{option}="))
                };
                secrets.push(Secret {
                    written,
                    lead,
                    name: None,
                });
            }
        }
    }
    secrets
}

/// The list of tests is complete, but no token is assessed.
fn write_map(
    store: &Store,
    product: &Product,
    tests: &BTreeSet<PathBuf>,
) -> Result<(), InputError> {
    store.update(|draft| {
        draft.sync(&product.strategy, &product.inventory)?;
        for test in tests {
            if let Some((repo, file)) = draft.locate(test) {
                draft.add_test(&repo, &file);
            }
        }
        let unassessed = product.tokens().map(|(token, _)| token).collect();
        draft.stamp(&BTreeSet::new(), &unassessed).map(drop)
    })
}

fn summary(
    product: &Product,
    files: &[File],
    tests: &BTreeSet<PathBuf>,
    cwd: &Path,
) -> Vec<String> {
    let mut lines = columns::align(files.iter().map(|file| {
        let action = if file.written { "Wrote" } else { "Kept" };
        [action.to_owned(), file.path.to_owned()]
    }));
    let command = (product.strategy.rows.first()).and_then(|row| row.command.clone());
    let command = command.unwrap_or_else(|| {
        "none found; write it under `Full-suite command` in the strategy".to_owned()
    });
    let found = match tests.len() {
        0 => "none found; write their pattern under `Test files` in the strategy".to_owned(),
        count => text::count(count, "file"),
    };
    let facts = [
        ("Repo ID:", product.id.clone()),
        ("Command:", command),
        ("Tests:", found),
    ];
    lines.push(String::new());
    lines.extend(columns::align(
        facts.map(|(label, value)| [label.to_owned(), value]),
    ));

    let file = tests.first().map_or("FILE".to_owned(), |file| {
        shell::quote(&files::relative(file, cwd).to_string_lossy()).to_string()
    });
    let (name, title) = match product.inventory.items.first() {
        Some(item) => (&*item.name, ""),
        None => ("UC-01", " --title TITLE"),
    };
    let steps = [
        ("By hand:", format!("regress map link {name} {file}{title}")),
        (
            "Or measured:",
            "name each token's functions in the inventory, then `regress map trace`".to_owned(),
        ),
        ("Run them:", format!("regress {}:{name}", product.id)),
    ];
    lines.extend([
        String::new(),
        "Next, tie tests to a use case or domain.".to_owned(),
    ]);
    lines.extend(columns::align(
        steps.map(|(label, step)| [format!("  {label}"), step]),
    ));
    lines
}
