//! A runner in a saved result is its name.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{RUNNERS, Runner};

type SavedRunner = Option<&'static dyn Runner>;

pub fn serialize<S: Serializer>(runner: &SavedRunner, serializer: S) -> Result<S::Ok, S::Error> {
    runner.map(|it| it.profile().name()).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SavedRunner, D::Error> {
    let name = Option::<String>::deserialize(deserializer)?;
    let mut runners = RUNNERS.iter().copied();
    Ok(runners.find(|runner| Some(runner.profile().name()) == name.as_deref()))
}
