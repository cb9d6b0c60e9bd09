//! The test steps of CI configuration.

mod test_lines;

use std::path::Path;

use super::named::SPECIAL_WORDS;
use crate::discover::Search;
use crate::discover::candidate::Standing;
use crate::discover::ci::{Job, SYSTEMS};
use crate::error::InputError;
use crate::manifest::yaml;
use crate::runner::promises_tests;
use crate::words::mentions;

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    let has_stronger_source = !search.candidates.is_empty();
    for system in SYSTEMS {
        for file in (system.files)(search.root) {
            match yaml::read(&file)
                .and_then(|document| system.read_jobs(search.root, &file, &document))
            {
                Ok(jobs) => propose_jobs(search, &file, &jobs)?,
                Err(error) if has_stronger_source => search.unreadable.push(error),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(())
}

/// A suite may be split over steps and jobs, so a file's test lines are proposed together.
fn propose_jobs(search: &mut Search, file: &Path, jobs: &[Job]) -> Result<(), InputError> {
    let file_name = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut groups = Vec::new();
    for job in jobs {
        let mut parts = Vec::new();
        let is_special = !job.is_routine
            || job.needs_services
            || mentions(&job.name, SPECIAL_WORDS)
            || mentions(&job.name, "unstable experimental")
            || mentions(&file_name, SPECIAL_WORDS);
        for script in job.steps.iter().filter(|script| script.may_hold_suite()) {
            let is_labelled =
                !is_special && promises_tests(script.label.as_ref().unwrap_or(&job.name));
            for (found, standing) in test_lines::find(search, file, script, is_labelled)? {
                parts.push((
                    found,
                    if is_special {
                        Standing::Reserve
                    } else {
                        standing
                    },
                ));
            }
        }
        groups.push(parts);
    }
    search.propose_together(groups)
}
