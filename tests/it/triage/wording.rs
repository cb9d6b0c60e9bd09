//! What triage tells a reader.

use super::{BREAKS_SOUND, with_old_failure};
use crate::support::shop;

#[test]
#[ignore = "needs node"]
fn a_regression_among_many_passes_fails_the_status_and_is_counted_as_new() {
    let repo = with_old_failure("node --test");
    let many = "for (let n = 0; n < 80; n++) require('node:test')(`holds ${n}`, () => {});";
    repo.file("test/many.test.js", many)
        .file("rules.js", BREAKS_SOUND);
    let analysed = repo.triage(&[]);
    assert_eq!(analysed.json["status"], "failed");
    analysed.ran.says("; failures: 1 new, 1 old\n");
    assert_eq!(analysed.failure("sound")["relation"], "unrelated");
    analysed
        .ran
        .prints_text("only means that it fails in code that the change did not touch");
}

#[test]
#[ignore = "needs cargo"]
fn a_run_at_the_base_gives_no_warning_of_its_own() {
    let repo = shop();
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ndoctest = false\n";
    repo.file("Cargo.toml", manifest)
        .file(".gitignore", "target\nCargo.lock\n")
        .file("src/lib.rs", "pub mod fee;\n#[test]\nfn two() {}\n")
        .file("src/fee.rs", "pub const FEE: u32 = 2;\n")
        .branch_off()
        .file("src/fee.rs", "pub const FEE: u32 = \"two\";\n");
    repo.triage(&[]).ran.exits(1).never_says("warning: shop");
}
