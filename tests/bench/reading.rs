//! What reading a real runner's results costs. Quick tests are the worst case, since each one is reported.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

pub const PYTEST: Race = Race {
    title: "pytest, 4,000 tests in 100 files",
    rounds: 15,
    prepare: pytest,
};

pub const JEST: Race = Race {
    title: "Jest, 1,500 tests in 60 files",
    rounds: 15,
    prepare: |dir| javascript(dir, "jest", 60, "1500 passed"),
};

pub const VITEST: Race = Race {
    title: "Vitest, 300 tests in 12 files",
    rounds: 15,
    prepare: |dir| javascript(dir, "vitest run", 12, "300 passed"),
};

const PYTHON_MODULE: &str = "
import json

def invoice(count):
    lines = [{'sku': f'item-{n}', 'cents': 150 + n % 7} for n in range(count)]
    return json.dumps({'lines': lines, 'total': sum(line['cents'] for line in lines)})
";

/// Eight cases, in a class with a name of its own.
const PYTHON_TESTS: &str = "
class TestInvoice#:
    @pytest.mark.parametrize('count', range(1, 8))
    def test_adds_up_its_lines(self, count, read):
        bill = read(invoice(count * 10))
        assert bill['total'] == sum(line['cents'] for line in bill['lines'])

    def test_refuses_a_count_in_words(self):
        with pytest.raises(TypeError):
            invoice('ten')
";

const JAVASCRIPT_MODULE: &str = "(count) => {
  const lines = Array.from({ length: count }, (_, n) => ({ sku: `item-${n}`, cents: 150 + (n % 7) }));
  return { lines, total: lines.reduce((sum, line) => sum + line.cents, 0) };
};";

/// Five cases, in a group with a name of its own.
const JAVASCRIPT_TESTS: &str = "
describe('invoice #', () => {
  it.each([10, 20, 30, 40])('has %i lines', (count) => {
    expect(JSON.parse(JSON.stringify(invoice(count)))).toEqual(invoice(count));
  });
  it('refuses an endless count', () => expect(() => invoice(Infinity)).toThrow());
});
";

fn five_groups(template: &str) -> String {
    (0..5)
        .map(|n| template.replace('#', &n.to_string()))
        .collect()
}

fn pytest(dir: &Path) -> io::Result<Vec<Contender>> {
    let project = Project::new(dir.to_owned())?;
    let tests = five_groups(PYTHON_TESTS);
    for n in 0..100 {
        let imports = format!("import pytest\nfrom shop.orders{n} import invoice\n");
        project
            .file(&format!("shop/orders{n}.py"), PYTHON_MODULE)?
            .file(&format!("tests/test_orders{n}.py"), imports + &tests)?;
    }
    let fixture = "import json, pytest\n@pytest.fixture\ndef read(): return json.loads\n";
    project
        .file("tests/conftest.py", fixture)?
        .file("pytest.ini", "[pytest]\npythonpath = .\n")?
        .file(".gitignore", "__pycache__\n")?
        .commit()?;
    Ok(side_by_side(dir, &["pytest"], "4000 passed"))
}

fn javascript(
    dir: &Path,
    script: &str,
    files: usize,
    proof: &'static str,
) -> io::Result<Vec<Contender>> {
    let runners = env::var_os("REGRESS_RUNNERS").map(PathBuf::from);
    let runners = runners.ok_or(io::Error::other("no runners: start this with .ci/bench"))?;
    let project = Project::new(dir.to_owned())?;
    symlink(runners.join("node_modules"), dir.join("node_modules"))?;
    let tests = five_groups(JAVASCRIPT_TESTS);
    for n in 0..files {
        let path = format!("'../src/orders{n}.js'");
        let (export, imports) = match script {
            "jest" => (
                "module.exports =",
                format!("const invoice = require({path});"),
            ),
            _ => (
                "export default",
                format!(
                    "import {{ describe, expect, it }} from 'vitest';\nimport invoice from {path};"
                ),
            ),
        };
        project
            .file(
                &format!("src/orders{n}.js"),
                format!("{export} {JAVASCRIPT_MODULE}"),
            )?
            .file(&format!("test/orders{n}.test.js"), imports + &tests)?;
    }
    project
        .file(
            "package.json",
            format!(r#"{{"scripts": {{"test": "{script}"}}}}"#),
        )?
        .file(".gitignore", "node_modules\n")?
        .commit()?;
    Ok(side_by_side(dir, &["npm", "test"], proof))
}

/// `regress` finds the `bare` command by itself. Its count of tests proves that it read the results.
fn side_by_side(dir: &Path, bare: &[&str], proof: &'static str) -> Vec<Contender> {
    const BARE: &str = "the bare command";
    vec![
        Contender::new(BARE, dir, bare).printing(proof),
        Contender::regress("regress full", dir, &["full"], proof).goal(Goal::CpuTimes(1.03, BARE)),
    ]
}
