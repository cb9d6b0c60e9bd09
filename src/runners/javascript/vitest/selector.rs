//! Turns a test's name, as a map or a report has it, into Vitest's name pattern.

use itertools::Itertools;
use regex::{Regex, regex};

use super::PROFILE;
use crate::base::{files, shell};
use crate::model::target::{Target, TestName};
use crate::runners::arguments::Arguments;
use crate::runners::javascript::names;

/// Between titles, Vitest 4 matches a space and Vitest 5 a `>`.
const JOINT: &str = "( | > )";

pub fn pattern(target: &Target, name: &TestName) -> String {
    let file = files::name_of(&target.file);
    let written = value_of_filter(name.selector_or_identity())
        .unwrap_or_else(|| name.selector_or_identity().to_owned());
    if written.starts_with('^') && written.ends_with('$') && Regex::new(&written).is_ok() {
        return written;
    }
    let source = files::text_or_empty(&target.file);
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
    let groups = group_titles(&source);
    let titles = titles.replace(" › ", " > ");
    let mut own = titles.split(" > ").map(names::literal).join(JOINT);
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

/// Patterns for the titles of the `describe` blocks in `source`.
fn group_titles(source: &str) -> Vec<String> {
    let group = regex!(r#"\b(?:describe|suite)(?:\.\w+)*\(\s*(?:'([^']*)'|"([^"]*)"|`([^`]*)`)"#);
    let found = group.captures_iter(source);
    let titles = found.map(|found| names::literal(found.extract::<1>().1[0]));
    titles.sorted().dedup().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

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
