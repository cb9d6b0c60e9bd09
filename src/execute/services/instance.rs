//! One service, from its first check to its stop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::keeper::{Journal, Keeper, Pages};
use super::{Setback, port};
use crate::base::platform::{CommandInView, Interrupts};
use crate::base::sync::locked;
use crate::execute::capture::Capture;
use crate::execute::log::Log;
use crate::execute::prerequisites::CHECK_LIMIT;
use crate::execute::process::{self, Sink, Until};
use crate::execute::{End, Options, environment};
use crate::model::note::Note;
use crate::plan::Job;
use crate::project::service::Service;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// How long the news of a death may take to arrive.
const NEWS_DELAY: Duration = Duration::from_millis(50);

/// How long a service that has stopped answering gets to recover, or to finish dying.
const LAPSE: Duration = Duration::from_secs(1);

/// A short `timeout` is meant for the start.
const LEAST_STOP_LIMIT: Duration = Duration::from_secs(10);

pub struct Instance {
    service: Service,
    /// The run that first needed it, with the variables that its commands get.
    patron: Job,
    port: Option<u16>,
    /// `None` unless `regress` started it.
    journal: Option<Arc<Journal>>,
    keeper: Mutex<Option<Keeper>>,
    /// How every run ends that needs it from now on.
    ruin: OnceLock<End>,
}

impl Instance {
    /// `ports` are the variables of the services before it.
    pub fn bring_up(
        service: &Service,
        entry: usize,
        job: &Job,
        ports: &BTreeMap<String, String>,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Self {
        let mut patron = job.clone();
        let env = &mut patron.command_mut().env;
        *env = (service
            .env
            .clone()
            .into_iter()
            .chain(env.clone())
            .chain(ports.clone()))
        .collect();
        let mut instance = Self {
            service: service.clone(),
            patron,
            port: None,
            journal: None,
            keeper: Mutex::new(None),
            ruin: OnceLock::new(),
        };
        let began = Instant::now();
        let cut_short = || match Interrupts::signal() {
            Some(_) => End::Interrupted,
            None => End::TimedOut(began.elapsed()),
        };
        if let Err(fault) = instance.establish(entry, options) {
            instance.ruin.get_or_init(|| match options.must_stop() {
                true => cut_short(),
                false => instance.failure(&fault),
            });
        }
        if instance.was_found_up() {
            notes.push(Note::new(format!(
                "{}: the service `{}` is already up, and is left alone",
                job.suite.repo, service.name
            )));
        }
        instance
    }

    /// An error completes "the service `name`".
    fn establish(&mut self, entry: usize, options: &Options) -> Result<(), String> {
        if self.service.port_env.is_some() {
            // Nothing of ours can be up on a port that has only just been chosen.
            self.port = Some(port::free().map_err(|error| format!("has no free port: {error}"))?);
            let port = self.port_variable();
            self.patron.command_mut().env.extend(port);
        } else if self.probe(self.service.timeout(), options).is_ok() {
            return Ok(());
        }
        if options.must_stop() {
            return Err("was not started".to_owned());
        }
        let name = format!("service-{}", self.name());
        let file = (options.log_dir.as_ref()).map(|dir| Log::create(dir, entry, &name));
        let journal = Arc::new(Journal::new(options.tail_lines, file));
        let start = environment::shell(&self.service.start, &self.service.dir, &self.patron);
        let keeper = Keeper::spawn(start, Arc::clone(&journal))
            .map_err(|error| format!("could not be started: {error}"))?;
        self.keeper = Mutex::new(Some(keeper));
        self.journal = Some(Arc::clone(&journal));

        let limit = self.service.timeout();
        self.await_ready(&journal, limit, LAPSE, options)?;
        let Some(prepare) = &self.service.prepare else {
            return Ok(());
        };
        let limit = options.within_deadline(limit);
        match self.run(prepare, limit, Until::Exit, &mut &*journal) {
            End::Exited(0) => Ok(()),
            end => Err(format!("could not be prepared: `{prepare}` {end}")),
        }
    }

    /// Polls for `limit`. A poll gets `least`, however little of that is left.
    fn await_ready(
        &self,
        journal: &Journal,
        limit: Option<Duration>,
        least: Duration,
        options: &Options,
    ) -> Result<(), String> {
        let began = Instant::now();
        let left = || limit.map(|limit| limit.saturating_sub(began.elapsed()));
        let mut pause = FIRST_PAUSE;
        loop {
            let answer = self.probe(left().map(|left| left.max(least)), options);
            let wait = if answer.is_ok() { NEWS_DELAY } else { pause };
            // Asked after the probe: once it is dead, whoever answered is a stranger.
            self.watch(journal, wait)?;
            let Err(complaint) = answer else {
                return Ok(());
            };
            if options.must_stop() || left() == Some(Duration::ZERO) {
                let limit = humantime::format_duration(limit.unwrap_or_default());
                return Err(format!("was not ready within {limit}: {complaint}"));
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Waits for `time`, and fails as soon as the service is dead.
    fn watch(&self, journal: &Journal, time: Duration) -> Result<(), String> {
        journal.pause(time, |pages| self.death(pages).is_some());
        self.death(&locked(&journal.pages)).map_or(Ok(()), Err)
    }

    fn death(&self, pages: &Pages) -> Option<String> {
        let start = &self.service.start;
        match pages.start.as_ref()? {
            End::Exited(0) if self.service.stop.is_none() => Some(format!(
                "died: `{start}` exited with 0. Keep it in the foreground, or give the service a `stop`"
            )),
            End::Exited(0) => (pages.daemon_failed)
                .then(|| format!("died: the process that `{start}` left running has failed")),
            end => Some(format!("died: `{start}` {end}")),
        }
    }

    /// Asks once whether it is ready. An error says what was seen instead.
    fn probe(&self, limit: Option<Duration>, options: &Options) -> Result<(), String> {
        let Some(ready) = &self.service.ready else {
            let port = self.port.unwrap_or_default();
            return (port::accepts(port).then_some(()))
                .ok_or_else(|| format!("nothing listens on port {port}"));
        };
        let limit = limit.map_or(CHECK_LIMIT, |limit| limit.min(CHECK_LIMIT));
        let limit = options.within_deadline(Some(limit));
        let mut capture = Capture::for_lines(0);
        let command = self.command(ready);
        match process::run(command, limit, &mut capture, &mut process::Discard).end {
            End::Exited(0) => Ok(()),
            end => Err(format!("`{ready}` {end}{}", last_line(capture))),
        }
    }

    /// After a suite: finds out whether the service has lasted, for [`Instance::setback`] to tell.
    pub fn check_pulse(&self, options: &Options) {
        let Some(journal) = &self.journal else {
            return;
        };
        let Err(fault) = self.await_ready(journal, Some(LAPSE), CHECK_LIMIT, options) else {
            return;
        };
        // A daemon may live outside the tree, and then its silence is the only sign of its death.
        let has_returned = {
            let pages = locked(&journal.pages);
            pages.start.is_some() && self.death(&pages).is_none()
        };
        if has_returned && !options.must_stop() {
            (self.ruin).get_or_init(|| self.failure(&format!("died: after the suite it {fault}")));
        }
    }

    pub fn setback(&self) -> Option<Setback> {
        let death = || self.death(&locked(&self.journal.as_ref()?.pages));
        let end = match self.ruin.get() {
            Some(end) => end.clone(),
            // A second signal kills it.
            None if Interrupts::signal().is_some() => death().map(|_| End::Interrupted)?,
            None => self.failure(&death()?),
        };
        let log = self.journal.as_deref().map(Journal::tail);
        Some(Setback {
            end,
            log: log.unwrap_or_default(),
        })
    }

    /// Runs `stop`, and then ends whatever is left of `start`.
    pub fn stop(&self, log_failed: &AtomicBool) -> Vec<Note> {
        let (Some(journal), Some(keeper)) = (&self.journal, locked(&self.keeper).take()) else {
            return Vec::new();
        };
        let mut notes = Vec::new();
        let mut warn = |fault: &str| {
            let (repo, name) = (&self.patron.suite.repo, self.name());
            let text = format!("{repo}: the service `{name}` may still be running: {fault}");
            notes.push(Note::warning(text));
        };
        if let Some(stop) = &self.service.stop {
            let limit = (self.service.timeout()).map(|limit| limit.max(LEAST_STOP_LIMIT));
            let end = self.run(stop, limit, Until::ExitOrSecondSignal, &mut &**journal);
            if end != End::Exited(0) {
                warn(&format!("`{stop}` {end}"));
            }
        }
        if keeper.release() {
            warn("one of its processes could not be killed");
        }
        if let Some(warning) = locked(&journal.pages).file.as_ref().and_then(Log::warning) {
            log_failed.store(true, Ordering::Relaxed);
            notes.push(warning);
        }
        notes
    }

    pub fn name(&self) -> &str {
        &self.service.name
    }

    pub fn was_found_up(&self) -> bool {
        self.journal.is_none() && self.ruin.get().is_none()
    }

    pub fn port_variable(&self) -> Option<(String, String)> {
        Some((self.service.port_env.clone()?, self.port?.to_string()))
    }

    fn failure(&self, fault: &str) -> End {
        End::ServiceFailed(format!("the service `{}` {fault}", self.name()))
    }

    /// For all but `start`. They are no part of the tests, so their connections are not watched.
    fn command(&self, script: &str) -> CommandInView {
        CommandInView {
            connections: None,
            ..environment::shell(script, &self.service.dir, &self.patron)
        }
    }

    fn run(&self, script: &str, limit: Option<Duration>, until: Until, log: &mut dyn Sink) -> End {
        let capture = &mut Capture::for_lines(0);
        process::run_until(self.command(script), limit, until, capture, log).end
    }
}

/// The last line of what was captured, in parentheses after a space; nothing if there is none.
fn last_line(capture: Capture) -> String {
    let (output, _) = capture.finish();
    let output = String::from_utf8_lossy(&output);
    let line = output.trim().lines().next_back();
    line.map_or(String::new(), |line| format!(" ({line:.200})"))
}
