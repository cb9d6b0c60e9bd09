//! The packages of a call of `go test`. Those without tests count too: the call compiles and vets them.

use super::{narrow, options, source};
use crate::base::files;
use crate::base::shell::Word;
use crate::runners::RunnerCall;
use crate::runners::listing::{Indivisible, ListedTests, ListingCall, ShardUnit};

const MARK: &str = "package\t";
const TEMPLATE: &str = r#"package{{"\t"}}{{.Dir}}{{range .TestGoFiles}}{{"\t"}}{{.}}{{end}}{{range .XTestGoFiles}}{{"\t"}}{{.}}{{end}}"#;

pub fn of(call: &RunnerCall) -> Result<ListingCall, Indivisible> {
    if call.command.starts_with("go test").is_none() {
        return Err(Indivisible::Unlisted("a wrapper of `go test`"));
    }
    let packages = narrow::Parted::of(call, "").packages;
    // A word that was taken for an option's value may be a package after all.
    let is_unclear = |word: &&Word| !packages.contains(word) || word.text.ends_with(".go");
    if let Some(word) = call.arguments.operands().find(is_unclear) {
        return Err(Indivisible::Argument(word.text.clone()));
    }
    let mut words = call.without(|argument| !argument.is_option(options::BUILD));
    words[1] = Word::literal("list");
    words.extend(["-f", TEMPLATE].map(Word::literal));
    words.extend(packages);
    Ok(ListingCall {
        select: Some(select),
        ..ListingCall::new(words, read)
    })
}

fn read(call: &RunnerCall, answer: &str) -> Option<ListedTests> {
    let is_filtered = call.arguments.values(options::NAME_FILTERS).count() > 0;
    let unit = |line: &str| {
        let mut fields = line.split('\t');
        let dir = files::real_path(fields.next()?.as_ref());
        let tests: Vec<_> = fields.map(|name| dir.join(name)).collect();
        let has_test = |file| (source::tests_in(file).iter()).any(|it| it.name.starts_with("Test"));
        // A `TestMain` may well leave without running any.
        let has_main = |file| {
            let text = files::read_text(file).ok().flatten();
            text.is_none_or(|text| text.contains("TestMain"))
        };
        let tests = || tests.iter().map(|file| &**file);
        let has_tests = !is_filtered && tests().any(has_test) && !tests().any(has_main);
        dir.starts_with(super::folder(call))
            .then(|| ShardUnit::at(dir, has_tests))
    };
    let lines = answer.lines().filter_map(|line| line.strip_prefix(MARK));
    lines.map(unit).collect()
}

fn select(call: &RunnerCall, units: &[&ShardUnit]) -> Vec<Vec<Word>> {
    let narrow::Parted { front, back, .. } = narrow::Parted::of(call, "");
    let packages = units.iter().map(|unit| narrow::package(call, &unit.path));
    vec![front.into_iter().chain(packages).chain(back).collect()]
}
