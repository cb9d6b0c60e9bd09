//! YAML files, read within budgets into JSON values.

use std::path::Path;

use serde_json::Value;

use crate::error::InputError;
use crate::files;

/// The file's last document; null if it is empty or not there.
pub fn read(path: &Path) -> Result<Value, InputError> {
    let text = files::read_text(path)?.unwrap_or_default();
    // `on` is a workflow's key, not a boolean.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        // A pipeline may well have one template for hundreds of jobs. What aliases expand to stays bounded.
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    let documents: Vec<Value> =
        serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
            let line = error.location().map_or(1, |at| at.line() as usize);
            let cause = format!("invalid YAML, or past the limit on nesting and aliases: {error}");
            InputError::new(path, cause, "Correct the file and try again.").at_line(line)
        })?;
    // GitLab puts a header document before the pipeline.
    Ok(documents.into_iter().next_back().unwrap_or_default())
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
