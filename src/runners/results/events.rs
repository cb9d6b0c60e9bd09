//! The JSON lines that our hooks inside runners write, one file for each start of a runner.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Invocation, Tally, TestCase, duration_of};

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum HookEvent {
    Test(Box<TestCase>),
    Focused {
        at: String,
    },
    /// If a test has failed, the runner has left others out for that.
    Stops,
    /// Something beside the tests failed, or went unchecked.
    Fault {
        what: String,
    },
    Tally(Tally),
    FailureStatus {
        code: i32,
    },
    FinalCheck {
        what: String,
    },
    /// A process of the runner ended before its tests did.
    Aborted,
    End,
}

pub fn read(file: &Path) -> Invocation {
    let mut invocation = Invocation::default();
    let lines = File::open(file)
        .into_iter()
        .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    let (mut is_whole, mut stops) = (true, false);
    for line in lines {
        match serde_json::from_slice(&line) {
            Ok(HookEvent::Test(test)) => invocation.tests.push(*test),
            Ok(HookEvent::Focused { at }) => invocation.focused = Some(at),
            Ok(HookEvent::Stops) => stops = true,
            Ok(HookEvent::Fault { what }) => invocation.other_fault = Some(what),
            Ok(HookEvent::Tally(tally)) => invocation.tally = Some(tally),
            Ok(HookEvent::FailureStatus { code }) => invocation.failure_status = Some(code),
            Ok(HookEvent::FinalCheck { what }) => invocation.final_check = Some(what),
            Ok(HookEvent::End) => invocation.finished = is_whole,
            // A runner that was killed leaves half a line.
            Ok(HookEvent::Aborted) | Err(_) => is_whole = false,
        }
    }
    invocation.stopping(stops)
}

pub fn milliseconds<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Duration>, D::Error> {
    let milliseconds = Option::<f64>::deserialize(deserializer)?;
    Ok(milliseconds.and_then(|milliseconds| duration_of(milliseconds / 1000.0)))
}

pub fn in_milliseconds<S: Serializer>(
    duration: &Option<Duration>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let milliseconds = duration.map(|duration| duration.as_nanos() as f64 / 1e6);
    milliseconds.serialize(serializer)
}
