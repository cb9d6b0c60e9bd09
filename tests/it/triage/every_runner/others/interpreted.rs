//! PHP, Ruby and Bash.

use super::{also_blocks, is_never_excused};
use crate::support::{Dir, runners};

const PHP_TESTS: &str = r#"<?php
class ShopTest extends PHPUnit\Framework\TestCase {
    static function rows() { return ['old' => [fault('value') ? 3 : 1], 'fine' => [fault('subtest') ? 1 : 2]]; }
    /** @dataProvider rows */
    #[PHPUnit\Framework\Attributes\DataProvider('rows')]
    function testRows($got) {
        file_put_contents(getenv('RAN_LOG'), "old\n", FILE_APPEND);
        $this->assertSame(2, $got);
    }
    function testSound() { if (fault('crash')) exit(1); $this->assertTrue(true); }
    static function tearDownAfterClass(): void { step('teardown'); }
}
"#;

const MORE_PHP_TESTS: &str = r#"<?php
class StockTest extends PHPUnit\Framework\TestCase {
    static function setUpBeforeClass(): void { step('set-up'); }
    static function counts() { step('provider'); return [[1]]; }
    /** @dataProvider counts */
    #[PHPUnit\Framework\Attributes\DataProvider('counts')]
    function testCounts($count) { $this->assertSame(1, $count); }
}
register_shutdown_function(function () { if (fault('shutdown')) exit(1); });
"#;

pub fn phpunit_9(repo: &Dir) {
    let helpers = "<?php function fault($name) { return file_get_contents(__DIR__ . '/fault.txt') === $name; }
function step($name) { if (fault($name)) throw new Exception('no database'); }\n";
    repo.suite("phpunit")
        .file("phpunit.xml", r#"<phpunit bootstrap="helpers.php" cacheResult="false"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>"#)
        .file("helpers.php", helpers)
        .file("tests/ShopTest.php", PHP_TESTS);
}

pub fn phpunit_11(repo: &Dir) {
    phpunit_9(repo);
    repo.suite(&runners().join("phpunit11/bin/phpunit").to_string_lossy());
}

/// Like Pest, the stand-in starts PHPUnit in its own process.
pub fn pest(repo: &Dir) {
    phpunit_9(repo);
    let library = runners().join("phpunit11/usr/share/php");
    let program = format!(
        "<?php set_include_path({library:?}); require 'PHPUnit/Autoload.php';
exit((new PHPUnit\\TextUI\\Application)->run($_SERVER['argv']));"
    );
    repo.suite("php vendor/bin/pest")
        .file("vendor/bin/pest", program);
}

#[test]
#[ignore = "needs phpunit"]
fn what_fails_around_phpunits_tests_blocks() {
    for version in [phpunit_9, phpunit_11] {
        let write = |repo: &Dir| {
            version(repo);
            repo.file("tests/StockTest.php", MORE_PHP_TESTS);
        };
        also_blocks(write, &["set-up", "provider", "shutdown"]);
    }
}

#[test]
#[ignore = "needs phpunit"]
fn a_warning_of_phpunit_itself_blocks() {
    let write = |repo: &Dir| {
        phpunit_11(repo);
        repo.file(
            "tests/EmptyTest.php",
            "<?php class EmptyTest extends PHPUnit\\Framework\\TestCase {}",
        );
    };
    is_never_excused(write, "none", "No tests found in class");
}

const SPECS: &str = r#"def fault(name) = File.read('fault.txt') == name

RSpec.describe 'shop' do
  before(:context) { raise 'no database' if fault('set-up') }
  after { |example| raise 'still open' if fault('teardown') && example.description == 'old' }
  it 'old', :aggregate_failures do
    File.write(ENV['RAN_LOG'], "old\n", mode: 'a')
    expect(fault('value') ? 3 : 1).to eq 2
    expect(fault('subtest')).to be false
  end
  it('sound') { exit 1 if fault('crash') }
end
"#;

pub fn rspec(repo: &Dir) {
    repo.suite("rspec").file("spec/shop_spec.rb", SPECS);
}

#[test]
#[ignore = "needs rspec"]
fn what_fails_around_rspecs_examples_blocks() {
    let hooks =
        "RSpec.configure { |config| config.after(:suite) { exit 1 if fault('after-suite') } }
at_exit { exit 1 if fault('at-exit') && ($!.nil? || $!.success?) }\n";
    let write = |repo: &Dir| {
        rspec(repo);
        repo.file("spec/hooks_spec.rb", hooks);
    };
    also_blocks(write, &["after-suite", "at-exit"]);
    is_never_excused(rspec, "set-up", "kept examples from running");
}

const BATS_TESTS: &str = r#"fault() { [ "$(cat fault.txt)" = "$1" ]; }
teardown() { if fault teardown && [ "$BATS_TEST_DESCRIPTION" = old ]; then echo 'still open'; false; fi; }
teardown_file() { ! fault teardown-file; }

@test "old" {
  echo old >>"$RAN_LOG"
  if fault subtest; then echo 'row 1 is wrong'; fi
  if fault value; then echo 'got 3'; else echo 'got 1'; fi
  false
}

@test "sound" { if fault crash; then kill -9 $$; fi; }
"#;

pub fn bats(repo: &Dir) {
    repo.suite("bats test").file("test/shop.bats", BATS_TESTS);
}

#[test]
#[ignore = "needs bats"]
fn the_wider_teardowns_of_bats_block() {
    let write = |repo: &Dir| {
        bats(repo);
        let hooks =
            "setup_suite() { :; }\nteardown_suite() { ! grep -q teardown-suite fault.txt; }\n";
        repo.file("test/setup_suite.bash", hooks);
    };
    also_blocks(write, &["teardown-file", "teardown-suite"]);
}
