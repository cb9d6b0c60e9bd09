//! The modules of a Maven build, and the call for some of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::pom::Pom;
use crate::base::files;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::runners::RunnerCall;
use crate::runners::workspace::{
    PackageSet, PackageTool, Product, ToolWorkspace, Workspace, WorkspacePackage,
};

const FILE_NAME: &str = "pom.xml";

/// With these, a call builds other modules than its `pom.xml` lists.
const CHOOSING_OPTIONS: &str =
    "-pl --projects -rf --resume-from -r --resume -f --file -N --non-recursive";

/// Elements whose text is no file that the build reads.
const NO_PATHS: &str = "modules subprojects parent scm distributionManagement description url";

pub fn read(call: &RunnerCall) -> Option<ToolWorkspace> {
    let root = call.dir();
    let more_options = files::text_or_empty(&root.join(".mvn/maven.config"))
        + " "
        + &call.command.scope.value("MAVEN_ARGS").unwrap_or_default();
    let mut more_options = more_options.split(|c: char| c.is_whitespace() || c == '=');
    // Surefire fails where no module has a test of that name.
    if call.arguments.has(CHOOSING_OPTIONS)
        || call.arguments.has("-Dtest -Dit.test")
        || more_options.any(|word| lists(CHOOSING_OPTIONS, word))
    {
        return None;
    }
    let poms = reactor(root)?;
    let names: BTreeMap<&PathBuf, &str> = (poms.iter())
        .map(|(dir, pom)| Some((dir, text_at(pom, &["artifactId", "project"])?)))
        .collect::<Option<_>>()?;
    let named = |wanted: &str| {
        let alike = names.iter().filter(|(_, name)| may_be_same(name, wanted));
        Vec::from_iter(alike.map(|(dir, _)| (*dir).clone()))
    };
    let mut packages = Vec::new();
    for dir in poms.keys() {
        let lineage = lineage(dir, &poms, &named)?;
        let texts = || lineage.iter().flat_map(|pom| pom.texts());
        // A managed version makes no dependency.
        let artifacts = texts().filter(|(way, _)| {
            way.len() > 2 && way[0] == "artifactId" && !way.contains(&"dependencyManagement")
        });
        let paths = texts().filter(|(way, text)| {
            text.contains(['/', '.']) && !way.iter().any(|name| lists(NO_PATHS, name))
        });
        // A plugin's settings may name a module as `group:artifact`.
        let coordinates = texts().filter_map(|(_, text)| text.split(':').nth(1));
        let coordinates = coordinates.filter(|name| !name.starts_with('$'));
        packages.push(WorkspacePackage {
            name: names[dir].to_owned(),
            dir: dir.clone(),
            is_tested: true,
            dependencies: (artifacts
                .map(|(_, name)| name)
                .chain(coordinates)
                .flat_map(named))
            .collect(),
            settings: paths.map(|(_, text)| text).join("\n"),
            product: Product::Library,
            ..WorkspacePackage::default()
        });
    }
    let workspace = Workspace {
        root: root.to_owned(),
        packages,
        manifests: poms.keys().map(|dir| dir.join(FILE_NAME)).collect(),
        roams: Some(super::roams),
        ..Workspace::default()
    };
    Some((workspace, Box::new(ByProjectList)))
}

/// The build's modules by folder. `None` if a profile or a property decides on one.
fn reactor(root: &Path) -> Option<BTreeMap<PathBuf, Pom>> {
    let (mut poms, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(dir) = pending.pop() {
        let pom = Pom::read(&dir)?;
        for (way, folder) in pom.texts() {
            match way[..] {
                ["module", "modules", "project"] | ["subproject", "subprojects", "project"] => {
                    pending.push(files::normalize(&dir.join(folder)));
                }
                ["module" | "subproject", _, "profile", ..] => return None,
                _ => {}
            }
        }
        poms.insert(dir, pom).is_none().then_some(())?;
    }
    Some(poms)
}

/// The `pom.xml` in `dir`, and those that it inherits from. `None` if one is on disk and not among the modules.
fn lineage<'a>(
    dir: &Path,
    poms: &'a BTreeMap<PathBuf, Pom>,
    named: &dyn Fn(&str) -> Vec<PathBuf>,
) -> Option<Vec<&'a Pom>> {
    let mut dirs = vec![dir.to_owned()];
    let mut lineage = Vec::new();
    while let Some(dir) = dirs.get(lineage.len()).cloned() {
        let pom = poms.get(&dir)?;
        lineage.push(pom);
        let Some(name) = text_at(pom, &["artifactId", "parent", "project"]) else {
            continue;
        };
        let parents = named(name);
        let path = text_at(pom, &["relativePath", "parent", "project"]).unwrap_or("..");
        let on_disk = Pom::read(&dir.join(path.trim_end_matches(FILE_NAME)));
        let is_it = |it: Pom| text_at(&it, &["artifactId", "project"]) == Some(name);
        if parents.is_empty() && on_disk.is_some_and(is_it) {
            return None;
        }
        crate::base::list::add_new(&mut dirs, parents);
    }
    Some(lineage)
}

fn text_at<'a>(pom: &'a Pom, wanted: &[&str]) -> Option<&'a str> {
    pom.texts()
        .find(|(way, _)| way == wanted)
        .map(|(_, text)| text)
}

/// A property may stand for anything.
fn may_be_same(a: &str, b: &str) -> bool {
    let may_become = |pattern: &str, name: &str| {
        (pattern.split_once("${")).is_some_and(|(start, _)| name.starts_with(start))
    };
    a == b || may_become(a, b) || may_become(b, a)
}

struct ByProjectList;

impl PackageTool for ByProjectList {
    fn call_for(
        &self,
        call: &RunnerCall,
        workspace: &Workspace,
        chosen: &PackageSet,
    ) -> Option<Vec<Word>> {
        let folder = |it: &WorkspacePackage| files::relative(&it.dir, &workspace.root);
        let mut folders = workspace
            .among(chosen)
            .map(|it| folder(it).display().to_string());
        // Without `-am`, a module that is left out would come from the local repository, as it was once installed.
        Some(call.with_options("", &["-pl", &folders.join(","), "-am"]))
    }
}
