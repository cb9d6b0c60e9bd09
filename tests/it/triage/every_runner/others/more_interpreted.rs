//! Minitest, Jasmine and ExUnit.

use super::{also_blocks, is_never_excused};
use crate::runners::{exunit::with_mix, jasmine::with_jasmine, minitest::with_rails};
use crate::support::Dir;

const RUBY_TESTS: &str = r#"require 'minitest/autorun'
def fault(name) = File.read('fault.txt') == name

class ShopTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!
  def teardown = (raise 'still open' if fault('teardown') && name == 'test_old')
  def test_old
    File.write(ENV['RAN_LOG'], "old\n", mode: 'a')
    assert_equal 2, fault('value') ? 3 : 1
  end
  %w[fine subtest].each { |row| define_method("test_row_#{row}") { refute fault(row) } }
  def test_sound = (exit!(1) if fault('crash'))
end
"#;

pub fn minitest(repo: &Dir) {
    repo.suite("ruby test/shop_test.rb")
        .file("test/shop_test.rb", RUBY_TESTS);
}

pub fn rails(repo: &Dir) {
    minitest(repo);
    with_rails(repo.suite("bin/rails test"));
}

pub fn rake(repo: &Dir) {
    minitest(repo);
    let tasks = "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }
task(:lint) { abort 'untidy' if File.read('fault.txt') == 'lint' }\ntask default: %i[test lint]\n";
    repo.suite("rake").file("Rakefile", tasks);
}

#[test]
#[ignore = "needs rake"]
fn a_task_that_the_old_failure_kept_from_running_blocks() {
    also_blocks(rake, &["lint"]);
}

#[test]
#[ignore = "needs ruby"]
fn what_fails_after_minitests_run_blocks() {
    let write = |repo: &Dir| {
        minitest(repo);
        repo.file(
            "test/shop_test.rb",
            format!("{RUBY_TESTS}Minitest.after_run {{ exit 1 if fault('after-run') }}\n"),
        );
    };
    also_blocks(write, &["after-run"]);
}

const SPECS: &str =
    "const fault = (name) => require('fs').readFileSync('fault.txt', 'utf8') === name;
describe('shop', () => {
  beforeAll(() => { if (fault('set-up')) throw new Error('no database'); });
  afterAll(() => { if (fault('teardown')) throw new Error('still open'); });
  it('old', () => {
    ran('old');
    expect(fault('value') ? 3 : 1).toBe(2);
    expect(fault('subtest')).toBe(false);
  });
  it('sound', () => { if (fault('crash')) process.exit(1); });
});
";

pub fn jasmine(repo: &Dir) {
    with_jasmine(
        repo.suite("jasmine --random=false")
            .file("spec/shop.spec.js", SPECS),
    );
}

#[test]
#[ignore = "needs jasmine"]
fn specs_that_jasmine_did_not_run_are_not_excused() {
    is_never_excused(jasmine, "set-up", "fails outside any test");
}

const ELIXIR_TESTS: &str = r#"defmodule ShopTest do
  use ExUnit.Case
  defp fault(name), do: File.read!("fault.txt") == name
  setup_all do: on_exit(fn -> if fault("teardown"), do: raise("still open") end)
  test "old" do
    Log.ran("old")
    assert if(fault("value"), do: 3, else: 1) == 2
  end
  for row <- ["fine", "subtest"], do: test("row #{row}", do: refute(fault(unquote(row))))
  test "sound", do: if(fault("crash"), do: System.halt(2))
end
"#;

pub fn exunit(repo: &Dir) {
    with_mix(
        repo.suite("mix test")
            .file("test/shop_test.exs", ELIXIR_TESTS),
    );
}

#[test]
#[ignore = "needs elixir"]
fn a_status_that_mix_is_set_to_give_is_accounted_for() {
    let write = |repo: &Dir| {
        exunit(repo);
        repo.suite("mix test --exit-status 7");
    };
    also_blocks(write, &[]);
}
