//! Gradle's source sets and their tasks.

use super::{WORKFLOW, plans, repo, workflow};

const TASK: &str = "sourceSets { wide }\ntasks.register('slow', Test) {\n  classpath = sourceSets.integrationTest.runtimeClasspath\n}\n";

#[test]
fn a_further_test_task_runs_unless_the_command_leads_to_it() {
    let repo = repo(&[
        ("build.gradle", TASK),
        ("src/test/java/ATest.java", "@Test"),
        ("src/integrationTest/java/BTest.java", "@Test"),
    ]);
    plans(&repo, &["gradle test", "gradle slow"], &[]);
    repo.file(WORKFLOW, workflow("gradle check"));
    plans(&repo, &["gradle check", "gradle slow"], &[]);
    repo.file("build.gradle", format!("{TASK}check.dependsOn slow\n"));
    plans(&repo, &["gradle check"], &[]);
}

#[test]
fn tests_for_a_device_are_not_taken_for_unit_tests() {
    let repo = repo(&[
        ("settings.gradle", "include ':app'"),
        ("app/build.gradle", ""),
        ("app/src/main/AndroidManifest.xml", ""),
        ("app/src/androidTest/kotlin/ATest.kt", "@Test"),
    ]);
    plans(&repo, &["gradle connectedAndroidTest"], &[]);
    repo.file("app/src/test/kotlin/BTest.kt", "@Test");
    let device = "needs a device or its SDK (by hand: gradle connectedAndroidTest)";
    plans(&repo, &["gradle test"], &[device]);
}
