//! What a probe adds to the variables of a run, so that it can be taken out again before the tests see it.

use serde::{Deserialize, Serialize};

/// Lists them as JSON in the probe's folder, for shims and hooks.
pub const FILE: &str = "additions.json";

/// The same for the hooks that have no JSON reader. See [`plain`].
pub const PLAIN_FILE: &str = "additions";

/// The latest first, each as four fields that end in NUL. The earlier value has a `=` in front, unless it was unset.
pub fn plain(additions: &[Addition]) -> String {
    let fields = |Addition {
                      name,
                      text,
                      separator,
                      earlier,
                  }: &Addition| {
        let earlier = earlier
            .as_ref()
            .map(|value| format!("={value}"))
            .unwrap_or_default();
        format!(
            "{name}\0{text}\0{}\0{earlier}\0",
            separator.as_deref().unwrap_or_default()
        )
    };
    additions.iter().rev().map(fields).collect()
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Addition {
    pub name: String,
    pub text: String,
    /// What follows `text` in a list. Without one, `text` is the whole value.
    pub separator: Option<String>,
    /// The value before.
    pub earlier: Option<String>,
}

impl Addition {
    /// What is left of `value`, which the command may have changed since; `None` if the variable is to be unset.
    pub fn taken_from(&self, value: &str) -> Option<String> {
        if value == self.text {
            return self.earlier.clone();
        }
        let Some(separator) = &self.separator else {
            return Some(value.to_owned());
        };
        // `$PYTHONPATH:src` has an empty entry where the variable is unset.
        let forms = match self.earlier.as_deref() {
            Some("") | None => vec![self.text.clone()],
            Some(_) => vec![format!("{}{separator}", self.text), self.text.clone()],
        };
        let found = forms.iter().find(|form| value.contains(*form));
        Some(found.map_or(value.to_owned(), |form| value.replacen(form, "", 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::Addition;

    #[test]
    fn only_the_added_text_is_taken_out() {
        for (earlier, value, left) in [
            (None, "/ours", None),
            (Some(""), "/ours", Some("")),
            (None, "/ours:src", Some(":src")),
            (Some("/own"), "/ours:/own", Some("/own")),
            (Some("/own"), "/new:/ours:/own", Some("/new:/own")),
            (Some("/own"), "/other", Some("/other")),
        ] {
            let addition = Addition {
                name: "LIST".to_owned(),
                text: "/ours".to_owned(),
                separator: Some(":".to_owned()),
                earlier: earlier.map(str::to_owned),
            };
            assert_eq!(addition.taken_from(value).as_deref(), left, "{value}");
        }
    }
}
