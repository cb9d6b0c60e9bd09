//! One call, from its arguments to its result: find the project, plan, run, print.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use super::args::{Args, FailOn, Format};
use super::autopilot::{Autopilot, EarlierLog};
use super::investigation::{Aftermath, Investigation};
use super::live::Live;
use super::outputs;
use super::state::{Autonomy, State};
use super::words::{self, Words};
use super::{given_map, picker};
use crate::analyze::merge::Sharding;
use crate::analyze::{Analysis, Body, CallResult, Report, Stop, StopKind};
use crate::error::InputError;
use crate::exec;
use crate::git;
use crate::plan::{
    self, Comparison, GivenCommand, Mode, Note, Plan, PlanError, Request, Run, Selection, Settings,
    Source, Token,
};
use crate::platform::Interrupts;
use crate::render::console::Console;
use crate::render::report::TextReport;
use crate::render::tail::Tails;
use crate::render::{digest, dry_run, errand, json, notes};
use crate::testmap::TestMap;
use crate::workspace::{Member, Project, Scope};

pub(super) const NO_PROJECT: &str = "Could not identify the project root. \
    Please launch from the repo root, a service subdirectory, or the workspace root.";

/// When the blocks of the text report are printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Printing {
    AsItRuns,
    /// A later execution may take this one's place.
    AtTheEnd,
}

pub struct Call<'a> {
    pub(super) args: &'a Args,
    pub(super) console: Console,
    pub(super) autopilot: Option<Autopilot>,
    started: Instant,
    notes: Vec<Note>,
    rejected_arguments: Vec<String>,
    pub(super) investigation: Investigation,
    pub(super) sharding: Option<Sharding>,
    /// Where the next runs keep their output.
    log_dir: Option<PathBuf>,
    analysis: Option<Analysis>,
    file_failed: bool,
    /// The text report, once its first part is printed.
    text: Option<TextReport>,
}

impl<'a> Call<'a> {
    pub fn new(args: &'a Args) -> Self {
        Self {
            args,
            console: Console::new(args.color, args.quiet),
            autopilot: None,
            started: Instant::now(),
            notes: Vec::new(),
            rejected_arguments: Vec::new(),
            investigation: Investigation::default(),
            sharding: None,
            log_dir: args.log_dir.clone(),
            analysis: None,
            file_failed: false,
            text: None,
        }
    }

    pub fn run(self) -> ExitCode {
        self.conduct(|call| call.once(&enter(call.args)?))
    }

    /// Takes `steps`, then writes and prints what they came to.
    pub(super) fn conduct(
        mut self,
        steps: impl FnOnce(&mut Self) -> Result<CallResult, Stop>,
    ) -> ExitCode {
        // From here on a signal still gets its result. Should this fail, every run says why.
        let _ = Interrupts::catch();
        let result = steps(&mut self).unwrap_or_else(|stop| self.result(Body::Stopped(stop)));
        self.finish(result)
    }

    /// Plans from the folder `cwd`, and runs the plan unless this is a dry run.
    pub(super) fn once(&mut self, cwd: &Path) -> Result<CallResult, Stop> {
        let mut plan = self.plan(cwd)?;
        if let Some(shard) = self.args.shard {
            plan = self.share(&plan, shard);
        }
        let body = match plan {
            plan if self.args.dry_run => Body::Planned(plan),
            plan => Body::Ran(self.execute(&plan, Printing::AsItRuns)),
        };
        Ok(self.result(body))
    }

    pub(super) fn note(&mut self, note: Note) {
        self.console.note(&note);
        self.notes.push(note);
    }

    pub(super) fn plan(&mut self, cwd: &Path) -> Result<Plan, Stop> {
        let state = self
            .args
            .triage
            .state
            .as_deref()
            .map(State::read)
            .transpose();
        self.start_autopilot(cwd, state.as_ref().ok().and_then(Option::as_ref));
        let mut state = state?.unwrap_or_default();
        if let Some(warning) = state.warning.take() {
            self.note(warning);
        }
        self.investigation = Investigation::new(self.args, state)?;
        let words = match &self.args.words[..] {
            [] if self.args.has_errand() => Words::Full,
            typed => words::parse(typed),
        };
        let project = self.find_project(cwd, &words)?;
        let picked;
        let mut request = match (&words, &project.scope) {
            (Words::Tokens(tokens), _) => Request::Tokens(tokens),
            (_, Scope::Single(repo)) => Request::Repo(repo),
            (_, Scope::Workspace { members, .. }) => Request::Workspace(members),
            (_, Scope::Clones(repos)) => Request::Repo(self.choose_repo(repos)?),
        };
        let given = self.args.command.clone().map(|text| GivenCommand {
            text,
            source: Source::CommandOption,
        });
        if self.args.changed {
            return self.build_changed(&project, request, given);
        }
        if matches!(words, Words::Undecided { .. }) && self.choose_mode(&project)? == Mode::Scoped {
            let chosen = match request {
                Request::Repo(repo) => Some(repo),
                _ => None,
            };
            picked = picker::pick(&project, cwd, chosen)?;
            request = Request::Tokens(&picked);
        }
        self.build(&project, request, given)
    }

    /// Plans `--changed` for the repos of a bare `full` request.
    fn build_changed(
        &mut self,
        project: &Project,
        full: Request,
        command: Option<GivenCommand>,
    ) -> Result<Plan, Stop> {
        let members = match full {
            Request::Repo(repo) => &[Member::Present(repo.clone())],
            Request::Workspace(members) => members,
            Request::Tokens(_) | Request::Changed(_) => &[],
        };
        let (base, own_files) = (
            self.investigation.base.clone(),
            self.investigation.own_files.clone(),
        );
        let comparison = Comparison {
            members,
            since: &|name, root| {
                git::base::find(name, root, base.as_deref()).map_err(|lack| lack.to_string())
            },
            is_own: &|file| own_files.holds(file),
        };
        self.build(project, Request::Changed(&comparison), command)
    }

    fn start_autopilot(&mut self, cwd: &Path, state: Option<&State>) {
        let autonomy = state.and_then(|state| state.autonomy);
        let is_on = autonomy.map_or(self.args.autopilot, |given| given == Autonomy::Autonomous);
        let earlier = match self.args.triage.state {
            Some(_) => EarlierLog::Continued,
            None => EarlierLog::Replaced,
        };
        self.autopilot = is_on.then(|| Autopilot::start(cwd, earlier));
    }

    fn find_project(&mut self, cwd: &Path, words: &Words) -> Result<Project, Stop> {
        let project = Project::find(cwd, self.args.command.is_some());
        if let Words::Undecided { rejected } = words {
            let known = project.as_ref().ok().and_then(Option::as_ref);
            for word in rejected {
                self.note(Note::warning(words::rejection(word, known)));
            }
            self.rejected_arguments.clone_from(rejected);
        }
        project?.ok_or_else(|| Stop::new(StopKind::NoProject, NO_PROJECT))
    }

    fn build(
        &mut self,
        project: &Project,
        request: Request,
        command: Option<GivenCommand>,
    ) -> Result<Plan, Stop> {
        let settings = Settings {
            command,
            timeout: self.args.timeout,
            include: self.args.include.clone(),
            dry_run: self.args.dry_run,
            analyze: self.args.wants_analysis(),
            checks: self.args.checks(),
            reports: self.args.analysis.reports.clone(),
            map: self.given_map(request).map(Arc::new),
        };
        let error = match plan::build(project, request, &settings) {
            Ok(plan) => {
                self.show_plan_notes(&plan.notes);
                if self.args.wants_analysis() && !self.args.dry_run {
                    self.investigation.survey(project, request, &plan);
                    self.investigation.given_map = settings.map;
                }
                return Ok(plan);
            }
            Err(error) => error,
        };
        let PlanError::NoCommand {
            notes, suggestions, ..
        } = &error
        else {
            return Err(error.into());
        };
        self.show_plan_notes(notes);
        let text = self.ask_for_command(&error.to_string(), suggestions)?;
        let source = Source::Prompt;
        self.build(project, request, Some(GivenCommand { text, source }))
    }

    /// `--map`, if the request has a use for it.
    fn given_map(&self, request: Request) -> Option<Result<TestMap, InputError>> {
        let is_scoped = |token: &Token| token.selection != Selection::Full;
        let is_used = self.args.changed
            || matches!(request, Request::Tokens(tokens) if tokens.iter().any(is_scoped));
        self.args
            .map
            .as_deref()
            .filter(|_| is_used)
            .map(given_map::read)
    }

    pub(super) fn show_plan_notes(&mut self, planned: &[Note]) {
        if self.args.dry_run {
            planned.iter().for_each(|note| self.console.note(note));
        } else {
            notes::summarise(self.console, planned);
        }
        self.notes.extend_from_slice(planned);
    }

    /// Gives the runs of a round of `regress loop` a folder of their own under `--log-dir`.
    pub(super) fn enter_round(&mut self, number: u32) {
        let folder = format!("round-{number}");
        self.log_dir = self.args.log_dir.as_ref().map(|dir| dir.join(folder));
    }

    fn options(&self, tails: &Tails) -> exec::Options {
        let deadline = self.args.deadline.filter(|limit| !limit.is_zero());
        exec::Options {
            jobs: self.args.jobs,
            deadline: deadline.and_then(|limit| self.started.checked_add(limit)),
            tail_lines: tails.lines(),
            log_dir: self.log_dir.clone(),
        }
    }

    /// Executes a run that gets no block. `None` if it was interrupted.
    pub(super) fn execute_aside(&mut self, run: Run) -> Option<exec::Execution> {
        let options = self.options(&Tails::new(self.args.tail, 1));
        let mut aftermath = Aftermath::default();
        let execution = aftermath.execute(run, self.args, &options, self.console);
        self.notes.extend(aftermath.notes);
        self.file_failed |= aftermath.log_failed;
        execution
    }

    pub(super) fn execute(&mut self, plan: &Plan, printing: Printing) -> Report {
        let tails = Tails::new(self.args.tail, plan.entries.len());
        let options = self.options(&tails);
        let text = (self.args.format == Format::Text && printing == Printing::AsItRuns)
            .then(|| TextReport::new(plan.shape, self.console.stdout, tails));
        let live = Live::start(plan, self.args, self.console, text, options.deadline);
        let outcome = exec::execute(plan, &options, &live);
        let (text, notes) = live.finish();
        self.text = text;
        self.notes.extend(notes);
        self.file_failed |= outcome.log_failed;
        if let Some(sharding) = &mut self.sharding {
            sharding.settle(plan, &outcome.entries);
        }
        let report = Report::new(plan, &outcome.entries);
        if self.args.wants_analysis() {
            let (analysis, aftermath) =
                self.investigation
                    .analyze(&report, self.args, &options, self.console);
            self.analysis = Some(analysis);
            self.notes.extend(aftermath.notes);
            self.file_failed |= aftermath.log_failed;
        }
        report
    }

    /// The result as it stands, with the analysis of the latest execution.
    pub(super) fn result(&mut self, body: Body) -> CallResult {
        let analysis = self.analysis.take();
        CallResult {
            body,
            analysis: analysis.or_else(|| self.args.wants_analysis().then(Analysis::default)),
            errand: None,
            sharding: self.sharding.clone(),
            strict: self.args.analysis.strict,
            excuses_explained: self.args.triage.fail_on == Some(FailOn::Regression),
            notes: self.notes.clone(),
            rejected_arguments: self.rejected_arguments.clone(),
            signal: Interrupts::signal(),
            file_failed: self.file_failed,
        }
    }

    fn finish(mut self, mut result: CallResult) -> ExitCode {
        if let Some(warning) = self.autopilot.as_ref().and_then(Autopilot::warning) {
            self.note(warning);
        }
        let console = self.console;
        result.notes = self.notes;
        result.signal = Interrupts::signal();
        let phase = self.investigation.phase.as_deref();
        outputs::write(self.args, phase, &mut result, console);
        if let Body::Stopped(stop) = &result.body {
            stop.message.lines().for_each(|line| console.say(line));
        }
        match (self.args.format, &result.body, &mut self.text) {
            (Format::Json, ..) => console.out(&json::render(
                &result,
                self.args.tail,
                json::Detail::Failures,
            )),
            (Format::Text, Body::Planned(plan), _) => console.out(&dry_run::render(plan)),
            (Format::Text, Body::Ran(report), text) => {
                let text = text.get_or_insert_with(|| {
                    let tails = Tails::new(self.args.tail, report.blocks.len());
                    let mut text = TextReport::new(report.shape, console.stdout, tails);
                    console.out(&text.opening());
                    report
                        .blocks
                        .iter()
                        .for_each(|block| console.out(&text.next(block)));
                    text
                });
                console.out(&text.closing(report, result.overall()));
                if let Some(analysis) = &result.analysis {
                    console.out(&crate::render::analysis::render(report, analysis));
                }
            }
            (Format::Text, ..) => {}
        }
        match (self.args.format, &result.errand) {
            (Format::Text, Some(done)) => console.out(&errand::render(done)),
            (Format::Json, Some(done)) => {
                errand::ticked(done).iter().for_each(|it| console.say(it))
            }
            (_, None) => {}
        }
        if let Some(reason) = result.objection().filter(|_| result.is_objected_to()) {
            console.say(&format!("The exit code is 4. {reason}."));
        } else if result.is_excused() && result.verdict().1 == 0 {
            console.say(&format!("The exit code is 0. {}", digest::EXCUSE));
        }
        for line in self.autopilot.iter().flat_map(Autopilot::summary) {
            console.say(&line);
        }
        console.flush();
        super::exit_code(&result)
    }
}

impl From<InputError> for Stop {
    fn from(error: InputError) -> Self {
        Self::new(StopKind::InvalidInput, &error.to_string())
    }
}

impl From<PlanError> for Stop {
    fn from(error: PlanError) -> Self {
        let stop = |kind| Self::new(kind, &error.to_string());
        match error {
            PlanError::Input(_) => stop(StopKind::InvalidInput),
            PlanError::CommandNeedsOneRepo(_) | PlanError::ChecksNeedFullRun => {
                stop(StopKind::Usage)
            }
            PlanError::Nested(_) => stop(StopKind::NestedCall),
            PlanError::NoCommand { .. } => stop(StopKind::NoCommand),
            PlanError::NoStrategy => {
                stop(StopKind::NoStrategy).with(["`regress init` writes a strategy too."])
            }
        }
    }
}

/// Follows each `-C` in turn, and returns the folder that they lead to.
pub(super) fn enter(args: &Args) -> Result<PathBuf, Stop> {
    for dir in args.directories.iter().filter(|dir| !dir.is_empty()) {
        env::set_current_dir(dir).map_err(|error| {
            let message = format!(
                "Cannot change to `{}`: {error}. Check the `-C` option.",
                dir.display()
            );
            Stop::new(StopKind::Usage, &message)
        })?;
    }
    env::current_dir().map_err(|error| {
        let message = format!("Cannot use the current folder: {error}. Change to another one.");
        Stop::new(StopKind::InvalidInput, &message)
    })
}
