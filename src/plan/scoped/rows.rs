//! Which of a strategy's rows each test belongs to.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Demand;
use crate::command::ShellCommand;
use crate::model::target::{Placement, Target, TestName};
use crate::plan::{Location, Subject, TestType};
use crate::usecases::testmap::{Area, Granularity, Test};

/// A strategy's rows. A row's command is followed only if a test could belong to another row as well.
pub struct Rows<'a> {
    id: &'a str,
    root: PathBuf,
    rows: Vec<(&'a Area, OnceCell<Option<ShellCommand>>)>,
}

impl<'a> Rows<'a> {
    pub fn new(id: &'a str, root: &Path, areas: &'a [Area]) -> Self {
        let rows = areas.iter().map(|area| (area, OnceCell::new())).collect();
        let root = root.to_owned();
        Self { id, root, rows }
    }

    /// `None` for a row with no command.
    pub fn narrower(&self, row: usize) -> Option<&ShellCommand> {
        let (area, narrower) = self.rows.get(row)?;
        let follow = || {
            Some(ShellCommand::new(
                area.row.command.as_ref()?,
                &area.run_from,
                BTreeMap::new(),
            ))
        };
        narrower.get_or_init(follow).as_ref()
    }

    /// One for no test yet.
    pub(super) fn demand(&self, position: usize, token: &str, area: &Area) -> Demand {
        Demand {
            position,
            token: token.to_owned(),
            location: Location {
                subject: Subject {
                    repo: self.id.to_owned(),
                    location: Some(area.row.location.clone()),
                },
                prerequisites: area.row.prerequisites.clone(),
                services: Vec::new(),
            },
            owner: self.root.clone(),
            row: area.row.clone(),
            cwd: area.run_from.clone(),
            targets: Vec::new(),
            test_types: Vec::from_iter(
                TestType::of_layers(&area.row.layers).map(|kind| (area.location.clone(), kind)),
            ),
            wants_checks: false,
        }
    }

    /// `tests` come with their layers.
    pub(super) fn demands<'t>(
        &self,
        position: usize,
        token: &str,
        tests: impl Iterator<Item = (Target, Option<&'t String>)>,
    ) -> Vec<Demand> {
        let demand = |&(area, _): &(&Area, _)| self.demand(position, token, area);
        let mut demands: Vec<_> = self.rows.iter().map(demand).collect();
        for (target, layer) in tests {
            let kind = layer.and_then(|layer| TestType::of_layers(std::slice::from_ref(layer)));
            for owner in self.owners(&target) {
                let demand = &mut demands[owner];
                demand.targets.push(target.clone());
                demand
                    .test_types
                    .extend(kind.map(|kind| (target.file.clone(), kind)));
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
                let best = owners.iter().map(|&(row, area)| merit(row, area)).max();
                owners.retain(|&(row, area)| Some(merit(row, area)) == best);
            }
        };
        keep_best(&|_, area| area.location.as_os_str().len());
        keep_best(&|row, _| {
            (self.narrower(row))
                .is_some_and(|narrower| narrower.has_runner_for(target))
                .into()
        });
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
