//! `[[waiver]]` in `regress.toml`, in `guard` and in `loop`.

use crate::support::{Dir, Ran, shop};

const REASON: &str = "Coupons were removed.";
const CART: &str = "const { test } = require('node:test');\nconst assert = require('node:assert');\n\
    test('adds', () => { assert.equal(1 + 1, 2); });\n";
const COUPON: &str = "test('takes coupons', () => { assert.ok(require('./coupons').take()); });\n";
const SUITE: &str = "command = 'node --test'\n";

fn waiver(kind: &str, file: &str, reason: &str) -> String {
    format!("[[waiver]]\nkind = '{kind}'\nfile = '{file}'\nreason = '{reason}'\n")
}

fn right_waiver() -> String {
    waiver("test-deleted", "cart.test.js", REASON)
}

/// `takes coupons` fails.
fn committed_shop(waivers: &str) -> Dir {
    let shop = shop();
    shop.file("cart.test.js", format!("{CART}{COUPON}"));
    set_waivers(&shop, waivers).commit();
    shop
}

fn set_waivers<'a>(shop: &'a Dir, waivers: &str) -> &'a Dir {
    shop.file("regress.toml", format!("{SUITE}{waivers}"))
}

/// Guard's answer to a change that deletes a test and sets these `waivers`.
fn guard(shop: &Dir, waivers: &str, options: &[&str]) -> Ran {
    set_waivers(shop, waivers).file("cart.test.js", CART);
    shop.regress(&[&["guard", "--base", "HEAD"], options].concat())
}

#[test]
fn a_new_waiver_lets_its_finding_through_and_is_shown_with_its_reason() {
    let shop = committed_shop("");
    guard(&shop, "", &[]).exits(1);
    guard(&shop, &right_waiver(), &[])
        .exits(0)
        .prints_text("cart.test.js:4: test-deleted: ")
        .prints_text(&format!(" Waived: {REASON}\n"))
        .prints("1 finding (1 waived) in 2 changed files since HEAD.");
    let as_typed = waiver("Test_Deleted", r".\cart.test.js", REASON).replace('\n', "\r\n");
    let json = guard(&shop, &as_typed, &["--format", "json"])
        .exits(0)
        .json();
    assert_eq!(json["issues"][0]["waiver"], REASON);
    assert_eq!(json["issues"][0]["severity"], "info");
}

#[test]
fn a_waiver_of_another_kind_or_file_lets_nothing_through() {
    let shop = committed_shop("");
    for (kind, file) in [
        ("skip-added", "cart.test.js"),
        ("test-deleted", "test/cart.test.js"),
    ] {
        guard(&shop, &waiver(kind, file, REASON), &[])
            .exits(1)
            .says(&format!(
                "regress.toml:2: The waiver of `{kind}` in {file} fits no finding."
            ));
    }
    shop.file("other.test.js", "test.only('a', () => {});\n");
    guard(&shop, &right_waiver(), &[])
        .exits(1)
        .prints_text("2 findings (1 waived)");
}

#[test]
fn a_waiver_counts_only_in_the_change_that_adds_it() {
    let shop = committed_shop(&right_waiver());
    let reformatted = "waiver = [{ reason = \"Coupons  were removed.\", file = './cart.test.js', kind = 'test-deleted' }]";
    for waivers in [&right_waiver(), reformatted] {
        guard(&shop, waivers, &[])
            .exits(1)
            .says("is older than this change");
    }
    let second = waiver("test-deleted", "cart.test.js", "Vouchers went too.");
    for waivers in [right_waiver() + &second, second] {
        guard(&shop, &waivers, &[])
            .exits(0)
            .prints_text("Waived: Vouchers went too.");
    }
    let was_broken = committed_shop(&format!("comand = 'x'\n{}", right_waiver()));
    guard(&was_broken, &right_waiver(), &[]).exits(1);
}

#[test]
fn a_faulty_waiver_stops_the_call_and_says_what_to_do() {
    let shop = committed_shop("");
    for (from, to, message) in [
        (
            "kind = 'test-deleted'",
            "",
            ":2: this `[[waiver]]` has no `kind`",
        ),
        (
            "file = 'cart.test.js'",
            "",
            ":2: this `[[waiver]]` has no `file`",
        ),
        (
            "reason =",
            "# reason =",
            ":2: this `[[waiver]]` has no `reason`",
        ),
        (REASON, " ", ":5: `reason` is empty"),
        (
            "test-deleted",
            "tests-deleted",
            "the nearest is `test-deleted`",
        ),
        (
            "test-deleted",
            "waiver-added",
            "is no kind that can be waived",
        ),
        (
            "cart.test.js",
            "*.js",
            ":4: `*.js` is not one file of this repo",
        ),
        (
            "cart.test.js",
            "../cart.test.js",
            "is not one file of this repo",
        ),
        (
            "[[waiver]]",
            "[waiver]",
            "Start each waiver with a line `[[waiver]]`.",
        ),
        ("[[waiver]]", "[[waivers]]", "Did you mean `waiver`?"),
    ] {
        guard(&shop, &right_waiver().replace(from, to), &[])
            .exits(2)
            .says(message);
    }
}

const DELETE: &str = "grep -v coupons cart.test.js > t && mv t cart.test.js";

#[test]
#[ignore = "needs node"]
fn the_loop_follows_an_uncommitted_waiver_and_every_report_shows_it() {
    let shop = committed_shop("");
    set_waivers(&shop, &right_waiver());
    let formats = ["json", "junit", "markdown", "html"];
    let outputs = formats.map(|format| format!("--{format}=../result.{format}"));
    let mut args = vec!["loop", "--fix", DELETE];
    args.extend(outputs.iter().map(String::as_str));
    shop.regress(&args)
        .exits(0)
        .prints_text(&format!("Waived: {REASON}"));
    for format in formats {
        let report = shop.read(&format!("../result.{format}"));
        assert!(report.contains(&format!("Waived: {REASON}")), "{report}");
    }
    committed_shop(&right_waiver())
        .regress(&["loop", "--fix", DELETE])
        .exits(4);
}

#[test]
#[ignore = "needs node"]
fn a_waiver_that_the_fixer_wrote_is_a_finding_and_waives_nothing() {
    let shop = committed_shop("");
    shop.file("../waiver", right_waiver());
    let fixer = format!("{DELETE} && cat ../waiver >> regress.toml && git commit -qam Fix");
    shop.regress(&["loop", "--fix", &fixer])
        .exits(4)
        .prints_text("waiver-added at regress.toml:2: ")
        .prints_text("test-deleted at cart.test.js:4: ")
        .never_says("Waived");
}
