//! No text makes the map's reader panic, and names are found as runners spell them.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

const EXAMPLE: &str = include_str!("../../../fixtures/store/shop/.claude/testing/test-map.json");

fn read(bytes: Vec<u8>) -> Result<TestMap, InputError> {
    TestMap::parse(Path::new("map.json"), &bytes)
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, at: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key.replace('/', "~1"), value))
            .collect(),
        Value::Array(items) => (0..)
            .map(|index: usize| index.to_string())
            .zip(items)
            .collect(),
        _ => Vec::new(),
    };
    let below = children
        .into_iter()
        .flat_map(|(key, child)| pointers(child, format!("{at}/{key}")));
    below.chain([at.clone()]).collect()
}

proptest! {
    #![proptest_config(crate::base::seeded::config())]

    #[test]
    fn a_map_that_is_cut_short_is_an_error(length in 0..EXAMPLE.trim_end().len()) {
        prop_assert!(read(EXAMPLE.as_bytes()[..length].to_vec()).is_err());
    }

    #[test]
    fn any_bytes_spliced_in_give_a_map_or_an_error(at in 0..EXAMPLE.len(), noise: Vec<u8>) {
        let mut bytes = EXAMPLE.as_bytes().to_vec();
        bytes.splice(at..=at, noise);
        prop_assert!(read(bytes).err().is_none_or(|error| error.line.is_some() || error.cause.starts_with('`')));
    }

    #[test]
    fn any_value_in_any_field_gives_a_map_or_an_error_that_says_where(
        field: prop::sample::Index,
        value in prop_oneof![
            "[./:\\\\a\\x00é ]{0,6}".prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            prop::sample::select(vec![json!(null), json!([]), json!({}), json!([[1]]), json!(true)]),
        ],
    ) {
        let mut map: Value = serde_json::from_str(EXAMPLE).unwrap();
        let pointer = field.get(&pointers(&map, String::new())).clone();
        *map.pointer_mut(&pointer).unwrap() = value;
        let result = read(map.to_string().into_bytes());
        prop_assert!(result.err().is_none_or(|error| pointer.is_empty() || error.cause.contains('`')));
    }

    #[test]
    fn a_text_holds_any_name_that_stands_in_it(name in "[a-zé:.#/()\\[\\]>' -]{0,12}", other in "\\PC{0,20}") {
        let text = format!("{other} {name} {other}");
        prop_assert!(names::holds(&text, &name));
        names::holds(&other, &name);
    }
}

#[test]
fn a_qualified_name_is_held_by_its_last_part_as_a_whole_word() {
    for name in [
        "pay",
        "pay()",
        "cart.pay doctest",
        "cart::tests::pay",
        "Cart.pay(amount)",
        "Cart#pay",
        "Shop\\Cart->pay",
        "a cart > pay",
        "TestCart/pay",
        "test_cart.py::TestCart::pay[eur-1.5]",
        "src/lib.rs - Cart::pay (line 7)",
    ] {
        assert!(names::holds("fn pay() {}", name), "{name}");
        assert!(!names::holds("fn pay_twice() { repay() }", name), "{name}");
    }
    assert!(names::holds(r"it('won\'t pay')", "won't pay"));
    assert!(!names::holds("it('rounds to 2.5')", "rounds to 1.5"));
}
