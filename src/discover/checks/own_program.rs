//! Programs of the project's own in another language than the shell's, of which only the name and the text can be read.

use std::sync::LazyLock;

use regex::Regex;

use super::doubt::says_it_checks;
use super::overwriting::pattern;
use crate::base::files;
use crate::base::git::listing;
use crate::base::words::{has_name, lists, mentions};
use crate::project::manifest::folders_up_to_repo;
use crate::runners::ProgramCall;

/// A call that starts a program, up to the end of its first arguments.
static STARTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:\b(?:exec|spawn|system|popen|run|call|check_call|check_output|command)\w*\(|\$`)[^)]{0,200}",
    )
});

/// A request that sends something, or a statement that changes a database.
static SENDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)method['"]?\s*[:=]\s*['"](?:post|put|patch|delete)|\b(?:requests|httpx|axios|http)\.(?:post|put|patch|delete)\(|send_?e?mail\(|\.(?:deleteMany|createMany|create_all|drop_all)\(|\b(?:create|drop|truncate) table\b|\binsert into\b"#,
    )
});

/// What is written to: the first argument of a call, or the object of `write_text`.
static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:[wW]riteFile\w*|File\.write|Bun\.write|file_put_contents)\(\s*((?:[^,()]|\([^()]*\))+)|(?m:^(.*)\.write_(?:text|bytes)\()|open\(([^\n]+?),\s*['"][wa]"#,
    )
});

static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([\w.-]+\.\w+)['"`]"#));

/// The file or folder of the project that `call` runs as a program.
pub fn file_of(call: &ProgramCall) -> Option<&str> {
    let is_started = call.is_interpreter()
        || lists("tsx ts-node vite-node bun zx", call.program())
        || ["go run", "deno run"]
            .iter()
            .any(|it| call.starts_with(it).is_some());
    let mut words = call.words.iter().skip(usize::from(is_started));
    let file = words.find(|word| !word.text.starts_with('-') && *word != "run")?;
    let is_path = file.text.contains('/')
        || file.text.ends_with(".py")
        || (is_started && file.text.contains('.'));
    let is_installed =
        mentions(&file.text, "modules vendor venv") || file.text.starts_with(['/', '~', '$']);
    (is_path && !is_installed && !file.text.contains([' ', '@'])).then_some(&file.text)
}

/// Whether `call` runs such a program, in whose name and text nothing is seen to reach beyond a check.
pub fn is_harmless(call: &ProgramCall) -> bool {
    const BEYOND: &str = "install publish upload deploy push commit migrate docker curl wget fix";
    file_of(call).is_some_and(|file| {
        let name = file.rsplit('/').next().unwrap_or(file);
        let makes_files = mentions(name, "generate sync download fetch") && !says_it_checks(call);
        let text = files::text_or_empty(&call.scope.path(file));
        !makes_files
            && !STARTING.find_iter(&text).any(|it| mentions(it.as_str(), BEYOND))
            && !SENDING.is_match(&text)
            // A generator that is told to check compares instead.
            && (call.has("--check") || !writes_a_tracked_file(&text, call))
    })
}

/// Whether `text` writes to a file whose name, given in the call or in a variable, is that of a tracked one.
fn writes_a_tracked_file(text: &str, call: &ProgramCall) -> bool {
    let targets = (WRITTEN.captures_iter(text))
        .filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str()));
    let targets = Vec::from_iter(targets).join("\n");
    let definitions = text.lines().filter(|line| {
        let name = line
            .split_once('=')
            .and_then(|(left, _)| left.split_whitespace().last());
        name.is_some_and(|name| has_name(&targets, name))
    });
    let names = (targets.lines().chain(definitions)).flat_map(|line| FILE_NAME.captures_iter(line));
    let patterns = Vec::from_iter(names.map(|name| format!(":(glob)**/{}", &name[1])));
    let patterns = Vec::from_iter(patterns.iter().map(String::as_str));
    let root = folders_up_to_repo(&call.scope.dir)
        .last()
        .unwrap_or(&call.scope.dir);
    !patterns.is_empty() && listing::tracked(root, &patterns).is_ok_and(|files| !files.is_empty())
}
