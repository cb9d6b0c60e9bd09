//! The files in which pytest collects tests.

use std::collections::BTreeSet;
use std::path::Path;

use super::settings::Configuration;
use crate::runner::Suite;
use crate::runner::tools::listing::{self, Indivisible, Inventory, Listing, Unit};

pub fn of(suite: &Suite) -> Result<Listing, Indivisible> {
    listing::refuse_operands_with(suite, &[':'])?;
    listing::refuse(suite, "--rootdir --pyargs")?;
    // At this verbosity, whatever the settings say, each test is one line.
    let options = ["--collect-only", "--verbosity=-1", "--color=no"];
    Ok(Listing::new(suite.with_options("", &options), read))
}

fn read(suite: &Suite, answer: &str) -> Option<Inventory> {
    let lines: Vec<&str> = answer.lines().collect();
    let count = lines.iter().rev().find_map(|line| collected(line))?;
    // Warnings follow the list, and name tests too.
    let listed = lines
        .split(|line| line.is_empty())
        .map(|lines| Vec::from_iter(lines.iter().filter_map(|line| line.split_once("::"))))
        .find(|tests| tests.len() == count)?;
    let files: BTreeSet<&str> = listed.into_iter().map(|(file, _)| file).collect();
    // Their paths start at pytest's root folder.
    let roots = suite.roots();
    let configured = Configuration::of(&suite.call, &suite.arguments, &roots).dir;
    let holds_all = |dir: &&Path| files.iter().all(|file| dir.join(file).is_file());
    let root = [&*configured, &suite.call.scope.dir]
        .into_iter()
        .chain(roots.first()?.ancestors())
        .filter(|dir| dir.is_absolute())
        .find(holds_all)?;
    let unit = |file: &&str| Unit::at(root.join(file), true);
    Some(files.iter().map(unit).collect())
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
