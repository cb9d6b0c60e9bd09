//! Properties of the readers of `regress.toml` and orientation files.

use std::path::Path;

use proptest::prelude::*;

use super::config::{Config, parse_duration};
use super::orientation::MentionedNames;

proptest! {
    #![proptest_config(crate::base::seeded::config())]

    #[test]
    fn any_config_is_read_or_faulted_at_a_line(
        text in r#"((command|DIR|timeout|env|env\.é|workspace\.repos|é) ?= ?("[a é.0]{0,3}"|[-0-9.e_x]{1,3}|\[("a"|1)?\]|\{\}|true)\n|\[\[?(env|Workspace)\]\]?\n|["=#é])*"#,
    ) {
        if let Err(error) = Config::parse(Path::new("regress.toml"), &text) {
            prop_assert!(error.line.is_some_and(|line| line <= text.lines().count() + 1));
        }
    }

    #[test]
    fn any_duration_can_be_added_to_a_clock(text in "([0-9]{0,21}\\.?[0-9]{0,3} ?(ns|s|M|h|y|é)?){1,3}") {
        if let Ok(duration) = parse_duration(&text) {
            prop_assert!(std::time::Instant::now().checked_add(duration).is_some());
        }
    }

    #[test]
    fn part_of_a_longer_name_is_never_a_name(text in r"(api-v2|my\.api|apis|`|\*\*|\n|\n- |\n# |\||/|├── |<b>|</b>|\[|\]\(|\)| |é){0,30}") {
        prop_assert!(!MentionedNames::read(&text).has("api"));
    }
}
