//! The rows of a job's matrix.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::words::mentions;
use crate::project::manifest::yaml;

const MAX_ROWS: usize = 16;

/// GitHub refuses a matrix of more jobs.
const MAX_VALUES: usize = 256;

/// One value for each axis of a matrix.
pub type MatrixRow = BTreeMap<String, String>;

/// Rows in which each value of the matrix stands at least once, without those for other systems.
pub fn rows(matrix: &Value) -> Vec<MatrixRow> {
    let axes: Vec<(&String, Vec<&Value>)> = yaml::entries(matrix)
        .filter(|(name, _)| !["include", "exclude"].contains(&name.as_str()))
        .map(|(name, values)| (name, yaml::items(values)))
        .collect();
    let longest = axes
        .iter()
        .map(|(_, values)| values.len())
        .max()
        .unwrap_or(0);
    let by_index = (0..longest.min(MAX_VALUES)).map(|index| {
        let pick = |(name, values): &(&String, Vec<&Value>)| {
            Some((
                (*name).clone(),
                yaml::scalar(values.get(index).or(values.first())?)?,
            ))
        };
        axes.iter()
            .filter(|(name, _)| *name != "os")
            .filter_map(pick)
            .collect()
    });
    let included = yaml::items(&matrix["include"])
        .into_iter()
        .map(|row| yaml::scalars(row).collect());
    let is_here = |row: &MatrixRow| {
        !row.iter()
            .any(|(_, value)| mentions(value, "windows macos"))
    };
    by_index
        .chain(included)
        .filter(is_here)
        .take(MAX_ROWS)
        .collect()
}
