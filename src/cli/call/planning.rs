//! From a call's arguments to its plan, with questions where they leave something open.

use std::path::Path;
use std::sync::Arc;

use super::Call;
use crate::base::error::InputError;
use crate::base::git;
use crate::cli::autopilot::{Autopilot, EarlierLog};
use crate::cli::investigation::Investigation;
use crate::cli::state::{Autonomy, State};
use crate::cli::words::{self, Words};
use crate::cli::{given_map, picker};
use crate::model::note::Note;
use crate::plan::{
    self, Allowed, Comparison, GivenCommand, Mode, NotRun, NotRunReason, Plan, PlanError, Request,
    Selection, Settings, Source, Subject, Token,
};
use crate::project::{DefaultRepos, Member, Project};
use crate::report::terminal::notes;
use crate::usecases::testmap::TestMap;
use crate::workflows::repos::NO_PROJECT;
use crate::workflows::verdict::{Stop, StopKind};

impl Call<'_> {
    pub fn plan(&mut self, cwd: &Path) -> Result<Plan, Stop> {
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
            (_, DefaultRepos::Single(repo)) => Request::Repo(repo),
            (_, DefaultRepos::Workspace { members, .. }) => Request::Workspace(members),
            (_, DefaultRepos::Clones(repos)) => Request::Repo(self.choose_repo(repos)?),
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
            // A person who is asked says afresh what to run.
            if self.autopilot.is_some() {
                self.unplanned.extend(rejected.iter().map(|word| NotRun {
                    subject: Subject::whole(word),
                    reason: NotRunReason::UnrecognizedArgument,
                }));
            }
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
            allow: self.args.allowed(),
            checks: self.args.checks(),
            reports: self.args.analysis.reports.clone(),
            map: self.given_map(request).map(Arc::new),
        };
        let error = match plan::build(project, request, &settings) {
            Ok(plan) => {
                self.show_plan_notes(&plan.notes);
                self.allowed = Allowed::of(project, &plan, &settings);
                if self.args.needs_repo_state() && !self.args.dry_run {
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

    pub fn show_plan_notes(&mut self, planned: &[Note]) {
        if self.args.dry_run {
            planned.iter().for_each(|note| self.console.note(note));
        } else {
            notes::summarise(self.console, planned);
        }
        self.notes.extend_from_slice(planned);
    }
}
