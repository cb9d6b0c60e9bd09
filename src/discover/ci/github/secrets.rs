//! The secrets that a step is given.

use serde_json::Value;

use crate::base::words::mentions;
use crate::project::manifest::yaml;

/// Words in the names of actions and variables whose secret only fetches, caches or reports.
const SERVING: &str = "checkout cache cachix codecov coveralls codacy sonar sonarcloud sonarqube slack discord gitleaks npm turbo nx";

/// Whether `text` reads a secret that not every job has, and has no value to fall back on.
pub fn is_read_in(text: &str) -> bool {
    text.split("secrets.").skip(1).any(|rest| {
        let expression = rest.split_once("}}").map(|(expression, _)| expression);
        expression.is_some_and(|it| !it.starts_with("GITHUB_TOKEN") && !it.contains("||"))
    })
}

pub fn are_given_to(step: &Value) -> bool {
    (step["run"].as_str()).is_some_and(|text| text.contains("secrets.") && text.contains("${{"))
        || yaml::scalars(&step["env"]).any(|(_, value)| is_read_in(&value))
}

/// Whether a workflow or job gives a secret to all its steps, other than for one upload.
pub fn are_shared_by(level: &Value) -> bool {
    yaml::scalars(&level["env"])
        .any(|(name, value)| is_read_in(&value) && !mentions(&name, SERVING))
}

/// Whether `step` is an action that leaves the later steps signed in somewhere.
pub fn signs_in(step: &Value) -> bool {
    let action = step["uses"].as_str().unwrap_or_default();
    let is_credential = |(name, value): (String, String)| {
        is_read_in(&value) && !mentions(&format!("{name} {value}"), "github gh repo")
    };
    mentions(action, "login auth credentials")
        || (!mentions(action, SERVING) && yaml::scalars(&step["with"]).any(is_credential))
}
