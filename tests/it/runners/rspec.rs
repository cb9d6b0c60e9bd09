//! RSpec.

use crate::support::{Dir, shop};

const LOG: &str = "def ran(name) = File.write(ENV['RAN_LOG'], \"#{name}\\n\", mode: 'a')\n";

fn project() -> Dir {
    let shop = shop();
    shop.file(".rspec", "--require spec_helper\n")
        .file("spec/spec_helper.rb", LOG);
    shop
}

fn mixed() -> Dir {
    let shop = project();
    shop.file(
        "spec/cart_spec.rb",
        r#"RSpec.describe 'Cart' do
  it('pays (once)') { ran 'pay'; expect(1).to eq 2 }
  it('pays (once) more') { ran 'more' }
  it('raises') { ran 'raises'; raise 'boom' }
  it('waits') { skip 'no bank' }
  it('is pending') { pending 'later'; raise 'not yet' }
  it { ran 'unnamed'; expect(3).to be_even }
end
"#,
    );
    shop
}

#[test]
#[ignore = "needs rspec"]
fn only_the_selected_files_run_whatever_else_names_some() {
    for (command, options) in [
        ("rspec", ""),
        ("rspec -fd spec", ""),
        ("rspec --pattern 'spec/**/*_spec.rb'", ""),
        ("rspec", "--pattern spec/**/*_spec.rb"),
    ] {
        let shop = project();
        shop.file(".rspec", format!("--require spec_helper\n{options}"));
        for name in ["a", "data", "[id]", "i", "deep/a", "it is $(x)"] {
            shop.file(
                &format!("spec/{name}_spec.rb"),
                format!("RSpec.describe('x') {{ it('y') {{ ran '{name}' }} }}"),
            );
        }
        let (ran, logged) = shop.run_mapped(
            command,
            &[
                "spec/a_spec.rb",
                "spec/[id]_spec.rb",
                "spec/it is $(x)_spec.rb",
            ],
        );
        ran.exits(0).never_says("mapping unresolved");
        assert_eq!(logged, ["[id]", "a", "it is $(x)"], "{ran}");
    }
}

#[test]
#[ignore = "needs rspec"]
fn a_selected_file_without_examples_is_no_pass() {
    let shop = project();
    shop.file("spec/a_spec.rb", "");
    let (ran, _) = shop.run_mapped("rspec", &["spec/a_spec.rb"]);
    assert!(ran.exits(3).stdout.contains("mapping unresolved"), "{ran}");
}

#[test]
#[ignore = "needs rspec"]
fn results_are_read_and_each_failure_can_be_rerun() {
    let shop = mixed();
    let runs = shop.analyse_every_way("rspec");
    for analysed in &runs {
        analysed
            .counts([1, 3, 0, 2])
            .does_not_find("unexplained-skip")
            .does_not_find("results-unavailable");
        analysed
            .fails_at("Cart pays (once)", "spec/cart_spec.rb:2", "expected: 2")
            .fails_at("raises", "spec/cart_spec.rb:4", "RuntimeError");
    }
    assert_eq!(shop.logged_by_rerun(&runs[0], "pays (once)"), ["pay"]);
    assert_eq!(shop.logged_by_rerun(&runs[1], "be even"), ["unnamed"]);
}

#[test]
#[ignore = "needs rspec"]
fn asking_keeps_the_projects_own_options_and_reports() {
    let shop = mixed();
    let spaced = shop.dir("../my tmp").path;
    let own = "--format json --out own.json";
    for (command, env) in [
        (format!("SPEC_OPTS='{own}' rspec"), vec![]),
        (format!("RUBYOPT=-W0 rspec {own}"), vec![]),
        (
            "rspec".to_owned(),
            vec![("SPEC_OPTS", own), ("TMPDIR", spaced.to_str().unwrap())],
        ),
    ] {
        let args = ["full", "--command", &command];
        let (plain, without) = shop.logging(|| shop.run(shop.command(&args).envs(env.clone())));
        shop.file("own.json", "");
        let (analysed, with) = shop.logging(|| shop.analyse_with(&args, &env));
        analysed.counts([1, 3, 0, 2]);
        assert_eq!((analysed.ran.code, with), (plain.code, without));
        assert!(shop.read("own.json").contains("6 examples"));
    }
}

#[test]
#[ignore = "needs rspec"]
fn false_greens_and_load_errors_are_found() {
    let analyse = |body: &str| {
        let shop = project();
        shop.file(
            "spec/spec_helper.rb",
            "RSpec.configure { |c| c.filter_run_when_matching :focus }",
        )
        .file("inner.rb", "RSpec.describe('i') { it('j') { raise } }");
        shop.file(
            "spec/a_spec.rb",
            format!("RSpec.describe 'a' do\n  it('b') {{}}\n  {body}\nend\n"),
        );
        shop.analyse(&["full", "--command", "rspec"])
    };
    analyse("it('exits') { exit 0 }")
        .finds("aborted", "critical")
        .counts([1, 0, 0, 0]);
    analyse("fit('alone') {}").finds("focused", "critical");
    analyse("it('nests') { `rspec inner.rb` } # fit")
        .counts([2, 0, 0, 0])
        .does_not_find("focused")
        .does_not_find("aborted");
    analyse(r#"it('raises') { raise "\xFF\n" }"#)
        .counts([1, 1, 0, 0])
        .does_not_find("aborted");
    analyse("Missing").counts([0, 0, 1, 0]).fails_at(
        "a_spec.rb",
        "spec/a_spec.rb:3",
        "uninitialized constant Missing",
    );
}

#[test]
#[ignore = "needs rspec"]
fn behind_rake_it_is_read_and_narrowed() {
    let shop = mixed();
    shop.file(
        "Rakefile",
        "require 'rspec/core/rake_task'\nRSpec::Core::RakeTask.new\ntask default: :spec\n",
    )
    .file(
        "spec/stock_spec.rb",
        "RSpec.describe('x') { it('y') { ran 'stock' } }",
    );
    let analysed = shop.analyse(&["full", "--command", "rake"]);
    analysed.counts([2, 3, 0, 2]);
    assert_eq!(shop.logged_by_rerun(&analysed, "pays (once)"), ["pay"]);
    let (ran, logged) = shop.run_mapped("rake", &["spec/stock_spec.rb"]);
    assert_eq!(logged, ["stock"], "{}", ran.exits(0));
}
