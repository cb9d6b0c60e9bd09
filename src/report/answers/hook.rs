//! A line for each file of `hook install` and `hook uninstall`.

use serde_json::{Value, json};

use super::Answer;
use crate::workflows::hook::Installation;

impl Answer for Installation {
    fn lines(&self) -> Vec<String> {
        let line = |(file, edit): &(std::path::PathBuf, _)| format!("{edit}: {}", file.display());
        self.files.iter().map(line).collect()
    }

    fn json(&self) -> Value {
        let files = self.files.iter();
        let files = files
            .map(|(file, edit)| json!({"file": file.to_string_lossy(), "edit": edit.to_string()}));
        json!({"files": Vec::from_iter(files)})
    }

    fn next_step(&self) -> Option<String> {
        self.next_step.map(str::to_owned)
    }
}
