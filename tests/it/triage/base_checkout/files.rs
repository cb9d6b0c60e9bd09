//! Which files the base has: ignored ones, links, submodules and other members.

use super::{BREAKS_SOUND, HARMLESS, node_shop};
use crate::support::{Dir, sandbox, shop};

#[test]
#[ignore = "needs node"]
fn a_missing_ignored_file_excuses_nothing_until_a_setup_makes_it() {
    let repo = shop();
    let rules = "exports.sound = require('fs').existsSync(__dirname + '/built/flag')";
    repo.checks_of("'../rules'")
        .file(".gitignore", "built\n")
        .file("built/flag", "")
        .file("rules.js", rules)
        .branch_off();
    repo.file("rules.js", format!("{rules} && false"));
    repo.triage(&[])
        .doubts("sound", "the ignored built, which rules.js names");
    repo.with_setup("mkdir built && touch built/flag");
    repo.triage(&[]).tells_old_from_new();
}

#[test]
#[ignore = "needs node"]
fn ignored_files_that_no_code_names_raise_no_doubt() {
    let repo = node_shop();
    repo.file(".gitignore", "dist\n.env\ncoverage\n")
        .file(
            "eslint.config.js",
            "module.exports = [{ ignores: ['dist/'] }];",
        )
        .file("dist/app.js", "")
        .file("coverage/index.html", "")
        .file(".env", "")
        .branch_off();
    repo.file("rules.js", BREAKS_SOUND)
        .triage(&[])
        .tells_old_from_new();
}

#[test]
#[ignore = "needs node"]
fn an_ignored_test_is_never_excused() {
    let repo = node_shop();
    repo.file(".gitignore", "test/sound.test.js\n").branch_off();
    let analysed = repo.file("rules.js", BREAKS_SOUND).triage(&[]);
    analysed.judges("old", "pre-existing").ran.exits(1);
}

#[test]
fn an_ignored_test_is_not_known_to_be_new() {
    let repo = crate::triage::shell_suite::shell_suite();
    repo.file(
        "regress.toml",
        "command = './suite'\nreports = ['out/report.xml']\n",
    )
    .file(".gitignore", "out/\ntests/local.sh\n")
    .breakable("adds")
    .breakable("local")
    .branch_off();
    let analysed = repo.file("broken", "").triage(&[]);
    analysed
        .judges("adds", "regression")
        .judges("local", "unknown");
}

#[test]
#[ignore = "needs node"]
fn the_base_is_whole_and_a_git_repo_and_its_links_stay_in_it() {
    let repo = shop();
    let asks_git = "exports.sound = require('./linked').sound \
        && require('child_process').execSync('git describe --tags').includes('v1');";
    repo.checks_of("'../all'")
        .file(".gitattributes", "test export-ignore\n")
        .file("all.js", asks_git)
        .file("rules.js", HARMLESS)
        .link("linked.js", repo.path.join("rules.js"))
        .branch_off()
        .git(&["tag", "v1"]);
    repo.file("rules.js", BREAKS_SOUND)
        .triage(&[])
        .tells_old_from_new();
}

#[test]
#[ignore = "needs node"]
fn a_submodule_is_at_the_commit_that_the_base_records() {
    let root = sandbox();
    root.repo("origin").file("index.js", HARMLESS).commit();
    let repo = root.repo("shop");
    repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "../origin",
        "rules",
    ]);
    repo.checks_of("'../rules'").branch_off();
    repo.dir("rules").file("index.js", BREAKS_SOUND).commit();
    repo.commit().triage(&[]).tells_old_from_new();
}

#[test]
#[ignore = "needs node"]
fn a_filtered_file_is_taken_from_the_working_tree_unless_it_changed() {
    let repo = shop();
    for way in ["clean", "smudge"] {
        repo.git(&[
            "config",
            &format!("filter.turn.{way}"),
            "tr a-zA-Z n-za-mN-ZA-M",
        ]);
    }
    repo.checks_of("'../rules'")
        .file(".gitattributes", "*.dat filter=turn\n")
        .file("flag.dat", "yes")
        .file(
            "rules.js",
            "exports.sound = require('fs').readFileSync('flag.dat') == 'yes';",
        )
        .branch_off();
    let sound = repo.read("rules.js");
    repo.file("rules.js", BREAKS_SOUND)
        .triage(&[])
        .tells_old_from_new();
    repo.file("rules.js", sound).file("flag.dat", "no");
    repo.triage(&[]).doubts("sound", "flag.dat has changed");
}

/// The workspace root, whose member `apps/shop` checks `module`, and the member `rules`.
fn workspace(module: &str) -> (Dir, Dir) {
    let root = sandbox();
    root.file(
        "regress.toml",
        "[workspace]\nrepos = ['apps/shop', 'rules']\n",
    );
    root.repo("apps/shop")
        .checks_of(module)
        .file("own.js", HARMLESS)
        .branch_off();
    let rules = root.repo("rules");
    rules
        .suite("true")
        .file("index.js", HARMLESS)
        .file("yarn.lock", "1")
        .branch_off();
    (root, rules)
}

#[test]
#[ignore = "needs node"]
fn members_find_each_other_at_their_own_bases() {
    let (root, rules) = workspace("'../../../rules'");
    rules.file("index.js", BREAKS_SOUND).commit();
    root.triage(&[]).tells_old_from_new();
    rules.git(&["branch", "-D", "main"]);
    root.file("apps/shop/notes.txt", "")
        .triage(&[])
        .judges("sound", "unknown");
}

#[test]
#[ignore = "needs node"]
fn a_changed_lock_file_of_an_unrelated_member_does_not_matter() {
    let (root, rules) = workspace("'../own'");
    rules.file("yarn.lock", "2");
    root.file("apps/shop/own.js", BREAKS_SOUND)
        .triage(&[])
        .tells_old_from_new();
}

#[test]
#[ignore = "needs node"]
fn a_service_that_may_be_the_code_under_test_excuses_nothing() {
    let repo = node_shop();
    let needing = |service: &str| {
        let more = format!("## Run Prerequisites\n\n- Services: `{service}` — `true`");
        repo.strategy_rows(&[[".", "shop", "node --test", "."]], &more)
            .triage(&[])
    };
    repo.branch_off().file("rules.js", BREAKS_SOUND);
    needing("postgres").tells_old_from_new();
    needing("shop-api")
        .judges("sound", "regression")
        .doubts("old", "`shop-api`");
}
