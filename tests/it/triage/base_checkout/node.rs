//! `node_modules`: reused, but never a way to today's code.

use super::{BREAKS_SOUND, HARMLESS, node_shop};
use crate::support::{Dir, sandbox, shop};

/// A workspace whose checks reach the package `rules` through the package `app`.
fn monorepo(version: &str) -> Dir {
    let repo = shop();
    let app =
        format!(r#"{{"name":"app","version":"1.0.0","dependencies":{{"rules":"{version}"}}}}"#);
    repo.checks_of("'../packages/app'")
        .file(".gitignore", "node_modules\n")
        .file(
            "package.json",
            r#"{"private":true,"workspaces":["packages/*"]}"#,
        )
        .file("pnpm-workspace.yaml", "packages: ['packages/*']\n")
        .file("packages/app/package.json", app)
        .file(
            "packages/app/index.js",
            "module.exports = require('rules');",
        )
        .file(
            "packages/rules/package.json",
            r#"{"name":"rules","version":"1.0.0"}"#,
        )
        .file("packages/rules/index.js", HARMLESS);
    repo
}

#[test]
#[ignore = "needs npm, pnpm and yarn"]
fn workspace_links_lead_to_the_base() {
    for (install, version) in [
        ("npm install --offline --no-audit", "*"),
        ("pnpm install --offline", "workspace:*"),
        ("yarn install --offline", "1.0.0"),
    ] {
        let repo = monorepo(version);
        repo.shell(install).branch_off();
        repo.file("packages/rules/index.js", BREAKS_SOUND);
        repo.triage(&[]).tells_old_from_new();
    }
}

#[test]
#[ignore = "needs node"]
fn a_dependency_that_loads_a_workspace_package_and_a_launcher_stay_at_the_base() {
    let repo = monorepo("*");
    let rules = repo.path.join("packages/rules");
    let launcher = format!(
        "NODE_PATH={} exec node --test",
        repo.path.join("packages").display()
    );
    repo.checks_of("'loader'")
        .suite("node_modules/.bin/check")
        .script("node_modules/.bin/check", &launcher)
        .link("node_modules/@shop/rules", rules)
        .file(
            "node_modules/loader/index.js",
            "exports.sound = require('@shop/rules').sound && require('rules').sound;",
        )
        .branch_off();
    repo.file("packages/rules/index.js", BREAKS_SOUND);
    repo.triage(&[]).tells_old_from_new();
}

#[test]
#[ignore = "needs npm"]
fn a_copy_of_a_changed_package_is_not_reused() {
    let repo = shop();
    let install = "rm -rf node_modules; npm install --offline --no-audit --install-links";
    repo.checks_of("'rules'")
        .file(".gitignore", "node_modules\n")
        .file(
            "package.json",
            r#"{"dependencies":{"rules":"file:packages/rules"}}"#,
        )
        .file(
            "packages/rules/package.json",
            r#"{"name":"rules","version":"1.0.0"}"#,
        )
        .file("packages/rules/index.js", HARMLESS)
        .shell(install)
        .branch_off();
    repo.file("packages/rules/index.js", BREAKS_SOUND)
        .shell(install);
    repo.triage(&[]).doubts("sound", "a copy of `rules`");
}

#[test]
#[ignore = "needs node"]
fn a_linked_package_from_another_repo_excuses_nothing() {
    let root = sandbox();
    let (repo, library) = (root.repo("shop"), root.repo("library"));
    library.file("index.js", BREAKS_SOUND);
    repo.checks_of("'rules'")
        .file(".gitignore", "node_modules\n")
        .link("node_modules/rules", "../../library")
        .branch_off();
    repo.file("notes.txt", "");
    repo.triage(&[])
        .doubts("sound", "library, which has no base");
}

/// The change upgrades the package `rules`, which breaks `sound`. `file` records the version.
fn upgraded(file: &str) -> Dir {
    let repo = shop();
    let naming = |version: &str| format!(r#"{{"dependencies":{{"rules":"{version}"}}}}"#);
    repo.checks_of("'rules'")
        .file(".gitignore", "node_modules\n")
        .file("registry/1.js", HARMLESS)
        .file(file, naming("1"))
        .branch_off();
    repo.file(file, naming("2"))
        .file("node_modules/rules.js", BREAKS_SOUND);
    repo
}

#[test]
#[ignore = "needs node"]
fn changed_dependencies_need_a_setup() {
    for file in ["package-lock.json", "package.json"] {
        let repo = upgraded(file);
        repo.triage(&[])
            .doubts("sound", &format!("{file} changed"))
            .doubts("old", "`setup`");
        repo.with_setup("mkdir node_modules && cp registry/1.js node_modules/rules.js");
        repo.triage(&[]).tells_old_from_new();
        assert_eq!(repo.read("node_modules/rules.js"), BREAKS_SOUND);
    }
}

#[test]
#[ignore = "needs node"]
fn a_setup_that_fails_says_why() {
    let repo = upgraded("yarn.lock");
    repo.with_setup("echo no registry; exit 3");
    repo.triage(&[])
        .doubts("sound", "fails at the base: no registry");
}

#[test]
#[ignore = "needs node"]
fn other_changes_leave_the_dependencies_in_use_and_the_setup_unrun() {
    let repo = node_shop();
    repo.file(".gitignore", "node_modules\npackage-lock.json\n")
        .with_setup("exit 1")
        .scripts(&[("lint", "a")])
        .branch_off();
    repo.file("package-lock.json", "{}")
        .scripts(&[("lint", "b")])
        .file("rules.js", BREAKS_SOUND);
    repo.triage(&[]).tells_old_from_new();
}

#[test]
#[ignore = "needs node"]
fn a_lock_file_of_another_language_does_not_matter() {
    let repo = node_shop();
    repo.file("uv.lock", "1").branch_off();
    repo.file("uv.lock", "2").file("rules.js", BREAKS_SOUND);
    repo.triage(&[]).tells_old_from_new();
}

#[test]
#[ignore = "needs node"]
fn nothing_at_the_base_writes_to_the_installed_dependencies() {
    let repo = node_shop();
    repo.file(".gitignore", "node_modules\nbuilt\n")
        .file("built", "")
        .file("node_modules/a/index.js", "installed")
        .file("node_modules/b/index.js", "installed")
        .with_setup("echo patched >> node_modules/a/index.js && rm -r node_modules/b/*")
        .branch_off();
    let before = repo.file("rules.js", BREAKS_SOUND).contents();
    repo.triage(&[]).tells_old_from_new();
    repo.still_holds(&before);
}

#[test]
#[ignore = "needs node"]
fn variables_and_linked_programs_lead_to_the_base() {
    let root = sandbox();
    let repo = root.repo("shop");
    root.link("alias", &repo.path)
        .link("bin/rules", repo.path.join("print-rules"));
    let sources = "[require('rules'), require('shop/rules'), require(process.env.RULES)]";
    let printed = "require('child_process').execSync('rules').includes('sound = true')";
    let all = format!("exports.sound = {sources}.every(rules => rules.sound) && {printed};");
    repo.checks_of("'../all'")
        .file("all.js", all)
        .file("rules.js", HARMLESS)
        .script(
            "print-rules",
            r#"cat "$(dirname "$(readlink "$0")")/rules.js""#,
        )
        .branch_off();
    repo.file("rules.js", BREAKS_SOUND);
    let top = root.path.display();
    let env = [
        ("NODE_PATH", &*format!("{top}/alias:{top}")),
        ("RULES", &format!("{top}/shop/rules.js")),
        (
            "PATH",
            &format!("{top}/bin:{}", std::env::var("PATH").unwrap()),
        ),
    ];
    repo.analyse_with(&["full", "--base", "main"], &env)
        .tells_old_from_new();
}
