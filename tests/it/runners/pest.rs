//! Pest and `artisan test`. Neither can be installed offline, so scripts stand in for them, on the real PHPUnit.

use crate::support::{Dir, runners, shop};

/// Logs its arguments, and reports as Pest 3 does: a class made of a file, one of PHPUnit's, and a log with the printed names.
const PEST: &str = r#"#!/usr/bin/env php
<?php
namespace P\Tests {
    set_include_path('PHPUNIT');
    require 'PHPUnit/Autoload.php';
    \PHPUnit\TextUI\Configuration\Registry::init((new \PHPUnit\TextUI\CliArguments\Builder)->fromParameters([]), \PHPUnit\TextUI\XmlConfiguration\DefaultConfiguration::create());
    final class CartTest extends \PHPUnit\Framework\TestCase { private static $__filename; }
}
namespace {
    (new ReflectionProperty('P\Tests\CartTest', '__filename'))->setValue(null, realpath('tests/CartTest.php'));
    require 'tests/StockTest.php';
    $words = array_slice($_SERVER['argv'], 1);
    foreach (preg_grep('/^--log-junit=/', $words) as $at => $option) {
        copy('log.xml', substr($option, 12));
        unset($words[$at]);
    }
    file_put_contents(getenv('RAN_LOG'), implode(' ', $words) . "\n", FILE_APPEND);
    exit(1);
}
"#;

const LOG: &str = r#"<testsuites><testsuite name="all" tests="3" failures="2">
<testcase name="it calls pay() with data set &quot;(1)&quot;" file="tests/CartTest.php::it calls pay()" class="Tests\CartTest" classname="Tests.CartTest">
<failure type="PHPUnit\Framework\ExpectationFailedException">it calls pay() with data set "(1)"Failed asserting that 1 is identical to 2.
at tests/CartTest.php:2</failure></testcase>
<testcase name="it sums" file="tests/CartTest.php::it sums" class="Tests\CartTest" classname="Tests.CartTest"/>
<testcase name="Counts up" file="Stock (Tests\Stock)::Counts up" class="Tests\StockTest" classname="Tests.StockTest">
<failure type="PHPUnit\Framework\ExpectationFailedException">Counts upFailed asserting that 3 is identical to 4.
at tests/StockTest.php:2</failure></testcase>
</testsuite></testsuites>"#;

/// Starts `program` with the arguments after `test`, as Laravel's command does.
fn with_artisan(shop: &Dir, program: &str) {
    let artisan = format!(
        "<?php passthru('{program} ' . implode(' ', array_map('escapeshellarg', array_slice($argv, 2))), $status); exit($status);"
    );
    shop.file("artisan", artisan);
}

fn project() -> Dir {
    let shop = shop();
    let phpunit = runners().join("phpunit11/usr/share/php");
    let stock = "<?php namespace Tests;\nclass StockTest extends \\PHPUnit\\Framework\\TestCase { function test_counts_up() { $this->assertSame(4, 3); } }";
    shop.script("vendor/bin/pest", "")
        .file(
            "vendor/bin/pest",
            PEST.replace("PHPUNIT", &phpunit.to_string_lossy()),
        )
        .file("log.xml", LOG)
        .file(
            "tests/CartTest.php",
            "<?php\nit('calls pay()', fn () => 1);\n",
        )
        .file("tests/StockTest.php", stock);
    shop
}

#[test]
#[ignore = "needs phpunit"]
fn results_are_read_and_each_failure_can_be_rerun() {
    let shop = project();
    with_artisan(&shop, "php vendor/bin/pest");
    shop.file(
        "composer.json",
        r#"{"require-dev": {"pestphp/pest": "^3"}, "scripts": {"test": "@php artisan test"}}"#,
    );
    for command in ["vendor/bin/pest --coverage --min=80", "php artisan test"] {
        let analysed = shop.analyse(&["full", "--command", command]);
        analysed
            .counts([1, 2, 0, 0])
            .fails_at(
                "it calls pay()",
                "tests/CartTest.php:2",
                "1 is identical to 2",
            )
            .fails_at(
                "StockTest::test_counts_up",
                "tests/StockTest.php:2",
                "3 is identical to 4",
            );
        assert_eq!(
            shop.logged_by_rerun(&analysed, "pay()"),
            [r"--filter /::(it calls pay\(\)( with data set .*)?)$/ tests/CartTest.php"]
        );
    }
}

#[test]
#[ignore = "needs phpunit"]
fn a_focus_and_a_hidden_failure_are_found() {
    let shop = project();
    shop.file(
        "tests/CartTest.php",
        "<?php\nit('sums', fn () => 1)->only();\n",
    )
    .analyse(&["full", "--command", "vendor/bin/pest || true"])
    .finds("focused", "critical")
    .finds("failures-with-exit-zero", "critical");
}

#[test]
#[ignore = "needs phpunit"]
fn without_pest_artisan_is_read_and_narrowed_as_phpunit() {
    let shop = project();
    with_artisan(&shop, "phpunit");
    let analysed = shop.analyse(&["full", "--command", "php artisan test tests/StockTest.php"]);
    analysed.counts([0, 1, 0, 0]);
    let rerun = analysed.failure("test_counts_up")["rerun"]
        .as_str()
        .unwrap();
    assert!(rerun.starts_with("php artisan test --filter"), "{rerun}");
}
