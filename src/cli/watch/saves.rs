//! Tells a save from what the suite writes. Nothing says who wrote a file, but the suite does so in every run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::tree::{Changes, FileEvent};
use crate::source::language::Language;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Running,
    /// The run is just over, so the change may still be its own.
    Ended,
    Idle,
}

/// In how many runs in a row a file may change.
struct Patience {
    /// And still replace the run.
    replacing: usize,
    /// And still be followed by another.
    repeating: usize,
}

const FOR_CODE: Patience = Patience {
    replacing: 5,
    repeating: 6,
};

const FOR_DATA: Patience = Patience {
    replacing: 1,
    repeating: 2,
};

/// A suite may delete such a file again before it ends, or give it a new name in each run.
const FOR_NEW_CODE: Patience = Patience {
    replacing: 0,
    repeating: 2,
};

#[derive(Default)]
pub struct Saves {
    /// What has changed during this run.
    changed: BTreeMap<PathBuf, FileEvent>,
    /// In how many of the latest runs before it each file, or each folder of new files, has changed.
    streaks: BTreeMap<PathBuf, usize>,
    outputs: BTreeSet<PathBuf>,
    unannounced: Vec<PathBuf>,
}

impl Saves {
    pub fn start_run(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        let keys = changed.iter().map(|(path, event)| key(path, *event));
        let longer = keys.map(|key| (key.to_owned(), self.streak(key) + 1));
        self.streaks = longer.collect();
    }

    /// Those of `changes`, and of earlier ones in this run, that call for a new run at this `moment`.
    pub fn among(&mut self, changes: Changes, moment: Moment) -> Vec<PathBuf> {
        if moment == Moment::Idle {
            let saved = Vec::from_iter(changes.into_iter().map(|(path, _)| path));
            self.outputs.retain(|path| !saved.contains(path));
            self.changed.clear();
            return saved;
        }
        changes
            .into_iter()
            .for_each(|(path, it)| self.add(path, it));
        let mut saved = Vec::new();
        for (path, &event) in &self.changed {
            let patience = match (Language::of(path), event) {
                (Some(_), FileEvent::Created) => FOR_NEW_CODE,
                (Some(_), _) => FOR_CODE,
                (None, _) => FOR_DATA,
            };
            let limit = match moment {
                Moment::Running => patience.replacing,
                _ => patience.repeating,
            };
            if self.streak(key(path, event)) < limit {
                saved.push(path.clone());
            } else if moment == Moment::Ended {
                self.outputs.insert(path.clone());
                self.unannounced.push(path.clone());
            }
        }
        saved
    }

    /// The files that have been taken for the suite's own since this was last asked.
    pub fn take_new_outputs(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.unannounced)
    }

    fn add(&mut self, path: PathBuf, event: FileEvent) {
        match (self.changed.get(&path), event) {
            _ if self.outputs.contains(&path) => {}
            (Some(FileEvent::Created), FileEvent::Deleted) => drop(self.changed.remove(&path)),
            (Some(_), _) | (_, FileEvent::Touched) => {}
            // A log or a report.
            (None, FileEvent::Created) if Language::of(&path).is_none() => {
                self.outputs.insert(path);
            }
            (None, _) => drop(self.changed.insert(path, event)),
        }
    }

    fn streak(&self, key: &Path) -> usize {
        self.streaks.get(key).copied().unwrap_or(0)
    }
}

/// New files may have other names in each run, and the next may delete them.
fn key(path: &Path, event: FileEvent) -> &Path {
    match event {
        FileEvent::Created | FileEvent::Deleted => Path::new(""),
        FileEvent::Edited | FileEvent::Touched => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many runs one save leads to, if each of them makes the change that `write` gives for its number.
    fn runs(saves: &mut Saves, write: impl Fn(usize) -> (String, FileEvent)) -> usize {
        let is_last = |run: &usize| {
            let (path, event) = write(*run);
            saves.start_run();
            let saved = saves.among(vec![(path.into(), event)], Moment::Running);
            saved.is_empty() && saves.among(Vec::new(), Moment::Ended).is_empty()
        };
        (1..20).find(is_last).unwrap()
    }

    #[test]
    fn what_the_suite_writes_comes_to_an_end() {
        use FileEvent::*;
        let count = |write: &dyn Fn(usize) -> _| runs(&mut Saves::default(), write);
        assert_eq!(count(&|run| (format!("{run}.log"), Created)), 1);
        assert_eq!(count(&|_| ("made.js".into(), Touched)), 1);
        assert_eq!(count(&|_| ("times.txt".into(), Edited)), 3);
        assert_eq!(count(&|run| (format!("{run}.js"), Created)), 3);
        assert_eq!(count(&|_| ("made.js".into(), Edited)), 7);
    }

    #[test]
    fn an_output_stays_one_until_it_is_saved_between_runs() {
        let mut saves = Saves::default();
        let write = |_| ("a.json".to_owned(), FileEvent::Edited);
        assert_eq!([runs(&mut saves, write), runs(&mut saves, write)], [3, 1]);
        let saved = vec![("a.json".into(), FileEvent::Edited)];
        assert_eq!(saves.among(saved, Moment::Idle).len(), 1);
        assert_eq!(runs(&mut saves, write), 3);
    }
}
