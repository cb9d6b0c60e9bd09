//! Cargo's packages and their crates, read from manifests without starting cargo.

use std::path::{Path, PathBuf};

use super::manifest;
use crate::base::files;
use crate::model::target::Placement;

#[derive(Clone)]
pub struct CargoPackage {
    pub name: String,
    pub dir: PathBuf,
    manifest: toml::Table,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crate {
    pub kind: TargetKind,
    pub name: String,
    pub root: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
}

impl TargetKind {
    /// Where the tests of such a crate stand.
    pub fn placement(self) -> Placement {
        match self {
            Self::Lib | Self::Bin | Self::Example => Placement::Embedded,
            Self::Test | Self::Bench => Placement::Separate,
        }
    }

    /// Its name in manifests and options.
    pub fn word(self) -> &'static str {
        match self {
            Self::Lib => "lib",
            Self::Bin => "bin",
            Self::Test => "test",
            Self::Example => "example",
            Self::Bench => "bench",
        }
    }
}

fn manifest(dir: &Path) -> Option<toml::Table> {
    manifest::read(&dir.join(manifest::FILE_NAME))
}

/// The folder to which cargo's messages are relative, when it is started in `dir`.
pub fn workspace_root(dir: &Path) -> Option<&Path> {
    let nearest = dir
        .ancestors()
        .find(|dir| dir.join(manifest::FILE_NAME).is_file())?;
    let (root, workspace) = match nearest
        .ancestors()
        .find_map(|dir| Some((dir, manifest(dir)?.remove("workspace")?)))
    {
        Some(found) => found,
        None => return Some(nearest),
    };
    let mut excluded = workspace
        .get("exclude")
        .and_then(toml::Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(toml::Value::as_str);
    Some(
        if excluded.any(|path| nearest.starts_with(root.join(path))) {
            nearest
        } else {
            root
        },
    )
}

impl CargoPackage {
    /// The package that holds `path`.
    pub fn of(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    fn at(dir: &Path) -> Option<Self> {
        let manifest = manifest(dir)?;
        Some(Self {
            name: manifest.get("package")?.get("name")?.as_str()?.to_owned(),
            dir: dir.to_owned(),
            manifest,
        })
    }

    pub fn all_under(root: &Path) -> Vec<Self> {
        let entries = ignore::WalkBuilder::new(root)
            .filter_entry(|entry| {
                entry.file_name() != "target" && entry.file_name() != "node_modules"
            })
            .build();
        let manifests = entries
            .flatten()
            .filter(|entry| entry.file_name() == manifest::FILE_NAME);
        manifests
            .filter_map(|entry| Self::at(entry.path().parent()?))
            .collect()
    }

    /// Whether cargo, started in this package's folder, tests it and no other.
    pub fn stands_alone(&self) -> bool {
        !manifest::has_default_members(&self.manifest)
    }

    /// Whether `found` has `harness = false`.
    pub fn has_own_harness(&self, found: &Crate) -> bool {
        let is_named = |table: &&toml::Value| {
            table.get("name").and_then(toml::Value::as_str) == Some(&found.name)
        };
        let declared = self.manifest.get(found.kind.word());
        let table = declared.and_then(|it| {
            it.as_array()
                .map_or(Some(it), |all| all.iter().find(is_named))
        });
        table.and_then(|table| table.get("harness")?.as_bool()) == Some(false)
    }

    /// The name by which code, and the header of the documentation tests, refer to its library.
    pub fn library_name(&self) -> String {
        let own = self
            .manifest
            .get("lib")
            .and_then(|table| table.get("name")?.as_str());
        own.unwrap_or(&self.name).replace('-', "_")
    }

    /// The library comes first.
    pub fn crates(&self) -> Vec<Crate> {
        let text = |table: &toml::Value, key: &str| Some(table.get(key)?.as_str()?.to_owned());
        let path = |table: &toml::Value| {
            text(table, "path").map(|path| files::normalize(&self.dir.join(path)))
        };
        let library = self
            .manifest
            .get("lib")
            .and_then(path)
            .unwrap_or(self.dir.join("src/lib.rs"));
        let mut crates = vec![Crate {
            kind: TargetKind::Lib,
            name: self.name.clone(),
            root: library,
        }];
        for (kind, folder, switch) in [
            (TargetKind::Bin, "src/bin", "autobins"),
            (TargetKind::Test, "tests", "autotests"),
            (TargetKind::Example, "examples", "autoexamples"),
            (TargetKind::Bench, "benches", "autobenches"),
        ] {
            let declared = self
                .manifest
                .get(kind.word())
                .and_then(toml::Value::as_array)
                .into_iter()
                .flatten();
            let mut found: Vec<(String, PathBuf)> = declared
                .clone()
                .filter_map(|table| text(table, "name").zip(path(table)))
                .collect();
            let is_automatic = self
                .manifest
                .get("package")
                .and_then(|package| package.get(switch))
                .and_then(toml::Value::as_bool)
                != Some(false);
            let is_declared = |name: &str| {
                declared
                    .clone()
                    .any(|table| text(table, "name").as_deref() == Some(name))
            };
            let entries = files::entries(&self.dir.join(folder)).into_iter();
            let by_convention = entries.filter_map(|entry| {
                let name = entry.file_stem()?.to_str()?.to_owned();
                Some((
                    name,
                    if entry.is_dir() {
                        entry.join("main.rs")
                    } else {
                        entry
                    },
                ))
            });
            let main = (kind == TargetKind::Bin)
                .then(|| (self.name.clone(), self.dir.join("src/main.rs")));
            found.extend(
                main.into_iter()
                    .chain(by_convention)
                    .filter(|(name, _)| is_automatic || is_declared(name)),
            );
            for (name, root) in found {
                if !crates
                    .iter()
                    .any(|known| known.kind == kind && known.root == root)
                {
                    crates.push(Crate { kind, name, root });
                }
            }
        }
        crates.retain(|found| {
            found.root.is_file() && found.root.extension().is_some_and(|ending| ending == "rs")
        });
        crates
    }
}

impl Crate {
    /// nextest's name for its test binary.
    pub fn binary_id(&self, package: &CargoPackage) -> String {
        match self.kind {
            TargetKind::Lib => package.name.clone(),
            TargetKind::Test => format!("{}::{}", package.name, self.name),
            kind => format!("{}::{}/{}", package.name, kind.word(), self.name),
        }
    }
}
