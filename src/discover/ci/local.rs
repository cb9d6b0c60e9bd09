//! Turns a CI line into what a person would type.

use std::path::Path;

use crate::base::shell::{self, Word};
use crate::base::words::{lists, mentions};
use crate::project::manifest::python::Environment;
use crate::project::manifest::tox;
use crate::runners::{Scope, signs};

/// Options that take no value, and so stay when the word after them goes.
const SWITCHES: &str = "-- -m -v -vv --verbose --workspace --all --all-features --all-targets --no-default-features --no-fail-fast --release \
    --doc --lib --tests --locked -race --coverage --ci -B --no-daemon";

/// Options that count on what an earlier step installed, or that only dress up CI's log.
const CI_OPTIONS: &str =
    "--skip-pkg-install --skip-env-install --no-sync --color=always --color=yes -json";

/// Options whose value is something that an earlier step made.
const ARTIFACT_OPTIONS: &str = "--installpkg --archive-file";

/// Parts of the names of Maven and Gradle goals that make documents, reports or archives.
const BY_PRODUCTS: &str = "javadoc dokka jar assemble report site";

/// `words` with literal variables filled in, and without those, and their options, that CI alone knows.
pub fn known_words(words: &[Word], scope: &Scope) -> Vec<Word> {
    let mut known: Vec<Word> = Vec::new();
    for word in words.iter().filter(|word| !lists(CI_OPTIONS, &word.text)) {
        let option = word.text.split('=').next().unwrap_or_default();
        let follows_shard = known
            .last()
            .is_some_and(|last| signs::is_sharding(&last.text))
            && word
                .text
                .starts_with(|c: char| c.is_ascii_digit() || c == 'c' || c == 'h');
        if known
            .pop_if(|last| lists(ARTIFACT_OPTIONS, &last.text))
            .is_some()
            || (lists(ARTIFACT_OPTIONS, option) && option != word.text)
        {
            continue;
        }
        if let Some(value) = word
            .variable()
            .and_then(|(name, _)| scope.variable(name))
            .filter(|value| !value.expands)
        {
            known.extend(value.text.split_whitespace().map(Word::literal));
        } else if is_unknown(word)
            || follows_shard
            || (signs::is_sharding(option) && option != word.text)
        {
            let is_its_option = |last: &mut Word| {
                last.text.starts_with('-')
                    && !last.text.contains('=')
                    && !lists(SWITCHES, &last.text)
            };
            known.pop_if(|last| !word.text.starts_with('-') && is_its_option(last));
        } else {
            known.push(word.clone());
        }
    }
    known.pop_if(|last| last == "--");
    known
}

pub fn is_unknown(word: &Word) -> bool {
    let is_variable = |rest: &str| {
        !["(", "PWD", "HOME"]
            .iter()
            .any(|known| rest.starts_with(known))
    };
    word.expands
        && (word.text.split('$').skip(1).any(is_variable) || word.text.contains("circleci"))
}

/// `words` as a command for a developer's machine.
pub fn command(words: &[Word], dir: &Path) -> String {
    match words.first().map_or("", |program| &program.text) {
        "gradle" | "./gradlew" => with_test_goals(words, "build", "check"),
        "mvn" | "./mvnw" => with_test_goals(words, "install", "verify"),
        _ if is_bare_tox(words) && tox::has_plain_environment(dir) => {
            let end = words.iter().position(|word| word == "--");
            let (own, passed_on) = words.split_at(end.unwrap_or(words.len()));
            let environment = ["-e", &tox::environment(dir)].map(Word::literal);
            shell::join(own.iter().chain(&environment).chain(passed_on))
        }
        // CI installs into the machine's own Python.
        "pytest" | "python" | "python3" | "coverage" => match Environment::of(dir) {
            Environment::Active => shell::join(words),
            environment => environment.run(&shell::join(words)),
        },
        _ => shell::join(words),
    }
}

/// Whether tox is left to the environment that CI picks for each job.
pub fn is_bare_tox(words: &[Word]) -> bool {
    let mut from_tox = words.iter().skip_while(|word| *word != "tox").peekable();
    from_tox.peek().is_some()
        && !from_tox.any(|word| word.text.starts_with("-e") || lists("-m -f", &word.text))
}

/// A build with `testing` in place of the goal `shipping`, and without goals for by-products.
fn with_test_goals(words: &[Word], shipping: &str, testing: &str) -> String {
    let testing = Word::literal(testing);
    let mut kept: Vec<&Word> = Vec::new();
    for word in words {
        let may_be_value = kept.last().is_some_and(|last| {
            last.text.starts_with('-') && !last.text.contains('=') && !lists(SWITCHES, &last.text)
        });
        if word.text.starts_with('-') {
            kept.push(word);
        } else if word.text == testing.text
            || (word == shipping && !kept.last().is_some_and(|last| *last == "-x"))
        {
            if !kept.iter().any(|earlier| earlier.text == testing.text) {
                kept.push(&testing);
            }
        } else if may_be_value || !is_by_product(&word.text) {
            kept.push(word);
        }
    }
    shell::join(kept)
}

fn is_by_product(goal: &str) -> bool {
    // `:report:test` is the test task of a module.
    let task = goal.rsplit(':').next().unwrap_or(goal);
    mentions(task, BY_PRODUCTS) && (!mentions(task, "test") || mentions(task, "report"))
}
