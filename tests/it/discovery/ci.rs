//! CI configuration.

use super::{PY_TEST, chooses, finds_nothing, plan, repo};
use crate::support::Dir;

/// A repo whose workflow has one job with this YAML in it.
fn with_job(job: &str) -> Dir {
    let job = job.replace('\n', "\n    ");
    repo(&[(
        ".github/workflows/ci.yml",
        &format!("on: [push]\njobs:\n  test:\n    {job}\n"),
    )])
}

fn with_step(script: &str) -> Dir {
    with_job(&format!(
        "steps:\n- run: |\n    {}",
        script.replace('\n', "\n    ")
    ))
}

#[test]
fn only_the_test_line_of_a_step_is_taken() {
    for (script, command) in [
        ("pip install -e .\npytest -x\ncodecov", "pytest -x"),
        ("npm ci && npx jest --ci", "npx jest --ci"),
        ("go test ./... 2>&1 | tee log", "go test ./..."),
        ("pytest || true", "pytest"),
        (
            "npx tape t.js | npx faucet",
            "bash -eo pipefail -c 'npx tape t.js | npx faucet'",
        ),
        ("mvn -B verify", "mvn -B verify"),
        ("tox", "tox -e py"),
    ] {
        chooses(&with_step(script), command);
    }
}

#[test]
fn what_only_ci_can_fill_in_is_dropped() {
    for (script, command) in [
        (
            "cargo test --workspace --target ${{ matrix.triple }}",
            "cargo test --workspace",
        ),
        (
            "cargo test --all-features $EXTRA",
            "cargo test --all-features",
        ),
        ("npx jest --shard=${{ matrix.n }}/4", "npx jest"),
        ("npx vitest run --shard 1/2", "npx vitest run"),
        ("go test $(go list ./...)", "go test $(go list ./...)"),
    ] {
        chooses(&with_step(script), command);
    }
}

#[test]
fn a_program_or_goal_is_resolved_from_env_or_the_linux_row() {
    chooses(
        &with_job("env: {TOOL: cargo}\nsteps:\n- run: ${{ env.TOOL }} test"),
        "cargo test",
    );
    let matrix = "strategy:\n  matrix:\n    include:\n    - {os: windows-latest, goal: mingwTest}\n    - {os: ubuntu-latest, goal: check}";
    chooses(
        &with_job(&format!(
            "{matrix}\nsteps:\n- run: gradle ${{{{ matrix.goal }}}}"
        )),
        "gradle check",
    );
}

#[test]
fn steps_that_only_say_test_are_not_the_suite() {
    for script in [
        "tox --notest",
        "tox -e lint",
        "mvn package -DskipTests",
        "go test -bench .",
        "go test -fuzz F",
        "test -n \"$TAG\"",
        "./scripts/test.sh",
        "npm test",
        "./built-by-ci test",
    ] {
        finds_nothing(&with_step(script));
    }
    finds_nothing(&with_job(
        "steps:\n- uses: actions/checkout@v4\n  with: {repository: other/project}\n- run: pytest",
    ));
    finds_nothing(&with_job("runs-on: windows-latest\nsteps:\n- run: pytest"));
}

#[test]
fn a_step_runs_in_its_folder_with_its_literal_variables_and_shows_no_secret() {
    let env = "env: {MODE: fast lane, API_TOKEN: hunter2, REPORT: '${{ runner.temp }}'}";
    let repo = with_job(&format!(
        "defaults: {{run: {{working-directory: api}}}}\nsteps:\n- run: sh run-tests.sh\n  {env}"
    ));
    repo.file(
        "api/run-tests.sh",
        "echo \"$MODE $API_TOKEN ${REPORT-none} ${PWD##*/}\" >> $RAN_LOG",
    );
    repo.regress(&["full"])
        .exits(0)
        .prints("Suite(s) run: MODE='fast lane' sh run-tests.sh")
        .never_says("hunter2");
    assert_eq!(repo.logged(), ["fast lane hunter2 none api"]);
}

#[test]
fn a_failure_in_a_step_s_pipeline_fails_the_run() {
    for stage in ["tee log", "sed s/a/b/"] {
        let repo = with_step(&format!("sh run-tests.sh | {stage}"));
        repo.file("run-tests.sh", "exit 1")
            .regress(&["full"])
            .exits(1)
            .prints("Gate result: FAIL");
    }
}

#[test]
fn a_suite_split_over_steps_is_run_whole() {
    let repo = with_job(
        "steps:\n- run: npx mocha test/api\n- run: npx mocha test/cli\n- run: npx mocha test/api --reporter dot",
    );
    repo.file("test/api/a.js", "").file("test/cli/a.js", "");
    chooses(&repo, "npx mocha test/api && npx mocha test/cli");
    chooses(
        repo.scripts(&[
            ("test:api", "mocha test/api"),
            ("test", "mocha --recursive test"),
        ]),
        "npm test",
    );
}

#[test]
fn the_everyday_job_is_preferred_but_a_release_workflow_will_do() {
    let release = (
        ".github/workflows/a.yml",
        "on: {push: {tags: ['v*']}}\njobs:\n  ship:\n    steps: [{run: pytest --slow}]\n",
    );
    let everyday = "on: pull_request\njobs:\n  db:\n    services: {postgres: {}}\n    steps: [{run: pytest --db}]\n  unit:\n    steps: [{run: pytest -q}]\n";
    chooses(
        &repo(&[release, (".github/workflows/b.yml", everyday)]),
        "pytest -q",
    );
    chooses(&repo(&[release]), "pytest --slow");
}

#[test]
fn a_bare_python_step_runs_in_the_project_s_environment() {
    let repo = with_step("pytest -q");
    repo.file("pyproject.toml", "")
        .file("tests/test_a.py", PY_TEST)
        .file(".venv/bin/python", "");
    chooses(&repo, ".venv/bin/python -m pytest -q");
}

#[test]
fn local_actions_are_followed() {
    let repo = with_job("steps:\n- uses: ./.github/actions/verify");
    chooses(
        repo.file(
            ".github/actions/verify/action.yml",
            "runs:\n  steps:\n  - {run: cargo test, shell: bash}\n",
        ),
        "cargo test",
    );
}

#[test]
fn gitlab_jobs_are_read_with_templates_and_anchors() {
    let pipeline = "variables: {A: 1}\n.setup: &setup\n  before_script: [cd app]\n.base:\n  script: [pip install ., pytest -q]\n\
        unit:\n  <<: *setup\n  extends: .base\nship:\n  <<: *setup\n  script:\n  - !reference [.base, script]\n  - twine upload x\n";
    let repo = repo(&[(".gitlab-ci.yml", pipeline), ("app/x", "")]);
    let run = &plan(&repo)["runs"][0];
    assert_eq!(
        [&run["command"], &run["cwd"], &run["source"]],
        ["A=1 pytest -q", "[WORK]/shop/app", ".gitlab-ci.yml"]
    );
}

#[test]
fn circleci_jobs_are_read_with_their_commands() {
    let config = "commands:\n  verify:\n    steps:\n    - run:\n        command: bundle exec rspec --seed << parameters.seed >>\n        environment: {RACK_ENV: test}\n\
        jobs:\n  build:\n    steps: [checkout, verify]\n";
    chooses(
        &repo(&[(".circleci/config.yml", config)]),
        "RACK_ENV=test bundle exec rspec",
    );
}

#[test]
fn an_option_that_counts_on_an_earlier_step_is_dropped() {
    let config = super::workflow("tox run --skip-pkg-install -e py");
    chooses(&repo(&[(super::WORKFLOW, &config)]), "tox run -e py");
}
