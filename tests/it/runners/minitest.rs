//! Minitest, alone and behind Rails and Rake.

use crate::support::{Dir, shop};

const HELPER: &str = "require 'minitest/autorun'\ndef ran(name) = File.write(ENV['RAN_LOG'], \"#{name}\\n\", mode: 'a')\n";

const CART: &str = "require 'helper'
class CartTest < Minitest::Test
  def test_pays = ran('pays') && assert_equal(1, 2)
  def test_pays_twice = ran('twice') && assert_empty(ENV.select { |name, value| (name + value) =~ /REGRESS_EVENTS|regress_minitest/ })
  def test_waits = skip('no bank')
end
describe 'Till' do
  it('opens (once)') { ran 'opens'; raise 'stuck' }
end
";

fn project() -> Dir {
    let shop = shop();
    shop.file("test/helper.rb", HELPER)
        .file("test/cart_test.rb", CART);
    for name in ["models/stock", "[id]", "i", "system/page"] {
        let test =
            format!("require 'helper'\ndescribe('{name}') {{ it('works') {{ ran '{name}' }} }}\n");
        shop.file(&format!("test/{name}_test.rb"), test);
    }
    shop
}

pub fn with_rails(shop: &Dir) {
    let application = "require 'rails'\nrequire 'rails/test_unit/railtie'
module Shop
  class Application < Rails::Application
    config.eager_load = false
    config.logger = Logger.new(nil)
    config.secret_key_base = 'none'
  end
end\n";
    shop.script("bin/rails", "")
        .file("bin/rails", "#!/usr/bin/env ruby\nAPP_PATH = File.expand_path('../config/application', __dir__)\nrequire 'pathname'\nrequire 'rails/commands'\n")
        .file("config/application.rb", application)
        .file("config.ru", "")
        .file("Rakefile", "require_relative 'config/application'\nRails.application.load_tasks\n");
}

/// `passing` tests pass, and each failure is rerun alone.
#[track_caller]
fn is_read(shop: &Dir, command: &str, passing: u64) {
    let analysed = shop.analyse(&["full", "--command", command]);
    analysed
        .counts([passing, 1, 1, 1])
        .does_not_find("unexplained-skip")
        .does_not_find("results-unavailable")
        .fails_at("CartTest#test_pays", "test/cart_test.rb:3", "Expected: 1")
        .fails_at(
            "Till#test_opens (once)",
            "test/cart_test.rb:8",
            "RuntimeError: stuck",
        );
    assert_eq!(shop.logged_by_rerun(&analysed, "test_pays"), ["pays"]);
    assert_eq!(shop.logged_by_rerun(&analysed, "opens"), ["opens"]);
}

#[track_caller]
fn runs_only(shop: &Dir, command: &str, names: [&str; 2]) {
    let files = names.map(|name| format!("test/{name}_test.rb"));
    let (ran, logged) = shop.run_mapped(command, &[&files[0], &files[1]]);
    ran.exits(0);
    assert_eq!(logged, names, "{ran}");
}

#[test]
#[ignore = "needs ruby"]
fn a_file_that_ruby_starts_is_read_and_narrowed() {
    let shop = project();
    is_read(&shop, "ruby -I test test/cart_test.rb -v", 1);
    runs_only(
        &shop,
        "ruby -Itest test/cart_test.rb",
        ["[id]", "models/stock"],
    );
}

#[test]
#[ignore = "needs rails"]
fn rails_is_read_and_narrowed() {
    let shop = project();
    with_rails(&shop);
    is_read(&shop, "bin/rails test", 4);
    runs_only(&shop, "bin/rails test:all", ["[id]", "system/page"]);
}

#[test]
#[ignore = "needs ruby"]
fn false_greens_and_load_errors_are_found() {
    let analyse = |body: &str| {
        let shop = shop();
        let test = format!(
            "require 'minitest/autorun'\nclass A < Minitest::Test\n  i_suck_and_my_tests_are_order_dependent!\n  {body}\nend\n"
        );
        shop.file("test/a_test.rb", test).file(
            "inner.rb",
            "require 'minitest/autorun'\ndescribe('i') { it('j') { raise } }",
        );
        shop.analyse(&["full", "--command", "ruby test/a_test.rb || true"])
    };
    for body in ["", "def test_a = skip('later')"] {
        assert_ne!(analyse(body).ran.code, Some(0), "{body}");
    }
    analyse("def test_a = flunk").finds("failures-with-exit-zero", "critical");
    for body in [
        "def test_b = exit!(0)",
        "def test_b = raise(Interrupt)",
        "exit 0",
    ] {
        analyse(&format!("def test_a = pass\n{body}")).finds("aborted", "critical");
    }
    analyse("require 'minitest/focus'\ndef test_a = pass\nfocus\ndef test_b = pass")
        .finds("focused", "critical");
    analyse("def test_a = assert(`ruby inner.rb`)")
        .counts([1, 0, 0, 0])
        .does_not_find("aborted");
    analyse("Missing").counts([0, 0, 1, 0]).fails_at(
        "a_test.rb",
        "test/a_test.rb:4",
        "uninitialized constant",
    );
}

#[test]
#[ignore = "needs rake"]
fn the_test_task_of_rake_runs_after_what_prepares_for_it_and_without_the_checks() {
    let shop = project();
    let tasks = "require 'rake/testtask'
namespace(:check) { Rake::TestTask.new(:unit) { |t| t.libs << 'test'; t.test_files = FileList['test/**/*_test.rb'] } }
task(:compile) { File.write('built', '') }
task(:rubocop) { File.write(ENV['RAN_LOG'], 'rubocop', mode: 'a') }
task default: %i[compile check:unit rubocop]\n";
    shop.file("Rakefile", tasks).file(".gitignore", "built\n");
    is_read(&shop, "rake", 5);
    std::fs::remove_file(shop.path.join("built")).unwrap();
    runs_only(&shop, "rake", ["[id]", "models/stock"]);
    assert!(shop.has("built"));
}

#[test]
#[ignore = "needs rails"]
fn the_tasks_of_rails_are_read_and_narrowed() {
    let shop = project();
    with_rails(&shop);
    is_read(&shop, "bin/rails test:prepare test", 4);
    runs_only(&shop, "rake test:all", ["[id]", "system/page"]);
}

#[test]
#[ignore = "needs ruby"]
fn the_task_of_minitest_is_narrowed_to_its_own_command() {
    let shop = project();
    shop.file(
        "Rakefile",
        "require 'minitest/test_task'\nMinitest::TestTask.create\ntask default: :test\n",
    );
    is_read(&shop, "rake", 5);
    runs_only(&shop, "rake", ["[id]", "models/stock"]);
}

#[test]
#[ignore = "needs rake and rspec"]
fn the_task_of_rspec_is_read_and_narrowed() {
    let shop = shop();
    let tasks = "require 'rspec/core/rake_task'\nRSpec::Core::RakeTask.new\ntask default: :spec\n";
    let example = |name: &str, value: u8| {
        format!(
            "it('{name}') {{ File.write(ENV['RAN_LOG'], \"{name}\\n\", mode: 'a'); expect({value}).to eq 1 }}\n"
        )
    };
    let group =
        |examples: &[String]| format!("RSpec.describe 'shop' do\n{}end\n", examples.concat());
    shop.file("Rakefile", tasks)
        .file(
            "spec/cart_spec.rb",
            group(&[example("pays", 2), example("pays more", 1)]),
        )
        .file("spec/stock_spec.rb", group(&[example("counts", 1)]))
        .file("spec/till_spec.rb", group(&[example("opens", 1)]));
    let analysed = shop.analyse(&["full", "--command", "rake"]);
    analysed.counts([3, 1, 0, 0]);
    assert_eq!(shop.logged_by_rerun(&analysed, "pays"), ["pays"]);
    let (ran, logged) = shop.run_mapped("rake", &["spec/stock_spec.rb", "spec/till_spec.rb"]);
    ran.exits(0);
    assert_eq!(logged, ["counts", "opens"], "{ran}");
}

#[test]
#[ignore = "needs rake"]
fn a_run_in_which_minitest_never_starts_is_no_pass() {
    let shop = shop();
    let tasks =
        "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_spec.rb' }\n";
    let unrun = "require 'minitest'\nclass A < Minitest::Test\n  def test_a = flunk\nend\n";
    shop.file("Rakefile", tasks)
        .file("test/a_test.rb", unrun)
        .file("test/plain_test.rb", "raise unless 1 + 1 == 2\n");
    for (command, code) in [
        ("rake test", 3),
        ("ruby test/a_test.rb", 3),
        ("ruby test/plain_test.rb", 0),
    ] {
        shop.regress(&["full", "--command", command]).exits(code);
    }
}
