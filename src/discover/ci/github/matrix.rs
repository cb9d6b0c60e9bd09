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
            let value = values.get(index).or(values.first());
            value.map_or(Vec::new(), |value| named_values(name, value))
        };
        (axes.iter().filter(|(name, _)| *name != "os"))
            .flat_map(pick)
            .collect()
    });
    let included = yaml::items(&matrix["include"]).into_iter().map(|row| {
        (yaml::entries(row).flat_map(|(name, value)| named_values(name, value))).collect()
    });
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

/// The value of the axis `name`, or if that is a mapping, each of its entries as `name.key`.
fn named_values(name: &str, value: &Value) -> Vec<(String, String)> {
    let entries = yaml::scalars(value).map(|(key, value)| (format!("{name}.{key}"), value));
    let whole = yaml::scalar(value).map(|value| (name.to_owned(), value));
    entries.chain(whole).collect()
}
