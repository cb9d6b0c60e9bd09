//! What the store knows of a suite's earlier runs in this checkout.

use super::Suite;
use crate::model::target::Target;
use crate::store::outcomes::{Cause, History, Unsettled};
use crate::store::{self, Store};

/// What earlier runs have left to run again.
#[derive(Debug, Default)]
pub struct Pending {
    pub failed: Vec<Target>,
    /// A failure kept them from running.
    pub unrun: Vec<Target>,
    /// More is in doubt than can be named, so only a run of the whole suite settles it.
    pub whole_suite: bool,
}

impl Suite {
    /// The key of its outcomes in the store.
    pub fn outcomes_key(&self) -> String {
        let [root, dir] = [&self.root, &self.id.dir].map(|path| path.to_string_lossy());
        store::key(&[&root, &dir, &self.id.command])
    }

    /// `None` if no run of it is on record.
    pub fn pending(&self) -> Option<Pending> {
        let unsettled = self.unsettled(&Store::open()?)?;
        let mut pending = Pending {
            whole_suite: unsettled.whole_suite,
            ..Pending::default()
        };
        for (target, cause) in unsettled.into_targets() {
            match cause {
                Cause::Failed => pending.failed.push(target),
                Cause::Unrun => pending.unrun.push(target),
            }
        }
        Some(pending)
    }

    /// A record that is there and cannot be read may have held any failure.
    pub fn unsettled(&self, store: &Store) -> Option<Unsettled> {
        let key = self.outcomes_key();
        store.read(&key).or_else(|| {
            let mut lost = Unsettled::default();
            lost.whole_suite = true;
            store.has::<Unsettled>(&key).then_some(lost)
        })
    }

    /// Empty if no run of it is on record.
    pub fn history(&self) -> History {
        let saved = Store::open().and_then(|store| store.read(&self.outcomes_key()));
        saved.unwrap_or_default()
    }
}
