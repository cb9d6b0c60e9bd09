//! Jasmine.

use crate::support::{Dir, runners, shop};

pub fn with_jasmine(shop: &Dir) {
    let helper =
        "global.ran = (name) => require('fs').appendFileSync(process.env.RAN_LOG, `${name}\\n`);";
    shop.file("spec/helpers/log.js", helper).file(
        "spec/support/jasmine.json",
        r#"{"spec_dir": "spec", "spec_files": ["**/*.spec.js"], "helpers": ["helpers/*.js"]}"#,
    );
}

const CART: &str = "describe('Cart', () => {
  it('pays (once)', () => { ran('pays'); expect(1).toBe(2); });
  it('pays (once) more', () => { ran('more'); expect(process.env.REGRESS_EVENTS).toBeUndefined(); });
  it('waits', () => pending('no bank'));
});
";

#[test]
#[ignore = "needs jasmine"]
fn results_are_read_however_it_is_started() {
    let shop = shop();
    with_jasmine(&shop);
    let start = "const Jasmine = require('jasmine');\nconst own = new Jasmine();\nown.loadConfigFile().then(() => own.execute());";
    shop.file("spec/cart.spec.js", CART)
        .file(
            "spec/helpers/quiet.js",
            "if (require('cluster').isPrimary) jasmine.getEnv().clearReporters();",
        )
        .file("run-tests.js", start);
    std::os::unix::fs::symlink(
        runners().join("jasmine/node_modules"),
        shop.path.join("node_modules"),
    )
    .unwrap();
    let runs = ["jasmine", "jasmine --parallel=2", "node run-tests.js"]
        .map(|command| shop.analyse(&["full", "--command", command]));
    for analysed in &runs {
        analysed
            .counts([1, 1, 0, 1])
            .does_not_find("unexplained-skip")
            .fails_at(
                "Cart pays (once)",
                "spec/cart.spec.js:2",
                "Expected 1 to be 2",
            );
    }
    assert_eq!(shop.logged_by_rerun(&runs[0], "pays"), ["pays"]);
}

#[test]
#[ignore = "needs jasmine"]
fn only_the_selected_files_run() {
    for command in ["npm test", "jasmine 'spec/**/*.spec.js' A=1"] {
        let shop = shop();
        with_jasmine(shop.scripts(&[("test", "jasmine")]));
        for name in ["a", "[id]", "i", "deep/a"] {
            shop.file(
                &format!("spec/{name}.spec.js"),
                format!("it('{name}', () => expect(ran('{name}')).toBe());"),
            );
        }
        let (ran, logged) = shop.run_mapped(command, &["spec/a.spec.js", "spec/[id].spec.js"]);
        ran.exits(0);
        assert_eq!(logged, ["[id]", "a"], "{ran}");
    }
}

#[test]
#[ignore = "needs jasmine"]
fn false_greens_and_load_errors_are_found() {
    let analyse = |body: &str| {
        let shop = shop();
        with_jasmine(&shop);
        shop.file("spec/a.spec.js", body).analyse(&[
            "full",
            "--command",
            "jasmine --random=false || true",
        ])
    };
    for body in ["", "xit('a', () => {});"] {
        assert_ne!(analyse(body).ran.code, Some(0), "{body}");
    }
    analyse("it('a', () => fail());").finds("failures-with-exit-zero", "critical");
    analyse("it('a', () => {});\nit('b', () => process.exit(0));").finds("aborted", "critical");
    analyse("it('a', () => {});\nfit('b', () => {});").finds("focused", "critical");
    analyse("\nmissing();").counts([0, 0, 1, 0]).fails_at(
        "a.spec.js",
        "spec/a.spec.js:2",
        "missing is not defined",
    );
}
