//! The builds that CI runs before a suite, where the suite uses what they make.

mod output;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::output::{BuildOutput, manifest, package_name};
use super::candidate::Assessed;
use super::checks::{judge, split};
use super::ci::{CiJob, CiScript};
use super::left_out::{LeftOut, Reason};
use super::obstacle::Obstacle;
use super::sources::ci::{CiLine, own_steps};
use super::{Found, Search};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::words::{mentions, name_parts};
use crate::command::Follower;
use crate::model::check_kind::CheckKind;
use crate::project::manifest::{UNKNOWN, package, read_json};
use crate::runners::signs;
use crate::runners::{NonTestCommand, Step, StepKind, TestFile};
use crate::source::language::Language;

/// A build step of a CI job.
struct BuildStep {
    step: Step,
    file: PathBuf,
}

impl Search<'_> {
    /// The command of `call`, after the builds that it needs. A build that is due and may not run is left out.
    pub(super) fn with_builds(
        &self,
        suite: &Assessed,
        left_out: &mut Vec<LeftOut>,
    ) -> Result<Found, InputError> {
        let mut follower = Follower::thorough();
        let mut found = suite.found.clone();
        let builds = self.builds_before(suite, &mut follower)?;
        if builds.is_empty() {
            return Ok(found);
        }
        let own = follower.follow(&found.command, &found.dir)?;
        if builds_what_it_depends_on(&own) {
            return Ok(found);
        }
        let is_left_to_ci = |folder: &&PathBuf| {
            let mut its_builds = builds.iter().filter(|it| self.works_on(&it.step, folder));
            let is_done_by_tests = |build: &BuildStep| {
                let before_tests = own
                    .walk()
                    .take_while(|step| !matches!(step.kind, StepKind::Tests(_)));
                before_tests.filter(|step| is_build(step)).any(|step| {
                    step.scope.dir.starts_with(folder)
                        || build.step.walk().any(|inner| inner.source == step.source)
                })
            };
            its_builds.any(|build| !is_done_by_tests(build))
        };
        let used = self.used_folders(suite, self.inventory.folders.iter().filter(is_left_to_ci));
        let mut commands: Vec<String> = Vec::new();
        for BuildStep { step, file } in &builds {
            let made: Vec<&&Path> = used.iter().filter(|dir| self.works_on(step, dir)).collect();
            let whole = split::alone(step, CheckKind::Build, file);
            if made.is_empty() {
                continue;
            } else if judge::is_safe(step) && whole.obstacle.is_none() {
                commands.push(whole.found.command_in(&found.dir));
                found.secrets.extend(whole.found.secrets);
            } else if let Some(stale) = made
                .iter()
                .find(|folder| is_package(folder) && BuildOutput::of(folder).is_out_of_date())
            {
                let place = files::relative(stale, self.root);
                let subject = format!("the build of {}", Path::new(".").join(place).display());
                let build = Some(&whole.found);
                left_out.push(LeftOut::new(subject, Reason::StaleBuild, build, self.root));
            }
        }
        if !commands.is_empty() {
            commands.push(found.command_in(&found.dir));
            found.command = commands.join(" && ");
        }
        Ok(found)
    }

    /// The builds of the first everyday job that has some before these tests.
    fn builds_before(
        &self,
        suite: &Assessed,
        follower: &mut Follower,
    ) -> Result<Vec<BuildStep>, InputError> {
        let runs_its_tests = |line: &&CiLine| {
            let shares_files = |known: &Assessed| {
                // A job that runs a few of them is there for something else.
                let own = suite.credit(self.inventory);
                own.intersection(known.credit(self.inventory)).count() * 4 > own.len()
            };
            line.found.is_same(&suite.found) || self.assessed(&line.found).is_some_and(shares_files)
        };
        let lines = Vec::from_iter(self.ci_lines.iter().filter(runs_its_tests));
        let runs_on_this_system = lines.iter().any(|line| !line.is_for_another_system());
        for line in lines {
            let job = &line.jobs[line.job];
            if !job.is_routine() || (runs_on_this_system && line.is_for_another_system()) {
                continue;
            }
            let file = &line.found.file;
            let earlier_jobs = line.jobs[..line.job]
                .iter()
                .filter(|earlier| hands_on_its_files(earlier, file));
            let earlier = (earlier_jobs.flat_map(|job| &job.steps)).chain(&job.steps[..line.step]);
            let mut steps = Vec::new();
            for script in earlier.filter(|script| script.may_hold_suite()) {
                steps.extend(self.steps_of(script, file, follower)?);
            }
            let last = self.steps_of(&job.steps[line.step], file, follower)?;
            steps.extend(last.into_iter().take_while(|step| !step.runs_tests()));
            // `go test` needs no `go build`.
            steps.retain(|step| {
                let program = step.source.split(' ').next().unwrap_or_default();
                !["go", "cargo", "dotnet", "mix"].contains(&program)
                    || suite
                        .calls
                        .iter()
                        .all(|own| own.command.program() != program)
            });
            let mut seen = BTreeSet::new();
            let builds: Vec<BuildStep> = (steps.into_iter().filter(is_build))
                .filter(|step| seen.insert((step.source.clone(), step.scope.dir.clone())))
                .map(|step| BuildStep {
                    step,
                    file: file.clone(),
                })
                .collect();
            if !builds.is_empty() {
                return Ok(builds);
            }
        }
        Ok(Vec::new())
    }

    fn steps_of(
        &self,
        script: &CiScript,
        file: &Path,
        follower: &mut Follower,
    ) -> Result<Vec<Step>, InputError> {
        let Some(reading) = (script.readings.iter()).find(|text| !text.contains(UNKNOWN)) else {
            return Ok(Vec::new());
        };
        let dir = files::normalize(&self.root.join(&script.dir));
        let tree = follower.follow_from(file, &script.with_env(reading), &dir)?;
        Ok(own_steps(&tree).into_iter().cloned().collect())
    }

    /// Whether `build` enters or names `folder`, or stands above that package and is not seen to be for another.
    fn works_on(&self, build: &Step, folder: &Path) -> bool {
        let dir = &build.scope.dir;
        let is_for = |folder: &Path| {
            build.walk().any(|step| {
                let mut words = step.source.split([' ', '=']);
                step.scope.dir.starts_with(folder)
                    || words.any(|word| step.scope.path(word).starts_with(folder))
            })
        };
        let is_for_all = || {
            let inner = self.inventory.folders.iter();
            let mut inner = inner.filter(|other| other.starts_with(dir) && *other != dir);
            is_package(folder) && !inner.any(|other| is_for(other))
        };
        if folder == dir {
            (build.walk()).any(|step| step.children().is_empty() && step.scope.dir == *dir)
        } else {
            (!dir.starts_with(folder) && is_for(folder))
                || (folder.starts_with(dir) && is_for_all())
        }
    }

    /// Those of the `built` folders whose output the tests of `call` use.
    fn used_folders<'f>(
        &self,
        suite: &Assessed,
        built: impl Iterator<Item = &'f PathBuf>,
    ) -> Vec<&'f Path> {
        let credit = suite.credit(self.inventory).iter();
        let tests: Vec<&TestFile> = credit.map(|at| &self.inventory.files[*at]).collect();
        let mut tested: BTreeSet<&Path> =
            tests.iter().flat_map(|it| it.project.as_deref()).collect();
        tested.extend(suite.calls.iter().map(|it| it.command.scope.dir.as_path()));
        let dependencies = LazyCell::new(|| self.dependencies(&tested));
        let is_used = |folder: &&PathBuf| {
            let output = BuildOutput::of(folder);
            let mut paths = suite.calls.iter().flat_map(|it| &it.selection.paths);
            let mut own_tests = tests
                .iter()
                .filter(|it| it.project.as_ref() == Some(folder));
            let mut others = tested.iter().filter(|project| *project != folder);
            !builds_its_dependencies(suite, folder)
                && ((output.is_imported() && dependencies.contains(folder.as_path()))
                    || paths.any(|path| output.holds(path))
                    || own_tests.any(|test| output.is_used_by_own(&test.path))
                    || others.any(|project| output.is_used_in(project)))
        };
        built.filter(is_used).map(PathBuf::as_path).collect()
    }

    /// The repo's packages on which those in `tested` depend, directly or not.
    fn dependencies(&self, tested: &BTreeSet<&Path>) -> BTreeSet<&Path> {
        let packages: Vec<(&Path, String)> = (self.inventory.folders.iter())
            .filter_map(|folder| Some((folder.as_path(), package_name(folder)?)))
            .collect();
        let mut found = BTreeSet::new();
        let mut pending: Vec<&Path> = tested.iter().copied().collect();
        while let Some(folder) = pending.pop() {
            let manifest = manifest(folder);
            for (dependency, name) in &packages {
                let lists = ["dependencies", "devDependencies", "peerDependencies"];
                if lists.iter().any(|list| manifest[list].get(name).is_some())
                    && found.insert(*dependency)
                {
                    pending.push(dependency);
                }
            }
        }
        found
    }
}

fn is_package(folder: &Path) -> bool {
    folder.join(package::FILE_NAME).is_file()
}

fn is_build(step: &Step) -> bool {
    const OTHERS: &str = "docs doc site website storybook image docker example examples demo";
    let program = step.source.split(' ').next().unwrap_or_default();
    let kinds = judge::kinds(step);
    // A bare `make` builds, whatever its recipes are made of.
    let is_default_goal = program == "make"
        && (step.source.split_whitespace().skip(1))
            .all(|word| word.starts_with('-') || word == "all" || step.scope.path(word).is_dir());
    let is_task = |word: &str| {
        let name = word.rsplit('/').next().unwrap_or(word);
        !name.starts_with('-')
            && (name_parts(name).first())
                .is_some_and(|it| ["build", "compile"].contains(&it.as_str()))
    };
    let is_named = step.source.split_whitespace().any(is_task)
        && matches!(step.kind, StepKind::Unknown(_) | StepKind::Wrapper(..));
    // Some linters count as builds, because they read the built package.
    let only_lints = matches!(step.kind, StepKind::NonTest(NonTestCommand::Lint));
    !step.runs_tests()
        && !only_lints
        && !mentions(&step.source, OTHERS)
        && (kinds.contains(&CheckKind::Build)
            || (kinds.is_empty() && (is_named || is_default_goal)))
}

/// A GitHub job hands on what it made only by an action. The other systems are not read so closely.
fn hands_on_its_files(job: &CiJob, file: &Path) -> bool {
    let uploads = |script: &CiScript| match &script.obstacle {
        Some(Obstacle::Action(name)) => name.contains("upload-artifact"),
        _ => false,
    };
    !file.iter().any(|part| part == ".github") || job.steps.iter().any(uploads)
}

/// Whether Turborepo or Nx runs the tests, and is told to build before them.
fn builds_what_it_depends_on(tests: &Step) -> bool {
    let settings = [("turbo", "turbo.json"), ("nx", "nx.json")];
    tests.walk().any(|step| {
        settings.iter().any(|(tool, file)| {
            let is_started = step.source.split_whitespace().any(|word| word == *tool);
            is_started && {
                let settings = read_json(&step.scope.path(file)).unwrap_or_default();
                let tasks = ["tasks", "pipeline", "targetDefaults"].map(|key| &settings[key]);
                (tasks.iter())
                    .any(|tasks| tasks["test"]["dependsOn"].to_string().contains("^build"))
            }
        })
    })
}

/// Cargo, Go, Gradle and their like build what the tests need of their own language.
fn builds_its_dependencies(suite: &Assessed, folder: &Path) -> bool {
    use Language::{Dart, DotNet, Elixir, Go, Jvm, Rust};
    let manifests = files::entries(folder).into_iter();
    let mut languages =
        manifests.filter_map(|path| signs::manifest_language(&path.file_name()?.to_string_lossy()));
    languages.any(|language| {
        matches!(language, Rust | Go | Jvm | DotNet | Elixir | Dart)
            && suite.languages().contains(&Some(language))
    })
}
