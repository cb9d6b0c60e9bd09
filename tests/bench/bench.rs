//! Times the release binary beside the bare commands: `.ci/bench`, or `.ci/bench WORD` for some races.
//!
//! To add a race, write a function that sets it up in an empty folder, and list it in [`RACES`].

mod choosing;
mod growth;
mod hook;
mod measure;
mod planning;
mod project;
mod race;
mod reading;
mod reports;
mod triage;
mod wrapping;

use std::io::{
    Write, {self},
};
use std::process::ExitCode;

use race::Race;

const RACES: &[Race] = &[
    reading::PYTEST,
    reading::JEST,
    reading::VITEST,
    wrapping::NO_OP,
    wrapping::LOUD,
    wrapping::PARALLEL,
    planning::SCOPED,
    planning::WORKSPACE,
    choosing::CHOOSING,
    choosing::BAIL,
    reports::JUNIT,
    triage::BASE,
    hook::UNCHANGED,
    growth::ACCEPT,
    growth::ACCEPT_ONE_FILE,
    growth::GUARD,
    growth::GUARD_ONE_FILE,
];

fn main() -> io::Result<ExitCode> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [first, words @ ..] = &args[..]
        && first == measure::ARGUMENT
    {
        return measure::as_child(words).map(|()| ExitCode::SUCCESS);
    }
    let words = || args.iter().filter(|arg| !arg.starts_with('-'));
    let is_wanted = |race: &&Race| words().all(|word| race.title.contains(word));
    let mut missed = 0;
    for race in RACES.iter().filter(is_wanted) {
        missed += race.run(&mut io::stdout())?;
    }
    writeln!(io::stdout(), "Goals missed: {missed}")?;
    Ok(ExitCode::from(u8::from(missed > 0)))
}
