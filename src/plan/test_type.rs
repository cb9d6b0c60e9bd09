//! Whether tests are unit, integration or end-to-end tests, as far as a project says.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::base::files;
use crate::base::markdown::inline;
use crate::project::strategy::Strategy;
use crate::usecases::testmap::{self, TestMap};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum TestType {
    #[default]
    Unit,
    Integration,
    E2e,
}

impl TestType {
    /// The name of its layer, for readers.
    pub fn title(self) -> &'static str {
        match self {
            Self::Unit => "Unit",
            Self::Integration => "Integration",
            Self::E2e => "End-to-end",
        }
    }

    /// The one type that all of these layers name.
    pub(super) fn of_layers(layers: &[String]) -> Option<Self> {
        let of_layer = |layer: &String| match &*inline::key(layer) {
            key if key.contains("e2e") || key.contains("endtoend") => Some(Self::E2e),
            key if key.contains("integration") => Some(Self::Integration),
            key if key.contains("unit") => Some(Self::Unit),
            _ => None,
        };
        layers.iter().map(of_layer).all_equal_value().ok()?
    }

    /// The types of files and folders by the strategy of the repo at `root`, and by its map.
    pub(super) fn declared(root: &Path, strategy: &Strategy) -> BTreeMap<PathBuf, Self> {
        let real = |path: &Path| files::real_path(&root.join(path));
        let running = strategy.layers.iter().filter(|it| it.as_idle().is_none());
        let named = running
            .flat_map(|layer| (layer.locations.iter()).map(|it| (real(it), layer.name.clone())));
        let mut layers = named.into_group_map();
        for row in &strategy.rows {
            (layers.entry(real(&row.location))).or_insert_with(|| row.layers.clone());
        }
        // A full run does not need the map, so a fault in it is not this call's to report.
        if let Ok(map) = TestMap::load(&root.join(testmap::PATH)) {
            let tests = map.tests(root);
            layers.extend(tests.filter_map(|(file, test)| Some((file, vec![test.layer.clone()?]))));
        }
        let typed = |(path, layers): (_, Vec<_>)| Some((path, Self::of_layers(&layers)?));
        layers.into_iter().filter_map(typed).collect()
    }
}
