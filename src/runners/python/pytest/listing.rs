//! The files in which pytest collects tests, and the call that runs a shard's share of them.

use std::collections::BTreeSet;
use std::path::Path;

use super::settings::Configuration;
use crate::base::shell::Word;
use crate::runners::RunnerCall;
use crate::runners::listing::{self, Indivisible, ListedTests, ListingCall, ShardUnit};

pub fn of(call: &RunnerCall) -> Result<ListingCall, Indivisible> {
    listing::refuse_operands_with(call, &[':'])?;
    listing::refuse(call, "--pyargs")?;
    // At this verbosity, whatever the settings say, each test is one line.
    let options = ["--collect-only", "--verbosity=-1", "--color=no"];
    Ok(ListingCall::new(call.with_options("", &options), read))
}

fn read(call: &RunnerCall, answer: &str) -> Option<ListedTests> {
    let lines: Vec<&str> = answer.lines().collect();
    let count = lines.iter().rev().find_map(|line| collected(line))?;
    // Warnings follow the list, and name tests too.
    let listed = lines
        .split(|line| line.is_empty())
        .map(|lines| Vec::from_iter(lines.iter().filter_map(|line| line.split_once("::"))))
        .find(|tests| tests.len() == count)?;
    let files: BTreeSet<&str> = listed.into_iter().map(|(file, _)| file).collect();
    // Their paths start at pytest's root folder.
    let root = Configuration::of_call(call).root;
    let unit = |file: &&str| {
        let file = root.join(file);
        file.is_file().then(|| ShardUnit::at(file, true))
    };
    files.iter().map(unit).collect()
}

/// A test may depend on what other test files import, as one of a registry does. So `files` are still collected.
pub fn leaving_out(call: &RunnerCall, files: &[&Path]) -> Result<Vec<Word>, Indivisible> {
    let root = Configuration::of_call(call).root;
    let option = |file: &&Path| {
        let start_of_ids = file.strip_prefix(&root).ok()?.to_str()?;
        Some(format!("--deselect={start_of_ids}::"))
    };
    let options: Option<Vec<String>> = files.iter().map(option).collect();
    Ok(call.with_options("", &options.ok_or(Indivisible::Unnarrowed)?))
}

/// The 3 of `3 tests collected in 0.01s`, or of `3/5 tests collected (2 deselected)`.
fn collected(line: &str) -> Option<usize> {
    let (number, rest) = line.trim_start_matches(['=', ' ']).split_once(' ')?;
    let is_summary = rest.starts_with("tests collected") || rest.starts_with("test collected");
    number
        .split('/')
        .next()
        .filter(|_| is_summary)?
        .parse()
        .ok()
}
