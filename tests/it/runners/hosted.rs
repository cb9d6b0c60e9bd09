//! pytest inside tox, nox and Hatch.

use crate::support::{Dir, runners, shop};

/// Each test logs its name, if it runs in the environment that its host has set up.
fn project() -> Dir {
    let shop = shop();
    let test = |name: &str, outcome: &str| {
        format!(
            "def test_{name}():\n    open(os.environ['RAN_LOG'], 'a').write(os.environ['HOSTED'] + '{name}\\n')\n    assert {outcome}\n"
        )
    };
    let sees_nothing = "not [it for it in os.environ.items() if it[0] == 'REGRESS_EVENTS' or 'regress-' in it[1] and it[0] == 'PYTHONPATH']";
    shop.file(".gitignore", ".tox\n.nox\n__pycache__\n")
        .file(
            "tests/test_cart.py",
            format!("import os\n{}{}", test("pays", "1 == 2"), test("sums", "1")),
        )
        .file(
            "tests/deep/test_stock.py",
            format!("import os\n{}", test("counts", sees_nothing)),
        );
    shop
}

/// `commands` are the lines of the one environment.
fn with_tox(shop: &Dir, commands: &str) {
    let settings = format!(
        "[tox]\nenv_list = py, lint\nno_package = true\n
[testenv]\npass_env = RAN_LOG\nallowlist_externals = *\nset_env =\n  HOSTED = in-\n  PYTHONPATH = src\n  VIRTUALENV_NO_SEED = 1\ncommands =\n  {commands}\n
[testenv:lint]\ncommands = sh -c 'echo lint >>$RAN_LOG' {{posargs}}\n"
    );
    shop.file("tox.ini", settings);
}

const HATCH: &str =
    "[envs.default]\nskip-install = true\ninstaller = 'uv'\nenv-vars = { HOSTED = 'in-' }
[envs.unit.scripts]\nbase = 'pytest -q {args:tests}'\ntest = ['base', \"echo later >>$RAN_LOG\"]
[envs.hatch-test]\nskip-install = true\ndependencies = []\nenv-vars = { HOSTED = 'in-' }\n";

/// Results are read, a failure is rerun alone as `rerun` logs, and a file runs alone.
#[track_caller]
fn is_read_and_narrowed(shop: &Dir, command: &str, rerun: &[&str]) {
    let analysed = shop.analyse(&["full", "--command", command]);
    analysed
        .counts([2, 1, 0, 0])
        .fails_at("test_pays", "tests/test_cart.py:2", "1 == 2");
    assert_eq!(
        shop.logged_by_rerun(&analysed, "test_pays"),
        rerun,
        "{}",
        analysed.ran
    );
    let (ran, logged) = shop.run_mapped(command, &["tests/deep/test_stock.py"]);
    ran.exits(0);
    assert_eq!(logged, ["in-counts"], "{ran}");
}

#[test]
#[ignore = "needs tox"]
fn tox_is_narrowed_through_its_arguments() {
    let shop = project();
    with_tox(&shop, "pytest -q {posargs:tests}");
    is_read_and_narrowed(&shop, "tox", &["in-pays"]);
}

#[test]
#[ignore = "needs tox"]
fn tox_is_narrowed_beside_paths_of_its_own_and_later_commands() {
    let shop = project();
    with_tox(
        &shop,
        "sh -c 'touch ready'\n  py: pytest \\\n    tests\n  other: false\n  sh -c 'echo later >>$RAN_LOG'",
    );
    is_read_and_narrowed(&shop, "tox run -e py", &["in-pays"]);
}

#[test]
#[ignore = "needs tox"]
fn a_tox_from_pipx_with_settings_in_toml_is_read_and_narrowed() {
    let shop = project();
    let settings = "[tool.tox]\nno_package = true\n[tool.tox.env_run_base]\npass_env = ['RAN_LOG']\nallowlist_externals = ['*']
set_env = { HOSTED = 'in-', VIRTUALENV_NO_SEED = '1' }\ncommands = [['pytest', 'tests', { replace = 'posargs', extend = true }]]\n";
    let python = runners().join("python-hosts/bin/python");
    let bin = shop.dir("../bin");
    bin.script("tox", "").file(
        "tox",
        format!(
            "#!{} -E\nfrom tox.run import run\nrun()\n",
            python.display()
        ),
    );
    shop.file("pyproject.toml", settings);
    let path = format!("{}:{}", bin.path.display(), std::env::var("PATH").unwrap());
    let analysed = shop.analyse_with(&["full", "--command", "tox -e py"], &[("PATH", &path)]);
    analysed.counts([2, 1, 0, 0]);
    assert_eq!(shop.logged_by_rerun(&analysed, "test_pays"), ["in-pays"]);
}

#[test]
#[ignore = "needs tox"]
fn a_failure_that_tox_ignores_is_no_pass() {
    let shop = project();
    with_tox(&shop, "- pytest");
    shop.analyse(&["full", "--command", "tox -e py"])
        .finds("failures-with-exit-zero", "critical");
}

#[test]
#[ignore = "needs hatch"]
fn a_script_of_hatch_is_read_and_narrowed() {
    let shop = project();
    shop.file("hatch.toml", HATCH).file(
        "pyproject.toml",
        "[project]\nname = 'shop'\nversion = '1'\n",
    );
    is_read_and_narrowed(&shop, "hatch run unit:test", &["in-pays"]);
}

#[test]
#[ignore = "needs hatch"]
fn hatch_test_is_read_and_narrowed() {
    let shop = project();
    shop.file("hatch.toml", HATCH).file(
        "pyproject.toml",
        "[project]\nname = 'shop'\nversion = '1'\n",
    );
    is_read_and_narrowed(&shop, "hatch test -q", &["in-pays"]);
}

fn with_nox(shop: &Dir, body: &str) {
    let file = format!(
        "import nox\nENV = {{'HOSTED': 'in-', 'PYTHONPATH': 'src'}}\nQUIET = ['-q']
@nox.session(venv_backend='none', name='check')\ndef own(session):\n    {body}
@nox.session(venv_backend='none')\ndef lint(session):\n    session.run('sh', '-c', 'echo lint >>$RAN_LOG')\n"
    );
    shop.file("noxfile.py", file);
}

#[test]
#[ignore = "needs nox"]
fn nox_is_narrowed_through_its_arguments() {
    let shop = project();
    with_nox(
        &shop,
        "args = session.posargs or ['tests']\n    session.run('python', '-m', 'pytest', *QUIET, *args, env=ENV)",
    );
    is_read_and_narrowed(&shop, "nox -s check", &["in-pays"]);
}

#[test]
#[ignore = "needs nox"]
fn a_session_with_paths_of_its_own_is_narrowed_to_files() {
    for arguments in ["'tests', *session.posargs", "'tests'"] {
        let shop = project();
        with_nox(
            &shop,
            &format!("session.run('pytest', {arguments}, env=ENV)"),
        );
        is_read_and_narrowed(&shop, "nox -s check", &["in-pays", "in-sums"]);
    }
}

#[test]
#[ignore = "needs nox"]
fn a_session_that_hides_a_failure_a_crash_or_an_empty_run_is_no_pass() {
    for (arguments, kind) in [
        ("'tests/test_cart.py'", "failures-with-exit-zero"),
        ("'tests/deep', 'crash_test.py'", "aborted"),
        ("'-k', 'nothing'", "no-tests"),
    ] {
        let shop = project();
        shop.file("crash_test.py", "import os\ndef test_ends(): os._exit(0)\n");
        let body = format!("session.run('pytest', {arguments}, env=ENV, success_codes=[0, 1, 5])");
        with_nox(&shop, &body);
        (shop.analyse(&["full", "--command", "nox -s check"])).finds(kind, "critical");
    }
}

#[test]
#[ignore = "needs tox, nox and hatch"]
fn a_host_that_never_starts_its_runner_is_no_pass() {
    let shop = project();
    with_nox(&shop, "session.skip('no bank')\n    session.run('pytest')");
    with_tox(&shop, "other: pytest");
    let hatch = "[envs.unit]\nplatforms = ['windows']\nscripts.test = 'pytest'\nmatrix = [{ bank = ['a', 'b'] }]\n";
    shop.file("hatch.toml", hatch).file(
        "pyproject.toml",
        "[project]\nname = 'shop'\nversion = '1'\n",
    );
    for command in ["nox -s check", "tox -e py", "hatch run unit:test"] {
        shop.regress(&["full", "--command", command]).exits(3);
    }
    with_tox(&shop, "true");
    for command in ["tox -e py", "tox -q -e py"] {
        shop.regress(&["full", "--command", command]).exits(0);
    }
}
