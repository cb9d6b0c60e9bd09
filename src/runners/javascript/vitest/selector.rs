//! Turns a test's name, as a map or a report has it, into Vitest's name pattern.

use std::path::Path;

use itertools::Itertools;
use regex::{Regex, regex};

use super::PROFILE;
use crate::base::{files, shell};
use crate::model::target::{Target, TestName};
use crate::runners::arguments::Arguments;
use crate::runners::javascript::{names, program};
use crate::source::outline::{DefinitionKind, Outline};

/// Between titles, Vitest 4 matches a space and Vitest 5 a `>`.
const JOINT: &str = "( | > )";

pub fn pattern(target: &Target, name: &TestName) -> String {
    let file = files::name_of(&target.file);
    let written = value_of_filter(name.selector_or_identity())
        .unwrap_or_else(|| name.selector_or_identity().to_owned());
    if written.starts_with('^') && written.ends_with('$') && Regex::new(&written).is_ok() {
        return written;
    }
    let after_file = |text: &str| {
        text.split_once(&*file)
            .map_or(text, |(_, rest)| {
                rest.trim_start_matches([' ', ':', '>', '›', '#'])
            })
            .to_owned()
    };
    let titles = Some(after_file(&written))
        .filter(|titles| !titles.is_empty())
        .unwrap_or_else(|| after_file(&name.identity));
    let titles = titles.replace(" › ", " > ");
    let mut own = titles.split(" > ").map(names::literal).join(JOINT);
    let groups = group_titles(&target.file);
    // Titles may have been joined by plain spaces.
    for group in &groups {
        own = own.replace(&format!("{group} "), &format!("{group}{JOINT}"));
    }
    // The enclosing groups may have been left out, and a group stands for its tests.
    let above = if groups.is_empty() {
        String::new()
    } else {
        format!("(({}){JOINT})*", groups.join("|"))
    };
    let last = names::literal(titles.rsplit(" > ").next().unwrap_or_default());
    let below = if groups.contains(&last) { "( .*)?" } else { "" };
    format!("^{above}{own}{below}$")
}

/// Whether `pattern` selects the test with this full name.
pub fn matches(pattern: &str, name: &str) -> bool {
    Regex::new(pattern)
        .is_ok_and(|pattern| pattern.is_match(name) || pattern.is_match(&name.replace(" > ", " ")))
}

/// The name in a selector that was written as arguments, such as `-t "adds up"`.
fn value_of_filter(selector: &str) -> Option<String> {
    let items = shell::parse(selector)?;
    let arguments = Arguments::parse(&items.first()?.simple()?.words, PROFILE.valued);
    arguments.value(PROFILE.name_filters).map(str::to_owned)
}

/// Patterns for the titles of the `describe` blocks in `file`. Where it cannot all be parsed, what looks like one counts too.
fn group_titles(file: &Path) -> Vec<String> {
    let outline = Outline::read(file);
    let definitions = outline.iter().flat_map(|it| &it.definitions);
    let groups = definitions.filter(|it| it.kind == DefinitionKind::Suite);
    let mut titles = Vec::from_iter(groups.map(|group| group.name.clone()));
    if outline.is_none_or(|it| !it.errors().is_empty()) {
        let group =
            regex!(r#"\b(?:describe|suite)(?:\.\w+)*\(\s*(?:'([^']*)'|"([^"]*)"|`([^`]*)`)"#);
        let text = files::text_or_empty(file);
        titles
            .extend((group.captures_iter(&text)).map(|found| found.extract::<1>().1[0].to_owned()));
    }
    let patterns = titles
        .iter()
        .map(|title| names::literal(&program::unescaped(title)));
    patterns.sorted().dedup().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Whether the test `adds` of a file with this `source` selects the one with the full name `name`.
    fn selects(source: &str, name: &str) -> bool {
        let dir = tempfile::tempdir().unwrap();
        let target = Target::whole(dir.path().join("cart.test.js"));
        std::fs::write(&target.file, source).unwrap();
        let adds = TestName {
            identity: "adds".to_owned(),
            selector: None,
        };
        matches(&pattern(&target, &adds), name)
    }

    #[test]
    fn a_title_is_found_under_the_groups_of_its_file() {
        assert!(selects(
            r"describe.skipIf(no())('it\'s', () => {});",
            "it's > adds"
        ));
        assert!(!selects("// describe('never', () => {});", "never adds"));
        assert!(selects("(( describe('cart',", "cart > adds"));
        assert!(!selects("(( describe('cart',", "never adds"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::base::seeded::config() })]

        #[test]
        fn any_title_selects_itself_and_no_longer_one(title in r#"a([aé \n'"$^.*+?(){}|\\\[\]]| > ){0,12}"#) {
            let target = Target { file: "/none/cart.js".into(), placement: Default::default(), test: None };
            let pattern = pattern(&target, &TestName { identity: title.clone(), selector: None });
            prop_assert!(matches(&pattern, &title));
            prop_assert!(!matches(&pattern, &(title + " twice")));
        }
    }
}
