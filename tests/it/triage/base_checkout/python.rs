//! However the project is installed, Python imports it from the base.

use crate::support::results::Analysed;
use crate::support::{Dir, sandbox, shop};

const SOUND: &str = "SOUND = True\n";
const BROKEN: &str = "SOUND = False\n";
const RULES: &str = "src/shop_rules/__init__.py";
const BUILD: &str =
    "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n";
const PROJECT: &str = "[project]\nname = 'shop-rules'\nversion = '1'\n";

/// With this, setuptools installs an import finder instead of a path.
const MAPPED: &str =
    "[tool.setuptools]\npackages = ['shop_rules']\npackage-dir = {shop_rules = 'src/shop_rules'}\n";

/// A virtual environment at `$1` that also sees pytest and setuptools.
const NEW_ENVIRONMENT: &str = r#"python3 -m venv --without-pip "$1"
python3 -c 'import site; print(site.getsitepackages()[0])' > "$(echo "$1"/lib/*/site-packages)/tools.pth""#;

fn project(repo: &Dir, command: &str, layout: &str) {
    let tests = "import shop_rules\n\ndef test_old():\n    assert 1 == 2\n\ndef test_sound():\n    assert shop_rules.SOUND\n";
    repo.suite(command)
        .file(".gitignore", ".venv\n__pycache__\n*.egg-info\nbuild\n")
        .file("pyproject.toml", format!("{BUILD}{PROJECT}{layout}"))
        .file("tests/test_rules.py", tests)
        .file(RULES, SOUND);
}

fn install(repo: &Dir, environment: &str, what: &str) {
    repo.shell(&format!(
        "set -- {environment}\n{NEW_ENVIRONMENT}\n\
         uv pip install -q --offline --no-build-isolation --python \"$1/bin/python\" {what}"
    ));
}

fn triage_with(repo: &Dir, env: &[(&str, &str)]) -> Analysed {
    repo.analyse_with(&["full", "--base", "main"], env)
}

fn path_with(bin: &Dir) -> String {
    format!("{}:{}", bin.path.display(), std::env::var("PATH").unwrap())
}

#[test]
#[ignore = "needs pytest and uv"]
fn an_editable_install_in_the_projects_environment_leads_to_the_base() {
    for layout in ["", MAPPED] {
        let repo = shop();
        // Without the variable, only the environment itself can keep Python at the base.
        project(
            &repo,
            "REGRESS_CHECKOUT= .venv/bin/python -m pytest",
            layout,
        );
        install(&repo, ".venv", "-e .");
        repo.branch_off().file(RULES, BROKEN);
        repo.triage(&[]).tells_old_from_new();
    }
}

#[test]
#[ignore = "needs pytest and uv"]
fn an_install_in_an_interpreter_elsewhere_leads_to_the_base() {
    for (layout, what) in [("", "-e ."), (MAPPED, "-e ."), ("", ".")] {
        let root = sandbox();
        let repo = root.repo("shop");
        project(
            &repo,
            &format!("{}/env/bin/python -m pytest", root.path.display()),
            layout,
        );
        repo.branch_off().file(RULES, BROKEN);
        install(&repo, "../env", what);
        repo.triage(&[]).tells_old_from_new();
    }
}

#[test]
#[ignore = "needs pytest and uv"]
fn a_setup_installs_into_a_stand_in_for_the_active_environment() {
    let root = sandbox();
    let repo = root.repo("shop");
    project(&repo, "python3 -B -m pytest", "");
    let tools = repo.run(
        repo.program("python3")
            .args(["-c", "import site; print(site.getsitepackages()[0])"]),
    );
    repo.with_setup(&format!(
        "echo {} > \"$(echo \"$VIRTUAL_ENV\"/lib/*/site-packages)/tools.pth\" && uv pip install --offline --no-build-isolation -e .",
        tools.stdout.trim()
    ));
    repo.file("requirements.txt", "a==1\n").branch_off();
    repo.file("requirements.txt", "a==2\n").file(RULES, BROKEN);
    install(&repo, "../env", "-e .");
    let environment = root.dir("env");
    let (path, before) = (path_with(&environment.dir("bin")), environment.contents());
    let active = [
        ("PATH", &*path),
        ("VIRTUAL_ENV", environment.path.to_str().unwrap()),
    ];
    triage_with(&repo, &active).tells_old_from_new();
    environment.still_holds(&before);
}

#[test]
#[ignore = "needs pytest and uv"]
fn uv_run_leaves_the_environment_pointing_at_the_working_tree() {
    let repo = shop();
    let settings = "[tool.uv]\noffline = true\nno-build-isolation = true\n";
    project(&repo, "uv run python -B -m pytest", settings);
    install(&repo, ".venv", "-e .");
    repo.shell("uv sync").branch_off().file(RULES, BROKEN);
    let before = repo.dir(".venv").contents();
    repo.triage(&[]).tells_old_from_new();
    repo.dir(".venv").still_holds(&before);
}

#[test]
#[ignore = "needs pytest"]
fn pythonpath_leads_to_the_base_wherever_it_is_set() {
    let repo = shop();
    project(&repo, "pytest", "");
    repo.branch_off().file(RULES, BROKEN);
    let source = repo.path.join("src").display().to_string();
    triage_with(&repo, &[("PYTHONPATH", &source)]).tells_old_from_new();
    repo.suite(&format!("PYTHONPATH={source} pytest"));
    repo.triage(&[]).tells_old_from_new();
    repo.file(
        "regress.toml",
        format!("command = 'pytest'\n[env]\nPYTHONPATH = '{source}'\n"),
    );
    repo.triage(&[]).tells_old_from_new();
}

#[test]
#[ignore = "needs pytest"]
fn changed_requirements_excuse_nothing() {
    let repo = shop();
    project(&repo, "PYTHONPATH=src pytest", "");
    repo.branch_off().file(
        "pyproject.toml",
        format!("{BUILD}{PROJECT}dependencies = ['a']\n"),
    );
    repo.triage(&[])
        .doubts("old", "the dependencies in pyproject.toml changed");
}

#[test]
#[ignore = "needs pytest"]
fn code_from_a_repo_that_is_no_member_excuses_nothing() {
    let root = sandbox();
    let (repo, library) = (root.repo("shop"), root.repo("library"));
    project(&repo, "pytest", "");
    library.file("shop_rules.py", BROKEN);
    repo.branch_off().file("notes.txt", "");
    triage_with(&repo, &[("PYTHONPATH", library.path.to_str().unwrap())])
        .doubts("sound", "library, which has no base");
}
