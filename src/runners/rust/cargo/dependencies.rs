//! What a `Cargo.toml` asks of other crates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::Value;

use crate::base::files;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DependencyKind {
    Normal,
    Dev,
    Build,
}

const TABLES: [(&str, DependencyKind); 5] = [
    ("dependencies", DependencyKind::Normal),
    ("dev-dependencies", DependencyKind::Dev),
    ("dev_dependencies", DependencyKind::Dev),
    ("build-dependencies", DependencyKind::Build),
    ("build_dependencies", DependencyKind::Build),
];

#[derive(Debug)]
pub struct Dependency {
    /// The crate's own name, whatever it is renamed to.
    pub name: String,
    pub version: Option<String>,
    pub dir: Option<PathBuf>,
    pub kind: DependencyKind,
    /// The platform to which it is limited.
    pub target: Option<String>,
    pub is_optional: bool,
    /// With `default`, unless that is switched off.
    pub features: BTreeSet<String>,
    /// Those that the package's own features may add.
    pub forwarded: BTreeSet<String>,
}

pub fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = list.and_then(Value::as_array).into_iter().flatten();
    items.filter_map(Value::as_str)
}

pub fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

/// The folder that the `path` of `entry` names, in the manifest in `dir`.
pub fn folder(entry: &Value, dir: &Path) -> Option<PathBuf> {
    let path = entry.get("path")?.as_str()?;
    Some(files::real_path(&files::normalize(&dir.join(path))))
}

/// Those of the `manifest` in `dir`, in the workspace whose manifest `top` lies in `root`.
pub fn of((dir, manifest): (&Path, &Value), (root, top): (&Path, &Value)) -> Vec<Dependency> {
    let by_target = entries(manifest.get("target")).map(|(name, tables)| (Some(name), tables));
    let mut found = Vec::new();
    for (target, tables) in by_target.chain([(None, manifest)]) {
        for (table, kind) in TABLES {
            for (key, own) in entries(tables.get(table)) {
                let inherited = (own.get("workspace"))
                    .and_then(|_| top.get("workspace")?.get("dependencies")?.get(key));
                let (source, base) = inherited.map_or((own, dir), |entry| (entry, root));
                let text = |field| Some(source.get(field)?.as_str()?.to_owned());
                let default = |entry: &Value| {
                    let switch = entry.get("default-features");
                    switch.or(entry.get("default_features"))?.as_bool()
                };
                let has_default = default(source) != Some(false) || default(own) == Some(true);
                let features = strings(source.get("features"))
                    .chain(strings(own.get("features")))
                    .chain(has_default.then_some("default"));
                let forwarded = entries(manifest.get("features"))
                    .flat_map(|(_, list)| strings(Some(list)))
                    .filter_map(|feature| feature.split_once('/'))
                    .filter(|(name, _)| name.trim_end_matches('?') == key);
                found.push(Dependency {
                    name: text("package").unwrap_or_else(|| key.clone()),
                    version: source.as_str().map(str::to_owned).or(text("version")),
                    dir: folder(source, base),
                    kind,
                    target: target.cloned(),
                    is_optional: own.get("optional").and_then(Value::as_bool) == Some(true),
                    features: features.map(str::to_owned).collect(),
                    forwarded: forwarded.map(|(_, feature)| feature.to_owned()).collect(),
                });
            }
        }
    }
    found
}
