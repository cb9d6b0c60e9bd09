//! The shim in front of Maven and Gradle, and of the `java` that their wrapper scripts start.
//!
//! It hides the probe from the tests, gives Gradle the script that reruns its test tasks, and asks Maven for whole traces.

use std::ffi::OsString;
use std::io;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::maven::WHOLE_TRACES;
use crate::base::files;
use crate::runners::{Probe, Shim, ShimCall};

pub const SHIM: Shim = Shim {
    programs: &["gradle", "mvn", "java"],
    run,
};

const RERUN_SCRIPT: &str = "regress-rerun.gradle";

/// Other tasks stay up to date, and keep the build cache.
const RERUN: &str = r#"def rerun = { project ->
    project.tasks.withType(org.gradle.api.tasks.testing.AbstractTestTask).configureEach { task ->
        task.outputs.upToDateWhen(org.gradle.api.specs.Specs.satisfyNone())
    }
}
if (gradle.hasProperty('lifecycle')) gradle.lifecycle.beforeProject(rerun) else gradle.allprojects(rerun)
"#;

/// A link in the probe's folder to the real `JAVA_HOME`.
const REAL_HOME: &str = "java-home";

/// What Gradle's start scripts give to `java`.
const GRADLE_MAINS: [&str; 4] = [
    "GradleWrapperMain",
    "gradle-wrapper.jar",
    "GradleMain",
    "gradle-cli-main",
];

/// Makes Gradle run its tests afresh, however it is started.
pub fn rerun_gradle_tests(probe: &mut Probe) -> io::Result<()> {
    probe.write(RERUN_SCRIPT, RERUN)?;
    probe.shim("gradle");
    // `./gradlew` is not looked for on `PATH`, and no variable names an init script.
    let Some(home) = probe.variable("JAVA_HOME").map(PathBuf::from) else {
        probe.shim("java");
        return Ok(());
    };
    if !home.join("bin/java").is_file() {
        return Ok(());
    }
    let stand_in = probe.path("jdk");
    std::fs::create_dir_all(stand_in.join("bin"))?;
    symlink(&home, probe.path(REAL_HOME))?;
    for entry in [files::entries(&home), files::entries(&home.join("bin"))].concat() {
        match entry.strip_prefix(&home).unwrap_or(&entry) {
            name if name == "bin" => {}
            name if name == "bin/java" => probe.shim_at(stand_in.join(name)),
            name => symlink(&entry, stand_in.join(name))?,
        }
    }
    probe.set("JAVA_HOME", stand_in.to_string_lossy());
    Ok(())
}

fn run(mut launch: ShimCall) -> io::Result<u8> {
    let is_main = |word: &OsString| {
        GRADLE_MAINS
            .iter()
            .any(|main| word.to_string_lossy().contains(main))
    };
    // Where Gradle's own arguments start. The last mention of its main class stands after the class path.
    let gradle = match launch.program.as_str() {
        "java" => launch.arguments.iter().rposition(is_main).map(|at| at + 1),
        program => (program == "gradle").then_some(0),
    };
    if launch.program == "java" && launch.real.as_os_str().is_empty() {
        launch.real = launch.path(REAL_HOME).join("bin/java").canonicalize()?;
    }
    let script = launch.path(RERUN_SCRIPT);
    if let Some(at) = gradle.filter(|_| script.exists()) {
        let option = ["--init-script".into(), script.into()];
        launch.arguments.splice(at..at, option);
    }
    if launch.program == "mvn" && launch.is_asked() {
        launch.arguments.insert(0, WHOLE_TRACES.into());
    }
    if gradle.is_some() || launch.program == "mvn" {
        launch.leave();
    }
    launch.exec()
}
