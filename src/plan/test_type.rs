//! Whether tests are unit, integration or end-to-end tests, as far as a project says.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::markdown::inline;
use crate::project::strategy::Strategy;
use crate::usecases::testmap::{self, TestMap};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum TestType {
    #[default]
    Unit,
    Integration,
    E2e,
}

impl TestType {
    /// The one type that all of these layers name.
    pub(super) fn of_layers(layers: &[String]) -> Option<Self> {
        let of_layer = |layer: &String| match &*inline::key(layer) {
            key if key.contains("e2e") || key.contains("endtoend") => Some(Self::E2e),
            key if key.contains("integration") => Some(Self::Integration),
            key if key.contains("unit") => Some(Self::Unit),
            _ => None,
        };
        let first = of_layer(layers.first()?);
        first.filter(|_| layers.iter().all(|layer| of_layer(layer) == first))
    }

    /// The types of files and folders by the strategy of the repo at `root`, and by its map.
    pub(super) fn declared(root: &Path, strategy: &Strategy) -> BTreeMap<PathBuf, Self> {
        let mut layers: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
        let real = |path: &Path| files::real_path(&root.join(path));
        for layer in strategy
            .layers
            .iter()
            .filter(|layer| layer.as_idle().is_none())
        {
            for location in &layer.locations {
                layers
                    .entry(real(location))
                    .or_default()
                    .push(layer.name.clone());
            }
        }
        for row in &strategy.rows {
            layers
                .entry(real(&row.location))
                .or_insert_with(|| row.layers.clone());
        }
        // A full run does not need the map, so a fault in it is not this call's to report.
        if let Ok(map) = TestMap::load(&root.join(testmap::PATH)) {
            layers.extend(
                map.tests(root)
                    .filter_map(|(file, test)| Some((file, vec![test.layer.clone()?]))),
            );
        }
        layers
            .into_iter()
            .filter_map(|(path, layers)| Some((path, Self::of_layers(&layers)?)))
            .collect()
    }
}
