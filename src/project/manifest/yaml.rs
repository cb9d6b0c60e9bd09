//! YAML files, read within budgets into JSON values.

use std::path::Path;

use serde_json::Value;
use serde_saphyr::Error;
use serde_saphyr::budget::BudgetBreach;

use crate::base::error::InputError;
use crate::base::files::{self, MIB};

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 250_000;
const MAX_TEXT: u64 = 32 * MIB;

/// The file's last document; null if it is empty or not there.
pub fn read(path: &Path) -> Result<Value, InputError> {
    let text = files::read_text(path)?.unwrap_or_default();
    // `on` is a workflow's key, not a boolean.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        // A pipeline may well have one template for hundreds of jobs. What aliases expand to stays bounded.
        budget: serde_saphyr::budget! {
            enforce_alias_anchor_ratio: false,
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: MAX_TEXT as usize,
        },
    };
    let documents: Vec<Value> =
        serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
            explain(path, &error).at_line(error.location().map_or(1, |at| at.line() as usize))
        })?;
    // GitLab puts a header document before the pipeline.
    Ok(documents.into_iter().next_back().unwrap_or_default())
}

fn explain(path: &Path, error: &Error) -> InputError {
    let past = |limit: String| {
        let cause = format!("is past the limit of {limit}, with its aliases expanded");
        InputError::new(path, cause, "Make it smaller.")
    };
    match error {
        Error::AliasError { error, .. } => explain(path, error),
        Error::Budget { breach, .. } => match breach {
            BudgetBreach::Depth { .. } => files::too_deep(path, MAX_DEPTH),
            BudgetBreach::Nodes { .. } => past(format!("{MAX_VALUES} values")),
            BudgetBreach::ScalarBytes { .. } => past(format!("{} MiB", MAX_TEXT / MIB)),
            other => past(format!("the YAML parser ({other:?})")),
        },
        _ if error.to_string().contains("recursion limit") => files::too_deep(path, MAX_DEPTH),
        _ => InputError::new(path, format!("invalid YAML: {error}"), files::CORRECT),
    }
}

/// A string, number or boolean as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The items of a list, nested lists flattened; a lone value is a list of one.
pub fn items(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(list) => list.iter().flat_map(items).collect(),
        lone => vec![lone],
    }
}

/// The entries of a mapping; none if it is something else.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The entries of a mapping whose values are scalars.
pub fn scalars(value: &Value) -> impl Iterator<Item = (String, String)> {
    entries(value).filter_map(|(name, value)| Some((name.clone(), scalar(value)?)))
}
