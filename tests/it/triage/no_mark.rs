//! Retries, base runs and `setup` leave the user's files as the first run left them, with overlays and without.

use std::process::Command;

use super::base_checkout::node_shop;
use super::{BREAKS_SOUND, HARMLESS};
use crate::support::results::Analysed;
use crate::support::{Dir, sandbox, shop};

/// The words through which `regress` is started.
type System = &'static [&'static str];

const THIS_ONE: System = &["env"];
const UNPRIVILEGED: System = &["unshare", "--map-user=1000", "--map-group=1000"];

/// These limits hold only within the new user namespace.
const WITHOUT_NAMESPACES: System = &[
    "unshare",
    "--map-root-user",
    "sh",
    "-ec",
    r#"for kind in user mnt; do echo 0 > /proc/sys/user/max_${kind}_namespaces; done; exec "$@""#,
    "sh",
];

fn works(system: &System) -> bool {
    let output = (Command::new(system[0]).args(&system[1..]).arg("true")).output();
    output.is_ok_and(|output| output.status.success())
}

/// A machine that cannot make the others has no namespaces to begin with.
fn systems() -> impl Iterator<Item = System> {
    let all = [THIS_ONE, UNPRIVILEGED, WITHOUT_NAMESPACES];
    all.into_iter().filter(works)
}

fn without_overlays() -> System {
    Some(WITHOUT_NAMESPACES).filter(works).unwrap_or(THIS_ONE)
}

impl Dir {
    /// [`Dir::triage`] on `system`, with `bin` first on `PATH`.
    fn triage_on(&self, system: System, bin: Option<&Dir>) -> Analysed {
        eprintln!("Through {system:?}");
        let mut command = self.program(system[0]);
        command
            .args(&system[1..])
            .arg(env!("CARGO_BIN_EXE_regress"));
        command.args("full --base main --fail-on regression --format json".split(' '));
        if let Some(bin) = bin {
            let path = std::env::var("PATH").unwrap();
            command.env("PATH", format!("{}:{path}", bin.path.display()));
        }
        let ran = self.run(&mut command);
        let json = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran}"));
        Analysed { ran, json }
    }

    /// Makes `body` run before the checks. `$run` counts the runs from 1, and `$side` is `old` at the base.
    fn before_checks(&self, body: &str) -> &Self {
        let count = r#"echo "run as $(id -u)" >> "$RAN_LOG"; run=1
            until mkdir "$RAN_LOG-$run" 2>/dev/null; do run=$((run + 1)); done; side=$(cat side)"#;
        self.script("prepare", &format!("set -e; {count}\n{body}"))
            .suite("./prepare && node --test")
            .file("side", "old")
            .branch_off()
            .file("side", "new")
            .file("rules.js", BREAKS_SOUND)
    }

    /// The first run, the retry and the base run have all taken place, as one user.
    #[track_caller]
    fn ran_thrice(&self) {
        let mut runs = self.logged();
        runs.retain(|line| line.starts_with("run"));
        assert!(
            runs.len() >= 3 && runs.iter().all(|run| *run == runs[0]),
            "{runs:?}"
        );
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path.join(folder)).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

#[test]
#[ignore = "needs node"]
fn what_the_first_run_wrote_stays_and_nothing_is_added() {
    for system in systems() {
        let repo = node_shop();
        repo.file(".gitignore", "shots\nnode_modules\n.cache\n")
            .file(".cache/state", "earlier")
            .file("node_modules/a/index.js", "")
            .before_checks(
                "rm -rf shots; mkdir -p shots/$run node_modules/.cache .cache; echo $run > shots/$run/a.png
                 echo $run > report.xml; echo $run > part-$run.json; echo $run >> node_modules/.cache/runs
                 [ $run = 1 ] || echo later > .cache/state",
            );
        repo.triage_on(system, None).tells_old_from_new();
        repo.ran_thrice();
        assert_eq!(repo.names_in("shots"), ["1"]);
        for file in [
            "shots/1/a.png",
            "report.xml",
            "part-1.json",
            "node_modules/.cache/runs",
        ] {
            assert_eq!(repo.read(file), "1\n", "{file}");
        }
        assert!(!repo.has("part-2.json"));
        assert_eq!(repo.read(".cache/state"), "earlier");
    }
}

#[test]
#[ignore = "needs node"]
fn nothing_is_written_through_links_or_absolute_paths() {
    for system in systems() {
        let root = sandbox();
        let repo = root.repo("apps/shop");
        let top = root.path.display();
        for folder in [
            "shared/node_modules/client",
            "node_modules/above",
            "data",
            "near",
        ] {
            root.dir(folder);
        }
        repo.checks_of("'../rules'")
            .file("rules.js", HARMLESS)
            .file(".gitignore", "node_modules\nout\n")
            .link("node_modules", "../../shared/node_modules")
            .link("data", root.path.join("data"))
            .link("single", root.file("single", "").path.join("single"))
            .link("near", "../../near")
            .before_checks(&format!(
                r#"mkdir -p out; for place in node_modules/client data near ../../node_modules/above "{top}/apps"/shop/out; do
                     echo $side > $place/side || true; touch $place/run-$run.txt || true
                   done; echo $run > single"#
            ));
        repo.triage_on(system, None).tells_old_from_new();
        repo.ran_thrice();
        for folder in [
            "shared/node_modules/client",
            "node_modules/above",
            "data",
            "near",
            "apps/shop/out",
        ] {
            assert_eq!(root.names_in(folder), ["run-1.txt", "side"], "{folder}");
            assert_eq!(root.read(&format!("{folder}/side")), "new\n", "{folder}");
        }
        assert_eq!(root.read("single"), "1\n");
    }
}

#[test]
#[ignore = "needs node and python"]
fn an_environment_keeps_what_the_first_run_installed() {
    const VENV: &str = r#"python3 -m venv --without-pip "$1""#;
    // The layout of conda, pyenv and the like.
    const PREFIX: &str =
        r#"mkdir -p "$1/bin" "$1/lib/python3.9/site-packages"; touch "$1/bin/python""#;
    for system in systems() {
        for (place, make) in [("env", VENV), ("shop/.venv", VENV), ("env", PREFIX)] {
            let root = sandbox();
            let repo = root.repo("shop");
            root.shell(&format!(
                "set -- {place}; {make}; touch $1/bin/tool; chmod +x $1/bin/tool"
            ));
            let into = r#"cd "$(dirname "$(command -v tool)")"/../lib/python*/site-packages"#;
            repo.checks_of("'../rules'")
                .file("rules.js", HARMLESS)
                .file("shop.py", "")
                .file(".gitignore", ".venv\n")
                .before_checks(&format!("{into}; echo $side > shop.py; touch $side.txt"));
            repo.triage_on(system, Some(&root.dir(place).dir("bin")))
                .tells_old_from_new();
            repo.ran_thrice();
            let version = &root.names_in(&format!("{place}/lib"))[0];
            let packages = root.dir(&format!("{place}/lib/{version}/site-packages"));
            assert_eq!(packages.names_in("."), ["new.txt", "shop.py"]);
            assert_eq!(packages.read("shop.py"), "new\n");
        }
    }
}

#[test]
#[ignore = "needs pytest"]
fn reports_are_read_from_each_run_and_stay_those_of_the_first() {
    for system in systems() {
        for report in ["report.xml", "../report.xml"] {
            let repo = shop();
            let report = repo.path.join(report).display().to_string();
            let settings = format!("command = 'pytest --junitxml={report}'\n");
            let read = if report.contains("..") {
                ""
            } else {
                "reports = ['report.xml']\n"
            };
            repo.file("regress.toml", settings + read)
                .file(".gitignore", "report.xml\n")
                .file("test_a.py", "def test_old():\n    assert 1 == 2\n")
                .file("test_b.py", "def test_b(): pass\n")
                .branch_off()
                .file("notes.txt", "");
            let analysed = repo.triage_on(system, None);
            analysed.judges("old", "pre-existing").ran.exits(0);
            assert!(repo.read(&report).contains(r#"tests="2""#));
        }
    }
}

#[test]
#[ignore = "needs npm"]
fn a_global_install_at_the_base_is_isolated_or_does_not_take_place() {
    for system in systems() {
        let root = sandbox();
        let (repo, prefix) = (root.repo("shop"), root.dir("prefix"));
        prefix.dir("lib/node_modules");
        let settings = format!(
            "command = 'npm link --offline --no-audit && node --test'\nenv.npm_config_prefix = '{}'\n",
            prefix.path.display()
        );
        repo.checks_of("'../rules'")
            .file("regress.toml", settings)
            .file("package.json", r#"{"name":"shop","version":"1.0.0"}"#)
            .file("rules.js", HARMLESS)
            .branch_off()
            .file("rules.js", BREAKS_SOUND);
        let analysed = repo.triage_on(system, None);
        if system == without_overlays() || analysed.failure("old")["verdict"] == "unknown" {
            analysed.doubts("old", "would install outside the project");
        } else {
            analysed.tells_old_from_new();
        }
        assert_eq!(prefix.dir("lib/node_modules/shop").path, repo.path);
    }
}

#[test]
#[ignore = "needs node"]
fn a_setup_that_writes_to_an_exposed_environment_is_undone_and_proves_nothing() {
    let root = sandbox();
    let (repo, bin) = (root.repo("shop"), root.dir("bin"));
    repo.checks_of("'../rules'")
        .with_setup(&format!("touch {}/tool", bin.path.display()))
        .file("rules.js", HARMLESS)
        .file(".gitignore", "built\n")
        .file("built", "")
        .branch_off()
        .file("rules.js", BREAKS_SOUND);
    repo.triage_on(without_overlays(), Some(&bin))
        .doubts("old", "`setup` wrote to");
    assert!(!bin.has("tool"));
}

#[test]
#[ignore = "needs node"]
fn what_could_be_a_persons_work_is_not_put_back() {
    let repo = node_shop();
    repo.before_checks("[ $run != 2 ] || { echo typed > new.js; echo typed > notes.txt; echo '// typed' >> rules.js; }");
    repo.triage_on(without_overlays(), None)
        .tells_old_from_new();
    for file in ["new.js", "notes.txt", "rules.js"] {
        assert!(repo.read(file).contains("typed"), "{file}");
    }
}

#[test]
#[ignore = "needs node"]
fn an_installed_build_of_the_project_excuses_nothing() {
    let root = sandbox();
    let repo = root.repo("shop");
    root.script("bin/rules", "echo no");
    repo.checks_of("'../rules'")
        .file(
            "rules.js",
            "exports.sound = require('child_process').execSync('rules') == 'yes';",
        )
        .file("cmd/rules/main.go", "package main\n")
        .branch_off()
        .file("cmd/rules/main.go", "package main // Changed.\n");
    repo.triage_on(THIS_ONE, Some(&root.dir("bin")))
        .doubts("sound", "may be built from today's code");
}

#[test]
#[ignore = "needs node"]
fn under_an_overlay_any_path_to_the_working_tree_finds_the_base() {
    let repo = shop();
    let parent = repo.path.parent().unwrap().display();
    repo.checks_of(&format!("'{parent}' + '/shop/rules'"))
        .file("rules.js", HARMLESS)
        .before_checks(r#"[ $run != 2 ] || stat -f -c %T . >> "$RAN_LOG" || true"#);
    let analysed = repo.triage(&[]);
    analysed.ran.exits(1);
    if repo.logged().iter().any(|line| line == "overlayfs") && !is_on_overlay(&repo) {
        analysed.tells_old_from_new();
    }
}

pub fn is_on_overlay(dir: &Dir) -> bool {
    let kind = dir.run(dir.program("stat").args(["-f", "-c", "%T", "."]));
    kind.stdout.trim() == "overlayfs"
}

#[test]
#[ignore = "needs node"]
fn preparing_the_base_shows_as_progress() {
    let repo = node_shop();
    repo.branch_off().file("rules.js", BREAKS_SOUND);
    let ran = repo.triage(&["--progress", "plain"]).ran;
    for step in ["check out the files", "bring in the dependencies"] {
        let line = format!("Preparing a checkout of shop: {step}.");
        assert!(ran.stderr.contains(&line), "{ran}");
    }
}

#[test]
#[ignore = "needs npm, pnpm and yarn"]
fn no_hook_runs_that_the_package_manager_skips() {
    const IGNORES: &str = "ignore-scripts=true\n";
    for (command, file, text, hooks_run) in [
        ("npm test", ".npmrc", IGNORES, false),
        ("npm test", "../../home/.npmrc", IGNORES, false),
        ("npm test --ignore-scripts", "unused", "", false),
        (
            "NPM_CONFIG_IGNORE_SCRIPTS=true npm test",
            "unused",
            "",
            false,
        ),
        ("npm test --ignore-scripts=false", ".npmrc", IGNORES, true),
        ("pnpm test", ".npmrc", IGNORES, true),
        (
            "pnpm test",
            ".npmrc",
            "enable-pre-post-scripts=false\n",
            false,
        ),
        ("yarn test", ".npmrc", IGNORES, true),
    ] {
        let repo = node_shop();
        let logs = |name: &str| format!(r#"touch -m "$RAN_LOG" && echo {name} >> "$RAN_LOG""#);
        repo.suite(command)
            .scripts(&[
                ("prepretest", &logs("never")),
                ("pretest", &logs("pre")),
                ("test", "node --test test/*.js"),
                ("posttest", &logs("post")),
            ])
            .file(file, text)
            .branch_off()
            .file("notes.txt", "");
        repo.triage(&[]).judges("old", "pre-existing").ran.exits(0);
        let count = |name: &str| repo.logged().iter().filter(|line| *line == name).count();
        let expected = if hooks_run {
            [count("old"), 1, 0]
        } else {
            [0; 3]
        };
        assert_eq!(
            ["pre", "post", "never"].map(count),
            expected,
            "{command} with {file}"
        );
    }
}

#[test]
#[ignore = "needs node"]
fn modern_yarn_has_no_hooks() {
    let root = sandbox();
    let repo = root.repo("shop");
    // All that Yarn 2 and later do for `yarn test`.
    root.script(
        "bin/yarn",
        r#"exec sh -c "$(node -p "require('./package.json').scripts['$1']")""#,
    );
    repo.checks_of("'../rules'")
        .suite("yarn test")
        .scripts(&[
            ("pretest", "exit 1"),
            ("test", "node --test test/*.js"),
            ("posttest", "exit 1"),
        ])
        .file("yarn.lock", "# Generated.\n\n__metadata:\n  version: 8\n")
        .file("rules.js", HARMLESS)
        .branch_off()
        .file("notes.txt", "");
    let analysed = repo.triage_on(THIS_ONE, Some(&root.dir("bin")));
    analysed.judges("old", "pre-existing").ran.exits(0);
}

#[test]
#[ignore = "needs node"]
fn without_an_overlay_a_base_run_that_reads_todays_files_excuses_nothing() {
    let repo = shop();
    let parts = serde_json::json!(Vec::from_iter(repo.path.iter().map(|it| it.to_str())));
    let test = format!(
        "require('node:test')('holds', () => require('assert').ok(require(require('path').join(...{parts}, 'rules.js')).sound));"
    );
    repo.suite("node --test")
        .file("test/a.test.js", test)
        .file("rules.js", HARMLESS)
        .branch_off()
        .file("rules.js", BREAKS_SOUND);
    let analysed = repo.triage_on(without_overlays(), None);
    analysed.ran.exits(1);
    assert_eq!(analysed.failure("holds")["excused"], false);
}
