//! JUnit 5 under Maven and Gradle.

use crate::runners::jvm::{gradle_command, maven_project};
use crate::support::{Dir, runners};

const TESTS: &str = r#"import static org.junit.jupiter.api.Assertions.*;
import java.nio.file.*;
import org.junit.jupiter.api.*;

@TestMethodOrder(MethodOrderer.MethodName.class)
class ShopTest {
    static boolean fault(String name) throws Exception { return Files.readString(Path.of("fault.txt")).equals(name); }

    @Test void old() throws Exception {
        Files.writeString(Path.of(System.getenv("RAN_LOG")), "old\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        assertAll(
            () -> assertEquals(2, fault("value") ? 3 : 1),
            () -> assertFalse(fault("subtest")));
    }

    @Test void sound() throws Exception { if (fault("crash")) Runtime.getRuntime().halt(1); }

    @AfterEach void close(TestInfo test) throws Exception {
        if (fault("teardown") && test.getDisplayName().equals("old()")) throw new IllegalStateException("still open");
    }
}
"#;

pub fn surefire(repo: &Dir) {
    let junit = "<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version>";
    maven_project(repo, "", junit, "-DargLine=-XX:TieredStopAtLevel=1");
    repo.suite("mvn test")
        .file("src/test/java/ShopTest.java", TESTS);
}

pub fn gradle(repo: &Dir) {
    let build = format!(
        "apply plugin: 'java'\ndependencies {{ testImplementation fileTree('{}') }}\ntest {{ useJUnitPlatform() }}\n",
        runners().join("jars/junit5").display()
    );
    repo.suite(&gradle_command(repo))
        .file(".gitignore", "build\n.gradle\n")
        .file("settings.gradle", "rootProject.name = 'shop'\n")
        .file("build.gradle", build)
        .file("src/test/java/ShopTest.java", TESTS);
}
