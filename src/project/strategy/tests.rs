//! Values that no report shows, and properties of the readers.

use proptest::prelude::*;

use super::{Markdown, StrategyFile, cell, parse};

const CLEAN: &str = "## Repo ID\n\n`shop`\n\n## Test Locations\n\n\
    | Location | Repo | Layers | Test files | Full-suite command | Run from |\n\
    | --- | --- | --- | --- | --- | --- |\n\
    | . | shop | unit | *.js | COMMAND | . |\n\n\
    ## Run Prerequisites\n\n### .\n\n- **Env vars:** `A_B`, C (d)\n- **Services:** `db` — `ping`\n\n## Test Map\n";

#[test]
fn globs_keep_their_source_text() {
    for (text, expected) in [
        ("**/*.js", &["**/*.js"][..]),
        ("**/e2e/**", &["**/e2e/**"]),
        ("**/__tests__/**/*.{js,ts}", &["**/__tests__/**/*.{js,ts}"]),
        ("`a/*.js`, `b c/*.js`", &["a/*.js", "b c/*.js"]),
        ("`a/*.js, b/*.js`", &["a/*.js", "b/*.js"]),
        ("a/*.js<br>b/*.js", &["a/*.js", "b/*.js"]),
        (r"\*\*/test\_\*.py", &["**/test_*.py"]),
        ("t/*.py; docstrings in src/*.py", &["t/*.py", "src/*.py"]),
        ("t/*.py (not e2e/*.py)", &["t/*.py"]),
        ("none/*.py", &["none/*.py"]),
        ("None", &[]),
    ] {
        assert_eq!(cell::globs(text), expected, "{text}");
    }
}

#[test]
fn layers_are_split_however_they_are_listed() {
    for text in [
        "Unit, E2E",
        "`Unit`; `E2E`",
        "`Unit, E2E`",
        "Unit (fast, pure) + **E2E**",
    ] {
        assert_eq!(cell::names(text), ["Unit", "E2E"], "{text}");
    }
}

fn fragment() -> prop::sample::Select<&'static str> {
    prop::sample::select(
        &[
            "|", "\\|", "`", "``", "```", "\n", "\n\n", " ", "    ", "\t", "- ", "#", "## ",
            "### ", "**", "(", ")", "[", "—", "-", ":", ";", ",", ".", "<!--", "-->", "---", "é",
            "İ", "\u{a0}", "“", "”", "> ", "none", "Services", "Env vars", "=", "x",
        ][..],
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..crate::base::seeded::config() })]

    #[test]
    fn a_damaged_strategy_is_read_or_faulted_at_one_of_its_lines(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, fragment()), 1..12),
    ) {
        let mut chars: Vec<char> = CLEAN.chars().collect();
        for (at, removed, inserted) in edits {
            let at = at.index(chars.len() - removed);
            chars.splice(at..at + removed, inserted.chars());
        }
        let text = String::from_iter(chars);
        if let Err(fault) = parse(&Markdown::parse(&text)) {
            prop_assert!((1..=text.lines().count()).contains(&fault.line.unwrap()));
        }
    }

    #[test]
    fn any_bullet_is_read_or_faulted_where_it_stands(value in prop::collection::vec(fragment(), 0..12), is_service: bool) {
        let old = if is_service { "`db` — `ping`" } else { "`A_B`, C (d)" };
        if let Err(fault) = parse(&Markdown::parse(&CLEAN.replace(old, &value.concat()))) {
            prop_assert!(fault.line >= Some(15), "{fault:?}");
        }
    }

    #[test]
    fn a_command_in_backticks_arrives_whole(arguments in r#"[a-z |&;*_$()<>"'#\[\]{}—-]{0,30}"#) {
        let command = format!("run {arguments}x");
        let text = CLEAN.replace("COMMAND", &format!("`{command}`"));
        let Ok(StrategyFile::Current(strategy)) = parse(&Markdown::parse(&text)) else {
            panic!("{text}");
        };
        prop_assert_eq!(&strategy.rows[0].command, &Some(command));
    }

    #[test]
    fn a_bare_command_arrives_whole_or_is_refused(arguments in r#"[a-z |&;*_$()<>"'#\[\]{}—-]{0,30}"#) {
        let command = format!("run {arguments}x");
        match parse(&Markdown::parse(&CLEAN.replace("COMMAND", &command))) {
            Ok(StrategyFile::Current(strategy)) => prop_assert_eq!(&strategy.rows[0].command, &Some(command)),
            other => prop_assert_eq!(other.err().and_then(|fault| fault.line), Some(9)),
        }
    }
}
