//! What a task of Turborepo or Nx depends on: `turbo.json`, `nx.json` and `project.json`.

use serde_json::Value;

pub const TURBO_FILES: &[&str] = &["turbo.json", "turbo.jsonc"];
pub const NX_FILE: &str = "nx.json";
pub const PROJECT_FILE: &str = "project.json";

/// One entry of `dependsOn`.
#[derive(Debug, Clone, PartialEq)]
pub struct Dependency {
    pub task: String,
    pub owner: Owner,
}

/// Whose task it is.
#[derive(Debug, Clone, PartialEq)]
pub enum Owner {
    SamePackage,
    /// The packages that this one depends on.
    Upstream,
    Named(String),
}

/// The tasks of a `turbo.json`, which version 1 calls its pipeline.
pub fn turbo_key(settings: &Value) -> &'static str {
    if settings["tasks"].is_object() {
        "tasks"
    } else {
        "pipeline"
    }
}

/// What `task` of `package` depends on. `files` are the root's settings, and then those that extend them.
pub fn turbo_dependencies(files: &[&Value], package: &str, task: &str) -> Vec<Dependency> {
    let mut entries: Vec<&str> = Vec::new();
    for settings in files {
        let tasks = &settings[turbo_key(settings)];
        let own = tasks.get(format!("{package}#{task}")).or(tasks.get(task));
        let Some(list) = own.and_then(|task| task["dependsOn"].as_array()) else {
            continue;
        };
        if !list.iter().any(|entry| entry == "$TURBO_EXTENDS$") {
            entries.clear();
        }
        // In version 1, `$NAME` is a variable.
        let names = list.iter().filter_map(Value::as_str);
        entries.extend(names.filter(|name| !name.starts_with('$')));
    }
    let dependency = |entry: &str| match entry.rsplit_once('#') {
        Some((owner, task)) => Dependency::new(task, Owner::Named(owner.to_owned())),
        None => Dependency::relative(entry),
    };
    entries.into_iter().map(dependency).collect()
}

/// What the script `task` depends on. `projects` are the package's own settings, of which the first counts.
pub fn nx_dependencies(workspace: &Value, projects: &[&Value], task: &str) -> Vec<Dependency> {
    let own = (projects.iter()).find_map(|project| project["targets"][task].get("dependsOn"));
    // Defaults may be a list of which each entry is for some projects.
    let defaults = nx_defaults(workspace, task)
        .map(as_list)
        .unwrap_or_default();
    let inherited = (defaults.iter()).flat_map(|entry| as_list(&entry["dependsOn"]));
    let mut entries: Vec<&Value> = own.map(as_list).unwrap_or_default().iter().collect();
    if own.is_none() || entries.iter().any(|entry| *entry == "...") {
        entries.extend(inherited);
    }
    entries.retain(|entry| *entry != "...");
    entries.into_iter().flat_map(nx_entry).collect()
}

/// The `targetDefaults` that apply to the script `task`.
pub fn nx_defaults<'a>(workspace: &'a Value, task: &str) -> Option<&'a Value> {
    let defaults = workspace["targetDefaults"].as_object()?;
    let by_pattern = || {
        let matches =
            |key: &str| crate::base::glob::Glob::new(key).is_ok_and(|glob| glob.is_match(task));
        let found = defaults.iter().filter(|(key, _)| matches(key));
        Some(found.max_by_key(|(key, _)| key.len())?.1)
    };
    (defaults.get("nx:run-script").or(defaults.get(task))).or_else(by_pattern)
}

fn as_list(value: &Value) -> &[Value] {
    match value {
        Value::Array(list) => list,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn nx_entry(entry: &Value) -> Vec<Dependency> {
    let Some(task) = entry["target"].as_str() else {
        return Vec::from_iter(entry.as_str().map(Dependency::relative));
    };
    let owner = |project: &str| match project {
        "self" | "{self}" => Owner::SamePackage,
        "dependencies" | "{dependencies}" => Owner::Upstream,
        name => Owner::Named(name.to_owned()),
    };
    match as_list(&entry["projects"]) {
        _ if entry["dependencies"] == true => vec![Dependency::new(task, Owner::Upstream)],
        [] => vec![Dependency::relative(task)],
        projects => (projects.iter().filter_map(Value::as_str))
            .map(|project| Dependency::new(task, owner(project)))
            .collect(),
    }
}

impl Dependency {
    pub fn new(task: &str, owner: Owner) -> Self {
        let task = task.to_owned();
        Self { task, owner }
    }

    fn relative(entry: &str) -> Self {
        match entry.strip_prefix('^') {
            Some(task) => Self::new(task, Owner::Upstream),
            None => Self::new(entry, Owner::SamePackage),
        }
    }
}

/// A program that runs one task in many packages.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TaskRunner {
    Turbo,
    Nx,
    Lerna,
}

impl TaskRunner {
    pub fn named(program: &str) -> Option<Self> {
        match program {
            "turbo" => Some(Self::Turbo),
            "nx" => Some(Self::Nx),
            "lerna" => Some(Self::Lerna),
            _ => None,
        }
    }

    /// The tool that the shell text `source` names.
    pub fn named_in(source: &str) -> Option<Self> {
        let words = source.split([' ', '\t', '\n', '(', ';']);
        words
            .filter_map(|word| word.rsplit('/').next()?.split('@').next())
            .find_map(Self::named)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Owner::{Named, SamePackage, Upstream};
    use super::*;

    #[test]
    fn a_packages_turbo_settings_replace_or_extend_the_roots() {
        let root = json!({"pipeline": {"test": {"dependsOn": ["^build", "$KEY"]}, "web#test": {"dependsOn": ["//#seed"]}}});
        let own = |list| json!({"tasks": {"test": {"dependsOn": list}}});
        let (upstream, lint) = (
            Dependency::new("build", Upstream),
            Dependency::new("lint", SamePackage),
        );
        let of = |own: Value, package| turbo_dependencies(&[&root, &own], package, "test");
        assert_eq!(of(Value::Null, "cart"), std::slice::from_ref(&upstream));
        assert_eq!(
            of(Value::Null, "web"),
            [Dependency::new("seed", Named("//".to_owned()))]
        );
        assert_eq!(of(own(json!([])), "cart"), []);
        assert_eq!(
            of(own(json!(["$TURBO_EXTENDS$", "lint"])), "cart"),
            [upstream, lint]
        );
    }

    #[test]
    fn a_projects_nx_settings_replace_the_defaults() {
        let workspace = json!({"targetDefaults": {"test*": {"dependsOn": ["^build"]}}});
        let own = json!({"targets": {"test": {"dependsOn": [{"target": "seed", "projects": ["db"]}, {"target": "build"}]}}});
        assert_eq!(
            nx_dependencies(&workspace, &[&own], "test:unit"),
            [Dependency::new("build", Upstream)]
        );
        assert_eq!(
            nx_dependencies(&workspace, &[&own], "test"),
            [
                Dependency::new("seed", Named("db".to_owned())),
                Dependency::new("build", SamePackage)
            ]
        );
    }
}
