//! The changed lines that no test ran, in each runner that can tell.

use super::*;
use crate::support::runners;

const SCRIPT: &str = "function seats(free, taken) {
  if (free > 1000) {
    throw new Error('no such hall');
  }
  return Math.max(free - taken, 0);
}
function rows() {
  return 4;
}
";

/// `head` gives each test file `test`, `assert` and `seats`.
#[track_caller]
fn in_javascript(command: &str, ending: &str, export: &str, head: &str) {
    let (source, shop) = (format!("hall.{ending}"), shop());
    let test = |name: &str, check: &str| {
        format!("{head}\ntest('{name}', () => {{ assert.equal({check}); }});\n")
    };
    shop.with_node_modules()
        .file(".gitignore", "node_modules\ncoverage\n")
        .scripts(&[("test", command)])
        .file(
            &source,
            format!("function seats(a, b) {{ return a - b; }}\n{export}"),
        )
        .file(
            &format!("test/some.test.{ending}"),
            test("some", "seats(5, 2), 3"),
        )
        .commit();
    let script = match ending {
        "ts" => SCRIPT.replace("(free, taken)", "(free: number, taken: number)"),
        _ => SCRIPT.to_owned(),
    };
    shop.file(&source, script + export).file(
        &format!("test/floor.test.{ending}"),
        test("floor", "seats(2, 5), 0"),
    );
    // The second time, the record vouches for every test.
    for _ in 0..2 {
        let result = verified(&shop, &[], 0);
        assert_eq!(untested(&result), [format!("{source}:[3,8]")], "{command}");
        assert_eq!(proofs(&result), ["floor=proven"], "{command}");
    }
}

const EXPORT: &str = "module.exports = { seats };\n";
const REQUIRE: &str = "const assert = require('assert'); const { seats } = require('../hall');";

#[test]
#[ignore = "needs jest"]
fn jest_also_when_counting_starts_anew_for_each_file() {
    let head = format!("{REQUIRE} seats.held = new Array(2e7).fill(0);");
    for node in ["bin/node", "node20/bin/node"].map(|it| runners().join(it)) {
        let jest = "node_modules/jest/bin/jest.js --runInBand";
        in_javascript(&format!("{} {jest}", node.display()), "js", EXPORT, &head);
    }
}

#[test]
#[ignore = "needs node"]
fn node() {
    in_javascript(
        "node --test",
        "js",
        EXPORT,
        &format!("{REQUIRE} const test = require('node:test');"),
    );
}

#[test]
#[ignore = "needs jest"]
fn jest_also_beside_its_own_coverage() {
    in_javascript("jest", "js", EXPORT, REQUIRE);
    in_javascript("jest --coverage", "js", EXPORT, REQUIRE);
}

#[test]
#[ignore = "needs mocha"]
fn mocha() {
    in_javascript("mocha --ui tdd", "js", EXPORT, REQUIRE);
}

#[test]
#[ignore = "needs vitest"]
fn vitest_with_typescript() {
    let head = "import { test, assert } from 'vitest'; import { seats } from '../hall';";
    in_javascript("vitest run", "ts", "export { seats };\n", head);
}

#[test]
#[ignore = "needs pytest"]
fn lines_of_tests_that_a_record_spares_are_not_untested() {
    let shop = hall();
    let source =
        "def seats(free, taken):\n    if free > 1000:\n        return 0\n    return free - taken\n";
    shop.file("hall.py", source)
        .file("tax.py", "def tax():\n    'Doc.'\n    return 1\n");
    shop.regress(&["--changed"]).exits(0);
    assert_eq!(
        untested(&verified(&shop, &[], 0)),
        ["hall.py:[3]", "tax.py:[3]"]
    );
}

#[test]
#[ignore = "needs pytest"]
fn an_untested_line_makes_no_test_run_that_cannot_reach_it() {
    let shop = hall();
    let other =
        "import os\ndef test_other():\n    open(os.environ['RAN_LOG'], 'a').write('other\\n')\n";
    shop.file("tests/test_other.py", other).commit();
    shop.regress(&["full", "--record"]).exits(0);
    shop.file(
        "hall.py",
        HALL.replace(
            "    return",
            "    if free > 1000:\n        return 0\n    return",
        ),
    );
    // The second time, the record vouches for every test.
    for _ in 0..2 {
        let (result, logged) = shop.logging(|| verified(&shop, &[], 0));
        assert_eq!(untested(&result), ["hall.py:[3]"]);
        assert_eq!(logged, ["some"]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_python_that_a_test_starts_is_measured_and_sees_nothing_of_it() {
    for start in [
        "[sys.executable, 'desk.py']",
        "'cd . && python desk.py', shell=True",
        "['timeout', '60', 'python', 'desk.py']",
        "[os.path.abspath('desk.py')], close_fds=False",
    ] {
        let shop = hall();
        let desk = "#!/usr/bin/env python\nimport os\ndef main():\n    if 'HALL' in os.environ:\n        return\n    \
            print({*os.environ} & {'PYTHONPATH', 'REGRESS_CHILD'})\nmain()\n";
        let test = format!(
            "import os, subprocess, sys\ndef test_desk():\n    assert subprocess.check_output({start}) == b'set()\\n'\n"
        );
        shop.script("desk.py", "")
            .file("desk.py", desk)
            .file("tests/test_desk.py", test);
        for _ in 0..2 {
            assert_eq!(
                untested(&verified(&shop, &[], 0)),
                ["desk.py:[5]"],
                "{start}"
            );
        }
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_python_that_would_notice_the_hooks_gets_none() {
    let test = r#"import os, subprocess, sys
SHOW = "import os; print(os.getenv('REGRESS' + '_CHILD'), repr(os.getenv('PYTHON' + 'PATH')), os.getenv('PUT'))"
def shown(*start, **options):
    return subprocess.check_output(*start, text=True, **options).strip()
def test_children():
    assert shown([sys.executable, "-I", "-c", SHOW]) == "None None None"
    assert shown([sys.executable, "-c", SHOW], env={"PYTHONPATH": ""}) == "None '' None"
    assert shown(f'PYTHONPATH=$PYTHONPATH:src python -c "{SHOW}"', shell=True) == "None ':src' None"
    os.putenv("PUT", "kept")
    assert shown([sys.executable, "-c", SHOW]) == "None None kept"
"#;
    let shop = hall();
    shop.file("hall.py", MENDED)
        .file("tests/test_children.py", test);
    verified(&shop, &[], 0);
}

/// The change to `file` is run only by a program that cannot be measured.
#[track_caller]
fn is_unseen(shop: &Dir, file: &str) {
    let unseen = format!(r#"{file}:"a test starts a program whose lines cannot be seen""#);
    assert_eq!(untested(&verified(shop, &[], 0)), [unseen]);
}

#[test]
#[ignore = "needs pytest"]
fn lines_that_an_isolated_python_may_have_run_are_not_untested() {
    let shop = hall();
    let test = "import subprocess, sys\ndef test_desk():\n    assert subprocess.check_output([sys.executable, '-I', 'desk.py']) == b'1\\n'\n";
    shop.file("desk.py", "def main():\n    print(1)\nmain()\n")
        .file("tests/test_desk.py", test);
    is_unseen(&shop, "desk.py");
}

#[test]
#[ignore = "needs node"]
fn lines_that_a_killed_node_may_have_run_are_not_untested() {
    let shop = shop();
    let test = "require('node:test')('desk', (_, done) => {
      const desk = require('child_process').spawn('node', ['desk.js']);
      desk.stdout.once('data', () => desk.kill());
      desk.on('exit', () => done());
    });";
    let desk = |text| {
        format!(
            "function main() {{\n  console.log({text});\n}}\nmain();\nsetInterval(() => {{}}, 1000);\n"
        )
    };
    shop.scripts(&[("test", "node --test")])
        .file("test/desk.test.js", test)
        .file("desk.js", desk(1))
        .commit()
        .file("desk.js", desk(2));
    is_unseen(&shop, "desk.js");
}

#[test]
#[ignore = "needs go"]
fn lines_of_a_go_program_that_a_test_builds_are_not_untested() {
    let shop = shop();
    let test = "package main\nimport (\"os/exec\"; \"testing\")\nfunc TestDesk(t *testing.T) {\n\
        \tif exec.Command(\"go\", \"run\", \".\").Run() != nil { t.Fatal(\"wrong\") }\n}\n";
    let desk = |text| format!("package main\nfunc main() {{\n\tprintln({text})\n}}\n");
    shop.file("go.mod", "module shop\n\ngo 1.21\n")
        .file("desk_test.go", test)
        .file("desk.go", desk(1))
        .commit()
        .file("desk.go", desk(2));
    is_unseen(&shop, "desk.go");
}

#[test]
#[ignore = "needs node and jest"]
fn a_node_that_a_test_starts_is_measured_and_sees_nothing_of_it() {
    let later = "(await require('util').promisify(children.exec)('node desk.js')).stdout";
    for (command, head, output) in [
        (
            "node --test",
            "const test = require('node:test');",
            "children.execSync('cd . && node desk.js')",
        ),
        (
            "node --test",
            "const test = require('node:test');",
            "children.execFileSync('npx', ['--offline', '-c', 'node desk.js'])",
        ),
        (
            "jest",
            "",
            "children.spawnSync('node', ['desk.js'], { env: Object.create(process.env) }).stdout",
        ),
        ("mocha --ui tdd", "", later),
    ] {
        let shop = shop();
        let desk = "function main({ env }) {\n  if (env.HALL) {\n    return;\n  }\n  \
            console.log(env.NODE_OPTIONS || env.REGRESS_WORKER_HOOK || 'plain');\n}\nmain(process);\n";
        let test = format!(
            "const assert = require('assert'), children = require('child_process'); {head}\n\
             test('desk', async () => assert.equal(String({output}), 'plain\\n'));\n"
        );
        shop.with_node_modules()
            .file(".gitignore", "node_modules\n")
            .scripts(&[("test", command)])
            .file("desk.js", "console.log('plain');\n")
            .file("test/desk.test.js", test)
            .commit()
            .file("desk.js", desk);
        for _ in 0..2 {
            assert_eq!(
                untested(&verified(&shop, &[], 0)),
                ["desk.js:[3]"],
                "{command}"
            );
        }
    }
}

#[test]
#[ignore = "needs go"]
fn go_across_packages() {
    let shop = shop();
    let test = |name: &str, check: &str| {
        format!(
            "package desk\nimport (\"testing\"; \"shop/hall\")\nfunc {name}(t *testing.T) {{\n\tif hall.{check} {{ t.Fatal(\"wrong\") }}\n}}\n"
        )
    };
    shop.file("go.mod", "module shop\n\ngo 1.21\n")
        .file(
            "hall/hall.go",
            "package hall\nfunc Seats(free, taken int) int {\n\treturn free - taken\n}\n",
        )
        .file("desk/some_test.go", test("TestSome", "Seats(5, 2) != 3"))
        .commit();
    let source = "package hall\nfunc Seats(free, taken int) int {\n\tif free > 1000 {\n\t\tpanic(free)\n\t}\n\treturn max(free-taken, 0)\n}\n";
    shop.file("hall/hall.go", source)
        .file("desk/floor_test.go", test("TestFloor", "Seats(2, 5) != 0"));
    for _ in 0..2 {
        let result = verified(&shop, &[], 0);
        assert_eq!(untested(&result), ["hall/hall.go:[4]"]);
        assert_eq!(proofs(&result), ["TestFloor=proven"]);
    }
}
