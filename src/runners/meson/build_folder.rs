//! The tests of a Meson build and the sources of each, from the files that Meson writes for editors.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::files;
use crate::runners::arguments::Arguments;
use crate::runners::program_test::{self, ProgramTest};
use crate::runners::results::source;

const TESTS: &str = "intro-tests.json";

pub struct BuildFolder {
    info: PathBuf,
    pub tests: Vec<MesonTest>,
}

pub struct MesonTest {
    pub program: ProgramTest,
    pub command: Vec<String>,
    /// Each is `project` or `project:suite`.
    suites: Vec<String>,
}

#[derive(Deserialize)]
struct MesonInfo {
    directories: Directories,
}

#[derive(Deserialize)]
struct Directories {
    source: PathBuf,
    build: PathBuf,
}

#[derive(Deserialize)]
struct IntroTest {
    name: String,
    cmd: Vec<String>,
    suite: Vec<String>,
}

#[derive(Deserialize)]
struct IntroTarget {
    filename: Vec<String>,
    target_sources: Vec<IntroSources>,
}

#[derive(Deserialize)]
struct IntroSources {
    #[serde(default)]
    sources: Vec<PathBuf>,
}

fn load<T: DeserializeOwned>(info: &Path, name: &str) -> Option<T> {
    let file = source::open(&info.join(name));
    file.and_then(source::json).ok()
}

impl BuildFolder {
    pub fn read(dir: &Path) -> Option<Self> {
        let info = dir.join("meson-info");
        let Directories { source, build } =
            load::<MesonInfo>(&info, "meson-info.json")?.directories;
        let targets: Vec<IntroTarget> = load(&info, "intro-targets.json")?;
        let test = |IntroTest { name, cmd, suite }| {
            // A target among the arguments is relative to the build folder.
            let paths = Vec::from_iter(cmd.iter().map(|word| files::normalize(&build.join(word))));
            let is_run = |target: &&IntroTarget| {
                (target.filename.iter()).any(|file| paths.iter().any(|path| path == file))
            };
            let groups = (targets.iter().filter(is_run)).flat_map(|it| &it.target_sources);
            let mut sources = program_test::named_files(&cmd, &source, &build);
            sources.extend(
                groups
                    .flat_map(|it| &it.sources)
                    .map(|it| files::normalize(it)),
            );
            if sources.is_empty() {
                sources.push(source.join(super::MANIFEST));
            }
            MesonTest {
                program: ProgramTest { name, sources },
                command: cmd,
                suites: suite,
            }
        };
        let tests = load::<Vec<IntroTest>>(&info, TESTS)?.into_iter();
        let tests = tests.map(test).collect();
        Some(Self { info, tests })
    }

    /// Whether no build file has changed since, so that the next run has these very tests.
    pub fn is_current(&self) -> bool {
        let written = files::modified(&self.info.join(TESTS));
        let is_older = |file: &PathBuf| files::modified(file).is_some_and(|it| Some(it) <= written);
        load::<Vec<PathBuf>>(&self.info, "intro-buildsystem_files.json")
            .is_some_and(|inputs| inputs.iter().all(is_older))
    }

    /// Naming a test outside them is an error.
    pub fn in_suites_of(self, arguments: &Arguments) -> Vec<ProgramTest> {
        let is_run = |test: &MesonTest| {
            let is_in = |option| arguments.values(option).any(|suite| test.is_in(suite));
            !is_in("--no-suite") && (!arguments.has("--suite") || is_in("--suite"))
        };
        let tests = self.tests.into_iter().filter(is_run);
        tests.map(|test| test.program).collect()
    }
}

impl MesonTest {
    fn is_in(&self, wanted: &str) -> bool {
        self.suites.iter().any(|own| {
            let (project, suite) = own.split_once(':').unwrap_or((own, ""));
            match wanted.split_once(':').unwrap_or((wanted, "")) {
                (either, "") => either == project || either == suite,
                (of, name) => name == suite && (of.is_empty() || of == project),
            }
        })
    }
}
