//! Each ecosystem's own command, where its manifest and its tests are both there.

use std::path::Path;

use crate::base::error::InputError;
use crate::base::{files, shell};
use crate::discover::candidate::OriginRank;
use crate::discover::inventory::TestFile;
use crate::discover::{Found, Search};
use crate::project::manifest::{cargo, first_present, go_work, makefile, nearest, read_json};
use crate::runners::PHPUNIT_SETTINGS;
use crate::source::language::Language;

/// A project's manifest and its test files, of which there is at least one.
struct Project<'a> {
    root: &'a Path,
    manifest: &'a Path,
    tests: Vec<&'a TestFile>,
}

type Commands = Result<Vec<String>, InputError>;
type Convention = (Language, &'static [&'static str], fn(&Project) -> Commands);

const PHP_MANIFESTS: [&str; 4] = {
    let [first, second, third] = PHPUNIT_SETTINGS;
    ["composer.json", first, second, third]
};

const CONVENTIONS: &[Convention] = &[
    (Language::Rust, &["Cargo.toml"], cargo),
    (Language::Go, &["go.mod", "go.work"], go),
    (Language::Jvm, &["pom.xml"], maven),
    (
        Language::Jvm,
        &[
            "build.gradle.kts",
            "build.gradle",
            "settings.gradle.kts",
            "settings.gradle",
        ],
        gradle,
    ),
    (Language::Ruby, &["Gemfile", ".rspec", "Rakefile"], ruby),
    (Language::Php, &PHP_MANIFESTS, php),
    (Language::Elixir, &["mix.exs"], |_| {
        Ok(vec!["mix test".to_owned()])
    }),
    (Language::JavaScript, &["deno.json", "deno.jsonc"], deno),
];

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    let (root, inventory) = (search.root, search.inventory);
    let solutions = dotnet_manifests(root);
    let listed = CONVENTIONS.iter().map(|(language, manifests, commands)| {
        (*language, first_present(root, manifests), *commands)
    });
    let dotnet: fn(&Project) -> Commands = dotnet;
    for (language, manifest, commands) in
        listed.chain([(Language::DotNet, solutions.first().cloned(), dotnet)])
    {
        let Some(manifest) = manifest else { continue };
        let project = Project {
            root,
            manifest: &manifest,
            tests: inventory.under(root, language).collect(),
        };
        // Asked first, so that a broken manifest is an error even where it hides the tests.
        for command in commands(&project)?
            .into_iter()
            .filter(|_| !project.tests.is_empty())
        {
            let is_own_script =
                command.starts_with("composer ") || command.starts_with("deno task ");
            let standing = if is_own_script {
                OriginRank::Named
            } else {
                OriginRank::Convention
            };
            search.propose(Found::new(command, root, &manifest), standing)?;
        }
    }
    by_test_folder(search)?;
    cmake(search)
}

/// Ecosystems whose test files are known only by their folder.
fn by_test_folder(search: &mut Search) -> Result<(), InputError> {
    const COMMANDS: &[(&str, &str, &str)] = &[
        ("Package.swift", "Tests", "swift test"),
        ("build.sbt", "src/test", "sbt test"),
        ("project.clj", "test", "lein test"),
        ("pubspec.yaml", "test", "dart test"),
    ];
    let root = search.root;
    for (manifest, folder, command) in COMMANDS {
        let manifest = root.join(manifest);
        if manifest.is_file() && root.join(folder).is_dir() {
            let text = files::read_text(&manifest)?.unwrap_or_default();
            let command = if text.contains("sdk: flutter") {
                "flutter test"
            } else {
                command
            };
            search.propose(Found::new(command, root, &manifest), OriginRank::Convention)?;
        }
    }
    Ok(())
}

impl Project<'_> {
    fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    /// The path of the script `name`, here or in a folder above.
    fn wrapper(&self, name: &str) -> Option<String> {
        let folder = files::relative(nearest(self.root, &[name])?.parent()?, self.root);
        Some(format!("{}/{name}", folder.display()))
    }

    fn text(&self, name: impl AsRef<Path>) -> Result<String, InputError> {
        Ok(files::read_text(&self.root.join(name))?.unwrap_or_default())
    }

    fn has_test(&self, ending: &str) -> bool {
        self.tests
            .iter()
            .any(|test| test.path.to_string_lossy().ends_with(ending))
    }
}

fn cargo(project: &Project) -> Commands {
    let manifest: toml::Table =
        files::parse_toml(project.manifest, &project.text(project.manifest)?)?;
    // A dependency by path is a member even where no list names it.
    let mut dependencies = manifest
        .get("dependencies")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flatten();
    let has_members = dependencies.any(|(_, dependency)| dependency.get("path").is_some());
    // Without the option, Cargo tests only the root package or the default members.
    let is_partial = |workspace: &toml::Value| {
        cargo::has_default_members(&manifest)
            || (manifest.contains_key("package")
                && (has_members || workspace.get("members").is_some()))
    };
    Ok(vec![
        if manifest.get("workspace").is_some_and(is_partial) {
            "cargo test --workspace"
        } else {
            "cargo test"
        }
        .to_owned(),
    ])
}

fn go(project: &Project) -> Commands {
    if project.has("go.mod") {
        return Ok(vec!["go test ./...".to_owned()]);
    }
    // `./...` matches nothing at the root of a workspace that is no module itself.
    let workspace = project.text(project.manifest)?;
    let modules: Vec<String> = go_work::folders(&workspace)
        .into_iter()
        .map(|folder| folder.trim_start_matches("./").trim_end_matches('/'))
        .filter(|folder| !folder.is_empty() && project.has(&format!("{folder}/go.mod")))
        .map(|folder| shell::quote(&format!("./{folder}/...")).to_string())
        .collect();
    Ok(Vec::from_iter(
        (!modules.is_empty()).then(|| format!("go test {}", modules.join(" "))),
    ))
}

fn maven(project: &Project) -> Commands {
    let program = project.wrapper("mvnw").unwrap_or("mvn".to_owned());
    Ok(vec![format!(
        "{program} {}",
        if project.has_test("IT.java") {
            "verify"
        } else {
            "test"
        }
    )])
}

fn gradle(project: &Project) -> Commands {
    let program = project.wrapper("gradlew").unwrap_or("gradle".to_owned());
    // Kotlin Multiplatform keeps its tests in source sets that `test` does not run.
    let is_multiplatform = project.tests.iter().any(|test| {
        test.path
            .iter()
            .any(|part| part == "commonTest" || part == "jvmTest")
    });
    Ok(vec![format!(
        "{program} {}",
        if is_multiplatform { "check" } else { "test" }
    )])
}

fn ruby(project: &Project) -> Commands {
    let bundle = if project.has("Gemfile") {
        "bundle exec "
    } else {
        ""
    };
    let has_minitest = project
        .tests
        .iter()
        .any(|test| !test.path.to_string_lossy().ends_with("_spec.rb"));
    let rakefile = project.text("Rakefile")?;
    let uses_rspec = project.has(".rspec") || !rakefile.contains("TestTask");
    let commands = [
        (
            project.has_test("_spec.rb") && uses_rspec,
            format!("{bundle}rspec"),
        ),
        (
            has_minitest && project.has("bin/rails"),
            "bin/rails test".to_owned(),
        ),
        (
            rakefile.to_lowercase().contains("test") && (has_minitest || !uses_rspec),
            format!("{bundle}rake test"),
        ),
    ];
    Ok(commands
        .into_iter()
        .filter_map(|(applies, command)| applies.then_some(command))
        .collect())
}

fn php(project: &Project) -> Commands {
    let composer = read_json(&project.root.join("composer.json"))?;
    let script = ["test", "tests"]
        .into_iter()
        .find(|name| composer["scripts"].get(name).is_some());
    let runner = match () {
        () if composer["require-dev"].get("pestphp/pest").is_some() => "vendor/bin/pest",
        () if composer.is_null() => "phpunit",
        () => "vendor/bin/phpunit",
    };
    let is_configured = first_present(project.root, &PHPUNIT_SETTINGS).is_some();
    let folder = ["tests", "test"]
        .into_iter()
        .find(|folder| !is_configured && project.has(folder));
    let direct = folder.map_or(runner.to_owned(), |folder| format!("{runner} {folder}"));
    Ok(script
        .map(|name| format!("composer {name}"))
        .into_iter()
        .chain([direct])
        .collect())
}

fn deno(project: &Project) -> Commands {
    let has_task = read_json(project.manifest)?["tasks"].get("test").is_some();
    Ok(has_task
        .then_some("deno task test")
        .into_iter()
        .chain(["deno test"])
        .map(str::to_owned)
        .collect())
}

/// CTest's tests are those that CMake registers, which need not be files.
fn cmake(search: &mut Search) -> Result<(), InputError> {
    let root = search.root;
    let manifest = root.join("CMakeLists.txt");
    let text = files::read_text(&manifest)?.unwrap_or_default();
    let lists = text.to_lowercase();
    let is_enabled = lists.contains("enable_testing") || lists.contains("include(ctest");
    let has_tests =
        lists.contains("add_test") || search.inventory.under(root, Language::C).next().is_some();
    if !is_enabled || !has_tests {
        return Ok(());
    }
    // Where CI goes by CTest, a program that a hand-written Makefile runs is not the suite.
    if search.ci_runs_ctest {
        let makefile = first_present(root, makefile::FILE_NAMES);
        for known in &mut search.candidates {
            if known.is_opaque() && Some(&known.found.file) == makefile.as_ref() {
                known.standing = OriginRank::Reserve;
            }
        }
    }
    let switch = cmake_test_switch(&text)
        .map(|name| format!(" -D{name}=ON"))
        .unwrap_or_default();
    let command = format!(
        "cmake -S . -B build{switch} && cmake --build build && ctest --test-dir build --output-on-failure --no-tests=error"
    );
    search.propose(Found::new(command, root, &manifest), OriginRank::Convention)
}

/// The option that builds the tests, where it is off by default.
fn cmake_test_switch(lists: &str) -> Option<&str> {
    let (name, rest) = (lists.split("option(").skip(1))
        .chain(lists.split("OPTION(").skip(1))
        .filter_map(|option| option.trim_start().split_once(char::is_whitespace))
        .find(|(name, _)| {
            ["_TEST", "_TESTS", "_TESTING"]
                .iter()
                .any(|end| name.ends_with(end))
        })?;
    // It follows the description, and is off where it is left out.
    let default = rest.splitn(3, '"').nth(2)?.trim_start();
    (shell::is_name(name) && (default.starts_with("OFF") || default.starts_with(')')))
        .then_some(name)
}

/// Solutions, then projects.
fn dotnet_manifests(root: &Path) -> Vec<std::path::PathBuf> {
    let entries = files::entries(root);
    let with_ending = |ending: &'static str| {
        entries
            .iter()
            .filter(move |path| path.extension().is_some_and(|own| own == ending))
            .cloned()
    };
    ["sln", "slnx", "csproj", "fsproj"]
        .into_iter()
        .flat_map(with_ending)
        .collect()
}

fn dotnet(project: &Project) -> Commands {
    // `dotnet` refuses to choose among several.
    let name = project
        .manifest
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let is_alone = dotnet_manifests(project.root).len() == 1;
    Ok(vec![if is_alone {
        "dotnet test".to_owned()
    } else {
        format!("dotnet test {}", shell::quote(&name))
    }])
}
