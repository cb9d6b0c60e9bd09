use std::process::Command;

use proptest::prelude::*;

use super::*;

fn programs(items: &[ShellItem]) -> Vec<String> {
    items
        .iter()
        .flat_map(|item| match &item.node {
            ShellNode::Simple(simple) => simple
                .words
                .iter()
                .take(1)
                .map(|word| word.text.clone())
                .collect(),
            ShellNode::Subshell(items) | ShellNode::Group(items) | ShellNode::Branches(items) => {
                programs(items)
            }
        })
        .collect()
}

fn sh(script: &str) -> String {
    String::from_utf8(
        Command::new("sh")
            .args(["-c", script])
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap()
}

#[test]
fn commands_are_found_wherever_they_stand() {
    let script = "A=$(x; y) a 2>&1 | b # c\nif d; then e; else (f && g); fi >log\n\
        for i in 1 2; do h \\\n i; done\ncat <<END\nnot a command\nEND\n\
        case $x in a|b) j;; *) k ;; esac\nl() { m; }\n[[ a && (b) ]] || 'n o'";
    assert_eq!(
        programs(&parse(script).unwrap()),
        [
            "a", "b", "d", "e", "f", "g", "h", "cat", "j", "k", "m", "n o"
        ]
    );
}

#[test]
fn unfinished_or_bottomless_shell_is_refused() {
    for script in [
        "a 'b",
        "a \"b",
        "(a",
        "if a; then b",
        "a )",
        "a $(b",
        "&& a",
        &"(".repeat(100_000),
        &format!("a {}{}", "$(".repeat(50_000), ")".repeat(50_000)),
        &"a;".repeat(parse::LONGEST_SCRIPT),
    ] {
        assert_eq!(parse(script), None);
    }
}

#[test]
fn one_line_keeps_the_meaning() {
    assert_eq!(one_line("a \\\n  b &&\n c # note\nd\n"), "a b && c; d");
    for script in [
        "cat <<E\n a\\n\nE\necho b",
        "if true\nthen echo 'a\n\tb'\nfi",
        "echo '\u{1b}1\u{2028}'",
    ] {
        let line = one_line(script);
        assert!(!line.contains(breaks_line), "{line}");
        assert_eq!(sh(&line), sh(script));
    }
}

#[test]
fn variables_hold_for_the_whole_command() {
    let set = ["A=1".to_owned()];
    assert_eq!(with_variables(&set, "printenv A"), "A=1 printenv A");
    assert_eq!(sh(&with_variables(&set, "echo $A")), "1\n");
    assert_eq!(sh(&with_variables(&set, "true && printenv A")), "1\n");
}

proptest! {
    #![proptest_config(crate::base::seeded::config())]

    #[test]
    fn a_quoted_word_is_one_unchanged_argument(text in "[ -~\t\né]{0,24}") {
        let command = format!("printf %s {}", quote(&text));
        prop_assert_eq!(sh(&one_line(&command)), text.as_str());
        let items = parse(&command).unwrap();
        prop_assert_eq!(&items[0].simple().unwrap().words[2..], [Word::literal(&text)]);
    }

    #[test]
    fn no_text_makes_the_reader_panic(script in r#"(if |fi|for |do |done|case | in |esac|[ a=é\n;&|()<>{}$`'"\\#!2]){0,40}"#) {
        prop_assert!(!one_line(&script).contains('\n'));
    }
}
