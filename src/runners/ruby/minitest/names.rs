//! Selects Minitest's tests by name, with patterns that mean the same in Ruby and here.

use regex::Regex;

use crate::model::target::Target;
use crate::runners::TestCase;

/// A spec's method has its number in it, which the hook leaves out.
const TEST: &str = r"test_(\d{4}_)?";

/// test-unit takes the same option, and matches a method without its class.
const ANY_CLASS: &str = "(.*#)?";

/// The option that runs just `targets`. `None` if one of them is a whole file.
pub fn filter(targets: &[&Target]) -> Option<String> {
    let patterns: Option<Vec<String>> = targets
        .iter()
        .map(|it| it.selector().map(pattern))
        .collect();
    Some(format!("--name=/^({})$/", patterns?.join("|")))
}

/// The option that leaves `tests` out.
pub fn exclusion(tests: &[&TestCase]) -> String {
    let patterns = Vec::from_iter(tests.iter().map(|test| pattern(&test.name)));
    format!("--exclude=/^({})$/", patterns.join("|"))
}

pub fn belongs_to(test: &TestCase, target: &Target) -> bool {
    target.selector().is_none_or(|name| {
        Regex::new(&format!("^{}$", pattern(name))).is_ok_and(|it| it.is_match(&test.name))
    })
}

/// `name` is `Class#test_method`, a method, a class, or the description that `test` or `it` is given.
fn pattern(name: &str) -> String {
    let literal = |text: &str| regex::escape(text).replace('\n', r"\n");
    let is_class = name.starts_with(char::is_uppercase) && !name.contains(' ');
    match (name.split_once("#test_"), name.strip_prefix("test_")) {
        (Some((class, test)), _) => format!("{}#{TEST}{}", literal(class), literal(test)),
        (_, Some(test)) => format!("{ANY_CLASS}{TEST}{}", literal(test)),
        _ if is_class => format!("{}(#|::).*", literal(name)),
        _ => format!("{ANY_CLASS}{TEST}{}", literal(name).replace(' ', r"(\s|_)")),
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    #[test]
    fn each_way_to_name_a_test_finds_only_that_test() {
        for (name, method, other) in [
            ("Cart#test_pays", "Cart#test_pays", "Cart#test_pays_twice"),
            (
                "Cart::#sum#test_is (1)",
                "Cart::#sum#test_0002_is (1)",
                "Cart::#sum#test_0002_is 1",
            ),
            ("test_pays", "Cart#test_pays", "Cart#test_repays"),
            (
                "pays once",
                "Cart#test_pays_once",
                "Cart#test_pays_once_more",
            ),
            ("test_pays", "test_pays", "test_pays_twice"),
            ("Cart", "Cart#test_pays", "Carton#test_pays"),
        ] {
            let pattern = Regex::new(&format!("^{}$", super::pattern(name))).unwrap();
            assert!(
                pattern.is_match(method) && !pattern.is_match(other),
                "{name}"
            );
        }
    }
}
