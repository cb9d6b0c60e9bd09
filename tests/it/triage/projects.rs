//! One small project for each runner, with the same tests.
//!
//! A test logs its name, and passes if the source's `holds(name)` is true. `flaky` fails only the first time.

use crate::support::Dir;

#[derive(Debug, Clone, Copy)]
pub enum Runner {
    Node,
    Jest,
    Pytest,
    Go,
    Cargo,
}

impl Runner {
    pub fn command(self) -> &'static str {
        match self {
            Self::Node | Self::Jest => "npm test",
            Self::Pytest => "python3 -m pytest",
            Self::Go => "go test ./...",
            Self::Cargo => "cargo test",
        }
    }

    pub fn manifest(self, repo: &Dir) {
        repo.file(
            ".gitignore",
            "node_modules\ntarget\nCargo.lock\n__pycache__\n.pytest_cache\n",
        );
        match self {
            Self::Node => repo.scripts(&[("test", "node --test")]),
            Self::Jest => repo.scripts(&[("test", "jest")]).with_node_modules(),
            Self::Pytest => repo.file("pyproject.toml", "[tool.pytest.ini_options]\n"),
            Self::Go => repo.file("go.mod", "module shop\n"),
            Self::Cargo => repo.file("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n"),
        };
    }

    /// Writes the source, for which the names in `holding` hold. `lead` moves its lines.
    pub fn source(self, repo: &Dir, holding: &str, lead: usize) {
        let (path, code) = match self {
            Self::Node | Self::Jest => (
                "rules.js",
                format!("exports.holds = (name) => '{holding}'.includes(name);"),
            ),
            Self::Pytest => (
                "rules.py",
                format!("def holds(name): return name in '{holding}'"),
            ),
            Self::Go => (
                "rules.go",
                format!(
                    "package shop\nimport \"strings\"\nfunc Holds(name string) bool {{ return strings.Contains(\"{holding}\", name) }}"
                ),
            ),
            Self::Cargo => (
                "src/lib.rs",
                format!("pub fn holds(name: &str) -> bool {{ \"{holding}\".contains(name) }}"),
            ),
        };
        repo.file(path, format!("{}{code}\n", "\n".repeat(lead)));
    }

    /// Writes a file with a test for each of `names`, after `lead` empty lines, and gives its path.
    pub fn tests(self, repo: &Dir, stem: &str, names: &[&str], lead: usize) -> String {
        let (path, head, test) = match self {
            Self::Node => (
                format!("test/{stem}.test.js"),
                "const test = require('node:test');",
                JAVASCRIPT,
            ),
            Self::Jest => (format!("test/{stem}.test.js"), "", JAVASCRIPT),
            Self::Pytest => (format!("tests/test_{stem}.py"), "import os, rules", PYTHON),
            Self::Go => (
                format!("{stem}_test.go"),
                "package shop\nimport (\"os\"; \"testing\")",
                GO,
            ),
            Self::Cargo => (format!("tests/{stem}.rs"), "use std::io::Write;", RUST),
        };
        let tests: String = names
            .iter()
            .map(|name| test.replace("NAME", name))
            .collect();
        repo.file(&path, format!("{}{head}\n{tests}", "\n".repeat(lead)));
        path
    }
}

// A folder marks a test's first run. Reading the log would share state with the base, and so excuse nothing.
const JAVASCRIPT: &str = r"test('NAME', () => {
  const fs = require('fs');
  fs.appendFileSync(process.env.RAN_LOG, 'NAME\n');
  const isFirst = fs.mkdirSync(process.env.RAN_LOG + '-NAME', { recursive: true }) !== undefined;
  if (!require('../rules').holds('NAME') || ('NAME' === 'flaky' && isFirst)) throw Error('it does not hold');
});
";

const PYTHON: &str = r"def test_NAME():
    with open(os.environ['RAN_LOG'], 'a') as log: log.write('NAME\n')
    is_first = not os.path.exists(os.environ['RAN_LOG'] + '-NAME')
    os.makedirs(os.environ['RAN_LOG'] + '-NAME', exist_ok=True)
    assert rules.holds('NAME') and not ('NAME' == 'flaky' and is_first)
";

const GO: &str = r#"func Test_NAME(t *testing.T) {
    log, _ := os.OpenFile(os.Getenv("RAN_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
    log.WriteString("NAME\n")
    isFirst := os.Mkdir(os.Getenv("RAN_LOG")+"-NAME", 0o755) == nil
    if !Holds("NAME") || (t.Name() == "Test_flaky" && isFirst) { t.Fatal("it does not hold") }
}
"#;

const RUST: &str = r#"#[test]
fn NAME() {
    let log = std::env::var("RAN_LOG").unwrap();
    std::fs::File::options().append(true).create(true).open(&log).unwrap().write_all(b"NAME\n").unwrap();
    let is_first = std::fs::create_dir(log + "-NAME").is_ok();
    assert!(shop::holds("NAME") && !("NAME" == "flaky" && is_first));
}
"#;
