//! Divides a command into parts that together do all that it does.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::route::Route;
use super::{NarrowRun, ShellCommand, in_portions, rebuild};
use crate::base::files;
use crate::base::shell::{self, Joint, Word};
use crate::model::target::{Placement, Target};
use crate::runners::listing::{ANSWER, Indivisible, ListedTests, ListingCall, SCRIPT, ShardUnit};
use crate::runners::{NonTestCommand, Step, StepKind, Via, coverage};

const STDOUT: &str = "stdout";
const ANSWER_LIMIT: u64 = 256 * files::MIB;

/// A command with one runner. The steps before the runner are repeated in every part.
pub struct Divider<'a> {
    dir: &'a Path,
    route: Route<'a>,
    /// The checks that follow the runner, which one machine has to run.
    trailers: Vec<NarrowRun>,
    /// The depth of the outermost step of the route that holds no trailer.
    depth: usize,
}

/// A call of the runner for some units.
pub struct ShardCall {
    pub run: NarrowRun,
    /// The files and folders of which its results must show a test.
    pub expected: Vec<PathBuf>,
}

impl ShellCommand {
    /// It reads files and executes nothing.
    pub fn divider(&self) -> Result<Divider<'_>, Indivisible> {
        if self.runner_calls().count() > 1 {
            return Err(Indivisible::SeveralSuites);
        }
        let route = self.routes().pop().ok_or(Indivisible::Unfollowed)?;
        let mut divider = Divider {
            dir: self.real_dir(),
            route,
            trailers: Vec::new(),
            depth: 0,
        };
        divider.listing(Path::new(""))?;
        if let Some(word) = divider
            .route
            .call
            .arguments
            .operands()
            .find(|it| it.expands)
        {
            return Err(Indivisible::Argument(word.text.clone()));
        }
        if self.has_threshold() {
            return Err(Indivisible::Threshold);
        }
        for depth in (1..divider.route.steps.len()).rev() {
            divider.account_for_siblings(depth)?;
        }
        Ok(divider)
    }

    pub fn has_threshold(&self) -> bool {
        self.runner_calls().any(coverage::has_threshold)
    }
}

impl Divider<'_> {
    /// Makes sure that no step beside the route's step at `depth` is lost.
    fn account_for_siblings(&mut self, depth: usize) -> Result<(), Indivisible> {
        let (above, own) = (&self.route.steps[..depth], self.route.steps[depth]);
        let parent = above[depth - 1];
        let apart = |step: &Step| Indivisible::OtherStep(shell::one_line(&step.source));
        let is_in_order = matches!(
            parent.kind,
            StepKind::Wrapper(Via::Sequence | Via::Script | Via::Recipe { .. }, _)
        );
        let mut is_later = false;
        for step in parent.children() {
            let is_piped = matches!(step.then, Joint::Pipe | Joint::Or | Joint::Background);
            let is_plain = !is_piped && step.hidden_by.is_none();
            if std::ptr::eq(step, own) {
                is_later = true;
                is_plain.then_some(()).ok_or_else(|| apart(parent))?;
            } else if !is_in_order || step.publishes() {
                return Err(apart(step));
            } else if is_later && !rebuild::only_prints(step) {
                let alone = rebuild::alone(above, step, self.dir);
                let alone = alone.filter(|_| is_plain && only_checks_sources(step));
                self.trailers.push(alone.ok_or_else(|| apart(step))?);
                self.depth = self.depth.max(depth);
            }
        }
        Ok(())
    }

    fn listing(&self, folder: &Path) -> Result<ListingCall, Indivisible> {
        self.route.runner.listing(self.route.call, folder)
    }

    fn command(&self, words: &[Word]) -> Result<NarrowRun, Indivisible> {
        rebuild::command_within(&self.route, self.depth, words, self.dir)
            .ok_or(Indivisible::Unnarrowed)
    }

    /// The command that has the runner list its units in `folder`, which is empty.
    pub fn question(&self, folder: &Path) -> Result<NarrowRun, Indivisible> {
        let listing = self.listing(folder)?;
        if let Some(script) = listing.script {
            fs::write(folder.join(SCRIPT), script)
                .map_err(|error| Indivisible::ListingFailed(error.to_string()))?;
        }
        let mut run = self.command(&listing.words)?;
        let stdout = shell::quote(&folder.join(STDOUT).to_string_lossy());
        run.command = format!("exec >{stdout}; {}", run.command);
        Ok(run)
    }

    /// What the [`Divider::question`] left in `folder`: two units or more, each once, in an order that no machine changes.
    pub fn answer(&self, folder: &Path) -> Result<ListedTests, Indivisible> {
        let read = self.listing(folder)?.read;
        let bytes = |name| files::read_bytes(&folder.join(name), ANSWER_LIMIT).ok()?;
        let mut inventory = (bytes(ANSWER).or_else(|| bytes(STDOUT)))
            .and_then(|answer| read(self.route.call, &files::decode(answer)))
            .filter(|inventory| inventory.units.iter().all(|unit| unit.path.exists()))
            .ok_or(Indivisible::Doubtful)?;
        let units = &mut inventory.units;
        units.sort_by(|a, b| (&a.selector, &a.path).cmp(&(&b.selector, &b.path)));
        units.dedup_by(|a, b| {
            a.selector == b.selector && (a.selector.is_some() || a.path == b.path)
        });
        if units.len() < 2 {
            return Err(Indivisible::TooSmall);
        }
        let all: Vec<&ShardUnit> = inventory.units.iter().collect();
        self.parts(&all, &inventory.shared)?;
        Ok(inventory)
    }

    /// The calls that run exactly `units`, and load the `shared` files.
    pub fn parts(
        &self,
        units: &[&ShardUnit],
        shared: &[PathBuf],
    ) -> Result<Vec<ShardCall>, Indivisible> {
        let sure = || units.iter().filter(|unit| unit.has_tests);
        let Some(select) = self.listing(Path::new(""))?.select else {
            let sure: HashSet<&PathBuf> = sure().map(|unit| &unit.path).collect();
            let part = |run: NarrowRun| {
                let files = run.targets.iter().map(|target| &target.file);
                let expected = files.filter(|file| sure.contains(file)).cloned().collect();
                ShardCall { run, expected }
            };
            let runs = self.narrowed_to(units, shared)?;
            return Ok(runs.into_iter().map(part).collect());
        };
        let part = |words: &Vec<Word>| {
            Ok(ShardCall {
                run: self.command(words)?,
                expected: sure().map(|unit| unit.path.clone()).collect(),
            })
        };
        select(self.route.call, units).iter().map(part).collect()
    }

    /// The one call that loads every file and runs all but `files`, where the runner's files share a process.
    pub fn leaving_out(&self, files: &[&Path]) -> Option<Result<NarrowRun, Indivisible>> {
        let words = self.route.runner.leaving_out(self.route.call, files)?;
        Some(words.and_then(|words| {
            let run = self.command(&words).ok();
            (run.filter(|run| run.command.len() <= super::LONGEST_COMMAND))
                .ok_or(Indivisible::Unnarrowed)
        }))
    }

    fn narrowed_to(
        &self,
        units: &[&ShardUnit],
        shared: &[PathBuf],
    ) -> Result<Vec<NarrowRun>, Indivisible> {
        let whole = |file: &PathBuf| Target {
            file: file.clone(),
            placement: Placement::Separate,
            test: None,
        };
        let own: Vec<Target> = units.iter().map(|unit| whole(&unit.path)).collect();
        let shared: Vec<Target> = shared.iter().map(whole).collect();
        let runs = in_portions(&Vec::from_iter(&own), &|portion| {
            let mut targets: Vec<&Target> = portion.iter().copied().chain(&shared).collect();
            targets.sort_by(|a, b| a.file.as_os_str().cmp(b.file.as_os_str()));
            let calls = self.route.runner.narrow(self.route.call, &targets);
            let exact = calls.into_iter().filter(|call| call.widened_to.is_none());
            exact
                .filter_map(|call| Some(self.command(&call.words).ok()?.serving(call)))
                .collect()
        });
        let served: BTreeSet<&Target> = runs.iter().flat_map(|run| &run.targets).collect();
        let is_complete = own.iter().all(|target| served.contains(target));
        is_complete.then_some(runs).ok_or(Indivisible::Unnarrowed)
    }

    pub fn into_trailers(self) -> Vec<NarrowRun> {
        self.trailers
    }
}

/// Any other step after the tests may need what all of them leave behind, as a coverage report does.
pub fn only_checks_sources(step: &Step) -> bool {
    use NonTestCommand::{Format, Lint, TypeCheck};
    let checks = |step: &Step| matches!(step.non_test(), Some(Format | Lint | TypeCheck));
    step.walk()
        .all(|step| step.via().is_some() || checks(step) || rebuild::only_prints(step))
}
