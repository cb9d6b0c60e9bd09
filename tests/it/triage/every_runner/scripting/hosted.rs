//! pytest inside tox, nox and Hatch.

use super::{blocks_each, project, pytest};
use crate::support::Dir;

/// A command after the tests, which fails for the fault `later`.
const LATER: &str = "grep -qv later fault.txt";

pub fn tox(repo: &Dir) {
    pytest(repo);
    let settings = format!(
        "[tox]\nno_package = true\n[testenv]\npass_env = RAN_LOG\nallowlist_externals = *\nset_env = VIRTUALENV_NO_SEED = 1\ncommands =\n  pytest\n  {LATER}\n"
    );
    repo.suite("tox -e py")
        .file("tox.ini", settings)
        .file(".gitignore", "__pycache__\n.tox\n");
}

pub fn nox(repo: &Dir) {
    pytest(repo);
    let sessions = format!(
        "import nox\n@nox.session(venv_backend='none')\ndef tests(session):\n    session.run('pytest')\n    session.run('sh', '-c', '{LATER}')\n"
    );
    repo.suite("nox -s tests").file("noxfile.py", sessions);
}

pub fn hatch(repo: &Dir) {
    pytest(repo);
    let settings = format!(
        "[envs.default]\ntype = 'virtual'\nskip-install = true\ninstaller = 'uv'\nscripts.test = ['pytest', '{LATER}']\n"
    );
    repo.suite("hatch run test")
        .file("hatch.toml", settings)
        .file(
            "pyproject.toml",
            "[project]\nname = 'shop'\nversion = '1'\n",
        );
}

#[test]
#[ignore = "needs tox, nox and hatch"]
fn a_command_that_the_old_failure_kept_from_running_blocks() {
    for host in [tox, nox, hatch] {
        blocks_each(&project(host), &["later"]);
    }
}

/// The script gives the status with which older releases of tox end such a run.
#[test]
#[ignore = "needs tox"]
fn an_old_failure_in_one_environment_excuses_none_in_another() {
    let repo = project(tox);
    let settings = repo
        .read("tox.ini")
        .replace("[tox]", "[tox]\nenv_list = tests-{a,b}")
        .replace("set_env = ", "set_env =\n  HERE = {env_name}\n  ");
    let test = "import os\ndef test_old():\n    if os.environ['HERE'][-1] in {'none': 'a', 'both': 'ab', 'moved': 'b'}[open('fault.txt').read()]: raise OSError\n";
    repo.script("bin/tox", r#"tox "$@" || exit 255"#)
        .suite("bin/tox")
        .file(
            "tox.ini",
            settings.replace("  pytest\n", "  pytest apart\n"),
        )
        .file(
            "apart/test_where.py",
            format!("{test}def test_sound(): pass\n"),
        );
    blocks_each(&repo, &["both", "moved"]);
}
