//! Each start takes seconds, so each tool has one.

use super::runs;
use crate::runners::jvm::{gradle_command, maven_project};
use crate::support::{Dir, runners, shop};

const MODULES: [&str; 4] = ["base", "core", "web", "apart"];
const CORE: &str = "core/src/test/java/coreTest.java";

fn with_tests() -> Dir {
    let shop = shop();
    for name in MODULES {
        let test = format!(
            "public class {name}Test {{ @org.junit.Test public void logs() throws Exception {{\n\
             try (var log = new java.io.FileWriter(System.getenv(\"RAN_LOG\"), true)) {{ log.write(\"{name}\\n\"); }} }} }}"
        );
        shop.file(&format!("{name}/src/test/java/{name}Test.java"), test);
    }
    shop
}

fn dependency_of(module: &str) -> Option<&'static str> {
    [("core", "base"), ("web", "core")]
        .into_iter()
        .find(|it| it.0 == module)
        .map(|it| it.1)
}

#[test]
#[ignore = "needs maven"]
fn maven_runs_the_dependants_and_what_they_are_built_from() {
    let shop = with_tests();
    let modules = MODULES
        .map(|name| format!("<module>{name}</module>"))
        .concat();
    let junit = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>";
    maven_project(
        &shop,
        &format!("<packaging>pom</packaging><modules>{modules}</modules>"),
        junit,
        "-DforkCount=0",
    );
    let identity =
        |name| format!("<groupId>t</groupId><artifactId>{name}</artifactId><version>1</version>");
    for name in MODULES {
        let needs =
            dependency_of(name).map(|it| format!("<dependency>{}</dependency>", identity(it)));
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion><parent>{}</parent><artifactId>{name}</artifactId>\
             <dependencies>{}</dependencies></project>",
            identity("t"),
            needs.unwrap_or_default()
        );
        shop.file(&format!("{name}/pom.xml"), pom);
    }
    runs(shop.commit(), CORE, "base core web");
}

#[test]
#[ignore = "needs gradle"]
fn gradle_leaves_out_the_tests_of_the_other_projects() {
    let shop = with_tests();
    let build = format!(
        "subprojects {{ apply plugin: 'java'\n dependencies {{ testImplementation fileTree(dir: '{}', include: '*.jar') }} }}",
        runners().join("jars").display()
    );
    shop.file(".gitignore", "build\n.gradle\n")
        .file(
            "settings.gradle",
            format!("include '{}'\n", MODULES.join("', '")),
        )
        .file("build.gradle", build)
        .suite(&gradle_command(&shop));
    for name in MODULES {
        let needs = dependency_of(name)
            .map(|it| format!("dependencies {{ implementation project(':{it}') }}"));
        shop.file(&format!("{name}/build.gradle"), needs.unwrap_or_default());
    }
    runs(shop.commit(), CORE, "core web");
}
