//! Laravel's `artisan test`, which hands its arguments to Pest or PHPUnit.

use crate::project::manifest::read_json;
use crate::runners::ProgramCall;
use crate::runners::arguments::first_operand;

/// The options with which it, and Pest, hold a run to a coverage threshold once all tests have passed.
pub const THRESHOLDS: &str = "--min --exactly";

/// If `call` is one of `artisan test`, the number of words before its arguments.
pub fn recognize(call: &ProgramCall) -> Option<usize> {
    let at = match call.program() {
        "php" => 1 + first_operand(call.arguments(), "-d")?,
        _ => 0,
    };
    let is_artisan = call.words.get(at)?.text.rsplit('/').next() == Some("artisan");
    (is_artisan && *call.words.get(at + 1)? == *"test").then_some(at + 2)
}

pub fn starts_pest(call: &ProgramCall) -> bool {
    let script = call
        .words
        .iter()
        .find(|word| word.text.ends_with("artisan"));
    let script = call.scope.path(script.map_or("artisan", |word| &word.text));
    let manifest = read_json(&script.with_file_name("composer.json")).unwrap_or_default();
    let needs = ["require", "require-dev"].map(|key| manifest[key].as_object());
    let mut names = needs.into_iter().flatten().flat_map(|all| all.keys());
    names.any(|name| name.starts_with("pestphp/"))
}
