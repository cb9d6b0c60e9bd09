//! The tests of a CMake build, and the sources of each.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::base::files;
use crate::base::scratch::Scratch;
use crate::runners::RunnerCall;
use crate::runners::program_test::{self, ProgramTest};

/// Makes CTest print its tests as JSON, and run none.
pub const LIST: &str = "--show-only=json-v1";

const CACHE: &str = "CMakeCache.txt";
const TEST_FILE: &str = "CTestTestfile.cmake";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CtestInfo {
    tests: Vec<RegisteredTest>,
    backtrace_graph: BacktraceGraph,
}

#[derive(Deserialize)]
struct RegisteredTest {
    name: String,
    #[serde(default)]
    command: Vec<String>,
    backtrace: Option<usize>,
}

#[derive(Deserialize)]
struct BacktraceGraph {
    files: Vec<PathBuf>,
    nodes: Vec<BacktraceNode>,
}

#[derive(Deserialize)]
struct BacktraceNode {
    file: usize,
    parent: Option<usize>,
}

impl BacktraceGraph {
    /// The `CMakeLists.txt` at the root of the calls that end in `node`.
    fn outermost_file(&self, node: usize) -> Option<&PathBuf> {
        let way = std::iter::successors(self.nodes.get(node), |it| self.nodes.get(it.parent?));
        self.files.get(way.take(self.nodes.len()).last()?.file)
    }
}

/// The tests in what [`LIST`] has printed.
pub fn tests(json: &str) -> Option<Vec<ProgramTest>> {
    let info: CtestInfo = serde_json::from_str(json).ok()?;
    let mut programs = info.tests.iter().flat_map(|test| test.command.first());
    let mut tree = programs.find_map(|program| BuildTree::around(program.as_ref()));
    let test = |test: RegisteredTest| {
        let lists = (test.backtrace).and_then(|node| info.backtrace_graph.outermost_file(node));
        let mut sources = match &mut tree {
            Some(tree) => tree.sources_of(&test.command),
            // Nothing is compiled, so the outermost `CMakeLists.txt` tells where the project is.
            None => lists.map_or(Vec::new(), |lists| {
                let is_project = |dir: &&Path| dir.join("CMakeLists.txt").exists();
                let root = lists.ancestors().skip(1).take_while(is_project).last();
                let root = root.unwrap_or(lists);
                program_test::named_files(&test.command, root, root)
            }),
        };
        if sources.is_empty() {
            sources.extend(lists.cloned());
        }
        ProgramTest {
            name: test.name,
            sources,
        }
    };
    Some(info.tests.into_iter().map(test).collect())
}

/// The tests that the folder of `call` had when it was last built.
pub fn last_built(call: &RunnerCall) -> Option<Vec<ProgramTest>> {
    let given = call.arguments.value("--test-dir");
    let dir = call.path(given.unwrap_or("."));
    let cache = dir
        .ancestors()
        .map(|dir| dir.join(CACHE))
        .find(|it| it.exists())?;
    let cache = files::text_or_empty(&cache);
    // CTest writes a log wherever it is started, even for a list.
    let elsewhere = Scratch::new().ok()?;
    let link = format!("subdirs([==[{}]==])\n", dir.to_str()?);
    fs::write(elsewhere.path().join(TEST_FILE), link).ok()?;
    let configuration = call.arguments.values("-C --build-config");
    let listed = Command::new(cached(&cache, "CMAKE_CTEST_COMMAND")?)
        .arg(LIST)
        .args(configuration.flat_map(|name| ["-C", name]))
        .current_dir(elsewhere.path())
        .stdin(Stdio::null())
        .output();
    tests(&files::decode(listed.ok()?.stdout))
}

fn cached<'a>(cache: &'a str, name: &str) -> Option<&'a str> {
    (cache.lines()).find_map(|line| line.strip_prefix(name)?.strip_prefix(":INTERNAL="))
}

struct BuildTree {
    build: PathBuf,
    root: PathBuf,
    /// `<dir>/CMakeFiles/<target>.dir` for each target.
    object_folders: Vec<PathBuf>,
    compiled: HashMap<String, Vec<PathBuf>>,
}

impl BuildTree {
    fn around(program: &Path) -> Option<Self> {
        let build = program.ancestors().find(|dir| dir.join(CACHE).is_file())?;
        let folders = files::text_or_empty(&build.join("CMakeFiles/TargetDirectories.txt"));
        let cache = files::text_or_empty(&build.join(CACHE));
        Some(Self {
            build: build.to_owned(),
            root: cached(&cache, "CMAKE_HOME_DIRECTORY")?.into(),
            object_folders: folders.lines().map(PathBuf::from).collect(),
            compiled: HashMap::new(),
        })
    }

    fn sources_of(&mut self, command: &[String]) -> Vec<PathBuf> {
        let mut sources = program_test::named_files(command, &self.root, &self.build);
        for word in command {
            if Path::new(word).starts_with(&self.build) && !self.compiled.contains_key(word) {
                let compiled = self.compiled_into(word.as_ref()).unwrap_or_default();
                self.compiled.insert(word.clone(), compiled);
            }
            sources.extend(self.compiled.get(word).into_iter().flatten().cloned());
        }
        sources
    }

    /// Every generator names an object after the path of its source, with `__` for `..`.
    fn compiled_into(&self, program: &Path) -> Option<Vec<PathBuf>> {
        let name = format!("{}.dir", program.file_name()?.to_str()?);
        let folder = self.object_folders.iter().find(|it| it.ends_with(&name))?;
        let inside = folder.parent()?.parent()?.strip_prefix(&self.build).ok()?;
        let source = |object: walkdir::DirEntry| {
            let path = object.path().strip_prefix(folder).ok()?.to_str()?;
            let path = path.strip_suffix(".o")?.split('/');
            let path: PathBuf = path.map(|it| if it == "__" { ".." } else { it }).collect();
            Some(files::normalize(&self.root.join(inside).join(path))).filter(|it| it.is_file())
        };
        let objects = WalkDir::new(folder).sort_by_file_name().into_iter();
        Some(objects.flatten().filter_map(source).collect())
    }
}
