//! A suite of shell files that reports in JUnit XML, for what needs per-test results but no real runner.

use serde_json::Value;

use crate::support::results::Analysed;
use crate::support::{Dir, shop};

/// Runs the given files or else `tests/*.sh`. A file's first line names its test, and its output is the failure.
const RUNNER: &str = r#"[ $# -gt 0 ] || set -- tests/*.sh
mkdir -p out; status=0
{
  echo '<testsuite>'
  for file; do
    echo "<testcase name=\"$(sed -n '1s/^# //p' "$file")\" file=\"$PWD/$file\">"
    said=$(sh "$file") || { status=1; echo "<failure message=\"$(echo "$said" | head -n 1)\">$said</failure>"; }
    echo '</testcase>'
  done
  echo '</testsuite>'
} > out/report.xml
exit $status"#;

pub fn shell_suite() -> Dir {
    let repo = shop();
    repo.with_shell_suite();
    repo
}

impl Dir {
    pub(super) fn with_shell_suite(&self) -> &Self {
        let config = "command = './suite'\nscoped_command = './suite {files}'\nreports = ['out/report.xml']\n";
        self.script("suite", RUNNER)
            .file("regress.toml", config)
            .file(".gitignore", "out/\n")
    }

    /// Writes `tests/<file>.sh`, whose test `name` fails with `output`.
    pub(super) fn failing(&self, file: &str, name: &str, output: &str) -> &Self {
        self.file(
            &format!("tests/{file}.sh"),
            format!("# {name}\necho \"{output}\"\nexit 1\n"),
        )
    }

    /// Writes `tests/<name>.sh`, which fails once the file `broken` exists.
    pub(super) fn breakable(&self, name: &str) -> &Self {
        self.file(
            &format!("tests/{name}.sh"),
            format!("# {name}\necho '{name} is broken'\n[ ! -e broken ]\n"),
        )
    }
}

impl Analysed {
    /// The failure whose name holds `name` has this relation, and evidence that holds `evidence`.
    #[track_caller]
    pub(super) fn relates(&self, name: &str, relation: &str, evidence: &str) -> &Self {
        let failure = self.failure(name);
        let as_flag = match relation {
            "uncertain" => Value::Null,
            _ => (relation == "related").into(),
        };
        assert_eq!(failure["relation"], relation, "{failure:#}");
        assert_eq!(failure["related_to_implementation"], as_flag);
        let given = failure["relation_evidence"].as_str().unwrap();
        assert!(given.contains(evidence), "{failure:#}");
        self
    }
}
