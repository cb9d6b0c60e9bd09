//! Cargo's packages and their crates, read from manifests without starting cargo.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use itertools::{Itertools, chain};

use super::manifest::{self, CargoManifest, TargetTable};
use crate::base::files;
use crate::model::target::Placement;
use crate::project::manifest::first_present;

#[derive(Clone)]
pub struct CargoPackage {
    pub name: String,
    pub dir: PathBuf,
    manifest: CargoManifest,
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

/// The folder to which cargo's messages are relative, when it is started in `dir`.
pub fn workspace_root(dir: &Path) -> Option<&Path> {
    let has_manifest = |dir: &&Path| dir.join(manifest::FILE_NAME).is_file();
    let nearest = dir.ancestors().find(has_manifest)?;
    let workspace_at = |dir| Some((dir, CargoManifest::in_folder(dir).workspace?));
    Some(match nearest.ancestors().find_map(workspace_at) {
        Some((root, workspace)) if !workspace.excludes(root, nearest) => root,
        _ => nearest,
    })
}

impl CargoPackage {
    /// The package that holds `path`.
    pub fn of(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    fn at(dir: &Path) -> Option<Self> {
        let manifest = CargoManifest::in_folder(dir);
        Some(Self {
            name: manifest.package.as_ref()?.name.clone(),
            dir: dir.to_owned(),
            manifest,
        })
    }

    pub fn all_under(root: &Path) -> Vec<Self> {
        let is_own =
            |entry: &DirEntry| entry.file_name() != "target" && entry.file_name() != "node_modules";
        let walk = WalkBuilder::new(root).filter_entry(is_own).build();
        let manifests = walk
            .flatten()
            .filter(|entry| entry.file_name() == manifest::FILE_NAME);
        manifests
            .filter_map(|entry| Self::at(entry.path().parent()?))
            .collect()
    }

    /// Whether cargo, started in this package's folder, tests it and no other.
    pub fn stands_alone(&self) -> bool {
        !self.manifest.has_default_members()
    }

    /// Whether `found` has `harness = false`.
    pub fn has_own_harness(&self, found: &Crate) -> bool {
        let is_it = |table: &&TargetTable| {
            found.kind == TargetKind::Lib || table.name.as_ref() == Some(&found.name)
        };
        self.declared(found.kind)
            .iter()
            .find(is_it)
            .is_some_and(|it| it.harness == Some(false))
    }

    fn declared(&self, kind: TargetKind) -> &[TargetTable] {
        match kind {
            TargetKind::Lib => std::slice::from_ref(&self.manifest.lib),
            TargetKind::Bin => &self.manifest.bin,
            TargetKind::Test => &self.manifest.test,
            TargetKind::Example => &self.manifest.example,
            TargetKind::Bench => &self.manifest.bench,
        }
    }

    /// The name by which code, and the header of the documentation tests, refer to its library.
    pub fn library_name(&self) -> String {
        let own = self.manifest.lib.name.as_ref();
        own.unwrap_or(&self.name).replace('-', "_")
    }

    /// The library comes first.
    pub fn crates(&self) -> Vec<Crate> {
        let path =
            |table: &TargetTable| Some(files::normalize(&self.dir.join(table.path.as_ref()?)));
        let library = path(&self.manifest.lib).unwrap_or(self.dir.join("src/lib.rs"));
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
            let declared = || self.declared(kind).iter();
            let by_path = declared().filter_map(|table| table.name.clone().zip(path(table)));
            let is_automatic = !self
                .manifest
                .package
                .iter()
                .any(|it| it.settings.get(switch) == Some(&false.into()));
            let is_declared = |name: &String| declared().any(|it| it.name.as_ref() == Some(name));
            let entries = files::entries(&self.dir.join(folder)).into_iter();
            let in_folder = entries.filter_map(|entry| {
                let name = entry.file_stem()?.to_str()?.to_owned();
                Some((name, first_present(&entry, &["main.rs"]).unwrap_or(entry)))
            });
            let main = (kind == TargetKind::Bin)
                .then(|| (self.name.clone(), self.dir.join("src/main.rs")));
            let by_convention =
                chain(main, in_folder).filter(|(name, _)| is_automatic || is_declared(name));
            let found = chain(by_path, by_convention).unique_by(|(_, root)| root.clone());
            crates.extend(found.map(|(name, root)| Crate { kind, name, root }));
        }
        crates.retain(|it| it.root.is_file() && it.root.extension() == Some("rs".as_ref()));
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
