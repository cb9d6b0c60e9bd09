//! Which of a strategy's rows each test belongs to.

use std::path::Path;

use itertools::Itertools;

use super::Demand;
use super::survey::enclosing;
use crate::command::ShellCommand;
use crate::model::target::{Placement, Target, TestName};
use crate::plan::{Subject, TestType};
use crate::project::config::Config;
use crate::usecases::testmap::{Area, Granularity, Test};

/// A strategy's rows, each with its command. That is followed when it is first needed, and goes on to the job.
pub struct Rows<'a> {
    id: &'a str,
    root: &'a Path,
    rows: Vec<(&'a Area, Option<ShellCommand>)>,
}

impl<'a> Rows<'a> {
    pub fn new(id: &'a str, root: &'a Path, areas: &'a [Area]) -> Self {
        let command = |area: &Area| {
            // A fault in the file stops the call once the row is wanted.
            let env = Config::load(enclosing(&area.run_from))
                .unwrap_or_default()
                .env;
            Some(ShellCommand::new(
                area.row.command.as_ref()?,
                &area.run_from,
                env,
            ))
        };
        let rows = areas.iter().map(|area| (area, command(area))).collect();
        Self { id, root, rows }
    }

    /// `None` for a row with no command.
    pub fn narrower(&self, row: usize) -> Option<&ShellCommand> {
        self.rows.get(row)?.1.as_ref()
    }

    /// One for no test yet.
    pub(super) fn demand(&self, position: usize, token: &str, row: usize) -> Demand {
        let (area, command) = &self.rows[row];
        let kind = TestType::of_layers(&area.row.layers);
        Demand {
            position,
            token: token.to_owned(),
            subject: Subject {
                repo: self.id.to_owned(),
                location: Some(area.row.location.clone()),
            },
            command: command.clone(),
            owner: self.root.to_owned(),
            row: area.row.clone(),
            cwd: area.run_from.clone(),
            targets: Vec::new(),
            test_types: Vec::from_iter(kind.map(|kind| (area.location.clone(), kind))),
        }
    }

    /// `tests` come with their layers.
    pub(super) fn demands<'t>(
        &self,
        position: usize,
        token: &str,
        tests: impl Iterator<Item = (Target, Option<&'t String>)>,
    ) -> Vec<Demand> {
        let demand = |row| self.demand(position, token, row);
        let mut demands = Vec::from_iter((0..self.rows.len()).map(demand));
        for (target, layer) in tests {
            let kind = layer.and_then(|layer| TestType::of_layers(std::slice::from_ref(layer)));
            for owner in self.owners(&target) {
                let demand = &mut demands[owner];
                demand.targets.push(target.clone());
                (demand.test_types).extend(kind.map(|kind| (target.file.clone(), kind)));
            }
        }
        demands.retain(|demand| !demand.targets.is_empty());
        demands
    }

    /// The indices of the rows that `target` belongs to.
    pub fn owners(&self, target: &Target) -> Vec<usize> {
        let areas = self.rows.iter().map(|&(area, _)| area).enumerate();
        let mut owners: Vec<_> = areas.filter(|(_, area)| area.holds(&target.file)).collect();
        let mut keep_best = |merit: &dyn Fn(usize, &Area) -> usize| {
            if owners.len() > 1 {
                owners = (owners.iter().copied()).max_set_by_key(|&(row, area)| merit(row, area));
            }
        };
        keep_best(&|_, area| area.location.as_os_str().len());
        let has_runner = |row| (self.narrower(row)).is_some_and(|it| it.has_runner_for(target));
        keep_best(&|row, _| has_runner(row).into());
        keep_best(&|_, area| area.has_test_file(&target.file).into());
        owners.into_iter().map(|(row, _)| row).collect()
    }
}

pub fn target(test: &Test, file: &Path) -> Target {
    let is_whole_file = test.placement == Placement::Separate
        || (test.granularity == Granularity::File && test.selector.is_none());
    Target {
        file: file.to_owned(),
        placement: test.placement,
        test: (!is_whole_file).then(|| TestName {
            identity: test.identity.clone(),
            selector: test.selector.clone(),
        }),
    }
}
