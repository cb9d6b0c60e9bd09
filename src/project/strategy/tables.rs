//! The tables of Test Locations and Layers.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Layer, LayerStatus, Prerequisites, Row, cell, fault};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::{self, Section, Table, inline};

const COLUMNS: &str = "| Location | Repo | Layers | Test files | Full-suite command | Run from |";

pub fn locations(section: Section, repo_id: Option<&str>) -> Result<Vec<Row>, InputError> {
    let mut rows = Vec::new();
    for table in markdown::tables_with(section.blocks, "Location") {
        let columns = Columns::of(&table)?;
        for source in &table.rows {
            columns.check_width(source)?;
            let row = columns.row(source)?;
            // Another repo's suite in first place would pass for this repo's.
            if rows.is_empty() && row.location.starts_with("..") && Some(&*row.repo) != repo_id {
                return Err(fault(
                    source.line,
                    "the first row must be this repo itself",
                    "Put its row first; if it has no tests, `| . | <repo> | none | none | none | . |`.",
                ));
            }
            rows.push(row);
        }
    }
    if rows.is_empty() {
        return Err(fault(
            section.line,
            "`## Test Locations` has no table with a `Location` column and a row",
            format!("Write a row for this repo under `{COLUMNS}`."),
        ));
    }
    Ok(rows)
}

/// Where the columns of Test Locations stand.
struct Columns {
    width: usize,
    location: usize,
    repo: usize,
    layers: Option<usize>,
    test_files: Option<usize>,
    command: usize,
    run_from: usize,
}

impl Columns {
    fn of(table: &Table) -> Result<Self, InputError> {
        let required = |name| {
            column(table, name)?.ok_or_else(|| {
                let cause = format!("the table has no `{name}` column");
                fault(
                    table.header.line,
                    cause,
                    format!("Its columns are `{COLUMNS}`."),
                )
            })
        };
        Ok(Self {
            width: table.header.cells.len(),
            location: required("Location")?,
            repo: required("Repo")?,
            layers: column(table, "Layers")?,
            test_files: column(table, "Test files")?,
            command: required("Full-suite command")?,
            run_from: required("Run from")?,
        })
    }

    /// With a cell too many or too few, the others may be under the wrong titles. Columns for remarks may be left off.
    fn check_width(&self, row: &markdown::TableRow) -> Result<(), InputError> {
        let known = [self.location, self.repo, self.command, self.run_from];
        let next_step = if row
            .cells
            .iter()
            .skip(self.width)
            .any(|cell| !cell.is_empty())
        {
            "Put a command with `|` in backticks, or write `\\|`."
        } else if known
            .into_iter()
            .chain(self.layers)
            .chain(self.test_files)
            .any(|at| at >= row.cells.len())
        {
            "Give it every cell, on one line, and check that its backticks come in pairs."
        } else {
            return Ok(());
        };
        let cells = crate::base::text::count(row.cells.len(), "cell");
        let cause = format!("this row has {cells}, but the header has {}", self.width);
        Err(fault(row.line, cause, next_step))
    }

    fn row(&self, row: &markdown::TableRow) -> Result<Row, InputError> {
        let unfit = |column| {
            let cause = format!("the `{column}` cell must hold one value");
            fault(
                row.line,
                cause,
                "Fill it in; paths are relative to the repo's root, which is `.`.",
            )
        };
        let value = |at| {
            let cell = row.cell(Some(at));
            let name = inline::name(cell);
            let is_one = inline::code_spans(&inline::without_asides(cell)).len() < 2;
            (is_one && !name.is_empty() && !name.contains('`')).then_some(name)
        };
        let location = files::typed_path(&value(self.location).ok_or_else(|| unfit("Location"))?);
        let command = cell::command(row.cell(Some(self.command)), row.line)?;
        let folder = row.cell(Some(self.run_from));
        let run_from = if folder.is_empty() || cell::is_none(folder) {
            (location == Path::new(".") || command.is_none()).then(|| PathBuf::from("."))
        } else {
            value(self.run_from).map(|path| files::typed_path(&path))
        };
        Ok(Row {
            location,
            repo: value(self.repo).ok_or_else(|| unfit("Repo"))?,
            layers: cell::names(row.cell(self.layers)),
            test_files: cell::globs(row.cell(self.test_files)),
            command,
            run_from: run_from.ok_or_else(|| unfit("Run from"))?,
            prerequisites: Prerequisites::default(),
        })
    }
}

pub fn layers(sections: &[Section]) -> Result<Vec<Layer>, InputError> {
    const STATUSES: [(&str, LayerStatus); 3] = [
        ("configured", LayerStatus::Configured),
        ("planned", LayerStatus::Planned),
        ("deferred", LayerStatus::Deferred),
    ];
    let mut layers = Vec::new();
    for table in sections
        .iter()
        .flat_map(|section| markdown::tables_with(section.blocks, "Layer"))
    {
        let (name_at, status_at) = (column(&table, "Layer")?, column(&table, "Status")?);
        for row in &table.rows {
            let name = inline::name(row.cell(name_at));
            if name.is_empty() || cell::is_none(&name) {
                continue;
            }
            let status = match status_at {
                Some(_) => cell::choice(row.cell(status_at), "Status", &STATUSES, row.line)?,
                None => LayerStatus::Configured,
            };
            let globs = cell::globs(row.cell(table.header.positions("Location").next()));
            let folder =
                |glob: &String| (glob.split('/').take_while(|it| !it.contains('*'))).collect();
            layers.push(Layer {
                name,
                status,
                locations: globs.iter().map(folder).collect(),
            });
        }
    }
    Ok(layers)
}

fn column(table: &Table, name: &str) -> Result<Option<usize>, InputError> {
    let cause = format!("the table has two `{name}` columns");
    (table.header.positions(name).at_most_one())
        .map_err(|_| fault(table.header.line, cause, "Rename or remove one."))
}
