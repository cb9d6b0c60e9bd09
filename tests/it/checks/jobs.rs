//! Which of CI's jobs count, where their steps run, and in what order.

use super::{checks, lists, planned, project, steps, workflow};

#[test]
fn a_check_waits_for_the_build_before_it() {
    let shop = project();
    shop.scripts(&[("build", "node build.js"), ("lint", "node lint.js")])
        .file(
            "build.js",
            "require('fs').writeFileSync('types.json', '{}');",
        )
        .file("lint.js", "require('./types.json');");
    steps(&shop, &["eslint .", "npm run build", "npm run lint"]);
    assert_eq!(
        planned(&shop),
        [
            "lint: eslint .",
            "build: npm run build",
            "lint: npm run lint",
            "test: cargo test"
        ]
    );
    checks(&shop).exits(0);
}

#[test]
fn a_composite_action_gets_its_inputs_and_not_the_defaults_of_its_job() {
    let shop = project();
    shop.file("web/name", "").file(
        ".github/actions/vet/action.yml",
        "inputs: {what: {default: a}, deep: {default: 'false'}}
runs:
  using: composite
  steps:
    - {run: 'go vet ./${{ inputs.what }}', shell: bash}
    - {run: eslint ., if: inputs.deep == 'true', shell: bash}
    - {run: '${{ github.action_path }}/lint.sh', shell: bash}
    - uses: ./.github/actions/vet",
    );
    shop.script(".github/actions/vet/lint.sh", "ruff check");
    workflow(
        &shop,
        "  ci:
    defaults: {run: {working-directory: web}}
    steps: [{uses: ./.github/actions/vet, with: {what: b}}]",
    );
    shop.script(
        "../bin/go",
        "test ! -f name && echo \"go $*\" >> \"$RAN_LOG\"",
    );
    checks(&shop).exits(0);
    assert_eq!(shop.logged(), ["go vet ./b", "ruff check", "cargo test"]);
}

#[test]
fn the_checkout_is_found_from_any_folder() {
    let shop = project();
    shop.file("web/ui/name", "").file(
        ".gitlab-ci.yml",
        "a: {script: [cd web/ui, 'ruff check $CI_PROJECT_DIR/api', 'cd ${CI_PROJECT_DIR}/web', 'go vet $CI_PROJECT_DIR']}",
    );
    workflow(
        &shop,
        "  ci:
    defaults: {run: {working-directory: '${{ github.workspace }}/web'}}
    steps: [{run: 'eslint -c ${{ github.workspace }}/rules.js'}, {run: cd ui && tsc --noEmit -p $GITHUB_WORKSPACE}]",
    );
    checks(&shop).exits(0);
    assert_eq!(
        shop.logged(),
        [
            "eslint -c ../rules.js",
            "ruff check ../../api",
            "go vet ..",
            "tsc --noEmit -p ../..",
            "cargo test"
        ]
    );
}

#[test]
fn a_step_that_leaves_the_checkout_gets_no_invented_way_back() {
    let shop = project();
    workflow(
        &shop,
        "  ci:\n    steps: [{run: cd / && eslint $GITHUB_WORKSPACE/web}]",
    );
    checks(&shop)
        .exits(0)
        .prints_text("ci has an unresolved expression");
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn a_matrix_or_a_caller_may_give_the_folder() {
    let shop = project();
    shop.script("../bin/eslint", "cat name >> \"$RAN_LOG\"")
        .file(
            ".github/workflows/lint.yml",
            "on: {workflow_call: {inputs: {dir: {required: true}}}}
jobs: {a: {steps: [{run: eslint ., working-directory: '${{ inputs.dir }}'}]}}",
        );
    for name in ["a", "b", "c"] {
        shop.file(&format!("{name}/name"), format!("{name}\n"));
    }
    workflow(
        &shop,
        "  own:
    strategy: {matrix: {dir: [a, b]}}
    steps: [{run: eslint ., working-directory: '${{ matrix.dir }}'}]
  called: {uses: ./.github/workflows/lint.yml, with: {dir: c}}",
    );
    checks(&shop).exits(0);
    assert_eq!(shop.logged(), ["a", "b", "c", "cargo test"]);
}

#[test]
fn a_reference_of_gitlab_stands_for_its_lines() {
    let shop = project();
    shop.file(
        ".gitlab-ci.yml",
        ".vet: {script: [go vet ./...], rules: [{when: manual}]}
.all: {script: [!reference [.vet, script], eslint .]}
a: {script: !reference [.all, script]}
b: {script: [go build], rules: [!reference [.vet, rules]]}
c: {script: [!reference [.elsewhere, script]]}",
    );
    let ran = checks(&shop);
    lists(&ran, "b runs in CI only on request (by hand: go build)");
    lists(&ran, "c is the action .elsewhere");
    assert_eq!(shop.logged(), ["go vet ./...", "eslint .", "cargo test"]);
}

#[test]
fn ci_that_runs_only_on_push_counts() {
    let shop = project();
    let file = |name: &str, on: &str, run: &str| {
        let text = format!("on: {on}\njobs: {{a: {{steps: [{{run: {run}}}]}}}}");
        shop.file(&format!(".github/workflows/{name}.yml"), text);
    };
    file("a", "push", "eslint .");
    file("b", "{push: {branches: [main]}}", "go vet");
    file("c", "{push: {tags: ['v*']}}", "cargo build");
    file("deploy", "push", "go build");
    assert_eq!(
        planned(&shop),
        ["lint: eslint .", "lint: go vet", "test: cargo test"]
    );
}

#[test]
fn what_no_pull_request_waits_for_is_listed() {
    let shop = project();
    workflow(
        &shop,
        "  asked: {if: \"contains(github.event.pull_request.labels.*.name, 'go')\", steps: [{run: go vet}]}
  next: {needs: asked, steps: [{run: go build}]}
  merged: {if: \"github.ref == 'refs/heads/main'\", steps: [{run: cargo build}]}
  loose: {steps: [{run: eslint ., continue-on-error: true}, {run: cargo test, continue-on-error: true}, {run: mypy || true}]}
  preview: {environment: staging, steps: [{run: tsc}]}",
    );
    shop.file(
        ".github/workflows/label.yml",
        "on: {pull_request: {types: [labeled]}}\njobs: {tagged: {steps: [{run: ruff check}]}}",
    );
    let ran = checks(&shop);
    for entry in [
        "asked runs in CI only on request (by hand: go vet)",
        "next runs in CI only on request (by hand: go build)",
        "tagged runs in CI only on request (by hand: ruff check)",
        "merged runs in CI only after a merge (by hand: cargo build)",
        "loose may fail in CI (by hand: eslint .)",
        "loose may fail in CI (by hand: mypy)",
        "preview is part of a deployment (by hand: tsc)",
    ] {
        lists(&ran, entry);
    }
    ran.never_says("by hand: cargo test");
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn nothing_runs_after_a_sign_in() {
    let shop = project();
    workflow(
        &shop,
        "  action:
    steps:
      - {uses: actions/checkout@v5, with: {token: '${{ secrets.PAT }}'}}
      - run: eslint .
      - {uses: example/sign-in@v1, with: {token: '${{ secrets.BUILDER }}'}}
      - run: go build
  command: {steps: [{run: gcloud auth login}, {run: cargo build}]}
  shared:
    env: {API_KEY: '${{ secrets.API_KEY }}'}
    steps: [{run: go vet}, {run: tsc}]",
    );
    let ran = checks(&shop);
    lists(&ran, "action needs secrets (by hand: go build)");
    lists(&ran, "command needs secrets (by hand: cargo build)");
    lists(&ran, "shared needs secrets (by hand: tsc)");
    assert_eq!(shop.logged(), ["eslint .", "go vet", "cargo test"]);
}

#[test]
fn a_child_pipeline_counts_and_a_test_environment_is_no_deployment() {
    let shop = project();
    shop.file(".gitlab-ci.yml", "api: {trigger: {include: api/ci.yml}}")
        .file("api/ci.yml", "a: {environment: testing, script: [go vet]}");
    assert_eq!(planned(&shop), ["lint: go vet", "test: cargo test"]);
}

#[test]
fn a_deployment_on_push_gives_its_linters_and_lists_the_rest() {
    let shop = project();
    shop.file(
        ".github/workflows/deploy.yml",
        "on: push\njobs: {site: {steps: [{run: eslint .}, {run: go build}, {run: ./ship}, {run: playwright test}]}}",
    );
    let ran = checks(&shop);
    lists(&ran, "site is part of a deployment (by hand: go build)");
    lists(
        &ran,
        "site is part of a deployment (by hand: playwright test)",
    );
    assert_eq!(shop.logged(), ["eslint .", "cargo test"]);
}

#[test]
fn steps_that_cannot_be_read_are_listed() {
    let shop = project();
    shop.file("Jenkinsfile", "")
        .file(
            ".gitlab-ci.yml",
            "include: [{template: Jobs/SAST.gitlab-ci.yml}]",
        )
        .file(
            ".circleci/config.yml",
            "workflows: {all: {jobs: [node/test]}}",
        )
        .file(
            ".gitea/workflows/ci.yml",
            "on: push\njobs: {a: {steps: [{run: go vet}]}}",
        );
    workflow(
        &shop,
        "  other: {steps: [{uses: actions/checkout@v5, with: {repository: a/b}}, {run: eslint .}]}
  own: {steps: [{run: pip check}]}",
    );
    let ran = checks(&shop);
    for entry in [
        "Jenkinsfile is a CI file that is not read",
        "include is the action Jobs/SAST.gitlab-ci.yml",
        "is the action node/test",
        "other needs what an earlier step makes (by hand: eslint .)",
        "(by hand: pip check)",
    ] {
        lists(&ran, entry);
    }
    assert_eq!(shop.logged(), ["go vet", "cargo test"]);
}

#[test]
fn a_check_counts_in_a_step_that_is_named_for_its_setup() {
    let shop = project();
    workflow(
        &shop,
        "  ci: {steps: [{name: Setup, run: pip install x && go build}]}",
    );
    assert_eq!(planned(&shop), ["build: go build", "test: cargo test"]);
}

#[test]
fn a_later_phase_of_maven_is_no_repeat_and_installs_nothing() {
    let shop = project();
    steps(shop.suite("mvn test"), &["mvn -B install"]);
    assert_eq!(planned(&shop), ["test: mvn test", "test: mvn -B verify"]);
    steps(shop.suite("mvn verify"), &["mvn -B package"]);
    assert_eq!(planned(&shop), ["test: mvn verify"]);
}
