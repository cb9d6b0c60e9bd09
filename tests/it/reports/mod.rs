//! Results in common formats: `--reports`, and TAP in a suite's output.

mod dotnet_and_ctrf;
mod files;
mod formats;

use crate::support::results::Analysed;
use crate::support::shop;

/// Analyses a suite that exits 0 and writes `report`.
fn read(report: impl AsRef<[u8]>) -> Analysed {
    let shop = shop();
    shop.file("sample", report).suite("cp sample report");
    shop.analyse(&["full", "--reports", "report"])
}

#[track_caller]
fn assert_unknown(analysed: &Analysed, why: &str) {
    analysed
        .finds("results-unavailable", "warning")
        .does_not_find("no-tests");
    assert!(
        analysed.json["runs"][0]["metrics"].is_null() && analysed.ran.stdout.contains(why),
        "no {why:?}\n{}",
        analysed.ran
    );
}
