//! The services of one plan: which are up, who still needs them, and when they are stopped.

mod instance;
mod keeper;
mod port;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use self::instance::Instance;
use super::{End, Options, RunRecord};
use crate::base::sync::locked;
use crate::model::note::Note;
use crate::plan::Job;
use crate::project::service::{Service, port_clash};

pub struct Services<'a> {
    options: &'a Options,
    state: Mutex<ServiceTable>,
}

#[derive(Default)]
struct ServiceTable {
    /// In the order in which they were first needed.
    slots: Vec<Arc<ServiceSlot>>,
    /// For each entry that has not finished, the folders of its services.
    wanted: BTreeMap<usize, BTreeSet<PathBuf>>,
    running: usize,
}

/// The first run that needs the service fills it, and the others wait for that.
struct ServiceSlot {
    service: Service,
    instance: OnceLock<Instance>,
}

/// The services that one run has.
#[derive(Default)]
pub struct Lease {
    slots: Vec<Arc<ServiceSlot>>,
    /// The variables that name their ports.
    pub ports: BTreeMap<String, String>,
    /// Why the run cannot start.
    pub setback: Option<Setback>,
}

/// How a run ends for want of a service.
#[derive(Clone)]
pub struct Setback {
    pub end: End,
    /// The end of the service's log.
    pub log: Vec<u8>,
}

impl<'a> Services<'a> {
    pub fn new(jobs: &[Job], options: &'a Options) -> Self {
        let folders = |job: &Job| {
            let services = job.all_services().into_iter();
            (job.place, services.map(|service| service.dir).collect())
        };
        let state = ServiceTable {
            wanted: jobs.iter().map(folders).collect(),
            ..ServiceTable::default()
        };
        Self {
            options,
            state: Mutex::new(state),
        }
    }

    /// Comes before all else that a run does; [`Services::leave`] follows.
    pub fn enter(&self) {
        locked(&self.state).running += 1;
    }

    /// Brings up `needed`, in order, for the run at `entry`.
    pub fn lease(
        &self,
        entry: usize,
        job: &Job,
        needed: &[Service],
        notes: &mut Vec<Note>,
    ) -> Lease {
        let mut lease = Lease::default();
        for service in needed {
            if let Some(cause) = port_clash(service, needed.iter()) {
                let (end, log) = (End::ServiceFailed(cause), Vec::new());
                lease.setback = Some(Setback { end, log });
                break;
            }
            let slot = self.slot(service);
            let instance = slot.instance.get_or_init(|| {
                Instance::bring_up(service, entry, job, &lease.ports, self.options, notes)
            });
            lease.ports.extend(instance.port_variable());
            lease.setback = instance.setback();
            lease.slots.push(slot);
            if lease.setback.is_some() {
                break;
            }
        }
        lease
    }

    fn slot(&self, service: &Service) -> Arc<ServiceSlot> {
        let slots = &mut locked(&self.state).slots;
        if let Some(slot) = slots.iter().find(|slot| slot.service.is(service)) {
            return Arc::clone(slot);
        }
        let slot = Arc::new(ServiceSlot {
            service: service.clone(),
            instance: OnceLock::new(),
        });
        slots.push(Arc::clone(&slot));
        slot
    }

    /// Stops the services of each repo whose runs are over, or the next repo might take them for its own.
    ///
    /// That waits until nothing runs, since a run may be relying on one that it found up.
    pub fn leave(&self, entry: usize, log_failed: &AtomicBool) -> Vec<Note> {
        let mut state = locked(&self.state);
        state.running -= 1;
        state.wanted.remove(&entry);
        if state.running > 0 {
            return Vec::new();
        }
        let ServiceTable { slots, wanted, .. } = &mut *state;
        let is_idle = |slot: &mut Arc<ServiceSlot>| {
            !wanted.values().any(|dirs| dirs.contains(&slot.service.dir))
        };
        let idle: Vec<_> = slots.extract_if(.., is_idle).collect();
        (idle.iter().rev())
            .filter_map(|slot| slot.instance.get())
            .flat_map(|instance| instance.stop(log_failed))
            .collect()
    }
}

impl Lease {
    fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.slots.iter().filter_map(|slot| slot.instance.get())
    }

    /// The names of the services that were up already.
    pub fn found_up(&self) -> Vec<String> {
        let found = self.instances().filter(|instance| instance.was_found_up());
        found.map(|instance| instance.name().to_owned()).collect()
    }

    /// Fails `record` if a service did not last until its end.
    pub fn vouch_for(&self, record: &mut RunRecord, options: &Options) {
        if !record.end.is_exit() {
            return;
        }
        let lost = |instance: &Instance| {
            instance.check_pulse(options);
            Some((instance.name().to_owned(), instance.setback()?))
        };
        let Some((name, Setback { end, log })) = self.instances().find_map(lost) else {
            return;
        };
        if record.output.last().is_some_and(|last| *last != b'\n') {
            record.output.push(b'\n');
        }
        if !log.is_empty() {
            (record.output).extend(format!("regress: the log of `{name}`:\n").bytes());
            record.output.extend(log);
        }
        record.end = end;
    }
}
