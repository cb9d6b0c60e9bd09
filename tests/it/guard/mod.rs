//! `regress guard`: each way to weaken a test, and the ordinary edits that resemble one.

mod assertions;
mod files;
mod hooks;
mod languages;
mod settings;

use crate::support::{Dir, sandbox};

const SKIP: &str = "skip-added";
const DELETED: &str = "test-deleted";
const WEAKER: &str = "assertion-weakened";
const SNAPSHOT: &str = "snapshot-updated";
const CONFIG: &str = "config-weakened";
const RETRY: &str = "retry-added";
const TIMEOUT: &str = "timeout-raised";
const EXPECTATION: &str = "expectation-changed";
const NONE: &str = "";

const JS: &str = "describe('cart', () => {\n  it('adds', async () => {\n    expect(total(1, 2)).toBe(3);\n  });\n});\n";
const PY: &str = "class TestCart:\n    def test_adds(self):\n        assert total(1, 2) == 3\n";
const RS: &str = "fn total() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(total(1, 2), 3);\n    }\n}\n";
const GO: &str = "package cart\nfunc TestAdds(t *testing.T) {\n\tif got := Total(1, 2); got != 3 {\n\t\tt.Errorf(\"bad\")\n\t}\n}\n";

/// Each finding as `kind location`.
fn findings(repo: &Dir, options: &[&str]) -> Vec<String> {
    let ran = repo.regress(&[&["guard", "--base", "HEAD", "--format", "json"], options].concat());
    let json = ran.json();
    let issues = json["issues"].as_array().unwrap();
    ran.exits(i32::from(issues.iter().any(|it| it["kind"] != EXPECTATION)));
    let shown = |issue: &serde_json::Value| {
        format!("{} {}", issue["kind"], issue["location"]).replace('"', "")
    };
    issues.iter().map(shown).collect()
}

/// Each row replaces a text in the file, and names the one kind that this gives.
fn judges(path: &str, text: &str, rows: &[(&str, &str, &str)]) {
    let repo = sandbox().repo("shop");
    repo.file(path, text).commit();
    let wrong = rows.iter().filter_map(|(from, to, kind)| {
        assert!(text.contains(from), "{from}");
        let found = findings(repo.file(path, text.replace(from, to)), &[]);
        let kinds = Vec::from_iter(found.iter().filter_map(|found| found.split(' ').next()));
        (kinds.join(" ") != *kind).then(|| format!("{to}: {found:?}"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0], "{path}");
}
