//! Steps that are not known to be checks, and those that must stay whole.

use super::{checks, lists, planned, project, steps};

/// Each of `commands`, as a step of CI, is listed with `reason` and not run.
fn are_held_back(shop: &crate::support::Dir, reason: &str, commands: &[&str]) {
    steps(shop, commands);
    let ran = checks(shop);
    for command in commands {
        lists(&ran, &format!("ci {reason} (by hand: {command})"));
    }
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn no_benchmark_is_run() {
    let shop = project();
    shop.scripts(&[("test:perf", "node speed.js")]);
    let commands = [
        "go test -run=NONE -bench=. ./...",
        "cargo bench",
        "pytest --benchmark-only",
        "npm run test:perf",
        "./gradlew jmh",
    ];
    are_held_back(&shop, "is a benchmark", &commands);
}

#[test]
fn no_database_is_set_up() {
    let shop = project();
    shop.scripts(&[("db:push", "drizzle-kit push")]);
    let commands = [
        "npx prisma migrate deploy",
        "alembic upgrade head",
        "python manage.py migrate",
        "bin/rails db:schema:load",
        "npm run db:push",
        "./gradlew flywayMigrate",
    ];
    are_held_back(&shop, "sets up a database", &commands);
}

#[test]
fn a_build_or_a_suite_is_parted_from_its_migration() {
    let shop = project();
    shop.file("regress.toml", "").scripts(&[
        ("build", "prisma migrate deploy && go build"),
        ("test", "prisma db push && cargo test"),
    ]);
    steps(&shop, &["npm run build"]);
    assert_eq!(planned(&shop), ["build: go build", "test: cargo test"]);
}

#[test]
fn only_what_is_known_to_stay_on_this_machine_is_run() {
    let shop = project();
    shop.scripts(&[("build", "cloud-builder submit"), ("lint", "node lint.js")])
        .file("lint.js", "execSync('npm install left-pad');");
    let commands = [
        "eas build --platform ios",
        "terraform test",
        "npm run build",
        "node lint.js",
        "./gradlew spotlessApply",
        "bundle exec rake cache:warm",
    ];
    are_held_back(&shop, "is not recognized as a check", &commands);
}

#[test]
fn no_tool_is_downloaded() {
    let shop = project();
    let commands = [
        "npx prettier --check .",
        "uvx ruff check",
        "go run example.com/lint@latest",
    ];
    are_held_back(&shop, "would download its tool", &commands);
    shop.file("package.json", r#"{"devDependencies": {"prettier": "3"}}"#);
    assert_eq!(
        planned(&shop),
        ["format: npx prettier --check .", "test: cargo test"]
    );
}

#[test]
fn what_rewrites_files_is_listed() {
    let shop = project();
    shop.scripts(&[("build", "cp .env.example .env && tsc")]);
    let commands = ["eslint --fix .", "npm audit fix", "npm run build"];
    are_held_back(&shop, "installs, publishes or rewrites files", &commands);
    steps(&shop, &["go generate ./... && git diff --exit-code"]);
    lists(
        &checks(&shop),
        "'go generate ./... && git diff --exit-code')",
    );
}

#[test]
fn gradle_keeps_its_tasks() {
    let shop = project();
    shop.suite("./gradlew test");
    steps(&shop, &["./gradlew assembleRelease", "./gradlew test lint"]);
    assert_eq!(
        planned(&shop),
        [
            "build: ./gradlew assembleRelease",
            "test: ./gradlew test",
            "test: ./gradlew test lint"
        ]
    );
}

#[test]
fn a_call_runs_with_its_function_or_not_at_all() {
    let shop = project();
    let script = |last: &str| {
        format!(
            "failed=0\nattempt() {{\n  eval \"$1\" || failed=1\n}}\nattempt 'eslint .'\nattempt '{last}'\nexit $failed"
        )
    };
    shop.script("verify", &script("tsc --noEmit"))
        .file("failing", "eslint");
    for step in ["./verify", &script("tsc --noEmit")] {
        steps(&shop, &[step]);
        checks(&shop).exits(1).prints("Workspace: 2 runs");
    }
    assert_eq!(
        shop.logged()[..3],
        ["eslint .", "tsc --noEmit", "cargo test"]
    );
    steps(&shop, &["./verify"]);
    shop.script("verify", &script("pip install x"));
    lists(&checks(&shop), "rewrites files (by hand: ./verify)");
    assert!(!shop.logged().contains(&"pip install x".to_owned()));
}

#[test]
fn checks_that_note_their_failure_in_a_variable_each_count() {
    let shop = project();
    steps(
        &shop,
        &["eslint . || failed=1\ngo vet || failed=1\nexit $failed"],
    );
    assert_eq!(
        planned(&shop),
        ["lint: eslint .", "lint: go vet", "test: cargo test"]
    );
}

#[test]
fn a_task_is_judged_with_those_that_it_depends_on() {
    let shop = project();
    shop.file(
        "package.json",
        r#"{"workspaces": ["web"], "scripts": {"build": "turbo build"}}"#,
    )
    .file(
        "web/package.json",
        r#"{"name": "web", "scripts": {"build": "tsc"}}"#,
    )
    .file(
        "turbo.json",
        r#"{"tasks": {"build": {"dependsOn": ["^db:migrate"]}}}"#,
    );
    are_held_back(&shop, "sets up a database", &["npm run build"]);
}

#[test]
fn a_gate_made_of_general_tools_is_listed() {
    are_held_back(
        &project(),
        "is not recognized as a check",
        &["grep -q MIT LICENSE"],
    );
}
